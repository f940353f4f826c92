"""Knows the secrets that the home no longer has, since old diffs still hold them."""

from pathlib import PurePath

from helpers.changes.history import History
from helpers.secrets.redactor import Redactor
from helpers.secrets.sources import SECRET_FILES, secrets_in

MAX_OLD_SECRET_FILES = 50


def redactor_for(history: History) -> Redactor:
    blobs = {
        change.before.blob: PurePath(change.path)
        for change in history.changes_to(SECRET_FILES)
        if change.before and change.before.blob
    }
    recent = list(blobs)[-MAX_OLD_SECRET_FILES:]
    former = [
        secret
        for blob, content in history.blobs.read(recent).items()
        for secret in secrets_in(blobs[blob], content.decode("utf-8-sig", "replace"))
    ]
    for name in SECRET_FILES:  # as at the latest checkpoint, which may not be as on the disk
        if (version := history.file(name)) and version.blob:
            content = history.blobs.read([version.blob])[version.blob]
            former += secrets_in(PurePath(name), content.decode("utf-8-sig", "replace"))
    return Redactor.for_home(history.paths, former)
