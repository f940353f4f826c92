"""What Core says that each entity can be and do, once the YAML has been loaded."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

from helpers.ha.core import Json
from helpers.ha.yaml_sections import as_dict
from helpers.references.index import Index
from helpers.references.names import LiveHome

NO_VALUE = ("unavailable", "unknown")
# Core names some of these domains' states, but their entities may have others.
OPEN_DOMAINS = {"sensor", "group", "weather", "water_heater", "person", "device_tracker"}
TRANSLATION = re.compile(r"component\.(\w+)\.entity_component\.(\w+)\.(\w+)(?:\.(\w+))?")


class Entity(NamedTuple):
    state: str
    attributes: Json


class Domain(NamedTuple):
    states: set[str]
    attributes: set[str]
    by_label: dict[tuple[str, str], str]  # each state, by device class and the word on screen


def entity_domains(home: LiveHome) -> dict[str, Domain]:
    """Return the states and attributes of each entity domain, from Core's translations."""
    domains: dict[str, Domain] = defaultdict(lambda: Domain(set(), set(), {}))
    present = sorted({entity_id.partition(".")[0] for entity_id in home.states} & home.components)
    wanted = {"language": "en", "category": "entity_component", "integration": present}
    texts = (
        home.core.ws("frontend/get_translations", **wanted) if "frontend" in home.components else {}
    )
    for key, text in texts.get("resources", {}).items():
        if match := TRANSLATION.match(key):
            name, device_class, part, word = match.groups()
            domain = domains[name]
            if part == "state":
                domain.states.add(word)
                domain.by_label[device_class, text.lower()] = word
            elif part == "state_attributes":
                domain.attributes.add(word)
    return dict(domains)


class EntityFacts:
    def __init__(self, index: Index, domains: dict[str, Domain]) -> None:
        self._index, self.domains = index, domains

    def get(self, entity_id: str) -> Entity:
        """Return an entity. Of one that the YAML sets up, the settings there count, not Core's."""
        block = as_dict(self._index.defined_entities.get(entity_id))
        if block and "platform" not in block:
            settings = {key: block[key] for key in ("options", "min", "max") if key in block}
            return Entity("unknown", settings)
        live = self._index.home.states.get(entity_id, {})
        return Entity(live.get("state", "unknown"), live.get("attributes", {}))

    def fixed_states(self, entity_id: str) -> set[str]:
        """Return all the states that entities of this one's domain can have, or none if any may."""
        name = entity_id.partition(".")[0]
        states = self.domains[name].states if name in self.domains.keys() - OPEN_DOMAINS else set()
        return states if self.get(entity_id).state in (*states, *NO_VALUE) else set()

    @cached_property
    def places(self) -> set[str]:
        """The states of a person: at home, away, or in a zone."""
        live = self._index.home.states.items()
        zones: list[Any] = [
            one["attributes"].get("friendly_name")
            for key, one in live
            if key.startswith("zone.") and key != "zone.home"
        ]
        defined = self._index.defined_entities.items()
        zones += [block.get("name") for key, block in defined if key.startswith("zone.")]
        return {"home", "not_home", *map(str, zones)} - {"Home"}
