"""Codex's prompt and dialogs."""

import json
import re
from contextlib import suppress
from pathlib import Path

from helpers.agents.events import ToolCall
from helpers.agents.screen import Menu, paragraphs, squeeze
from helpers.agents.tui import Tui

CUT_OFF = re.compile(r"\[\d+lines\]\S{0,20}$")  # squeezed, below a request that does not fit
PLAN_QUESTION = "Implement this plan?"
LONG_PASTE = "[Pasted Content "
TAIL_BYTES = 512 << 10


class CodexTui(Tui):
    approves = re.compile(r"1\. (Yes, proceed \(y\)|Allow( Run .*)?)")
    set_aside_key = "C-c"
    set_aside_key_quits = True
    recall_key = "Up"

    def __init__(self, home: Path) -> None:
        self._home = home

    def could_show(self, menu: Menu, call: ToolCall) -> bool:
        is_for_tool = "submit" in menu.footer
        if call.kind not in ("shell", "edit") or is_for_tool:
            return is_for_tool and call.kind == "other"
        text = squeeze("".join(menu.above))
        if CUT_OFF.search(text):
            return True
        if call.kind == "shell":
            return text.endswith(squeeze(f"${call.text}"))
        _, is_edit, places = text.partition("makethefollowingedits?")
        return bool(is_edit) and all(squeeze(Path(file).name) in places for file in call.files)

    def menu_title(self, menu: Menu) -> str:
        title = (paragraphs(menu.above) or ["Choose one"])[-1]
        return re.sub(r"^Question \d+/\d+( \(\d+ unanswered\))? ", "", title)

    def plan_in_question(self, menu: Menu, conversation: Path) -> str:
        if self.menu_title(menu) != PLAN_QUESTION:
            return ""
        for line in reversed(_last_lines(conversation)):
            with suppress(ValueError):
                match json.loads(line):
                    case {"payload": {"item": {"type": "Plan", "text": str(plan)}}}:
                        return plan.strip()
        return ""

    def exact_draft(self, shown: str) -> str | None:
        """Return the last entry of its history, where a draft goes when it is set aside."""
        with suppress(IndexError, KeyError, ValueError):
            text: str = json.loads(_last_lines(self._home / "history.jsonl")[-1])["text"]
            if squeeze(text) == squeeze(shown) and LONG_PASTE not in text:
                return text
        return None


def _last_lines(file: Path) -> list[bytes]:
    with suppress(OSError), file.open("rb") as opened:
        opened.seek(max(0, file.stat().st_size - TAIL_BYTES))
        return opened.read().splitlines()
    return []
