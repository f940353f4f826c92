"""Puts triggers, conditions and waits into a few words."""

import re
from datetime import datetime, timedelta
from typing import Any

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from . import link

MAX_VALUES = 4
GROUPS = {"and": "all of", "or": "any of", "not": "none of"}
UNSAID = ("condition", "device_id", "domain", "enabled", "entity_id", "metadata", "note")


def trigger(fired: dict[str, Any]) -> str:
    text = fired.get("description") or fired.get("platform") or "an action"
    text = text.removeprefix("sun event ")
    old, new = fired.get("from_state"), fired.get("to_state")
    if isinstance(new, State):
        name = fired.get("attribute")
        was, now = (one and (one.attributes.get(name) if name else one.state) for one in (old, new))
        change = f"{was} → {now}" if old and was != now else f"{now}" if not old else "attributes"
        text = f"{new.entity_id}{f' {name}' if name else ''}: {change}"
        if fired.get("for"):
            text += f", for {_duration(fired['for'].total_seconds())}"
    return _line(f"{fired['alias']} ({text})" if fired.get("alias") else text)


def node_at(config: Any, path: str) -> Any:
    """Return what a trace's path names in the configuration, with its shorthands."""
    node = config
    for key in path.split("/"):
        if key.isdigit():
            node = node[int(key)] if isinstance(node, list) and int(key) < len(node) else node
        elif isinstance(node, dict) and (key != "condition" or node is config):
            node = node.get(key, node.get(f"{key}s", node if key == "sequence" else None))
    return node if path[-1].isdigit() else None


def condition(node: Any) -> str:
    """Return a condition in words, or nothing if the node is not one."""
    if isinstance(node, str):
        return _line(node)
    if not isinstance(node, dict) or "sequence" in node or node.get("enabled") is False:
        return ""
    kind = node.get("condition") or next((key for key in GROUPS if key in node), None)
    if not kind:
        kind = "and" if "conditions" in node else ""
    if not kind or node.get("alias"):
        return kind and _line(str(node["alias"]))
    if isinstance(kind, list) or kind in GROUPS:
        parts = kind if isinstance(kind, list) else node.get("conditions", node.get(kind))
        inner = "; ".join(map(condition, parts if isinstance(parts, list) else [parts]))
        return _line(f"{GROUPS['and' if isinstance(kind, list) else kind]}: {inner}")
    if kind == "template":
        return _line(str(node["value_template"]))
    fields = {**node, **(node.get("options") or {}), "options": None}
    subject = _listed(node["entity_id"]) if "entity_id" in node and kind != "device" else kind
    said = [
        f"{'is' if key == 'state' else key.replace('_', ' ')} {_listed(value, ' or ')}"
        for key, value in fields.items()
        if key not in UNSAID and value is not None
    ]
    return _line(f"{subject} {', '.join(said)}")


def values(node: Any, reads: dict[str, State | None], result: dict[str, Any]) -> str:
    """Return what a condition saw: states, the attributes that it names, and the sun's times."""
    named = set(re.findall(r"\w+", str(node))) - {"entity_id", "id", "options"}
    seen = []
    for entity_id, state in list(reads.items())[:MAX_VALUES]:
        attributes = [key for key in state.attributes if key in named] if state else []
        seen += [f"{entity_id} {key} was {state.attributes[key]}" for key in attributes]
        if not attributes:
            seen.append(f"{entity_id} was {state.state if state else 'missing'}")
    for key, limit in result.items():
        if isinstance(limit, datetime) and key.startswith("wanted_time_"):
            seen.append(f"only {key.rpartition('_')[2]} {dt_util.as_local(limit):%H:%M}")
    return _line(", ".join(seen))


def range_of(entity_id: str, states: set[str | None]) -> str:
    """Return what an entity's states were, to show why its trigger never fired."""
    numbers = sorted(float(one) for one in states if one and re.fullmatch(r"-?\d+(\.\d+)?", one))
    if len(numbers) > 1:
        return f"{entity_id} was between {numbers[0]:g} and {numbers[-1]:g}"
    if len(states) > MAX_VALUES:
        return f"{entity_id} had {len(states):,} states"
    return f"{entity_id} was {' or '.join(sorted(one or 'missing' for one in states))}"


def other_step(node: Any, result: dict[str, Any]) -> str:
    """Return a delay, a wait, an event or a stop in words, or else nothing."""
    if "delay" in result:
        return f"Wait {_duration(result['delay'])}{'' if result['done'] else ', cut short'}"
    if wait := result.get("wait"):
        what = (isinstance(node, dict) and node.get("wait_template")) or "a trigger"
        if wait.get("trigger"):
            return f"Wait until {trigger(wait['trigger'])}"
        ending = (
            "" if wait.get("completed") else ", timed out" if "timeout" in result else ", unmet"
        )
        return f"Wait for {_line(str(what))}{ending}"
    if "event" in result:
        return _line(f"Fire {result['event']} {link.encode(result['event_data']).decode()}")
    return _line(f"Stop: {result['stop']}") if "stop" in result else ""


def _duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:g} s"
    return f"{seconds / 60:g} min" if seconds % 60 == 0 else str(timedelta(seconds=round(seconds)))


def _listed(value: Any, between: str = ", ") -> str:
    if isinstance(value, dict):
        return " ".join(f"{key} {_listed(item)}" for key, item in value.items() if item)
    return between.join(map(str, value)) if isinstance(value, list) else str(value)


def _line(text: str) -> str:
    """Return text on one line, uncut: a secret cut in two cannot be masked."""
    return " ".join(text.split())
