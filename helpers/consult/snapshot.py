"""Copies what a consultant may read of the config folder, with the secrets taken out."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from stat import S_ISLNK, S_ISREG

from helpers.base.errors import UserError
from helpers.base.options import load_options
from helpers.base.paths import STORAGE, Paths
from helpers.changes.coverage import Limits, TooLargeError, can_keep, scan
from helpers.secrets.files import DESCRIPTIONS, file_kind, is_hidden
from helpers.secrets.redactor import Redactor

LIMITS = Limits(100_000, 256 << 20)
MAX_OTHER_BYTES = 512 << 10  # larger files, but for YAML and registries, are bundles or data
BULK = ("www/community", "custom_components/*/hacs_frontend", "custom_components/*/translations")


def take_snapshot(paths: Paths, target: Path) -> Counter[str]:
    """Fill the empty folder `target`, and return how many files were left out, by reason."""
    try:
        seen = scan(paths, LIMITS, [*BULK, *load_options(paths).changes_exclude])
    except TooLargeError as error:
        raise UserError(str(error).replace("No checkpoints", "No snapshot")) from error
    copier = _Copier(paths, target)
    found, left_out = (
        seen.found,
        Counter([*seen.left_out.values(), *["media"] * len(seen.pictures)]),
    )
    files = [name for name, stat in found.items() if S_ISREG(stat.st_mode) and can_keep(stat)]
    left_out.update(copier.copy(name, found[name]) for name in files)
    left_out.update(copier.link(name) for name, stat in found.items() if S_ISLNK(stat.st_mode))
    del left_out[""]
    return left_out


class _Copier:
    """Copies files into the snapshot. Each method returns why it left one out, or nothing."""

    def __init__(self, paths: Paths, target: Path) -> None:
        self.config, self.target = paths.config, target
        self.redactor = Redactor.for_home(paths)
        self.folders = {""}

    def copy(self, name: str, scanned: os.stat_result) -> str:
        if reason := _reason_to_skip(name, scanned.st_size):
            return reason
        try:
            source = os.open(f"{self.config}/{name}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return "unreadable"
        try:
            if not os.path.samestat(now := os.fstat(source), scanned):
                return "replaced while it was copied"  # perhaps by way of a symlink
            content = os.read(source, now.st_size)
        finally:
            os.close(source)
        if b"\0" in content:
            return "not text"
        text = content.decode("utf-8-sig", "replace")
        kind = self.redactor.file_kind(name, text)
        if kind in DESCRIPTIONS:
            return DESCRIPTIONS[kind]
        content = self.redactor.mask_file(name, text, kind).encode()
        created = os.open(self._make_parents(name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
        try:
            if os.write(created, content) < len(content):
                raise UserError("There is no room on the disk for a snapshot.")
        finally:
            os.close(created)
        return ""

    def link(self, name: str) -> str:
        """Recreate a symlink, if it leads to something that was copied."""
        with suppress(ValueError, OSError):
            destination = self.target / Path(os.path.realpath(self.config / name)).relative_to(
                self.config
            )
            if destination.exists() and not _reason_to_skip(name, 0):
                place = Path(self._make_parents(name))
                place.symlink_to(os.path.relpath(destination, place.parent))
                return ""
        return "symlinks that lead elsewhere"

    def _make_parents(self, name: str) -> str:
        if (folder := name.rpartition("/")[0]) not in self.folders:
            (self.target / folder).mkdir(parents=True, exist_ok=True)
            self.folders.add(folder)
        return f"{self.target}/{name}"


def _reason_to_skip(name: str, size: int) -> str:
    if (kind := file_kind(name)) in DESCRIPTIONS:
        return DESCRIPTIONS[kind]
    if name.startswith(STORAGE):
        return ""
    if is_hidden(name):
        return "hidden files"
    return "large files" if size > MAX_OTHER_BYTES and not name.endswith((".yaml", ".yml")) else ""
