"""Adds the secrets that the home no longer has, since old diffs still hold them."""

from helpers.changes.history import History
from helpers.secrets.files import STORE_NAMES
from helpers.secrets.redactor import Redactor

MAX_OLD_STORES = 50


def redactor_for(history: History) -> Redactor:
    """Return a redactor that also knows the recent versions of `secrets.yaml`."""
    versions = [change.before for change in history.changes_to(STORE_NAMES)][-MAX_OLD_STORES:]
    versions += map(history.file, STORE_NAMES)  # the latest checkpoint may not be as on the disk
    contents = history.blobs.read(
        {version.blob for version in versions if version and version.blob}
    )
    former = [content.decode("utf-8-sig", "replace") for content in contents.values()]
    return Redactor.for_home(history.paths, former)
