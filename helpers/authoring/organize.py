"""Floors, areas and labels, and which of them entities and devices have: many changes at once."""

from collections.abc import Iterator
from typing import Any

from helpers.authoring.plan import Plan
from helpers.base.errors import UserError
from helpers.changes.core.catalog import AREAS, DEVICES, ENTITIES, FLOORS, LABELS
from helpers.changes.core.resources import Item, ListedResource
from helpers.changes.versions import CoreChange
from helpers.ha.core import Core, Json
from helpers.house.registry import orphans
from helpers.house.states import checked_id, get_state

MEMBERSHIP = ("area", "labels", "add_labels", "remove_labels", "enabled")
# In the order in which they are changed, so that each may use what comes before it.
SECTIONS: dict[str, tuple[ListedResource, tuple[str, ...]]] = {
    "labels": (LABELS, ("name", "icon", "color", "description")),
    "floors": (FLOORS, ("name", "icon", "level", "aliases")),
    "areas": (AREAS, ("name", "icon", "floor", "aliases", "labels", "add_labels", "remove_labels")),
    "devices": (DEVICES, ("name", *MEMBERSHIP)),
    "entities": (ENTITIES, ("name", "icon", "aliases", "hidden", *MEMBERSHIP)),
}
TYPES = {"enabled": bool, "hidden": bool, "level": int}  # all else is text, or a list of texts
KINDS = {bool: "true or false", int: "a whole number", str: "a text"}
MAX_ITEMS = 10_000


def plan_organize(core: Core, changes: Json) -> Plan:
    """Plan `{section: {name or id: settings, or None to remove it}}`."""
    if not changes or changes.keys() - SECTIONS.keys():
        raise UserError(f"The sections are {', '.join(SECTIONS)}.")
    plan, known = Plan(""), _Known(core)
    for section, (resource, allowed) in SECTIONS.items():
        for name, settings in _entries(section, changes.get(section, {}), allowed):
            item = known.find(resource, name)
            if settings is None and resource is ENTITIES:
                plan.orphans.append(known.orphan(item))
            elif settings is None:
                plan.steps.append(known.remove(resource, name, item))
            else:
                if resource is ENTITIES and (device := known.device_to_move(item, settings)):
                    plan.steps.append(known.change(DEVICES, "", device, {"area": settings["area"]}))
                    settings = {key: value for key, value in settings.items() if key != "area"}
                plan.steps.append(known.change(resource, name, item, settings))
    plan.steps = [step for step in plan.steps if step.before != step.after]
    plan.steps.sort(key=lambda step: step.after is None)  # what is moved out of it goes first
    count = len(plan.steps) + len(plan.orphans)
    sections = [section for section in SECTIONS if changes.get(section)]
    plan.title = f"Make {count:,} change{'s' * (count != 1)} to {', '.join(sections)}"
    return plan


