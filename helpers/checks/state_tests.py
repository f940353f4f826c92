"""Rules for triggers and conditions that can never hold."""

from collections.abc import Iterator
from typing import Any

from helpers.base.words import near
from helpers.checks.entities import NO_VALUE, EntityFacts
from helpers.checks.finding import (
    RuleFinding,
    as_list,
    as_number,
    found,
    key_in,
    literals,
    named_entities,
    steps,
)
from helpers.ha.yaml_sections import as_dict
from helpers.ha.yaml_values import Text
from helpers.references.scan import IS_NAME

STATE_KEYS = ("to", "from", "not_to", "not_from", "state")
MAX_LISTED = 8


def check_state_test(step: dict[Any, Any], entities: EntityFacts) -> Iterator[RuleFinding]:
    """Check a `state` or `numeric_state` trigger or condition."""
    kind = step.get("condition") or step.get("trigger") or step.get("platform")
    if kind not in ("state", "numeric_state") or "value_template" in step:
        return
    named = named_entities(step.get("entity_id"))
    if attribute := next(iter(literals(step.get("attribute"))), None):
        for entity_id in named:
            yield from _attribute(entity_id, attribute, entities)
    elif "attribute" in step:
        return
    elif kind == "numeric_state":
        for entity_id in named:
            yield from _number(entity_id, key_in(step, "entity_id"), entities)
    else:
        for state in (state for key in STATE_KEYS for state in literals(step.get(key))):
            # One step may watch a door and a cover, with a state for each.
            findings = [_state(entity_id, state, entities) for entity_id in named]
            yield from filter(None, findings[:1] if all(findings) else ())


def check_trigger_ids(automation: dict[Any, Any]) -> Iterator[RuleFinding]:
    conditions = [step for step in steps(automation) if step.get("condition") == "trigger"]
    if not conditions:
        return
    triggers = as_list(automation.get("triggers", automation.get("trigger")))
    flat = [one for part in triggers for one in as_list(as_dict(part).get("triggers", part))]
    ids = {str(as_dict(trigger).get("id", number)) for number, trigger in enumerate(flat)}
    for step in conditions:
        for wanted in as_list(step.get("id")):
            if isinstance(wanted, Text | int) and str(wanted) not in ids:
                message = f"no trigger has the id '{wanted}'" + hint(wanted, ids, "there are")
                yield found(key_in(step, "id"), "unknown-trigger", message)


def hint(word: object, known: Any, opening: str) -> str:
    """Return the near match of a word or, if they are few, all the known ones."""
    listed = f"; {opening} {', '.join(sorted(map(str, known)))}" if len(known) <= MAX_LISTED else ""
    return near(word, known) or listed


def _state(entity_id: str, state: Text, entities: EntityFacts) -> RuleFinding | None:
    entity, domain = entities.get(entity_id), entity_id.partition(".")[0]
    if state in (*NO_VALUE, entity.state) or IS_NAME(state):  # a condition may name a helper
        return None
    meant, options = "", entity.attributes.get("options")
    if possible := entities.fixed_states(entity_id):
        labels = entities.domains[domain].by_label
        device_class = entity.attributes.get("device_class", "_")
        meant = labels.get((device_class, state.lower())) or labels.get(("_", state.lower()), "")
        is_certain = True
    elif domain in ("person", "device_tracker"):  # zones can be added at any time
        possible, meant = entities.places, "not_home" if state.lower() == "away" else ""
        is_certain = bool(meant or near(state, possible))
        if domain == "device_tracker" and not is_certain:
            return None  # some report a room, or "Driving"
    else:  # and so can a select's options
        possible = {*map(str, options)} if isinstance(options, list) else set()
        is_certain = domain == "sensor" or bool(near(state, possible))
    if not possible or state in possible:
        return None
    advice = f"; did you mean {meant}?" if meant else hint(state, possible, "it can be")
    return found(
        state, "impossible-state", f"{entity_id} is never '{state}'{advice}", is_certain=is_certain
    )


def _number(entity_id: str, where: object, entities: EntityFacts) -> Iterator[RuleFinding]:
    state = entities.get(entity_id).state
    if possible := entities.fixed_states(entity_id):
        message = f"{entity_id} is {' or '.join(sorted(possible))}, never a number"
        yield found(where, "not-a-number", f"{message}; name an attribute, or test its state")
    elif state not in NO_VALUE and as_number(state) is None:
        yield found(
            where, "not-a-number", f"the state of {entity_id} is not a number", is_certain=False
        )


def _attribute(entity_id: str, attribute: Text, entities: EntityFacts) -> Iterator[RuleFinding]:
    entity, domain = entities.get(entity_id), entities.domains.get(entity_id.partition(".")[0])
    known = {*entity.attributes, *(domain.attributes if domain else ())}
    if attribute not in known and entity.state not in NO_VALUE:
        meant = near(attribute, known)
        message = f"{entity_id} has no attribute {attribute}{meant}"
        yield found(attribute, "unknown-attribute", message, is_certain=False)
