"""What the YAML itself defines: such entities and actions exist at the next reload."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from helpers.base.words import words
from helpers.ha.yaml_sections import as_blocks, as_dict, keyed_items, list_items, sections
from helpers.ha.yaml_values import Block
from helpers.references.names import LiveHome, Name

KEYED_ENTITIES = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select"),
    *("input_text", "counter", "timer", "schedule", "group", "script", "alert"),
)
KEYED_ACTIONS = ("script", "shell_command", "rest_command")
GROUPED_BY_DOMAIN = ("template", "mqtt", "command_line", "rest")
NOT_ENTITIES = {"trigger", "triggers", "condition", "conditions", "action", "actions", "variables"}
MADE_BY_ACTIONS = {"scene_id": "scene", "object_id": "group", "dev_id": "device_tracker"}


class Definition(NamedTuple):
    """An entity that is set up in YAML."""

    entity_id: str  # what it is called unless the registry says otherwise
    platform: str
    unique_id: str | None
    block: Any

    @property
    def domain(self) -> str:
        return self.entity_id.partition(".")[0]


def definitions(root: Any) -> Iterator[Definition]:
    for domain in KEYED_ENTITIES:
        for key, item in keyed_items(root, domain):
            yield Definition(f"{domain}.{key}", domain, str(key), item)
    for item in list_items(root, "automation"):
        unique_id = str(item["id"]) if "id" in item else None
        yield Definition(_slug_id("automation", item.get("alias")), "automation", unique_id, item)
    for section, value in sections(root):
        for block in as_blocks(value):
            if section in GROUPED_BY_DOMAIN:
                prefix = f"{block['unique_id']}-" if "unique_id" in block else ""
                for domain, items in as_dict(block).items():
                    if domain not in NOT_ENTITIES:
                        yield from (
                            _defined(domain, section, one, prefix) for one in as_blocks(items)
                        )
            elif section == "scene":
                yield _defined(section, "homeassistant", block, key="id")
            elif "platform" in block or section in ("zone", "person"):
                yield _defined(section, str(block.get("platform", section)), block)


def entity_ids(found: list[Definition], home: LiveHome) -> list[str]:
    """Return the id that each entity has, or will have."""
    registered = {
        (entity_id.partition(".")[0], entry["platform"], entry["unique_id"]): entity_id
        for entity_id, entry in (home.registry.items() if found else ())
    }
    return [registered.get((one.domain, *one[1:3]), one.entity_id) for one in found]


def defined_actions(root: Any) -> set[Name]:
    actions = [
        f"{domain}.{key}" for domain in KEYED_ACTIONS for key, _ in keyed_items(root, domain)
    ]
    actions += [_slug_id("notify", item.get("name")) for item in list_items(root, "notify")]
    return {("action", action) for action in actions}


def made_by_actions(value: Any) -> set[Name]:
    """Return the entities that exist only once a step such as `scene.create` has run."""
    made: set[Name] = set()
    pending = [value]
    while pending:
        if isinstance(part := pending.pop(), dict):
            pending += part.values()
            for key in MADE_BY_ACTIONS.keys() & part.keys():
                made.add(("entity", f"{MADE_BY_ACTIONS[key]}.{part[key]}"))
        elif isinstance(part, list):
            pending += part
    return made


def _defined(
    domain: Any, platform: str, block: Block, prefix: str = "", key: str = "unique_id"
) -> Definition:
    entity_id = block.get("default_entity_id") or _slug_id(domain, block.get("name"))
    unique_id = f"{prefix}{block[key]}" if key in block else None
    return Definition(str(entity_id), platform, unique_id, block)


def _slug_id(domain: str, name: object) -> str:
    return f"{domain}.{'_'.join(words(str(name)))}"
