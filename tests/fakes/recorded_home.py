"""A real Core with our integration, and a past: states and events can be recorded with any time."""

import json
from datetime import datetime

from helpers.base.paths import Paths
from helpers.tasks import integration
from tests.fakes.core import RealCore

CONFIGURATION = """\
homeassistant:
  time_zone: Europe/Berlin
  latitude: 52.52
  longitude: 13.405
  elevation: 0
  packages: !include_dir_named packages
api:
config:
system_log:
recorder:
  auto_purge: false
  commit_interval: 1
  exclude: {entities: [sensor.private], event_types: [private_event]}
sun:
demo:
past:
mobile_app:
shell_command: {touch: "/usr/bin/touch {{ file }}"}
input_boolean: {guest: , greeted: }
input_number: {limit: {min: 0, max: 100, initial: 45}}
input_select: {scene: {options: [a, b, c]}}
input_text: {last: }
counter: {visits: {step: 2}}
timer: {egg: {duration: 1}}
automation: !include automations.yaml
scene: !include scenes.yaml
script: !include scripts.yaml
"""
PAST = '''\
"""Writes history, and has an action that takes any data and one that answers."""

import asyncio

from homeassistant.core import SupportsResponse, callback
from homeassistant.setup import async_setup_component


async def async_setup(hass, config):
    async def write(call):
        for when, name, value, *attributes in call.data["rows"]:
            if isinstance(value, dict):
                hass.bus.async_fire(name, value, time_fired=when)
            else:
                hass.states.async_set(name, value, *attributes, timestamp=when)

    async def rest(call):
        """Return once all that was due within a second has happened, however busy the machine."""
        await asyncio.sleep(1.05)
        for _ in range(100):
            await asyncio.sleep(0)

    hass.services.async_register("past", "write", write)
    hass.services.async_register("past", "rest", rest)
    hass.services.async_register("past", "note", callback(lambda call: None))
    hass.services.async_register(
        "past", "answer", callback(lambda call: {"a": 1}), supports_response=SupportsResponse.ONLY
    )
    return await async_setup_component(hass, "agent_terminal", {})
'''


class RecordedHome(RealCore):
    def __init__(self, config, files=None):
        manifest = {"domain": "past", "name": "Past", "version": "1"}
        ours = {
            "configuration.yaml": CONFIGURATION,
            "custom_components/past/__init__.py": PAST,
            "custom_components/past/manifest.json": json.dumps(manifest),
        }
        super().__init__(config, ours | (files or {}))
        self.paths = Paths(self.config, self.config.with_name("data"))
        integration.install(self.paths)

    def record(self, rows):
        """Each row is (time, entity, state[, attributes]) or (time, event type, data).

        A time is a timestamp, a datetime, or None for now.
        """
        rows = [(t.timestamp() if isinstance(t, datetime) else t, *rest) for t, *rest in rows]
        with self.client() as core:
            core.ws("call_service", domain="past", service="write", service_data={"rows": rows})
