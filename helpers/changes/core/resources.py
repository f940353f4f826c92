"""The things that Core keeps, each of which can be read and set to an earlier state."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError

ASSISTANTS = {"conversation": "Assist", "cloud.alexa": "Alexa", "cloud.google_assistant": "Google"}
NOT_SETTINGS = ("id", "created_at", "modified_at")


class Item(NamedTuple):
    key: str
    title: str
    settings: Json


class Resource(ABC):
    kind: str

    @abstractmethod
    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        """Return an item as it is now. `hint`, its former settings, helps to find it."""

    @abstractmethod
    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        """Make, change or remove an item. Return its key, which Core may have chosen anew."""


class ListedResource(Resource):
    """Items with `list`, `create`, `update` and `delete` commands: registries and UI helpers."""

    def __init__(
        self,
        kind: str,
        commands: str,
        *,
        fields: Collection[str] = (),
        is_replaced: bool = False,
        **scope: str,
    ) -> None:
        """`is_replaced` says that an update takes all settings, and not only those that change."""
        self.kind, self.commands, self.scope = kind, commands, scope
        self.noun = kind.partition(":")[0]
        self.id_field = f"{self.noun}_id"
        self._fields, self._is_replaced = fields, is_replaced

    def all(self, core: Core) -> list[Item]:
        rows = core.ws(f"{self.commands}/list", **self.scope)
        return [self.item(row) for row in (rows["storage"] if self.kind == "person" else rows)]

    def item(self, row: Json) -> Item:
        key = row.get("id") or row.get(self.id_field, "")  # a dashboard in YAML has none
        names = self._fields or row.keys() - {*NOT_SETTINGS, self.id_field}
        settings = {name: row[name] for name in sorted(names) if name in row}
        for name in {"labels", "aliases"} & settings.keys() if self.noun != "entity" else ():
            settings[name] = sorted(settings[name])  # Core keeps these as sets
        name = next(filter(None, map(row.get, ("name_by_user", "name", "title", "url"))), key)
        return Item(key, f"{self.noun.replace('_', ' ').capitalize()} {name}", settings)

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        return next((item for item in self.all(core) if item.key == key), None)

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        if wanted is None:
            self._send(core, "delete", {self.id_field: key})
        elif now is None:
            return self._create(core, key, wanted)
        else:
            fields = _given(wanted) if self._is_replaced else _differing(now, wanted)
            self._send(core, "update", {self.id_field: key, **fields})
        return key

    def _create(self, core: Core, key: str, wanted: Json) -> str:
        """Make an item. Most ids come from the name, so to have a key it is first named by that."""
        keeps_id = key and "name" in wanted and self.noun != "category"
        first = wanted | {"name": key} if keeps_id and _slug(wanted["name"]) != key else wanted
        made = self.item(self._send(core, "create", _given(first)))
        return made.key if first is wanted else self.write(core, made.key, first, wanted)

    def _send(self, core: Core, verb: str, fields: Json) -> Json:
        if self.noun == "resource" and "type" in fields:  # the command has a `type` of its own
            fields = {**fields, "res_type": fields["type"]}
        if self.noun == "dashboard" and verb == "create" and "-" not in fields["url_path"]:
            fields = {**fields, "allow_single_word": True}
        answer: Json = core.ws(f"{self.commands}/{verb}", **self.scope, **fields)
        return answer


class Entities(ListedResource):
    """The key is the registry's own id, which outlasts a change of the entity id."""

    def __init__(self) -> None:
        fields = ["entity_id", "name", "icon", "area_id", "aliases", "labels", "categories"]
        fields += ["device_class", "disabled_by", "hidden_by", "options"]
        super().__init__("entity", "config/entity_registry", fields=fields)

    def item(self, row: Json) -> Item:
        item = super().item(row | {"labels": sorted(row["labels"])})
        return item._replace(title=row["entity_id"])

    def named(self, core: Core, entity_ids: Collection[str]) -> list[Item]:
        rows = core.ws(f"{self.commands}/get_entries", entity_ids=list(entity_ids))
        return [self.item(row) for row in rows.values() if row]

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        by_name = next(iter(self.named(core, [hint["entity_id"]])), None) if hint else None
        if by_name and by_name.key == key:
            return by_name
        listed = super().read(core, key)  # slow in a large house, and it lacks some settings
        # A helper that was made again has a new id in the registry.
        return self.named(core, [listed.title])[0] if listed else by_name

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        assert now
        assert wanted  # only an integration makes and removes entities
        fields, entity_id = _differing(now, wanted), now["entity_id"]
        fields.pop("options", None)
        for domain, options in _differing(now["options"], wanted["options"]).items():
            if domain in ASSISTANTS:  # so that the assistant hears of it
                expose(core, entity_id, domain, bool(options and options.get("should_expose")))
            self._send(
                core,
                "update",
                {"entity_id": entity_id, "options_domain": domain, "options": options},
            )
        if "categories" in fields:
            fields["categories"] = _differing(now["categories"], wanted["categories"])
        for name in {"disabled_by", "hidden_by"} & fields.keys():
            fields[name] = fields[name] and "user"  # the only one that Core's API takes
        if "entity_id" in fields:
            fields["new_entity_id"] = fields["entity_id"]
        if fields:
            self._send(core, "update", fields | {"entity_id": entity_id})
        return key


