"""A config folder to edit, checkpoint and undo in tests."""

import os
import stat
import subprocess
from contextlib import contextmanager

from helpers.changes import checkpoints, undo
from helpers.changes.diffs import detail
from helpers.changes.overview import overview


class Folder:
    def __init__(self, paths):
        self.paths, self.root = paths, paths.config

    def write(self, name, content):
        file = self.root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, name):
        return (self.root / name).read_text()

    def checkpoint(self, label=""):
        return checkpoints.checkpoint(self.paths, label).id

    @contextmanager
    def turn(self, prompt="a prompt", session="live"):
        yield checkpoints.begin_turn(self.paths, session, "codex", prompt).id
        checkpoints.end_turn(self.paths, session, "codex")

    def undo(self, id_=None, *files, consent=None, keep_later=False):
        return undo.undo(self.paths, undo.Request(id_, files, keep_later), consent)

    def preview(self, id_=None, *files):
        return undo.preview_undo(self.paths, undo.Request(id_, files))

    def entries(self):
        return overview(self.paths, 100).entries

    def files(self, id_=None):
        return {file.name: file for file in detail(self.paths, id_).files}

    def tree(self):
        """Each path's type, mode and content, read without any of our own code."""
        found = {}
        for parent, folders, names in os.walk(self.root):
            for path in (os.path.join(parent, name) for name in folders + names):
                mode = os.lstat(path).st_mode
                if stat.S_ISREG(mode):
                    with open(path, "rb") as file:
                        found[path] = mode, file.read()
                else:
                    found[path] = mode, stat.S_ISLNK(mode) and os.readlink(path)
        return found

    def cli(self, *arguments, **variables):
        return subprocess.run(
            ["agent-terminal", "changes", *map(str, arguments)],
            env={**os.environ, **self.paths.environment(), **variables},
            input="",
            capture_output=True,
            text=True,
        )
