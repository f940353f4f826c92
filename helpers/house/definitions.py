"""What the YAML itself defines: such entities and actions exist at the next reload."""

from collections.abc import Iterator
from typing import Any

from helpers.ha.yaml_values import Block
from helpers.house.references import KnownNames, created_scenes
from helpers.house.sections import as_blocks, as_dict, keyed_items, list_items, sections
from helpers.house.words import words

KEYED_ENTITIES = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select"),
    *("input_text", "counter", "timer", "schedule", "group", "script", "alert"),
)
KEYED_ACTIONS = ("script", "shell_command", "rest_command")
GROUPED_BY_DOMAIN = ("template", "mqtt", "command_line", "rest")
NOT_ENTITIES = {"trigger", "triggers", "condition", "conditions", "action", "actions", "variables"}


def defined_by(root: Any) -> KnownNames:
    """Return the entities and actions that the loaded configuration defines."""
    entities = {
        f"{domain}.{key}" for domain in KEYED_ENTITIES for key, _ in keyed_items(root, domain)
    }
    actions = {
        f"{domain}.{key}" for domain in KEYED_ACTIONS for key, _ in keyed_items(root, domain)
    }
    entities.update(created_scenes(root))
    entities.update(
        _slug_id("automation", item.get("alias")) for item in list_items(root, "automation")
    )
    for domain, _, item in entity_blocks(root):
        entities.update([_slug_id(domain, item.get("name")), str(item.get("default_entity_id"))])
    actions.update(_slug_id("notify", item.get("name")) for item in list_items(root, "notify"))
    return KnownNames(entities, actions)


def entity_blocks(root: Any) -> Iterator[tuple[str, str, Block]]:
    """Yield (domain, the scope of its unique_id, block) for each entity that is set up in YAML."""
    for section, value in sections(root):
        for block in as_blocks(value):
            if section in GROUPED_BY_DOMAIN:
                scope = f"{section} {block.get('unique_id', '')}"
                for domain, items in as_dict(block).items():
                    if domain not in NOT_ENTITIES:
                        yield from ((domain, scope, item) for item in as_blocks(items))
            elif "platform" in block or section in ("scene", "zone"):
                yield section, str(block.get("platform")), block


def _slug_id(domain: str, name: object) -> str:
    return f"{domain}.{'_'.join(words(str(name)))}"
