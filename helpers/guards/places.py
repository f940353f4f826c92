"""Which files the model may touch unasked. Symlinks count as what they lead to."""

import os
from pathlib import Path

from helpers.base.paths import ATTACH_HELPER, STARTUP_SCRIPT, STORAGE, Paths
from helpers.guards.shell import NotPlainError
from helpers.secrets.files import file_kind, is_hidden


class Places:
    """Judges names as a program that runs in `folder` would understand them."""

    def __init__(self, paths: Paths, folder: Path | str) -> None:
        self.paths, self.folder = paths, Path(folder)

    def may_read(self, name: str) -> bool:
        """Allow pasted files, and what is in our folders but for hidden files and keys."""
        path = self.resolve(name)
        if path.is_relative_to(self.paths.images):
            return True
        if not (root := self._root_of(path)):
            return False
        relative = "/".join(path.relative_to(root).parts)
        kind = file_kind(relative)
        return kind not in ("key", "private") and not is_hidden(relative.removeprefix(STORAGE))

    def may_list(self, name: str) -> bool:
        """Tell whether a file's name and size may show, if not its content."""
        return self.is_in_config(name) or self.may_read(name)

    def holds_our_data(self, name: str) -> bool:
        return self.paths.data.is_relative_to(self.resolve(name))

    def entering(self, name: str) -> "Places":
        """Return the places as seen after `cd name`, which must be sure to succeed."""
        if name[:1] in "+-~" or ".." in name or not self.may_read(name):
            raise NotPlainError
        if not self.resolve(name).is_dir():
            raise NotPlainError
        return Places(self.paths, self.resolve(name))

    def may_search(self, name: str, *, sees_hidden: bool) -> bool:
        """Tell whether everything that a search would reach from here may be read."""
        path = self.resolve(name)
        if not self.may_read(name):
            return False
        if self.holds_our_data(name):
            return not sees_hidden and "/." in f"/{self.paths.data.relative_to(path)}"
        return not (
            sees_hidden
            and (path == self.paths.config or not path.is_relative_to(self.paths.config))
            and path.is_dir()
            and not path.is_relative_to(self.paths.images)
        )

    def is_in_config(self, name: str) -> bool:
        """Tell whether a file is in the config folder or in another add-on's."""
        return bool(self._root_of(self.resolve(name)))

    def is_protected(self, name: str) -> bool:
        """Tell whether a file runs as a program or steers an agent, as hidden ones may."""
        path, config = self.resolve(name), self.paths.config
        if path in {(config / script).resolve() for script in (ATTACH_HELPER, STARTUP_SCRIPT)}:
            return True
        roots = (root for root in (config, *self.paths.other_folders) if path.is_relative_to(root))
        return any("/." in f"/{path.relative_to(root)}" for root in roots)

    def _root_of(self, path: Path) -> Path | None:
        if any(map(path.is_relative_to, (self.paths.data, Path("/proc")))):
            return None  # either may lie inside the config folder
        return next(
            filter(path.is_relative_to, (self.paths.config, *self.paths.other_folders)), None
        )

    def resolve(self, name: str) -> Path:
        path = self.folder / Path(name).expanduser()
        # Links in /proc lead elsewhere for the command than for us.
        through_proc = Path(os.path.normpath(path)).parts[1:2] in (("proc",), ("dev",))
        return Path("/proc") if through_proc else path.resolve()
