"""Finds an integration's configuration wherever it stands: labelled keys and packages too."""

from collections.abc import Iterator
from typing import Any

from helpers.ha.yaml_values import Block


def sections(root: Any, domain: str | None = None) -> Iterator[tuple[str, Any]]:
    """(domain, value) for `automation:`, `automation old:` and the same in every package."""
    packages = mapping(mapping(mapping(root).get("homeassistant")).get("packages"))
    for source in (root, *packages.values()):
        for key, value in mapping(source).items():
            name = str(key).split(" ")[0]
            if domain in (None, name):
                yield name, value


def listed(root: Any, domain: str) -> Iterator[Block]:
    """Every automation, scene or template block."""
    for _, value in sections(root, domain):
        yield from blocks(value)


def keyed(root: Any, domain: str) -> Iterator[tuple[Any, Any]]:
    """Every script or helper, with its key."""
    for _, value in sections(root, domain):
        yield from mapping(value).items()


def blocks(value: Any) -> list[Block]:
    """Core takes one mapping wherever it takes a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, Block) and item]


def mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}
