"""The one way for text to enter a prompt other than by typing.

Text and Enter at an approval dialog would approve it, so nothing passes while one is open or
about to open. Each delivery is recorded in tmux by the command that makes it, so a retry cannot
double it, whenever the server dies.
"""

import os
import re
import shlex
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from helpers.agents.adapter import Adapter
from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from terminal.session import marks
from terminal.session.leftover import LEFTOVER_S, holds_command
from terminal.session.prefix import PREFIX
from terminal.session.status import read_agent, screen
from terminal.session.tmux import Pane, Tmux
from terminal.session.windows import require_pane

RECEIPTS_KEPT = 100
DIALOG_DELAY_S = 1.0  # from a tool's hook until its dialog, if it has one, is surely signalled
DIGEST_S = 0.3  # for a TUI to take in a message before a dialog or the next message comes
REDRAW_S = 1.0  # a TUI hides its cursor while it redraws
START_S = 10
ATTACH_S = 10
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
WHY_HELD = {
    "approval": "is waiting for approval. Answer that first.",
    "question": "has a menu or a question open. Answer or close it first.",
    "starting": "is still starting.",
    "setup": "has not reached its prompt.",
}


class HeldError(UserError):
    """The prompt cannot take text now. Nothing was lost; try again later."""


def deliver(
    tmux: Tmux, key: str, view: str, text: str, images: Sequence[Path] = (), *, submit: bool
) -> None:
    """Attaches the images, enters the text and, with `submit`, presses Enter."""
    for index, image in enumerate(images):
        _enter(tmux, f"{key}.{index}", view, shlex.quote(str(image)), submit=False, attaches=True)
    if text or submit:
        _enter(tmux, key, view, text, submit=submit)


def paste(tmux: Tmux, target: str, text: str) -> None:
    """A person's own paste, which goes wherever their keys go."""
    _paste(tmux, target, text, only_if="1", then=[])


def answer(tmux: Tmux, dialog: str, *, approve: bool) -> None:
    with marks.gate_lock(tmux.paths):
        pane = require_pane(tmux, "agent")
        showing = read_agent(tmux, pane).dialog
        if not showing or showing.id != dialog or dialog in _receipts(tmux):
            raise UserError("That request is no longer open.")
        adapter = ADAPTERS[pane.agent]
        tmux.run(
            ["copy-mode", "-q", "-t", pane.id],
            ["send-keys", "-t", pane.id, adapter.approve_key if approve else adapter.deny_key],
            _record(tmux, dialog),
        )


def _enter(
    tmux: Tmux, key: str, view: str, text: str, *, submit: bool, attaches: bool = False
) -> None:
    began = time.monotonic()
    while True:
        with marks.gate_lock(tmux.paths):
            if key in _receipts(tmux):
                return
            pane = require_pane(tmux, view)
            obstacle, patience = _obstacle(tmux, pane)
            if not obstacle and _type(tmux, key, pane, text, submit=submit, attaches=attaches):
                return
        if time.monotonic() - began >= patience:
            raise HeldError(obstacle or f"The agent {WHY_HELD['question']}")
        time.sleep(0.03)


def _obstacle(tmux: Tmux, pane: Pane) -> tuple[str | None, float]:
    """Why the pane cannot take text, and for how long that is worth waiting out."""
    if not pane.agent:
        if pane.dead:
            raise UserError("The program in that window has ended.")
        return None, 0
    agent = read_agent(tmux, pane)
    if agent.state in ("exited", "missing"):
        raise UserError(agent.detail)
    if agent.state in WHY_HELD:
        patience = START_S if agent.state == "starting" else 0
        return f"{agent.label} {WHY_HELD[agent.state]}", patience
    tool_started = marks.time_of(tmux.paths, "tool-starts")
    undecided = tool_started > marks.time_of(tmux.paths, "tool-ends")
    if undecided and abs(time.time() - tool_started) < DIALOG_DELAY_S:
        return f"{agent.label} is about to use a tool.", START_S
    if holds_command(tmux, pane):  # our text would become part of it, and be run
        return f"A {PREFIX} command stands in {agent.label}'s prompt. Clear it first.", LEFTOVER_S
    return None, DIALOG_DELAY_S + REDRAW_S


def _type(tmux: Tmux, key: str, pane: Pane, text: str, *, submit: bool, attaches: bool) -> bool:
    """False if the agent's cursor is hidden: the prompt does not have the keyboard then."""
    adapter = ADAPTERS.get(pane.agent)
    before = _attachments(tmux, pane, adapter) if adapter and attaches else None
    # Without a space, a last `$word` opens Codex's completion and a last `\` stops Claude's Enter.
    if text and (not attaches if adapter else not submit):
        text += " "
    then = [["send-keys", "-t", pane.id, "Enter"]] if submit else []
    ready = "#{cursor_flag}" if adapter else "1"
    sent_at = time.time()
    if not _paste(tmux, pane.id, text, only_if=ready, then=[*then, _record(tmux, key)]):
        return False
    if adapter and attaches:
        _wait(lambda: _attachments(tmux, pane, adapter) != before, ATTACH_S)
    elif adapter and submit:
        _wait(lambda: marks.time_of(tmux.paths, "prompt") > sent_at, DIGEST_S + len(text) / 1e5)
    return True


def _paste(tmux: Tmux, target: str, text: str, only_if: str, then: list[list[str]]) -> bool:
    # An escape character could end the bracketed paste, and what followed would be typed.
    content = CONTROL_CHARACTERS.sub("", re.sub(r"\r\n?", "\n", text)).encode(errors="replace")
    buffer = os.urandom(6).hex()
    steps = [["copy-mode", "-q", "-t", target]]
    if content:
        steps.append(["paste-buffer", "-p", "-b", buffer, "-t", target])
    script = " ; ".join(shlex.join(step) for step in [*steps, *then, ["display", "-p", "done"]])
    alive = "#{?pane_dead,0,1}"  # a paste into a dead pane crashes tmux 3.3
    commands = [["if", "-F", "-t", target, f"#{{&&:{alive},{only_if}}}", script]]
    if content:
        commands = [["load-buffer", "-b", buffer, "-"], *commands, ["delete-buffer", "-b", buffer]]
    return b"done" in tmux.stream(*commands, stdin=content)


def _attachments(tmux: Tmux, pane: Pane, adapter: Adapter) -> list[str]:
    squeezed = "".join("".join(screen(tmux, pane)).split())  # a marker may wrap
    return re.findall(re.escape(adapter.image_marker.replace(" ", "")) + r"\d+", squeezed)[-3:]


def _receipts(tmux: Tmux) -> list[str]:
    return " ".join(tmux.run(["show", "-gqv", "@receipts"])).split()


def _record(tmux: Tmux, key: str) -> list[str]:
    return ["set", "-g", "@receipts", " ".join([*_receipts(tmux), key][-RECEIPTS_KEPT:])]


def _wait(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
