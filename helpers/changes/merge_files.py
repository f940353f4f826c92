"""Three-way merge of a file's contents: by line, and for YAML by what it means."""

from contextlib import suppress

from helpers.base.errors import UserError
from helpers.changes.merge import Merged, merge
from helpers.changes.text_tools import merge_lines
from helpers.ha.yaml_edit import rewrite
from helpers.ha.yaml_parser import ParseError
from helpers.ha.yaml_text import fingerprint, parse


def merge_file(path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged[bytes]:
    """Return `ours` with the changes that lead from `base` to `theirs`."""
    if any(b"\0" in side for side in (base, ours, theirs)):
        return Merged(ours, theirs)
    by_line = Merged(*(merge_lines(base, ours, theirs, winner) for winner in ("ours", "theirs")))
    if path.endswith((".yaml", ".yml")):
        # Home Assistant's editor lays the whole file out anew, so that no line is as it was.
        with suppress(ParseError, UnicodeDecodeError, UserError):
            texts = [side.decode("utf-8-sig") for side in (base, ours, theirs)]
            values = [parse(text) for text in texts]
            empty = next(
                (type(value)() for value in values if isinstance(value, dict | list)), None
            )
            wanted = merge(*(empty if value is None else value for value in values))
            if by_line.collides or wanted.collides or not _means(by_line.ours, wanted.ours):
                return Merged(*(rewrite(texts[1], value).encode() for value in wanted))
    return by_line


def _means(content: bytes, value: object) -> bool:
    with suppress(ParseError):
        return fingerprint(parse(content.decode("utf-8-sig")) or None) == fingerprint(value or None)
    return False
