"""Records every call. Only those to helpers, scripts and the automation itself take effect."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import voluptuous as vol
from homeassistant.core import Context, HomeAssistant, ServiceRegistry
from homeassistant.exceptions import ServiceNotFound
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from . import link
from .helpers import SETTINGS, key_of
from .result import Result, current_run

SWITCHING = ("turn_on", "turn_off", "toggle")
TARGET = vol.Schema(cv.TARGET_SERVICE_FIELDS, extra=vol.REMOVE_EXTRA)
TARGET_KEYS = {str(key) for key in cv.TARGET_SERVICE_FIELDS}
MAX_CHECKS = 200  # of one action's data, each of which is a question to Core

_call = ServiceRegistry.async_call


@cache
def script_yaml(key: str) -> str | None:
    return link.ask("script", key)


class Actions:
    """`simulate` returns once the entity runs here; if it does not, the replay starts again."""

    def __init__(
        self, hass: HomeAssistant, job: dict[str, Any], own: str, simulate: Callable[[str], None]
    ) -> None:
        self._hass, self._job, self._own, self._simulate = hass, job, own, simulate
        self._verdicts: dict[bytes, str | None] = {}
        self._checks = Counter[str]()
        self.acted_on: set[str] = set()  # entities on which the calls had no effect

    def install(self) -> None:
        ServiceRegistry.async_call = lambda _, *rest, **more: self._record(*rest, **more)

    async def _record(
        self,
        domain: str,
        service: str,
        service_data: dict[str, Any] | None = None,
        blocking: bool = False,
        context: Context | None = None,
        target: dict[str, Any] | None = None,
        return_response: bool = False,
    ) -> Any:
        services, result = self._hass.services, Result.current
        data = {**(service_data or {}), **(target or {})}
        action = f"{domain}.{service}"
        if not current_run.get():
            return await _call(services, domain, service, data, blocking, context)
        if domain == "script" and script_yaml(service):
            registry = entity_registry.async_get(self._hass)
            self._simulate(registry.async_get_entity_id(domain, domain, service) or action)
            result.add_call(action, data)
            return await _call(
                services, domain, service, data, True, context, None, return_response
            )
        self._check(domain, service, data)
        result.add_call(action, data)
        rest = {key: value for key, value in data.items() if key not in TARGET_KEYS}
        for kind, entity_ids in self._simulated_targets(domain, service, data).items():
            if services.has_service(kind, service):
                await _call(services, kind, service, rest, True, context, {"entity_id": entity_ids})
        if return_response:
            result.gaps["The response of {} is not recorded, so it was empty."].add(action)
            result.read_unknown(f"the response of {action}")
            return {}
        return None

    def _check(self, domain: str, service: str, data: dict[str, Any]) -> None:
        """Raise what the home's Core would: no such action, or data that it refuses."""
        action, key = f"{domain}.{service}", link.encode([domain, service, data])
        if key not in self._verdicts and self._checks[action] < MAX_CHECKS:
            self._verdicts[key] = link.ask("call", domain, service, data)
            self._checks[action] += self._verdicts[key] == ""
        if (verdict := self._verdicts.get(key, "")) is None:
            raise ServiceNotFound(domain, service)
        if verdict:
            raise vol.Invalid(verdict)

    def _simulated_targets(
        self, domain: str, service: str, data: dict[str, Any]
    ) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        is_generic = domain == "homeassistant" and service in SWITCHING
        for entity_id in self._targets(domain, data):
            kind = entity_id.partition(".")[0]
            if kind != domain and not is_generic:
                continue
            if (
                entity_id == self._own
                or (kind in SETTINGS and entity_id in self._job["entities"])
                or (kind == "script" and script_yaml(key_of(self._hass, entity_id)))
            ):
                self._simulate(entity_id)
                found[kind].append(entity_id)
            elif entity_id not in self.acted_on:
                self.acted_on.add(entity_id)
                if name := link.ask("entity", entity_id)["attributes"].get("friendly_name"):
                    Result.current.names[entity_id] = str(name)
        return found

    def _targets(self, domain: str, data: dict[str, Any]) -> list[str]:
        try:
            target = TARGET(data)
        except vol.Invalid:  # an action may give these keys a meaning of its own
            return []
        if target.get("entity_id") == "all":
            return self._hass.states.async_entity_ids(domain)
        found = async_extract_referenced_entity_ids(self._hass, TargetSelection(target))
        return sorted(found.referenced | found.indirectly_referenced)
