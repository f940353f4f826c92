"""One pass of one automation through the period."""

import asyncio
import logging
import random
import re
from collections.abc import Callable
from typing import Any

from homeassistant.components.automation import DATA_COMPONENT, EVENT_AUTOMATION_TRIGGERED
from homeassistant.components.script.config import async_validate_config_item
from homeassistant.components.sun.entity import Sun
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import entity_registry
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util import slugify
from homeassistant.util.yaml import parse_yaml

from . import clock, link, steps, wording
from .actions import Actions, script_yaml
from .helpers import SETTINGS, key_of, set_up_helpers
from .history import History
from .result import Result, current_run
from .timeline import Timeline

SUN = "sun.sun"
AFTERMATH_S = 86_400  # for which what a moment has set off may go on
UNKNOWABLE = {  # in templates
    r"\|\s*random\b|\bshuffle\b": "It draws random values, which differ each time.",
    r"\blast_reported\b": "It reads last_reported, and the history holds only changes.",
}


class Replay:
    """`simulated` are the helpers, scripts and sun that run here. `restart` asks for one more."""

    def __init__(
        self,
        hass: HomeAssistant,
        job: dict[str, Any],
        config: dict[str, Any],
        simulated: list[str],
        restart: Callable[[str], None],
    ) -> None:
        self.hass, self._job, self._config = hass, job, config
        self._simulated, self._restart = simulated, restart
        self._result = Result.current

    async def run(self) -> None:
        hass, job = self.hass, self._job
        scripts = {
            (key := key_of(hass, entity_id)): parse_yaml(script_yaml(key))
            for entity_id in self._simulated
            if entity_id.startswith("script.")
        }
        entry = self._register()
        self._history = history = History(hass, job)
        history.simulated = {entry.entity_id, *self._simulated}
        last_triggered = self._read_real_runs(entry.entity_id)
        actions = Actions(hass, job, entry.entity_id, self._simulate)
        history.install(lambda: self._simulate(SUN))
        actions.install()
        steps.install()
        random.seed(0)
        for pattern, sentence in UNKNOWABLE.items():
            if re.search(pattern, str([self._config, scripts])):
                self._result.gaps[sentence] = set()

        await self._set_up_simulated(scripts)
        logging.getLogger().addHandler(_Problems(logging.WARNING))
        config = {**self._config, "id": entry.unique_id, "initial_state": False}
        await async_setup_component(hass, "automation", {"automation": [config]})
        self._automation = hass.data[DATA_COMPONENT].get_entity(entry.entity_id)
        self._automation.action_script.last_triggered = last_triggered
        self._record_runs()
        await self._automation.async_turn_on()

        for kind, data, when in job["events"]:
            history.call_at(when, hass.bus.async_fire, kind, data)
        for stop, start, is_restart in job["outages"]:
            await self._sit_out(stop, start, is_restart)
        await _until(job["end"] + (AFTERMATH_S if job["is_moment"] else 0))
        self._add_notes(actions.acted_on)

    def _add_notes(self, acted_on: set[str]) -> None:
        history = self._history
        for entity_id, *_ in self._job["states"]:
            if entity_id not in history.timelines and entity_id not in history.simulated:
                sentence = "It did not read {}. Set the zone or group that it reads, if any."
                self._result.notes[sentence].add(entity_id)
        if not self._result.runs:
            for entity_id, states in history.watched.items():
                self._result.notes["Meanwhile {}."].add(wording.range_of(entity_id, states))
        for entity_id in acted_on & history.timelines.keys():
            sentence = "It reads {}, which follows the history and not the replay's calls."
            self._result.notes[sentence].add(entity_id)

    def _simulate(self, entity_id: str) -> None:
        if entity_id not in self._history.simulated:
            self._restart(entity_id)

    def _register(self) -> entity_registry.RegistryEntry:
        """Return the automation's entity. A draft with no id is the one that has its alias."""
        registry = entity_registry.async_get(self.hass)
        name = slugify(str(self._config.get("alias", "draft")))
        key = self._config.get("id") or key_of(self.hass, f"automation.{name}")
        entry = registry.async_get_or_create(
            "automation", "automation", key, suggested_object_id=name
        )
        return registry.async_update_entity(entry.entity_id, disabled_by=None)

    def _read_real_runs(self, entity_id: str) -> Any:
        """Note what the automation really did, and return when it last ran before the period."""
        job, result = self._job, self._result
        if job["is_moment"] or entity_id not in job["entities"]:
            return None
        if not (
            link.ask("entity", entity_id)["is_recorded"]
            and link.ask("event", EVENT_AUTOMATION_TRIGGERED)
        ):
            if any(one.partition(".")[0] in SETTINGS for one in self._simulated):
                sentence = "The recorder leaves out {}, so its real effects on helpers count too."
                result.gaps[sentence].add(entity_id)
            return None
        runs = list(
            link.rows(
                "events", EVENT_AUTOMATION_TRIGGERED, 0, job["end"], f'"entity_id":"{entity_id}"'
            )
        )
        earlier = [when for when, *_ in runs if when < job["start"]]
        self._history.own_contexts = {row[-1] for row in runs[len(earlier) :]}
        result.really_ran = len(runs) - len(earlier)
        was = None
        page = link.ask("states", entity_id, job["start"], job["start"], True)
        for when, state, *_ in [
            *page,
            *link.rows("states", entity_id, job["start"], job["end"], False),
        ]:
            if state == "off" != was:
                sentence = "It was really turned off on {}. The replay has it on throughout."
                result.notes[sentence].add(clock.words(when))
            was = state if state in ("on", "off") else was
        return dt_util.utc_from_timestamp(earlier[-1]) if earlier else None

    async def _set_up_simulated(self, scripts: dict[str, Any]) -> None:
        hass = self.hass
        if SUN in self._simulated:
            component = EntityComponent(logging.getLogger(__name__), "sun", hass)
            await component.async_add_entities([Sun(hass)])
        helpers = [one for one in self._simulated if one.partition(".")[0] in SETTINGS]
        await set_up_helpers(hass, self._history, [Timeline(self._job, one) for one in helpers])
        for key, script in scripts.items():
            await async_validate_config_item(hass, key, script)  # which raises; setting up does not
        if scripts:
            await async_setup_component(hass, "script", {"script": scripts})

    def _record_runs(self) -> None:
        trigger = self._automation.async_trigger

        async def recording(
            variables: Any, context: Context | None = None, *rest: Any, **more: Any
        ):
            fired = variables.get("trigger", {})
            if clock.now > self._job["end"] and (not context or fired.get("entity_id") == SUN):
                return None  # the clock's doing, and not the moment's
            token = current_run.set(self._result.add_run(wording.trigger(fired)))
            try:
                return await trigger(variables, context, *rest, **more)
            finally:
                current_run.reset(token)

        self._automation.async_trigger = recording

    async def _sit_out(self, stop: float, start: float, is_restart: bool) -> None:
        """Do as a restart does: drop what is under way, and miss the triggers meanwhile."""
        hass = self.hass
        await _until(stop)
        if is_restart:
            sentence = "Home Assistant was not running, and so neither was this: {}."
            self._result.notes[sentence].add(f"{clock.words(stop)} to {clock.words(start)}")
            for one in list(hass._shutdown_jobs):
                hass.async_run_hass_job(one.job, *one.args)
            await asyncio.sleep(clock.LATENESS_S)
        was_on = self._automation.is_on
        await self._automation.async_turn_off()
        if hass.services.has_service("script", "turn_off"):
            await hass.services.async_call("script", "turn_off", {"entity_id": "all"}, True)
        await _until(min(start, self._job["end"]))
        if was_on and start <= self._job["end"]:
            await self._automation.async_turn_on()
            hass.bus.async_fire_internal(EVENT_HOMEASSISTANT_STARTED)


async def _until(when: float) -> None:
    if when > clock.now:
        await asyncio.sleep(when - clock.now)


class _Problems(logging.Handler):
    """Collects what Core only logs: the errors of triggers, and undefined names in templates."""

    def emit(self, record: logging.LogRecord) -> None:
        result = Result.current
        is_in_trace = current_run.get() and not record.name.endswith(".template")
        is_doubtful = result.last_unknown_read == clock.now
        if not is_in_trace and not is_doubtful:
            result.add_problem(record.getMessage())
