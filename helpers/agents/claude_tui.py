"""Claude Code's prompt and dialogs."""

import re
from pathlib import Path

from helpers.agents.events import ToolCall
from helpers.agents.screen import RULE, Menu, paragraphs, squeeze
from helpers.agents.tui import Tui

# It tells the model that a longer paste is not the user's own words: 800 characters, or 3 lines.
TYPED_PIECE = re.compile(r"(?:[^\n]{0,130}\n){1,2}[^\n]{0,130}|[^\n]{1,400}")
MAX_TYPED_PIECES = 70  # tmux takes a command of 16 kB
BODY_RULE = re.compile(r"^╌{10}.*\n?", re.MULTILINE)


class ClaudeTui(Tui):
    approves = re.compile(r"1\. Yes|\d\. Yes, manually approve edits")
    set_aside_key = "C-s"
    queries_invisible_text = True

    def could_show(self, menu: Menu, call: ToolCall) -> bool:
        *_, body, question = ["", *BODY_RULE.split("\n".join(menu.above) + "\n")]
        body, question = squeeze(body), squeeze(question)
        is_plan = question.endswith("Wouldyouliketoproceed?") or "Exitplanmode?" in question
        if call.kind == "question" or is_plan:
            return is_plan and call.tool == "ExitPlanMode"
        if call.kind == "edit":
            names = (squeeze(Path(file).name) for file in call.files)
            return all(name in question for name in names)
        if not question.endswith("proceed?") and "Doyouwanttoallow" not in question:
            return False
        if call.kind == "shell":
            return squeeze(call.text).endswith(body)  # its top may be cut off
        if call.kind == "read" and body.startswith("Read("):
            return squeeze(Path(call.files[0]).name) in body
        return " Bash command" not in menu.above

    def menu_title(self, menu: Menu) -> str:
        top = max((n for n, row in enumerate(menu.above) if row.startswith(RULE)), default=-1)
        texts = paragraphs([row.lstrip(" │") for row in menu.above[top + 1 :]])
        has_tabs = len(texts) > 1 and texts[0].startswith("Ask ")
        return "\n".join(texts[has_tabs:]) or "Choose one"

    def choices(self, menu: Menu) -> list[tuple[str, str, str]]:
        """Return the choices. Below a list of checkboxes is a row with no number, which goes on."""
        choices = super().choices(menu)
        if focused := re.match(r"❯ +(Next|Submit)\n", menu.footer):
            return [*choices, ("Enter", focused[1], "")]
        match choices:
            case [*rest, (key, label, "Next" | "Submit" as going_on)] if label.startswith("["):
                keys = "Tab" if "←/→" in menu.footer else "Tab Enter"
                return [*rest, (key, label, ""), (keys, going_on, "")]
        return choices

    def as_typed(self, text: str) -> list[str]:
        pieces = TYPED_PIECE.findall(text)
        return pieces if len(pieces) <= MAX_TYPED_PIECES else [text]