class DashboardContent(Resource):
    """The key is the dashboard's path, and empty for the default one."""

    kind = "dashboard_content"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        with suppress(RefusedError):  # none has been saved
            config = core.ws("lovelace/config", url_path=key or None)
            return Item(key, f"Cards of the dashboard {key or 'Overview'}", config)
        return None

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        if wanted is None:
            core.ws("lovelace/config/delete", url_path=key or None)
        else:
            core.ws("lovelace/config/save", url_path=key or None, config=wanted)
        return key


class EnergySettings(Resource):
    kind = "energy"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item:
        lists = ("energy_sources", "device_consumption", "device_consumption_water")
        settings: Json = {name: [] for name in lists}
        with suppress(RefusedError):  # it has not been set up
            settings = core.ws("energy/get_prefs")
        return Item("", "Energy settings", settings)

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        core.ws("energy/save_prefs", **_differing(now or {}, wanted or {}))
        return key


class Exposure(Resource):
    """Of an entity that is not in the registry. With an empty key, of new entities."""

    kind = "exposure"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item:
        if not key:
            command = "homeassistant/expose_new_entities/get"
            settings = {name: core.ws(command, assistant=name)["expose_new"] for name in ASSISTANTS}
            return Item(key, "Voice exposure of new entities", settings)
        exposed = core.ws("homeassistant/expose_entity/list")["exposed_entities"].get(key, {})
        return Item(
            key, f"Voice exposure of {key}", {name: bool(exposed.get(name)) for name in ASSISTANTS}
        )

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        for name, is_exposed in _differing(now or {}, wanted or {}).items():
            if key:
                expose(core, key, name, is_exposed)
            else:
                core.ws(
                    "homeassistant/expose_new_entities/set", assistant=name, expose_new=is_exposed
                )
        return key


def expose(core: Core, entity_id: str, assistant: str, is_exposed: bool) -> None:
    fields = {"assistants": [assistant], "entity_ids": [entity_id], "should_expose": is_exposed}
    core.ws("homeassistant/expose_entity", **fields)


def _given(settings: Json) -> Json:
    return {name: value for name, value in settings.items() if value is not None}


def _differing(now: Json, wanted: Json) -> Json:
    """Return the settings to change. One that is to go is None."""
    return {name: wanted.get(name) for name in now | wanted if now.get(name) != wanted.get(name)}


def _slug(name: str) -> str:
    return re.sub(r"[ -]", "_", name.lower())
