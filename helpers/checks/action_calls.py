"""Rules for a call of an action, from Core's description of its fields and target."""

from collections.abc import Iterator
from typing import Any

from helpers.base.words import near
from helpers.checks.entities import EntityFacts
from helpers.checks.finding import (
    RuleFinding,
    as_list,
    as_number,
    found,
    key_in,
    literals,
    named_entities,
)
from helpers.checks.state_tests import hint
from helpers.checks.tables import table
from helpers.ha.core import Json
from helpers.ha.yaml_sections import as_dict

TARGET_KEYS = {"entity_id", "device_id", "area_id", "floor_id", "label_id", "exclude", "metadata"}
# Outside these two ranges Core refuses a value. Other ranges only size a slider, or are clamped.
STRICT_RANGES = ((0, 100, "%"), (0, 1, None))
ENTITY_RANGES = {  # the attributes that limit a field
    ("number", "value"): ("min", "max"),
    ("input_number", "value"): ("min", "max"),
    ("climate", "humidity"): ("min_humidity", "max_humidity"),
    ("humidifier", "humidity"): ("min_humidity", "max_humidity"),
    ("climate", "temperature"): ("min_temp", "max_temp"),
    ("climate", "target_temp_low"): ("min_temp", "max_temp"),
    ("climate", "target_temp_high"): ("min_temp", "max_temp"),
}


def check_call(
    step: dict[Any, Any], actions: dict[str, Json], entities: EntityFacts
) -> Iterator[RuleFinding]:
    names = literals(step.get("action") or step.get("service"))
    if len(names) == 1 and (description := actions.get(names[0].lower())) is not None:
        yield from _Call(step, names[0], description, entities).findings()


def fields_of(description: Json) -> Json:
    """Return an action's fields, those in its sections too."""
    fields: Json = {}
    for key, field in description.get("fields", {}).items():
        fields |= as_dict(field).get("fields") or {key: as_dict(field)}
    return fields


