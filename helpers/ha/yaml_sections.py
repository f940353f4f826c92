"""Finds an integration's configuration wherever it stands: labelled keys and packages too."""

from collections.abc import Iterator
from typing import Any

from helpers.ha.yaml_values import Block


def sections(root: Any, domain: str | None = None) -> Iterator[tuple[str, Any]]:
    """Yield (domain, value) for `automation:`, `automation old:` and the same in every package."""
    packages = as_dict(as_dict(as_dict(root).get("homeassistant")).get("packages"))
    for source in (root, *packages.values()):
        for key, value in as_dict(source).items():
            name = str(key).split(" ")[0]
            if domain in (None, name):
                yield name, value


def list_items(root: Any, domain: str) -> Iterator[Block]:
    """Yield the items of a domain that is written as a list: automations, scenes or templates."""
    for _, value in sections(root, domain):
        yield from as_blocks(value)


def keyed_items(root: Any, domain: str) -> Iterator[tuple[Any, Any]]:
    """Yield (key, item) for a domain that is written as a mapping: scripts or helpers."""
    for _, value in sections(root, domain):
        yield from as_dict(value).items()


def as_blocks(value: Any) -> list[Block]:
    """Return the mappings in a list. Like Core, take a lone mapping for a list of one."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, Block) and item]


def as_dict(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