def _entries(section: str, given: Any, allowed: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if not isinstance(given, dict) or len(given) > MAX_ITEMS:
        raise UserError(f"{section} must map up to {MAX_ITEMS:,} names to their settings.")
    for names, settings in given.items():
        if not isinstance(settings, dict | None) or (settings or {}).keys() - {*allowed}:
            raise UserError(f"{names} takes null, or some of: {', '.join(allowed)}.")
        for key, value in (settings or {}).items():
            kind = TYPES.get(key, str)
            if key.endswith(("labels", "aliases")):
                if not isinstance(value, list) or {*map(type, value)} - {str}:
                    raise UserError(f"{names}: {key} must be a list of names.")
            elif type(value) is not kind and (value is not None or kind is bool):
                raise UserError(f"{names}: {key} must be {KINDS[kind]}.")
        for name in names.replace(",", " ").split() if section == "entities" else [names]:
            yield name, settings


class _Known:
    """The registries, as they will be after the steps that are planned so far."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._items: dict[str, dict[str, Item]] = {}  # by kind, then by key or entity id
        self._orphans: set[str] | None = None

    def find(self, resource: ListedResource, name: str) -> Item | None:
        """Return the item with this id or name. Only a floor, area or label may be missing."""
        items = self._of(resource)
        if resource is ENTITIES:
            if (name := checked_id(name)) not in items:
                items |= {item.title: item for item in ENTITIES.named(self._core, [name])}
            if name not in items:
                get_state(self._core, name)
                raise UserError(f"{name} has no unique id, so it has no settings in the registry.")
        if name in items:
            return items[name]
        noun = resource.noun
        found = [
            one for one in items.values() if one.title.casefold() == f"{noun} {name}".casefold()
        ]
        if len(found) > 1:
            raise UserError(f"Several are called {name}: {', '.join(one.key for one in found)}.")
        if not found and resource is DEVICES:
            raise UserError(f"No device is called {name}; see ha-ws device-registry.")
        return found[0] if found else None

    def change(
        self, resource: ListedResource, name: str, item: Item | None, given: Json
    ) -> CoreChange:
        title = item.title if item else f"{resource.noun.capitalize()} {given.get('name') or name}"
        after = dict(item.settings) if item else {"name": name}
        for key, value in given.items():
            after |= self._settings(resource, key, value, after)
        # Until it is made, its title stands for its id.
        key = item.key if item else title
        self._of(resource)[title if resource is ENTITIES else key] = Item(key, title, after)
        return CoreChange(resource.kind, key if item else "", title, item and item.settings, after)

    def remove(self, resource: ListedResource, name: str, item: Item | None) -> CoreChange:
        if resource is DEVICES:
            raise UserError("A device is removed by its integration; disable it, or use Settings.")
        if not item:
            raise UserError(f"No {resource.noun} is called {name}.")
        del self._of(resource)[item.key]
        return CoreChange(resource.kind, item.key, item.title, item.settings, None)

    def device_to_move(self, entity: Item | None, given: Json) -> Item | None:
        """Return the device of an entity that goes by its name: Core gives the two one area."""
        if not entity or not given.get("area") or given.get("name", entity.settings["name"]):
            return None
        entry = self._core.ws("config/entity_registry/get", entity_id=entity.title)
        return None if entry["original_name"] else self._of(DEVICES).get(entry["device_id"])

    def orphan(self, item: Item | None) -> str:
        assert item
        if self._orphans is None:
            self._orphans = orphans(self._core)
        if item.title not in self._orphans:
            raise UserError(f"{item.title} is not an orphan, so it would come back. Disable it.")
        return item.title

    def _settings(self, resource: ListedResource, key: str, value: Any, now: Json) -> Json:
        """Return one of our settings as the registry's."""
        match key:
            case "name" if resource is DEVICES:
                return {"name_by_user": value}
            case "area" | "floor":
                return {f"{key}_id": value and self._id(AREAS if key == "area" else FLOORS, value)}
            case "enabled":
                return {"disabled_by": None if value else now["disabled_by"] or "user"}
            case "hidden":
                return {"hidden_by": now["hidden_by"] or "user" if value else None}
            case "aliases" if resource is ENTITIES:  # None among them stands for its own name
                return {key: [None] * (None in now[key]) + value}
            case "labels" | "add_labels" | "remove_labels":
                named, had = {self._id(LABELS, one) for one in value}, set(now.get("labels", ()))
                labels = {"labels": named, "add_labels": had | named, "remove_labels": had - named}
                return {"labels": sorted(labels[key])}
        return {key: value}

    def _id(self, resource: ListedResource, name: str) -> str:
        if not (item := self.find(resource, name)):
            noun = resource.noun
            names = ", ".join(one.settings["name"] for one in self._of(resource).values())
            raise UserError(
                f"No {noun} is called {name}. Add it under {noun}s. There are: {names or 'none'}."
            )
        return item.key

    def _of(self, resource: ListedResource) -> dict[str, Item]:
        if resource.kind not in self._items:
            listed = [] if resource is ENTITIES else resource.all(self._core)
            self._items[resource.kind] = {item.key: item for item in listed}
        return self._items[resource.kind]