class _Call:
    def __init__(
        self, step: dict[Any, Any], name: str, description: Json, entities: EntityFacts
    ) -> None:
        self.step, self.name, self.description, self.entities = step, name, description, entities
        self.domain = name.lower().partition(".")[0]
        parts = [step.get(key) or {} for key in ("data_template", "data", "target")]
        self.is_known_whole = all(isinstance(part, dict) for part in parts)  # else a template
        self.data = {key: value for part in parts for key, value in as_dict(part).items()}
        self.data |= {key: step[key] for key in step if key == "entity_id"}
        self.targets = named_entities(self.data.get("entity_id"))
        self.fields = fields_of(description)
        # The descriptions of these are known to agree with their schemas; a script takes anything.
        is_described = self.domain in entities.domains or self.domain == "persistent_notification"
        self.is_exact = is_described and self.domain != "script"

    def findings(self) -> Iterator[RuleFinding]:
        yield from self._targets()
        yield from self._missing() if self.is_known_whole else ()
        for key, value in self.data.items():
            if key in self.fields:
                yield from self._by_selector(key, value)
                for entity_id in self.targets:
                    yield from self._by_entity(key, value, entity_id)
            elif key not in TARGET_KEYS and key not in table("actions", "undescribed_fields"):
                yield from self._unknown(key)

    def _unknown(self, key: object) -> Iterator[RuleFinding]:
        if self.is_exact or near(key, self.fields):
            advice = hint(key, self.fields, "it has") if self.fields else ""
            message = f"{self.name} has no field {key}{advice}"
            yield found(key, "unknown-field", message, is_certain=self.is_exact)

    def _missing(self) -> Iterator[RuleFinding]:
        for key, field in self.fields.items():
            is_needed = field.get("required") and "default" not in field
            if is_needed and key not in self.data and key not in table("actions", "not_required"):
                message = f"{self.name} needs the field {key}"
                yield found(self.name, "missing-field", message, is_certain=self.is_exact)
        if "target" in self.description and self.is_exact and TARGET_KEYS.isdisjoint(self.data):
            yield found(self.name, "missing-field", f"{self.name} needs a target")
        response = self.description.get("response")
        if "response_variable" in self.step and not response and self.domain != "script":
            yield found(self.name, "unknown-field", f"{self.name} gives no response to keep")
        elif response and not response["optional"] and "response_variable" not in self.step:
            yield found(self.name, "missing-field", f"{self.name} needs a response_variable")

    def _targets(self) -> Iterator[RuleFinding]:
        filters = as_dict(self.description.get("target")).get("entity") or [{}]
        if not all(one.get("domain") for one in filters):
            return
        domains = sorted({domain for one in filters for domain in one["domain"]})
        needs = [wanted for one in filters for wanted in one.get("supported_features", [0])]
        where = key_in(self.data, "entity_id")
        for entity_id in self.targets:
            domain, entity = entity_id.partition(".")[0], self.entities.get(entity_id)
            # A media player's features come and go with what it plays.
            is_steady = domain != "media_player" and entity.state != "unavailable"
            features = entity.attributes.get("supported_features", ~0) if is_steady else ~0
            if domain not in (*domains, "group"):
                message = f"{self.name} does nothing to {entity_id}: it is for {', '.join(domains)}"
                yield found(where, "wrong-target", message, is_certain=self.domain in domains)
            elif not any(features & wanted == wanted for wanted in needs):
                yield found(where, "wrong-target", f"{entity_id} does not support {self.name}")

    def _by_selector(self, key: str, value: Any) -> Iterator[RuleFinding]:
        selector, texts = as_dict(self.fields[key].get("selector")), literals(value)
        limits = as_dict(selector.get("number"))
        low, high, _ = span = tuple(map(limits.get, ("min", "max", "unit_of_measurement")))
        if limits and texts and as_number(value) is None and self.is_exact:
            yield found(key, "bad-value", f"{key} takes a number, not '{value}'")
        elif span in STRICT_RANGES:
            yield from self._range(key, value, low, high, "")
        choice = as_dict(selector.get("select"))
        if choice and not choice.get("custom_value") and key != "color_name":  # which has aliases
            options = [one["value"] if isinstance(one, dict) else one for one in choice["options"]]
            for text in (text for text in texts if text.lower() not in map(str.lower, options)):
                yield _not_among(f"{key}: '{text}' is not an option", text, options, self.is_exact)

    def _by_entity(self, key: str, value: Any, entity_id: str) -> Iterator[RuleFinding]:
        attributes = self.entities.get(entity_id).attributes
        if names := ENTITY_RANGES.get((self.domain, key)):
            low, high = (as_number(attributes.get(name)) for name in names)
            yield from self._range(key, value, low, high, f" of {entity_id}")
        # Core enforces a list such as `hvac_modes`. One such as `effect_list` is up to the device.
        enforced, advised = attributes.get(f"{key}s"), attributes.get(f"{key}_list")
        listed = as_list(enforced or advised)
        for text in (text for text in literals(value) if listed and text not in map(str, listed)):
            is_slip = bool(near(text, listed))
            if enforced or is_slip:
                is_certain = bool(enforced) and (is_slip or key != "option")  # options can be set
                yield _not_among(f"{entity_id} has no {key} '{text}'", text, listed, is_certain)

    def _range(
        self, key: str, value: Any, low: Any, high: Any, whose: str
    ) -> Iterator[RuleFinding]:
        number = as_number(value) if type(value) is not str else None  # else it is a secret
        if None not in (number, low, high) and not low <= number <= high:
            message = f"{key}: {number:g} is outside the range{whose}, {low:g} to {high:g}"
            yield found(key, "bad-value", message, is_certain=self.is_exact)


def _not_among(message: str, text: str, options: list[Any], is_certain: bool) -> RuleFinding:
    advice = hint(text, options, "there are")
    return found(text, "bad-value", message + advice, is_certain=is_certain)
