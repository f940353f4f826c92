"""Which resource a kind or a command stands for, and what depends on an item."""

from helpers.base.paths import Paths
from helpers.changes.core.config_entries import ConfigEntries
from helpers.changes.core.resources import (
    DashboardContent,
    EnergySettings,
    Entities,
    Exposure,
    Item,
    ListedResource,
    Resource,
)
from helpers.changes.core.statistic_hours import StatisticHours
from helpers.ha.core import Core, Json

UI_HELPERS = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select"),
    *("input_text", "counter", "schedule", "timer", "zone"),
)
ENTITIES = Entities()
DEVICES = ListedResource(
    "device", "config/device_registry", fields=("name_by_user", "area_id", "labels", "disabled_by")
)
AREAS = ListedResource("area", "config/area_registry")
FLOORS = ListedResource("floor", "config/floor_registry")
LABELS = ListedResource("label", "config/label_registry")
DASHBOARDS = ListedResource("dashboard", "lovelace/dashboards")
PERSONS = ListedResource("person", "person")
STATISTIC_HOURS = StatisticHours()
CONTENT, ENERGY, EXPOSURE = DashboardContent(), EnergySettings(), Exposure()
LISTED = (
    *(ENTITIES, DEVICES, AREAS, FLOORS, LABELS, DASHBOARDS, PERSONS),
    ListedResource("resource", "lovelace/resources"),
    *(ListedResource(domain, domain, is_replaced=True) for domain in UI_HELPERS),
)
CATEGORIES = "config/category_registry"
# Removing an item clears this setting in each of these resources.
REFERRED_TO_BY = {
    "area": ("area_id", (ENTITIES, DEVICES)),
    "floor": ("floor_id", (AREAS,)),
    "label": ("labels", (ENTITIES, DEVICES, AREAS)),
    "category": ("categories", (ENTITIES,)),
}


def resource_of_kind(paths: Paths, kind: str) -> Resource:
    if kind.startswith("category:"):
        return _categories(kind.removeprefix("category:"))
    others = (CONTENT, ENERGY, EXPOSURE, STATISTIC_HOURS, ConfigEntries(paths))
    return next(resource for resource in (*LISTED, *others) if resource.kind == kind)


def resource_of_command(message: Json) -> ListedResource | None:
    """Return the resource that a `create`, `update` or `delete` command is for, if we know it."""
    commands, _, verb = message["type"].rpartition("/")
    if verb not in ("create", "update", "delete"):
        return None
    if commands == CATEGORIES:
        return _categories(str(message.get("scope")))
    return next((resource for resource in LISTED if resource.commands == commands), None)


def dependents(core: Core, kind: str, item: Item) -> list[tuple[Resource, Item]]:
    """Return the items that would change or go if this one were removed."""
    if kind == "dashboard":
        content = CONTENT.read(core, item.settings["url_path"])
        return [(CONTENT, content)] if content else []
    field, resources = REFERRED_TO_BY.get(kind.partition(":")[0], ("", ()))
    found: list[tuple[Resource, Item]] = []
    for resource in resources:
        items = [one for one in resource.all(core) if refers_to(one.settings[field], item.key)]
        if items and resource is ENTITIES:  # the list lacks some of their settings
            items = ENTITIES.named(core, [one.title for one in items])
        found += [(resource, one) for one in items]
    return found


def ids_removed_by(core: Core, message: Json) -> list[str]:
    """Return the entities and devices that a command would remove."""
    commands, _, verb = message["type"].rpartition("/")
    if commands == ENTITIES.commands and verb == "remove":
        return [message["entity_id"]]
    if commands == DEVICES.commands and verb.startswith("remove"):
        return [message["device_id"], *entity_ids(core, device_id=message["device_id"])]
    if commands in UI_HELPERS and verb == "delete":
        return entity_ids(core, platform=commands, unique_id=message[f"{commands}_id"])
    return []


def entity_ids(core: Core, **fields: str) -> list[str]:
    """Return the registered entities that have these values."""
    rows = core.ws(f"{ENTITIES.commands}/list")
    return [row["entity_id"] for row in rows if fields.items() <= row.items()]


def refers_to(setting: object, key: str) -> bool:
    if isinstance(setting, dict):
        return key in setting.values()
    return key in setting if isinstance(setting, list) else key == setting


def _categories(scope: str) -> ListedResource:
    return ListedResource(f"category:{scope}", CATEGORIES, scope=scope)
