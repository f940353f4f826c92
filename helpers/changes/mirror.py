"""The config folder as it was before some changes, for the audit to read. Mostly symlinks."""

import os
from pathlib import Path
from stat import S_ISLNK

from helpers.changes.coverage import lineage
from helpers.changes.present import Present
from helpers.changes.versions import Change

LINKED_WHOLE = {"custom_components", "www", ".storage"}  # large, and no part of the YAML


def build_mirror(present: Present, changes: list[Change], mirror: Path) -> None:
    config, survey = present.paths.config, present.survey
    former = {change.path: change.before for change in changes}
    whole = {*survey.scan.unseen, *LINKED_WHOLE}
    folders = {""}
    mirror.mkdir()
    for path in sorted({*survey.scan.found, *survey.scan.unseen, *former}):
        if path.rpartition("/")[0] not in folders:
            continue
        live, place = config / path, mirror / path
        if path in former and whole.isdisjoint(lineage(path)):
            if not (version := former[path]):
                continue
            content, is_folder = present.content(path, version), version.is_folder
            target = os.fsdecode(content) if S_ISLNK(version.mode) else None
        else:
            target = os.readlink(live) if live.is_symlink() else None
            content, is_folder = None, path not in whole and live.is_dir()
        if target:
            absolute = Path(os.path.normpath(live.parent / target))
            inside = absolute.is_relative_to(config)
            place.symlink_to(mirror / absolute.relative_to(config) if inside else absolute)
        elif is_folder:
            place.mkdir()
            folders.add(path)
        elif content is None:
            place.symlink_to(live)
        else:
            place.write_bytes(content)
