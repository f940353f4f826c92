"""Sees that the entities that a change set up are there and available, once it is loaded."""

import time

from helpers.changes.problem_history import ProblemHistory
from helpers.ha.core import Core
from helpers.ha.yaml_sections import as_dict
from helpers.references.definitions import Definition, definitions, entity_ids
from helpers.references.names import LiveHome

SETTLE_S = 3  # some entities are added, or get their first state, just after the reload
MAX_NAMED = 20
NAMED_AS_WRITTEN = ("template", "automation", "command_line", "rest")  # the others may add words


def changed_entities(comparison: ProblemHistory) -> list[Definition]:
    """Return the entities whose YAML is not what Core had loaded, and whose id can be foreseen."""
    before = comparison.snapshot(comparison.baseline).configuration.root
    former = {one[:3]: one.block for one in definitions(before)}
    assert comparison.running
    running = comparison.running.unloaded(comparison.past.now.configuration.documents)
    items = {document[:2] for document in running}
    return [
        one
        for one in definitions(comparison.past.now.configuration.root)
        if one[:3] not in former
        or former[one[:3]] != one.block
        or (one.domain, one.unique_id) in items
        if one.unique_id or (one.platform in NAMED_AS_WRITTEN and _has_plain_name(one))
    ]


def not_working(core: Core, expected: list[Definition]) -> list[str]:
    deadline = time.monotonic() + SETTLE_S
    while (faults := _faults(core, expected)) and time.monotonic() < deadline:
        time.sleep(0.25)
    more = [f"and {len(faults) - MAX_NAMED:,} more"] if faults[MAX_NAMED:] else []
    return faults[:MAX_NAMED] + more


def _faults(core: Core, expected: list[Definition]) -> list[str]:
    home, faults = LiveHome(core), []
    for entity_id in entity_ids(expected, home):
        state = home.states.get(entity_id)
        if home.registry.get(entity_id, {}).get("disabled_by"):
            continue
        if not state or state["attributes"].get("restored"):
            faults.append(f"{entity_id} was not set up")
        elif state["state"] == "unavailable":
            faults.append(f"{entity_id} is unavailable")
    return faults


def _has_plain_name(definition: Definition) -> bool:
    block = as_dict(definition.block)
    name = str(block.get("name") or block.get("alias") or "{")
    return name.isascii() and "{" not in name and "'" not in name
