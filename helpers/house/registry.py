"""How the house is laid out: floors, areas, devices and the entity registry."""

from collections import Counter

from helpers.base.errors import UserError
from helpers.base.words import filter_rows
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.house.report import Report
from helpers.house.states import get_state


class Registries:
    """The registries, joined. An entity inherits its device's area, a child device its parent's."""

    def __init__(self, core: Core) -> None:
        self.floors = {floor["floor_id"]: floor for floor in core.ws("config/floor_registry/list")}
        self.areas = {area["area_id"]: area for area in core.ws("config/area_registry/list")}
        self.devices = {device["id"]: device for device in core.ws("config/device_registry/list")}
        for device in self.devices.values():
            parent = self.devices.get(device.get("parent_device_id"), {})
            for key in ("area_id", "manufacturer", "model"):
                device[key] = device.get(key) or parent.get(key)
            device["name"] = device.get("name_by_user") or device.get("name")

    def device_of(self, entity: Json) -> Json:
        device: Json = self.devices.get(entity.get("device_id"), {})
        return device

    def area_of(self, entity_or_device: Json) -> Json:
        area_id = entity_or_device.get("area_id") or self.device_of(entity_or_device).get("area_id")
        area: Json = self.areas.get(area_id, {})
        return area

    def floor_of(self, area: Json) -> Json:
        floor: Json = self.floors.get(area.get("floor_id"), {})
        return floor


def list_registry_entities(
    core: Core, pattern: str | None = None, only_orphans: bool = False
) -> Report:
    """List the registered entities, disabled ones too. One with no unique id is not registered."""
    registries = Registries(core)
    entities = sorted(core.ws("config/entity_registry/list"), key=lambda row: row["entity_id"])
    if only_orphans:
        gone = orphans(core)
        entities = [entity for entity in entities if entity["entity_id"] in gone]
    rows = [_entity_row(registries, entity) for entity in entities]
    return Report(
        filter_rows(rows, pattern, "entity_id", "name", "integration", "device", "area", "labels")
    )


def orphans(core: Core) -> set[str]:
    """Return the entities that nothing provides any more.

    Those of an integration that is only failing or switched off do not count.
    """
    core.require_running()
    working = {one["entry_id"] for one in core.ws("config_entries/get") if one["state"] == "loaded"}
    absent = {state["entity_id"] for state in core.states() if state["attributes"].get("restored")}
    return {
        entity["entity_id"]
        for entity in core.ws("config/entity_registry/list")
        if entity["entity_id"] in absent and entity["config_entry_id"] in (None, *working)
    }


def list_devices(core: Core, pattern: str | None = None) -> Report:
    registries = Registries(core)
    integrations = {entry["entry_id"]: entry["domain"] for entry in core.ws("config_entries/get")}
    rows = [
        {
            "id": device["id"],
            "name": device["name"],
            "area": registries.area_of(device).get("name"),
            "integration": ", ".join(
                integrations.get(entry, "") for entry in _config_entries(device)
            ),
            "manufacturer": device["manufacturer"],
            "model": device["model"],
            "disabled_by": device["disabled_by"],
        }
        for device in sorted(registries.devices.values(), key=lambda device: device["name"] or "")
    ]
    keys = ("id", "name", "area", "integration", "manufacturer", "model")
    return Report(filter_rows(rows, pattern, *keys))


def list_areas(core: Core) -> Report:
    registries = Registries(core)
    devices = Counter(device["area_id"] for device in registries.devices.values())
    return Report(
        [
            {
                "area_id": area_id,
                "name": area["name"],
                "floor": registries.floor_of(area).get("name"),
                "devices": devices[area_id],
                "aliases": area["aliases"],
            }
            for area_id, area in sorted(registries.areas.items())
        ],
        {"floors": ", ".join(floor["name"] for floor in registries.floors.values()) or "none"},
    )


def list_labels(core: Core) -> Report:
    rows = [
        {name: label[name] for name in ("label_id", "name", "description")}
        for label in core.ws("config/label_registry/list")
    ]
    for plural, registry in {"entities": "entity", "devices": "device", "areas": "area"}.items():
        items = core.ws(f"config/{registry}_registry/list")
        counts = Counter(label for item in items for label in item["labels"])
        for row in rows:
            row[plural] = counts[row["label_id"]]
    return Report(rows)


def list_exposed(core: Core) -> Report:
    exposed = core.ws("homeassistant/expose_entity/list")["exposed_entities"]
    return Report(
        [
            {"entity_id": entity_id, "assistants": sorted(filter(assistants.get, assistants))}
            for entity_id, assistants in sorted(exposed.items())
        ]
    )


def target_info(core: Core, entity_id: str, capabilities: bool = False) -> Json:
    """Return an entity's device and area, what uses it and, if asked, what it can do."""
    state = get_state(core, entity_id)
    entity_id = state["entity_id"]
    entry = core.ws("config/entity_registry/get_entries", entity_ids=[entity_id])[entity_id]
    info = _entity_row(Registries(core), entry) if entry else {"entity_id": entity_id}
    info |= {"name": state["attributes"].get("friendly_name"), "state": state["state"]}
    related = core.ws("search/related", item_type="entity", item_id=entity_id)
    users = ("automation", "script", "scene", "group")
    info["used_by"] = sorted(user for kind in users for user in related.get(kind, []))
    if capabilities:
        for name in ("triggers", "conditions", "services"):
            info[name] = sorted(
                core.ws(f"get_{name}_for_target", target={"entity_id": [entity_id]})
            )
        info["actions"] = info.pop("services")
    return {key: value for key, value in info.items() if value is not None}


def remove_device(core: Core, device_id: str) -> Json:
    """Remove a device, and return its name and entities. Its integration may refuse."""
    device = Registries(core).devices.get(device_id)
    if not device:
        raise UserError(f"No device has the id {device_id!r}; list the devices to find it.")
    entities = core.ws("config/entity_registry/list")
    try:
        core.ws("config/device_registry/remove", device_id=device_id)
    except RefusedError as error:
        if error.code != "unknown_command":
            raise
        for entry in _config_entries(device):  # an older Core, whose devices can have several
            command = "config/device_registry/remove_config_entry"
            core.ws(command, device_id=device_id, config_entry_id=entry)
    gone = sorted(entity["entity_id"] for entity in entities if entity["device_id"] == device_id)
    return {"removed": device["name"], "entities": gone}


def _config_entries(device: Json) -> list[str]:
    return device.get("config_entries") or [device.get("config_entry_id", "")]


def _entity_row(registries: Registries, entity: Json) -> Json:
    device = registries.device_of(entity).get("name")
    return {
        "entity_id": entity["entity_id"],
        "name": entity["name"] or entity["original_name"] or device,
        "integration": entity["platform"],
        "device": device,
        "area": registries.area_of(entity).get("name"),
        "disabled_by": entity["disabled_by"],
        "hidden_by": entity["hidden_by"],
        "labels": sorted(entity["labels"]),
    }
