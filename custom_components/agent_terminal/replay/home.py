"""Answers the engine's questions about the home. Nothing here changes anything."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from homeassistant.components.recorder.const import ALL_DOMAIN_EXCLUDE_ATTRS
from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry,
    device_registry,
    entity_registry,
    floor_registry,
    label_registry,
)
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.recorder import get_instance, session_scope
from homeassistant.util.json import json_loads
from homeassistant.util.yaml import dump

from . import recorded

REGISTRIES = (area_registry, device_registry, entity_registry, floor_registry, label_registry)
FOLDERS = ("blueprints", "custom_templates")
SETTINGS = ("latitude", "longitude", "elevation", "radius", "language", "country", "currency")
MAX_CACHED_BYTES = 16 << 20


class Home:
    def __init__(self, hass: HomeAssistant, period: dict[str, Any], scripts: dict[str, str]):
        self._hass, self._period, self._scripts = hass, period, scripts
        self._recorder = get_instance(hass) if "recorder" in hass.config.components else None
        self._cache: dict[bytes, bytes] = {}  # automations often read the same entities
        self._cached_bytes = 0

    async def prepare(self, folder: Path) -> dict[str, Any]:
        """Fill the engine's own config folder, and return what it needs from the start."""
        hass, period = self._hass, self._period
        await hass.async_add_executor_job(self._fill, folder)
        extent = {"oldest": None, "outages": []}
        if self._recorder and not period["is_moment"]:
            await self._recorder.async_block_till_done()
            extent = json_loads(await self._read(recorded.extent, period["start"], period["end"]))
        sources = entity_sources(hass)
        return {
            **period,
            **extent,
            "folder": str(folder),
            "settings": {name: getattr(hass.config, name) for name in SETTINGS},
            "time_zone": hass.config.time_zone,
            "is_metric": hass.config.units.length_unit == "km",
            "integrations": list(hass.config.top_level_components),
            "entities": {
                entity_id: sources.get(entity_id, {}).get("domain")
                for entity_id in hass.states.async_entity_ids()
            },
        }

    async def answer(self, question: bytes) -> bytes:
        if question not in self._cache:
            if self._cached_bytes > MAX_CACHED_BYTES:
                self._cache, self._cached_bytes = {}, 0
            name, *arguments = json_loads(question)
            if query := {"states": recorded.states, "events": recorded.events}.get(name):
                answer = await self._read(query, *arguments)
            else:
                answer = json_bytes(getattr(self, f"_about_{name}")(*arguments))
            self._cache[question] = answer
            self._cached_bytes += len(question) + len(answer)
        return self._cache[question]

    def _about_entity(self, entity_id: str) -> dict[str, Any]:
        state = self._hass.states.get(entity_id)
        unrecorded = set(ALL_DOMAIN_EXCLUDE_ATTRS)
        if state and state.state_info:
            unrecorded |= state.state_info["unrecorded_attributes"]
            if MATCH_ALL in unrecorded:
                unrecorded |= state.attributes.keys() - {"friendly_name"}
        wanted = self._recorder and (self._recorder.entity_filter or bool)
        return {
            "present": state
            and (state.last_updated_timestamp, state.state, state.last_changed_timestamp),
            "attributes": state.attributes if state else {},
            "unrecorded": unrecorded,
            "is_recorded": bool(wanted and wanted(entity_id)),
        }

    def _about_event(self, kind: str) -> bool:
        """Tell whether the recorder keeps events of this type."""
        return bool(self._recorder) and kind not in self._recorder.exclude_event_types

    def _about_script(self, key: str) -> str | None:
        """Return a script's YAML: as it stands in the files, or else as it is loaded."""
        if key in self._scripts:
            return self._scripts[key]
        scripts = getattr(self._hass.data.get("script"), "entities", ())
        return next((dump(dict(one.raw_config)) for one in scripts if one.unique_id == key), None)

    def _about_call(self, domain: str, name: str, data: dict[str, Any]) -> str | None:
        """Return why Core would refuse a call's data, or None if there is no such action."""
        if not (action := self._hass.services.async_services_for_domain(domain).get(name)):
            return None
        try:
            if action.schema:
                action.schema(data)
        except Exception as error:  # whatever it is, it would end the real run too
            return str(error)
        return ""

    async def _read(self, query: Callable[..., Any], *arguments: Any) -> bytes:
        def read() -> bytes:
            with session_scope(hass=self._hass, read_only=True) as session:
                return json_bytes(query(session.connection(), *arguments))

        return await self._recorder.async_add_executor_job(read) if self._recorder else b"[]"

    def _fill(self, folder: Path) -> None:
        (folder / ".storage").mkdir()
        for module in REGISTRIES:  # from memory: their files lag behind
            registry = module.async_get(self._hass)
            store, data = registry._store, registry._data_to_save()
            content = {"version": store.version, "minor_version": store.minor_version, "data": data}
            (folder / ".storage" / store.key).write_bytes(json_bytes(content))
        for name in FOLDERS:
            if (source := Path(self._hass.config.path(name))).is_dir():
                shutil.copytree(source, folder / name, ignore_dangling_symlinks=True)
