"""Keeps what the agent's pane showed before the agent drew its conversation anew.

An agent that resumes or redraws starts on an empty history, and may leave out the oldest messages
or show another conversation. What it does not draw again stays here, ahead of tmux's history. It is
kept in a tmux buffer, since it is unmasked and must not reach the disk.
"""

import re
from itertools import pairwise

import msgspec

from helpers.agents.registry import ADAPTERS
from helpers.agents.screen import STYLE
from terminal.session.tmux import Pane, Tmux

BUFFER = "earlier"
# Both agents begin a message with one of these signs. Its first paragraph stands for it.
MESSAGE = re.compile(r"^(?:\x1b\[[\d;:]*m)*[›❯•●]", re.MULTILINE)
KEY_LENGTH, STYLED_KEY_LENGTH = 40, 1500
COMPARED_MESSAGES = 50
NEW_FIRST_MESSAGES = 5  # a drawing may open with notices that the last one lacked


class Earlier(msgspec.Struct):
    drawings: list[str] = []  # coloured text, oldest first
    is_redrawn: bool = False  # what the pane shows now may repeat one of them


def set_aside(tmux: Tmux, pane: Pane, text: str, *, is_redrawn: bool) -> None:
    """Add `text`, the pane's history and screen, to the earlier text. The caller clears those."""
    drawings = _not_repeated_in(tmux, pane, text)
    if _messages(text) if pane.agent in ADAPTERS else text.strip():
        drawings.append(f"{text.rstrip()}\n")
    drawings = _last_lines(drawings, pane.history_limit)
    count = sum(drawing.count("\n") for drawing in drawings)
    kept = msgspec.json.encode(Earlier(drawings, is_redrawn)).decode()
    tmux.set_buffer(BUFFER, kept, ["set", "-p", "-t", pane.id, "@earlier", str(count)])


def text_before(tmux: Tmux, pane: Pane, text: str) -> str:
    """Return the earlier text that leads up to `text`, which is all that the pane holds."""
    room = pane.history_limit - text.count("\n")
    drawings = _last_lines(_not_repeated_in(tmux, pane, text), room)
    return "".join(f"{drawing}\x1b[0m" for drawing in drawings)


def without_repeat(drawings: list[str], later: str) -> list[str]:
    """Return the drawings without the part of one that `later` draws again."""
    new = [key for _, key in _messages(later)[:COMPARED_MESSAGES]]
    old = [_messages(drawing) for drawing in drawings]
    for skipped in range(min(NEW_FIRST_MESSAGES, len(new))):
        places = [
            (agreement, number, index)
            for number, messages in enumerate(old)
            for index, (_, key) in enumerate(messages)
            if key == new[skipped] and (agreement := _agreement(messages, index, new[skipped:]))
        ]
        if places:
            _, number, index = max(places)
            start = drawings[number][: old[number][index][0]]
            rest = [start] if index > skipped else []
            return [*drawings[:number], *rest, *drawings[number + 1 :]]
    return drawings


def _not_repeated_in(tmux: Tmux, pane: Pane, text: str) -> list[str]:
    if not pane.earlier:
        return []
    earlier = msgspec.json.decode("\n".join(tmux.run(["showb", "-b", BUFFER])), type=Earlier)
    return without_repeat(earlier.drawings, text) if earlier.is_redrawn else earlier.drawings


def _messages(text: str) -> list[tuple[int, str]]:
    """Return each message's offset, and a key that is the same however it is wrapped."""
    starts = [found.start() for found in MESSAGE.finditer(text)]  # the last is the prompt's
    return [(start, _key(text[start:end][:STYLED_KEY_LENGTH])) for start, end in pairwise(starts)]


def _key(message: str) -> str:
    paragraph = re.split(r"\n\s*\n", STYLE.sub("", message))[0]
    return "".join(paragraph.split())[:KEY_LENGTH]


def _agreement(messages: list[tuple[int, str]], index: int, new: list[str]) -> int:
    """Return how many messages from `index` on are the new ones; 0 if most are others."""
    old = [key for _, key in messages[index : index + len(new)]]
    is_same = 2 * sum(key in new for key in old) > len(old)
    return sum(one == other for one, other in zip(old, new, strict=False)) if is_same else 0


def _last_lines(drawings: list[str], count: int) -> list[str]:
    kept: list[str] = []
    for drawing in reversed(drawings):
        if count <= 0:
            break
        lines = drawing.split("\n")[-count - 1 :]
        kept.insert(0, "\n".join(lines))
        count -= len(lines) - 1
    return kept
