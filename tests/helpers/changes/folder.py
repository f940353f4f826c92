"""A config folder to edit, checkpoint and undo in tests."""

import os
import stat
import subprocess
from contextlib import contextmanager

from helpers.agents.events import ToolCall
from helpers.changes import checkpoints, tool_calls, undo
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
    def thinking(self, prompt="a prompt", session="live"):
        yield checkpoints.begin_turn(self.paths, session, "codex", prompt).id
        checkpoints.end_turn(self.paths, session)

    @contextmanager
    def command(self, text="./script", session="live"):
        call = self.call("shell", text, session=session)
        tool_calls.on_called(self.paths, "codex", call)
        yield call
        tool_calls.on_finished(self.paths, call)

    @contextmanager
    def turn(self, prompt="a prompt", session="live", command="./script"):
        """A turn that runs one command, which does what the block does."""
        with self.thinking(prompt, session) as turn, self.command(command, session):
            yield turn

    def call(self, kind, *fields, session="live"):
        return ToolCall(kind, *fields, folder=str(self.root), session=session)

    def undo(self, id_=None, *files, consent=None, keep_later=False):
        return undo.undo(self.paths, undo.UndoRequest(id_, files, keep_later), consent)

    def preview(self, id_=None, *files):
        return undo.preview_undo(self.paths, undo.UndoRequest(id_, files))

    def detail(self, id_=None):
        return detail(self.paths, id_)

    def entries(self):
        """All but Core's own saves, which come at any time."""
        return [one for one in overview(self.paths, 100).entries if not one.is_routine]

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

    def cli(self, *arguments, under=(), **variables):
        return subprocess.run(
            [*under, "agent-terminal", "changes", *map(str, arguments)],
            env={**os.environ, **self.paths.environment(), **variables},
            input="",
            capture_output=True,
            text=True,
        )
