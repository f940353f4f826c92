"""The one way for text to enter a prompt other than by typing.

Text and Enter at an approval dialog would approve it, so nothing passes while one is open or
about to open. Whatever stands in the prompt is set aside meanwhile, so the message goes alone.
"""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from helpers.agents.registry import ADAPTERS
from helpers.approvals.request import reveal
from helpers.base.errors import UserError
from terminal.session import marks
from terminal.session.clear_refused_prompt import CLEARING_S
from terminal.session.gate_lock import gate_lock
from terminal.session.pane_input import clean, enter
from terminal.session.polling import poll
from terminal.session.prefix import PREFIX
from terminal.session.prompt import Prompt
from terminal.session.receipts import Receipts
from terminal.session.status import read_agent
from terminal.session.tmux import Pane, Tmux
from terminal.session.windows import require_pane

MAX_PROMPT_CHARACTERS = 1_000_000  # Codex refuses a little more than this
TURN_START_S = 2
START_S = 10
SUBMIT_S = 10  # for the agent to take a message out of its prompt
REFUSAL_S = 2  # the same, for one that it may well refuse
WHY_HELD = {
    "approval": "is waiting for approval. Answer that first.",
    "question": "has a menu or a question open. Answer or close it first.",
    "starting": "is still starting.",
    "setup": "has not reached its prompt.",
}


class HeldError(UserError):
    """The agent's state keeps text out for now. Try again when that has changed."""


class Delivery(NamedTuple):
    key: str  # a delivery with this key happens once
    text: str
    images: Sequence[Path] = ()
    submit: bool = True
    quoted: bool = False  # the user did not write it, so the agent may mark it as pasted


def deliver(tmux: Tmux, view: str, delivery: Delivery) -> None:
    """Attach the images, enter the text and, with `submit`, press Enter."""
    began = time.monotonic()
    while True:
        with gate_lock(tmux.paths):
            receipts = Receipts(tmux)
            if delivery.key in receipts:
                return
            if _withdrawal(delivery.key) in receipts:
                raise UserError("The message was withdrawn.")
            pane = require_pane(tmux, view)
            obstacle, patience, is_idle = _obstacle(tmux, pane)
            if not obstacle:
                last_prompt = marks.time_of(tmux.paths, "prompt")
                if pane.agent in ADAPTERS:
                    _to_agent(tmux, Prompt(tmux, pane), delivery, receipts)
                else:
                    _to_program(tmux, pane, delivery, receipts)
                break
        if time.monotonic() - began >= patience:
            raise HeldError(obstacle)
        time.sleep(0.03)
    # Codex sets aside a message that comes before the turn has begun, and later ones pass it.
    if is_idle and delivery.submit and delivery.text[:1] not in "/!":
        poll(lambda: marks.time_of(tmux.paths, "prompt") != last_prompt, TURN_START_S)


def withdraw(tmux: Tmux, key: str) -> bool:
    """Keep a message from ever being delivered. Return False if it has been already."""
    with gate_lock(tmux.paths):
        if key in (receipts := Receipts(tmux)):
            return False
        tmux.run(receipts.add(_withdrawal(key)))
        return True


def _withdrawal(key: str) -> str:
    return f"{key}:withdrawn"


def _obstacle(tmux: Tmux, pane: Pane) -> tuple[str | None, float, bool]:
    """Return why the pane cannot take text, how long to wait for that, and if an agent is idle."""
    if not pane.agent:
        return None, 0, False
    agent = read_agent(tmux, pane)
    if agent.state in ("exited", "missing"):
        raise UserError(agent.detail)
    if agent.state in WHY_HELD:
        patience = START_S if agent.state == "starting" else 0
        return f"{agent.label} {WHY_HELD[agent.state]}", patience, False
    if marks.dialog_may_open(tmux.paths):
        return f"{agent.label} is about to use a tool.", START_S, False
    return None, 0, agent.state == "idle"


def _to_program(tmux: Tmux, pane: Pane, delivery: Delivery, receipts: Receipts) -> None:
    """Enter it all in one step, since the text alone may end the program, as `q` ends a pager."""
    pastes = [f"{shlex.quote(str(image))} " for image in delivery.images]
    pastes.append(delivery.text if delivery.submit or not delivery.text else f"{delivery.text} ")
    key = "Enter" if delivery.submit else ""
    if not enter(tmux, pane.id, pastes, key, then=receipts.add(delivery.key)):
        raise UserError("The program in that window has ended.")


def _to_agent(tmux: Tmux, prompt: Prompt, delivery: Delivery, receipts: Receipts) -> None:
    key, text, adapter = delivery.key, clean(delivery.text), prompt.adapter
    if len(text) > MAX_PROMPT_CHARACTERS:
        raise UserError(
            f"{adapter.label} takes at most {MAX_PROMPT_CHARACTERS:,} characters at once. "
            "Put the text in a file, and name that."
        )
    # Without a space, a last `$word` opens Codex's completion and a `\` stops Claude's Enter.
    pieces = [f"{text} "] if delivery.quoted else prompt.tui.as_typed(f"{text} ")
    steps = [*([shlex.quote(str(image))] for image in delivery.images), *([pieces] if text else [])]
    draft = "" if f"{key}.0" in receipts else _make_room(prompt, delivery)
    for index, step in enumerate(steps):
        if f"{key}.{index}" not in receipts:
            receipt = receipts.add(f"{key}.{index}")
            prompt.paste(step, receipt, is_image=index < len(delivery.images))
    if not delivery.submit:
        tmux.run(receipts.add(key))
        return
    _submit(tmux, prompt, delivery, receipts, draft)
    if draft != text.strip():
        prompt.bring_back(draft)


def _submit(tmux: Tmux, prompt: Prompt, delivery: Delivery, receipts: Receipts, draft: str) -> None:
    """Press Enter, and raise unless the agent takes the message out of its prompt."""
    adapter, last_prompt = prompt.adapter, marks.time_of(tmux.paths, "prompt")
    # None: it opened a menu. An agent with no key for it brings the draft back at once.
    afterwards = (None, "", "" if prompt.tui.recall_key else draft)

    def is_taken() -> bool:
        return prompt.glance() in afterwards or marks.time_of(tmux.paths, "prompt") != last_prompt

    prompt.press("Enter", receipts.add(delivery.key))
    has_invisible = reveal(clean(delivery.text)) != clean(delivery.text)
    if prompt.tui.queries_invisible_text and has_invisible and not poll(is_taken, REFUSAL_S):
        prompt.press("Enter")
    is_slash_command = delivery.text.startswith("/")
    if not poll(is_taken, REFUSAL_S if is_slash_command else SUBMIT_S):
        tmux.run(receipts.remove(delivery.key))
        raise UserError(f"{adapter.label} did not take it. The terminal may say why.")


def _make_room(prompt: Prompt, delivery: Delivery) -> str:
    """Set aside what stands in the prompt, and return it. An attachment joins it instead."""
    if prompt.adapter.restores_refused_prompt:
        poll(lambda: not prompt.read().startswith(PREFIX), CLEARING_S)
    if delivery.submit:
        return prompt.set_aside()
    if prompt.read().startswith(PREFIX):  # our text would become part of it, and be run
        raise UserError(
            f"A {PREFIX} command stands in {prompt.adapter.label}'s prompt. Clear it first."
        )
    return ""
