"""A Home Assistant with the home's place, time zone and registries, and no integrations."""

import logging
from types import SimpleNamespace
from typing import Any

from homeassistant import bootstrap, config_entries, loader
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState, HomeAssistant
from homeassistant.helpers import device_registry, event, translation
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.storage import Store
from homeassistant.setup import async_setup_component
from homeassistant.util.unit_system import METRIC_SYSTEM, US_CUSTOMARY_SYSTEM

from . import stand_ins


async def start_core(job: dict[str, Any]) -> HomeAssistant:
    logging.getLogger().addHandler(logging.NullHandler())
    Store.async_delay_save = lambda *_, **__: None
    device_registry.async_cleanup = lambda *_: None  # with no integrations, all look orphaned
    # Core fires time triggers up to half a second late, at random. Were the replay later than the
    # real run, its conditions would see what that run did.
    event.RANDOM_MICROSECOND_MAX = event.RANDOM_MICROSECOND_MIN
    hass = HomeAssistant(job["folder"])
    loader.async_setup(hass)
    hass.config.skip_pip = True
    for name, value in job["settings"].items():
        setattr(hass.config, name, value)
    hass.config.units = METRIC_SYSTEM if job["is_metric"] else US_CUSTOMARY_SYSTEM
    await hass.config.async_set_time_zone(job["time_zone"])
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    hass.auth = SimpleNamespace(async_get_user=_any_user)
    await bootstrap.async_load_base_functionality(hass)
    hass.bus._listeners.pop(EVENT_HOMEASSISTANT_STARTED, None)  # that event is for triggers only
    hass.config.components.add("homeassistant")
    await translation.async_load_integrations(hass, {"homeassistant"})  # the texts of errors
    entity_sources(hass).update({key: {"domain": one} for key, one in job["entities"].items()})
    for domain in ("blueprint", "trace"):
        await async_setup_component(hass, domain, {})
    stand_ins.install(job["integrations"])
    hass.set_state(CoreState.running)
    return hass


async def _any_user(_: str) -> SimpleNamespace:
    """Allow what a person did to a helper: it is in the history, so it was allowed."""
    return SimpleNamespace(is_admin=True)
