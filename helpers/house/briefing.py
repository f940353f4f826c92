"""What the agent is told about the helpers, the rules and this house."""

import os
from itertools import islice
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.house import site_memory

TEXTS = Path(__file__).with_name("texts")
MAX_LISTED = 100
MAX_LINE_CHARACTERS = 500
MAX_MAP_CHARACTERS = 3_000
MAX_NOTES_CHARACTERS = 4_000


def briefing(paths: Paths, more: dict[str, str] | None = None) -> str:
    """Return the briefing as Markdown. `more` holds further sections, by title."""
    folders = (
        f"- Configuration: {paths.config}\n"
        f"- Log of actions: {paths.logs / 'actions.jsonl'}\n"
        f"- The user's notes on the house: {paths.config / site_memory.NOTES_FILE}"
    )
    folders += "".join(f"\n- Other add-ons' files: {_listing(one)}" for one in paths.other_folders)
    sections = {"Paths": folders, "This house": _house(paths), "The user's notes": _notes(paths)}
    sections |= more or {}
    added = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items() if text)
    return (TEXTS / "briefing.md").read_text(encoding="utf-8") + added


def field_guide() -> str:
    return (TEXTS / "guide.md").read_text(encoding="utf-8")


def _listing(folder: Path) -> str:
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in islice(entries, MAX_LISTED))
    return _capped(f"{folder}, which holds {', '.join(names) or 'nothing'}", MAX_LINE_CHARACTERS)


def _house(paths: Paths) -> str:
    if not (memory := site_memory.load(paths)):
        return "Not mapped yet: run `ha-site-memory refresh`."
    facts = site_memory.summary(memory)
    facts |= {f"areas, {floor}": areas for floor, areas in facts.pop("areas").items()}
    lines = [f"- {name}: {' '.join(str(value).split())}" for name, value in facts.items()]
    shortened = "\n".join(_capped(line, MAX_LINE_CHARACTERS) for line in lines)
    return _capped(shortened, MAX_MAP_CHARACTERS)


def _notes(paths: Paths) -> str:
    try:
        return _capped(site_memory.read_notes(paths).strip(), MAX_NOTES_CHARACTERS)
    except UserError as error:
        return str(error)


def _capped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]} [cut]"
