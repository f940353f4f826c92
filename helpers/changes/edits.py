"""Works out what a file held just before an agent's edit tool wrote to it."""

import re
from collections.abc import Iterator, Sequence

from helpers import changes
from helpers.agents.events import FileEdit


def before_edits(path: str, recorded: bytes, now: bytes, edits: Sequence[FileEdit]) -> bytes:
    """Return `now` less the edits. That is `recorded`, unless someone else saved in between."""
    expected, earlier, is_clear = recorded, now, True
    pairs = [pair for edit in edits for pair in _replacements(edit)]
    for old, new, count in pairs:
        expected = expected.replace(old, new, count)
    if not pairs or expected == now:
        return recorded
    for old, new, _ in reversed(pairs):
        is_clear = is_clear and earlier.count(new) == 1
        earlier = earlier.replace(new, old, 1)
    if is_clear:
        return earlier
    if expected == recorded:  # the agent matched the text loosely, so we cannot follow it
        return recorded
    return changes.merge_files.merge_file(path, expected, now, recorded).theirs


def _replacements(edit: FileEdit) -> Iterator[tuple[bytes, bytes, int]]:
    """Yield each text that an edit replaces, with what replaces it and how often."""
    if edit.action == "patch":
        for hunk in re.split(r"(?m)^@@.*\n", edit.new + "\n"):
            lines = [line or " " for line in hunk.rstrip("\n").split("\n")] if hunk.strip() else []
            old, new = (
                "\n".join(line[1:] for line in lines if line[0] in signs) for signs in (" -", " +")
            )
            if old:
                yield old.encode(), new.encode(), 1
    elif edit.action in ("replace", "replace_all"):
        yield edit.old.encode(), edit.new.encode(), 1 if edit.action == "replace" else -1
