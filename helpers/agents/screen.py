"""Reads the two things that both agents draw alike: a numbered menu, and the prompt."""

import re
from itertools import groupby
from typing import NamedTuple

# Indented any further, it is the wrapped rest of a choice, which may quote the model.
CHOICE = re.compile(r"(?P<lead> {0,2}[›❯↑↓ ] )(?P<number>\d{1,2})\. +(?P<text>\S.*)")
KEY_HINTS = re.compile(r"\b(esc|enter)\b", re.IGNORECASE)
MAX_FOOTER_ROWS = 6
RULE = "─" * 10
STYLE = re.compile(r"\x1b\[([\d;:]*)m|\x1b\]8;[^\x1b]*\x1b\\")
COLOUR = re.compile(r"\b(?P<layer>[345]8);(5;\d+|2;\d+;\d+;\d+)")


class MenuItem(NamedTuple):
    number: int
    label: str
    detail: str


class Menu(NamedTuple):
    """What is on the screen of a dialog. Any part of it may be cut off."""

    above: list[str]  # every row above the first item
    items: list[MenuItem]
    footer: str


def read_menu(rows: list[str], *, is_signalled: bool = False) -> Menu | None:
    """Return the menu at the bottom of the screen.

    Unless the agent has signalled that one is open, only its key hints tell it from any other list.
    """
    found = [(row, match) for row, text in enumerate(rows) if (match := CHOICE.match(text))]
    if not found:
        return None
    items: list[MenuItem] = []
    top, footer = len(rows), ""
    for row, match in reversed(found):
        if items and int(match["number"]) != items[0].number - 1:
            break
        item, rest = _item(match, rows[row + 1 : top])
        if not items:
            footer = "\n".join(filter(None, map(str.strip, rest)))
        items.insert(0, item)
        top = row
    is_open = (is_signalled or KEY_HINTS.search(footer)) and footer.count("\n") < MAX_FOOTER_ROWS
    has_prompt_below = any(row.startswith(("›", "❯")) for row in rows[found[-1][0] + 1 :])
    return Menu(rows[:top], items, footer) if is_open and not has_prompt_below else None


def _item(match: re.Match[str], below: list[str]) -> tuple[MenuItem, list[str]]:
    """Return an item with its wrapped rows, and the rows that follow it."""
    indent = " " * match.start("text")
    count = next((n for n, row in enumerate(below) if not row.startswith(indent)), len(below))
    if not (gap := re.search(r" {2,}", match["text"])):
        label, detail = [match["text"]], below[:count]
    else:
        own = [match["text"], *(row.removeprefix(indent) for row in below[:count])]
        label, detail = [row[: gap.end()] for row in own], [row[gap.end() :] for row in own]
    return MenuItem(int(match["number"]), one_line(label), one_line(detail)), below[count:]


def read_prompt(styled_screen: str, cursor_row: int) -> str | None:
    """Return the text in the box around the cursor; None if no prompt is drawn there."""
    rows = _without_hints(styled_screen).split("\n")
    rules = _shaded_edges(styled_screen, cursor_row) or [
        row for row, text in enumerate(rows) if text.startswith(RULE)
    ]
    top = max((row for row in rules if row < cursor_row), default=-1)  # a tall one loses its top
    bottom = min((row for row in rules if row > cursor_row), default=len(rows))
    first, *rest = rows[top + 1 : bottom] or [""]
    is_drawn = (
        (top >= 0 or bottom < len(rows))
        and cursor_row not in rules
        and not any(row[:2].strip() for row in rest)
    )
    return "\n".join(map(str.rstrip, [first, *rest])).lstrip("›❯").strip() if is_drawn else None


def _shaded_edges(styled_screen: str, cursor_row: int) -> list[int]:
    """Return the first and last row of the shading around the cursor, if there is any.

    Codex shades its prompt, in place of the rules, once it knows the terminal's background.
    """
    shaded, is_shaded = set(), False
    for row, styled in enumerate(styled_screen.split("\n")):
        for found in STYLE.finditer(styled):
            codes = [] if found[1] is None else COLOUR.sub(r"\g<layer>", found[1]).split(";")
            for code in codes:
                is_shaded = code == "48" or (is_shaded and code not in ("", "0", "49"))
        if is_shaded:
            shaded.add(row)
    top = bottom = cursor_row
    while top - 1 in shaded:
        top -= 1
    while bottom + 1 in shaded:
        bottom += 1
    return [top, bottom] if cursor_row in shaded and top < cursor_row < bottom else []


def _without_hints(styled: str) -> str:
    """Drop the styles and all dim text, such as an empty prompt's placeholder. Rules stay."""
    text, *rest = STYLE.split(styled)
    kept, is_dim = [text], False
    for codes, text in zip(rest[::2], rest[1::2], strict=True):
        for code in () if codes is None else COLOUR.sub("39", codes).split(";"):
            is_dim = code == "2" or (is_dim and code not in ("", "0", "22"))
        kept.append(re.sub(r"[^\n─]", " ", text) if is_dim else text)
    return "".join(kept)


def paragraphs(rows: list[str]) -> list[str]:
    """Return the runs of rows between blank ones, each as one line."""
    return [one_line(list(run)) for has_text, run in groupby(rows, bool) if has_text]


def one_line(rows: list[str]) -> str:
    return " ".join(" ".join(rows).split())


def squeeze(text: str) -> str:
    """Return the text without all that wrapping, borders and a TUI's escaping add or take away."""
    return re.sub(r"<U\+[0-9A-F]+>", "", re.sub(r"[^!-~]", "", text))
