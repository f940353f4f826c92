"""Pastes text and presses keys in a pane. tmux tests a condition and acts in one step."""

import os
import re
import shlex
from collections.abc import Sequence

from helpers.base.text import CONTROL_CHARACTERS
from terminal.session.tmux import Tmux

ALWAYS = "1"
CURSOR_SHOWS = "#{cursor_flag}"  # in an agent: a text field has the keys, and no menu
CURSOR_HIDDEN = "#{?cursor_flag,0,1}"


def clean(text: str) -> str:
    """Return the text without control characters. An escape could end a bracketed paste early."""
    return CONTROL_CHARACTERS.sub("", re.sub(r"\r\n?", "\n", text))


def enter(
    tmux: Tmux,
    target: str,
    pastes: Sequence[str] = (),
    key: str = "",
    *,
    only_if: str = ALWAYS,
    bracketed: bool = True,
    then: list[str] | None = None,
) -> bool:
    """Paste each text, press `key` and run the tmux command `then`. Return whether it happened."""
    buffers = {os.urandom(4).hex(): text for text in map(clean, pastes) if text}
    paste = ["paste-buffer", "-p"] if bracketed else ["paste-buffer"]
    steps = [
        ["copy-mode", "-q", "-t", target],
        *([*paste, "-b", name, "-t", target] for name in buffers),
        ["send-keys", "-t", target, key] if key else None,
        then,
        ["display", "-p", "done"],
    ]
    script = " ; ".join(shlex.join(step) for step in steps if step)
    alive = "#{?pane_dead,0,1}"  # a paste into a dead pane crashes tmux 3.3
    command = ["if", "-F", "-t", target, f"#{{&&:{alive},{only_if}}}", script]
    return "done" in tmux.run_with_buffers(buffers, command)
