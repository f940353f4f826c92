"""How an agent's prompt and dialogs are read off the screen, and which keys work them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.agents.events import ToolCall
from helpers.agents.screen import Menu, MenuItem


class Tui(ABC):
    approves: re.Pattern[str]  # a choice, with its number, that approves just this once
    deny_key = "Escape"
    set_aside_key: str  # empties the prompt, and keeps its text
    set_aside_key_quits = False  # if the prompt is empty
    recall_key = ""  # steps back to that text; with none, the agent brings it back by itself
    queries_invisible_text = False  # drops such characters, and waits for a second Enter
    image_marker = "[Image #"

    @abstractmethod
    def could_show(self, menu: Menu, call: ToolCall) -> bool:
        """Return False if what shows of an approval dialog rules out that it is this call's."""

    def approve_key(self, menu: Menu) -> str:
        """Return the key that approves this once and widens no permission; empty if none shows."""
        texts = {str(item.number): f"{item.label} {item.detail}".strip() for item in menu.items}
        return next(
            (key for key, text in texts.items() if self.approves.fullmatch(f"{key}. {text}")), ""
        )

    @abstractmethod
    def menu_title(self, menu: Menu) -> str:
        """Return what a question or a menu asks."""

    def complete(self, menu: Menu, tool_input: Mapping[str, Any]) -> Menu:
        """Return a question's menu with the choices that a small screen has scrolled away."""
        items, title = {item.number: item for item in menu.items}, self.menu_title(menu)
        with suppress(LookupError, TypeError, AttributeError):  # the model chose the input's shape
            fitting = [
                asked
                for asked in tool_input["questions"]
                if "".join(asked["question"].split()) == "".join(title.split())
            ]
            if len(fitting) == 1 and not fitting[0].get("multiSelect"):  # ticks are on the screen
                for number, option in enumerate(fitting[0]["options"], 1):
                    label, detail = option["label"].strip(), option["description"].strip()
                    items[number] = MenuItem(number, label, detail)
        return menu._replace(items=sorted(items.values()))

    def choices(self, menu: Menu) -> list[tuple[str, str, str]]:
        """Return each choice's keys, by tmux's names, with its label and detail."""
        return [(str(number), label, detail) for number, label, detail in menu.items if number < 10]

    def plan_in_question(self, menu: Menu, conversation: Path) -> str:
        """Return the plan that this menu asks about, if it asks about one."""
        return ""

    def as_typed(self, text: str) -> list[str]:
        """Return the pastes that make the agent take `text` as the user's own words."""
        return [text]

    def exact_draft(self, shown: str) -> str | None:
        """Return the exact text that was just set aside, which the screen had as `shown`."""
        return None
