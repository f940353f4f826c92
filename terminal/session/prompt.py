"""A known agent's prompt: what stands in it, and how text gets in and out."""

import time
from contextlib import suppress

from helpers.agents.registry import ADAPTERS
from helpers.agents.screen import read_prompt, squeeze
from helpers.base.errors import UserError
from terminal.session.pane_input import CURSOR_SHOWS, enter
from terminal.session.polling import poll
from terminal.session.prefix import PREFIX
from terminal.session.tmux import Pane, Tmux

DIGEST_S = 4  # for a TUI to show that it has taken in a paste or a key
ATTACH_S = 10
REDRAW_S = 3  # a TUI hides its cursor while it draws
FRAME_S = 0.3
RECALL_STEPS = 2  # past our own message, to the draft


class Prompt:
    def __init__(self, tmux: Tmux, pane: Pane) -> None:
        self._tmux, self._pane, self.adapter = tmux, pane, ADAPTERS[pane.agent]
        self.tui = self.adapter.tui()

    def peek(self) -> str | None:
        """Return the visible text, or None while the prompt does not have the cursor."""
        cursor, _, screen = self._tmux.capture(
            ["display", "-p", "-t", self._pane.id, "#{cursor_flag} #{cursor_y}"],
            ["capture-pane", "-p", "-e", "-t", self._pane.id],
        ).partition("\n")
        visible, row = map(int, cursor.split())
        return read_prompt(screen, row) if visible else None

    def glance(self) -> str | None:
        """Return the visible text, or None if the cursor stays away, as it does behind a menu."""
        seen = poll(lambda: [] if (text := self.peek()) is None else [text], FRAME_S)
        return seen[0] if seen else None

    def read(self) -> str:
        """Return the visible text. Half a redraw can look like text, so that must hold still."""
        deadline, last = time.monotonic() + REDRAW_S, ""
        while (text := self.peek()) not in ("", last):
            last = text or ""
            self._pause(deadline)
        return text or ""

    def press(self, key: str, then: list[str] | None = None) -> None:
        self._enter([], key, then)

    def paste(self, pieces: list[str], then: list[str], *, is_image: bool = False) -> None:
        """Paste, and wait until it shows: a busy TUI drops an Enter that comes sooner."""
        before = last = self.read()
        self._enter(pieces, "", then)
        ending = squeeze("".join(pieces))[-20:] if len(pieces) > 1 else ""

        def shows() -> bool:
            nonlocal last
            if (now := self.peek()) is None:
                return False
            is_steady, last = now == last or len(pieces) == 1, now
            is_attached = not is_image or now.count(marker) > before.count(marker)
            return now != before and is_steady and is_attached and squeeze(now).endswith(ending)

        marker = self.tui.image_marker
        poll(shows, ATTACH_S if is_image else DIGEST_S)

    def set_aside(self) -> str:
        """Empty the prompt, in the agent's own way of keeping a draft. Return what stood there."""
        if draft := self.read():
            # On an empty prompt the key may quit. With a space added, it cannot be empty by then.
            pad = self.tui.set_aside_key_quits and not draft.startswith(PREFIX)
            if pad:
                self.press("End")
            self._enter([" "] if pad else [], self.tui.set_aside_key, None)
            if not poll(lambda: self.peek() == "", DIGEST_S):
                raise UserError(
                    f"Other text stands in {self.adapter.label}'s prompt. Clear it first."
                )
        return draft

    def bring_back(self, draft: str) -> None:
        """Put back what `set_aside` took. Behind a menu, it stays in the agent's history."""
        if not draft or not (key := self.tui.recall_key):
            return
        for _ in range(RECALL_STEPS):
            if (before := self.glance()) in (None, draft):
                return
            with suppress(UserError):  # the message has gone all the same
                self.press(key)
                poll(lambda: self.peek() not in (None, before), DIGEST_S)

    def _enter(self, pastes: list[str], key: str, then: list[str] | None) -> None:
        deadline = time.monotonic() + REDRAW_S
        while not enter(self._tmux, self._pane.id, pastes, key, only_if=CURSOR_SHOWS, then=then):
            self._pause(deadline)

    def _pause(self, deadline: float) -> None:
        if time.monotonic() > deadline:
            raise UserError(f"{self.adapter.label} has a menu open. Answer or close it first.")
        time.sleep(0.05)
