"""The tool calls that are under way. A change belongs to the entry whose call was running."""

from typing import Literal, NamedTuple

from helpers.base.paths import STORAGE
from helpers.changes.history import History


class Call(NamedTuple):
    entry: int
    key: str  # tells it from the entry's other calls
    kind: Literal["shell", "edit", "tool", "undo"]
    text: str = ""  # the command, or the tool's name
    files: tuple[str, ...] = ()  # all that an edit or an undo writes
    is_running: bool = True  # else it waits for approval

    def may_have_changed(self, path: str) -> bool:
        if self.kind in ("edit", "undo"):
            return path in self.files or any(file.startswith(f"{path}/") for file in self.files)
        if f"{path}/".startswith(STORAGE):  # Core writes there all the time
            return self.names(path) and ".storage" in self.text
        return True

    def names(self, path: str) -> bool:
        return path.rpartition("/")[2] in self.text or path in self.files


def load_calls(history: History) -> list[Call]:
    calls = (Call(*row) for row in history.fact("calls", ()))
    return [call._replace(files=tuple(call.files)) for call in calls]


def save_calls(history: History, calls: list[Call]) -> None:
    history.set_fact("calls", calls)


def makers_of(path: str, calls: list[Call]) -> set[int]:
    """Return the entries that may have changed a file. An undo or an edit knows what it writes."""
    able = [call for call in calls if call.is_running and call.may_have_changed(path)]
    for kinds in (("undo",), ("edit",), ("shell", "tool")):
        if entries := {call.entry for call in able if call.kind in kinds}:
            return entries
    return set()
