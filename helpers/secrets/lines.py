"""Lines as tools print them: after a file's name, a line number, or a diff's sign."""

from collections.abc import Iterator

Span = tuple[int, int]

# What `grep`, `rg`, `cat -n` and `nl` put before a line.
PREFIX = (
    r"(?:(?P<file>[^\s:]{1,200}?\.[\w~]{1,12})(?::\d+:|-\d+-|:|-(?=[\s#]))"
    r"| {0,8}\d+[\t→]|\d+[:-])?"
)


def lines_from(text: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """Yield each line from `start` on, less its ending, with its place in the text."""
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        yield start, text[start:end].removesuffix("\r")
        start = end + 1


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def one_byte_each(text: str) -> bytes:
    """Encode a text for searching, so that an index in the result is an index in the text."""
    return text.encode("latin-1", "replace")
