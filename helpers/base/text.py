"""Makes other people's text fit to show."""

import re

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and newline


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def single_line(text: str, most: int) -> str:
    """Return the text as one line of at most `most` printable characters."""
    return cut("".join(filter(str.isprintable, " ".join(text.split()))), most)


def escape_controls(text: str) -> str:
    """Spell out the control characters, which could steer a terminal."""
    return CONTROL_CHARACTERS.sub(lambda match: f"\\x{ord(match[0]):02x}", text)
