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

from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.base.text import CONTROL_CHARACTERS
from terminal.session import marks
from terminal.session.clear_refused_prompt import CLEARING_S
from terminal.session.gate_lock import gate_lock
from terminal.session.prefix import PREFIX
from terminal.session.status import composer, first_seen, read_agent
from terminal.session.tmux import Pane, Tmux
from terminal.session.windows import require_pane

RECEIPTS_KEPT = 200
DIALOG_DELAY_S = 1.0  # from a tool's hook until its dialog, if it has one, is surely signalled
DEAF_S = 0.5  # Claude Code ignores keys for a dialog's first 150 ms
DIGEST_S = 4  # for a TUI to show that it has taken in a paste or an Enter
TURN_START_S = 2
START_S = 10
ATTACH_S = 10
WHY_HELD = {
    "approval": "is waiting for approval. Answer that first.",
    "question": "has a menu or a question open. Answer or close it first.",
    "starting": "is still starting.",
    "setup": "has not reached its prompt.",
}


class HeldError(UserError):
    """The agent's state keeps text out for now. Try again when that has changed."""


def deliver(
    tmux: Tmux, key: str, view: str, text: str, images: Sequence[Path] = (), *, submit: bool
) -> None:
    """Attaches the images, enters the text and, with `submit`, presses Enter."""
    if key in _receipts(tmux):
        return
    pane = require_pane(tmux, view)
    known_agent = pane.agent in ADAPTERS
    pastes = [shlex.quote(str(image)) + ("" if known_agent else " ") for image in images]
    if text:
        # Without a space, a last `$word` opens Codex's completion and a `\` stops Claude's Enter.
        pastes.append(text if submit and not known_agent else f"{text} ")
    for index, content in enumerate(pastes):
        _step(tmux, f"{key}.{index}", view, content, attaches=index < len(images))
    if submit:
        begins_turn = known_agent and read_agent(tmux, pane).state == "idle"
        last_prompt = marks.time_of(tmux.paths, "prompt")
        _step(tmux, key, view, None)
        # Codex sets aside a message that comes before the turn has begun, and later ones pass it.
        if begins_turn and text[:1] not in "/!":
            _wait(lambda: marks.time_of(tmux.paths, "prompt") != last_prompt, TURN_START_S)


def paste(tmux: Tmux, target: str, text: str) -> None:
    """A person's own paste, which goes wherever their keys go."""
    _enter(tmux, target, text, only_if="1")


def answer(tmux: Tmux, dialog: str, *, approve: bool) -> None:
    time.sleep(max(0, first_seen(dialog) + DEAF_S - time.monotonic()))
    with gate_lock(tmux.paths):
        pane = require_pane(tmux, "agent")
        showing = read_agent(tmux, pane).dialog
        receipts = _receipts(tmux)
        if not showing or showing.id != dialog or dialog in receipts:
            raise UserError("That request is no longer open.")
        adapter = ADAPTERS[pane.agent]
        tmux.run(
            ["copy-mode", "-q", "-t", pane.id],
            ["send-keys", "-t", pane.id, adapter.approve_key if approve else adapter.deny_key],
            _record([*receipts, dialog]),
        )


def _step(tmux: Tmux, key: str, view: str, text: str | None, *, attaches: bool = False) -> None:
    """Pastes text or, with None, presses Enter, once nothing is in the way."""
    began = time.monotonic()
    while True:
        with gate_lock(tmux.paths):
            if key in (receipts := _receipts(tmux)):
                return
            pane = require_pane(tmux, view)
            obstacle, patience = _obstacle(tmux, pane)
            refusal = obstacle or _type(tmux, pane, text, _record([*receipts, key]), attaches)
            if not refusal:
                return
        if time.monotonic() - began >= patience:
            raise HeldError(refusal) if obstacle else UserError(refusal)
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
    return None, CLEARING_S  # which outlasts a redraw, during which a TUI hides its cursor


def _type(
    tmux: Tmux, pane: Pane, text: str | None, record: list[str], attaches: bool
) -> str | None:
    """Returns once a known agent has taken it in, or else with what is in the way."""
    adapter = ADAPTERS.get(pane.agent)
    if not adapter:
        entered = _enter(tmux, pane.id, text, record, only_if="1")
        return None if entered else "The program in that window has ended."
    before = composer(tmux, pane)
    if before and before.startswith(PREFIX):  # our text would become part of it, and be run
        return f"A {PREFIX} command stands in {adapter.label}'s prompt. Clear it first."
    if before is None or not _enter(tmux, pane.id, text, record, only_if="#{cursor_flag}"):
        return f"{adapter.label} {WHY_HELD['question']}"

    def taken() -> bool:
        if (now := composer(tmux, pane)) is None:
            return text is None  # Enter opened a menu
        return now != before and (not attaches or adapter.image_marker in now)

    # A busy TUI drops an Enter that it reads together with other input.
    _wait(taken, ATTACH_S if attaches else DIGEST_S)
    return None


def _enter(tmux: Tmux, target: str, text: str | None, *then: list[str], only_if: str) -> bool:
    """tmux tests `only_if` and acts in one go."""
    # An escape character could end the bracketed paste, and what followed would be typed.
    clean = CONTROL_CHARACTERS.sub("", re.sub(r"\r\n?", "\n", text or ""))
    buffer = os.urandom(6).hex()
    steps = [["copy-mode", "-q", "-t", target]]
    if text is None:
        steps.append(["send-keys", "-t", target, "Enter"])
    elif clean:
        steps.append(["paste-buffer", "-p", "-b", buffer, "-t", target])
    script = " ; ".join(shlex.join(step) for step in [*steps, *then, ["display", "-p", "done"]])
    alive = "#{?pane_dead,0,1}"  # a paste into a dead pane crashes tmux 3.3
    command = ["if", "-F", "-t", target, f"#{{&&:{alive},{only_if}}}", script]
    return "done" in (tmux.run_with_buffer(buffer, clean, command) if clean else tmux.run(command))


def _receipts(tmux: Tmux) -> list[str]:
    return " ".join(tmux.run(["show", "-gqv", "@receipts"])).split()


def _record(receipts: list[str]) -> list[str]:
    return ["set", "-g", "@receipts", " ".join(receipts[-RECEIPTS_KEPT:])]


def _wait(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
