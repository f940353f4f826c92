"""Asks the integration for replays."""

import json
import re
from collections.abc import Sequence
from typing import Any

import msgspec

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_text import dump
from helpers.replay.results import Replay
from helpers.secrets.redactor import Redactor

FORMAT = 1
PATIENCE_S = 600.0  # for each result; other replays may be ahead of it
WHAT_IF = re.compile(
    r"([^=@]+)(?:=(.*?))?(?:@((?:\d|sun|yesterday|today|tomorrow|now)[^@\"]*))?", re.S
)


class NoIntegrationError(UserError):
    def __init__(self) -> None:
        super().__init__(
            "Replay needs Agent Terminal's integration. In Agent Terminal's menu, open Settings, "
            "and press Install (or Update) beside Integration. Then restart Home Assistant, and "
            "add it under Devices & services."
        )


def scenario(
    days: float | None = None,
    start: str | None = None,
    end: str | None = None,
    at: str | None = None,
    states: Sequence[str] = (),
    events: Sequence[str] = (),
) -> Json:
    """Return the period and the what-ifs as the integration takes them. It reads the times."""
    if days is not None and start and end:
        raise UserError("Give at most two of the days, the start and the end.")
    period = {"days": days, "start": start, "end": end, "at": at}
    what_ifs = {"states": list(map(_state, states)), "events": list(map(_event, events))}
    return {key: value for key, value in period.items() if value is not None} | what_ifs


def replay(
    core: Core,
    redactor: Redactor,
    automations: list[Json],
    scripts: Json,
    when: Json,
    patience_s: float = PATIENCE_S,
) -> list[Replay]:
    """Return each automation's replay, masked. `scripts` are used in place of the loaded ones."""
    texts = list(map(dump, automations))
    needed = scripts if any("script" in text or "use_blueprint" in text for text in texts) else {}
    message = {"type": "agent_terminal/replay", "format": FORMAT, "automations": texts, **when}
    # On a connection of its own, since closing that is what ends a replay.
    with Core(core.endpoint.url, core.endpoint.token, core.endpoint.token_variable) as own:
        try:
            own.socket().command(
                message | {"scripts": {key: dump(script) for key, script in needed.items()}}
            )
        except RefusedError as error:
            if error.code == "unknown_command":
                raise NoIntegrationError from error
            raise
        return [_masked(own.socket().next_event(patience_s), redactor) for _ in automations]


def _masked(result: Json | None, redactor: Redactor) -> Replay:
    if result is None:
        raise UserError("The replay took too long.")
    if "failure" in result:
        raise UserError(redactor.mask(result["failure"]))
    masked: dict[bytes, Any] = {}  # runs repeat themselves, but for their times

    def mask(part: Json) -> Json:
        kept = {key: part.pop(key) for key in ("time", "runs", "calls", "steps") if key in part}
        if (key := msgspec.json.encode(part)) not in masked:
            masked[key] = redactor.mask_data(part)
        inner = {key: one if key == "time" else list(map(mask, one)) for key, one in kept.items()}
        return {**masked[key], **inner}

    return msgspec.convert(mask(result), Replay)


def _state(text: str) -> tuple[str, str, str]:
    found = WHAT_IF.fullmatch(text)
    if not found or not found[2]:
        raise UserError(f"{text!r} is not ENTITY=STATE or ENTITY=STATE@TIME.")
    return found[1].strip().lower(), found[2].strip(), found[3] or ""


def _event(text: str) -> tuple[str, Json, str]:
    found = WHAT_IF.fullmatch(text)
    try:
        data = found and json.loads(found[2] or "{}")
    except (ValueError, RecursionError):
        data = None
    if not found or not isinstance(data, dict):
        raise UserError(f'{text!r} is not TYPE, TYPE={{"key": "value"}}, or either with @TIME.')
    return found[1].strip(), data, found[3] or ""
