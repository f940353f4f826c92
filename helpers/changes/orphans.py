"""Removes the entities of YAML items that an undo took away, which Core keeps as unavailable."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from helpers.base.errors import UserError
from helpers.base.paths import MAIN_FILE, Paths
from helpers.ha.core import Core, is_configured
from helpers.ha.yaml_loader import Loader
from helpers.ha.yaml_sections import keyed_items, list_items, sections

PLATFORMS = {"scene": "homeassistant"}  # by domain, where the two differ

UniqueId = tuple[str, str]  # with its platform


@contextmanager
def removing_orphans(paths: Paths) -> Iterator[None]:
    """Remove from the registry what the YAML defines before the block, and not after it."""
    before = _unique_ids(paths) if is_configured() else None
    yield
    if before and (after := _unique_ids(paths)) is not None and (gone := before - after):
        with suppress(UserError), Core.from_environment() as core:
            for entry in core.ws("config/entity_registry/list"):
                if (entry["platform"], entry["unique_id"]) in gone:
                    core.ws("config/entity_registry/remove", entity_id=entry["entity_id"])


def _unique_ids(paths: Paths) -> set[UniqueId] | None:
    """Return those of the YAML's items, or None if it does not load."""
    loader = Loader(paths.config)
    root = loader.load(paths.config / MAIN_FILE)
    if any(problem.stops_loading for problem in loader.problems):
        return None
    found = {("script", str(key)) for key, _ in keyed_items(root, "script")}
    for domain in ("automation", "scene"):
        found |= {
            (PLATFORMS.get(domain, domain), str(item.get("id")))
            for item in list_items(root, domain)
        }
    return found.union(*(_declared(domain, value) for domain, value in sections(root)))


def _declared(platform: str, value: Any) -> set[UniqueId]:
    if isinstance(value, list):
        return set().union(*(_declared(platform, item) for item in value))
    if not isinstance(value, dict):
        return set()
    platform = str(value.get("platform", platform))
    own = {(platform, str(value["unique_id"]))} if "unique_id" in value else set()
    return own.union(*(_declared(platform, item) for item in value.values()))
