"""The config folder as it was before some changes, for the audit to read. Mostly symlinks."""

import os
from pathlib import Path
from stat import S_ISLNK

from helpers.changes.coverage import self_and_parents
from helpers.changes.versions import Change
from helpers.changes.view import HistoryView

LINKED_WHOLE = {"custom_components", "www", ".storage"}  # large, and no part of the YAML


def build_mirror(view: HistoryView, changes: list[Change], mirror: Path) -> None:
    config, scan = view.paths.config, view.tree.scan
    former = {change.path: change.before for change in changes}
    whole = {*scan.unseen, *LINKED_WHOLE}
    folders = {""}
    mirror.mkdir()
    for path in sorted({*scan.found, *scan.uncovered, *scan.unseen, *former}):
        if path.startswith("/") or path.rpartition("/")[0] not in folders:
            continue
        live, place = config / path, mirror / path
        if path in former and whole.isdisjoint(self_and_parents(path)):
            if not (version := former[path]):
                continue
            content, is_folder = view.content(path, version), version.is_folder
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
