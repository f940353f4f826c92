"""Feeds the history to Core. An entity's is fetched only once something reads or watches it."""

import contextvars
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import orjson
from homeassistant.components.homeassistant.triggers import event as event_trigger
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED, EVENT_STATE_CHANGED
from homeassistant.core import Context, EventBus, HomeAssistant, State, StateMachine
from homeassistant.helpers import event as event_helper
from homeassistant.helpers.template import render_complex
from homeassistant.helpers.template.states import AllStates

from . import clock, link, steps
from .result import Result
from .timeline import Timeline

MAX_ENTITIES = 2_000


class History:
    def __init__(self, hass: HomeAssistant, job: dict[str, Any]) -> None:
        self._hass, self._job = hass, job
        self._states = hass.states._states
        self.watched: dict[str, set[str]] = {}  # with the states that each has had
        self._event_types: set[str] = set()
        self._by_domain = defaultdict[str, list[str]](list)
        for entity_id in dict.fromkeys([*job["entities"], *(one[0] for one in job["states"])]):
            self._by_domain[entity_id.partition(".")[0]].append(entity_id)
        self.timelines: dict[str, Timeline] = {}
        self.simulated: set[str] = set()  # entities that exist here, and so write their own states
        self.own_contexts: set[str] = set()  # those of the automation's real runs

    def install(self, on_sun: Callable[[], None]) -> None:
        """Step in wherever Core reads or watches states, or listens to an event for a trigger."""
        self._on_sun = on_sun
        track, attach = event_helper._async_track_event, event_trigger.async_attach_trigger
        listen, iterate = EventBus.async_listen, AllStates.__iter__

        def tracking(tracker: Any, hass: HomeAssistant, keys: Any, *rest: Any, **more: Any) -> Any:
            if tracker.event_type == EVENT_STATE_CHANGED:
                for key in [keys] if isinstance(keys, str) else keys:
                    self._watch([key] if "." in key else self._ids_in(key))
            return track(tracker, hass, keys, *rest, **more)

        async def attaching(hass: Any, config: Any, action: Any, info: Any, **more: Any) -> Any:
            wanted = [config["event_type"], config.get("event_data", {})]
            kinds, data = render_complex(wanted, info["variables"], limited=True)
            for kind in kinds:
                if kind == EVENT_STATE_CHANGED:
                    self._watch([data["entity_id"]] if "entity_id" in data else self._ids_in(None))
                elif kind != EVENT_HOMEASSISTANT_STARTED:  # which each restart fires anyway
                    self._follow_events(kind)
            if isinstance(about := data.get("entity_id"), str) and about not in self.simulated:
                self._advance(about)  # if it has no history, nor have its events
            return await attach(hass, config, action, info, **more)

        def listening(bus: EventBus, kind: Any, *rest: Any, **more: Any) -> Any:
            if kind == "tag_scanned":
                self._follow_events(kind)
            elif kind == EVENT_STATE_CHANGED and len(rest) == 1 and not more:  # unfiltered
                self._watch(list(self.timelines))
            return listen(bus, kind, *rest, **more)

        def iterating(states: AllStates) -> Any:
            self._all(None)  # this one goes round the state machine's methods
            return iterate(states)

        AllStates.__iter__ = iterating
        event_helper._async_track_event = tracking
        event_trigger.async_attach_trigger = attaching
        EventBus.async_listen = listening
        StateMachine.get = lambda _, entity_id: self._get(entity_id.lower())
        StateMachine.is_state = lambda _, entity_id, value: (
            getattr(self._get(entity_id.lower()), "state", None) == value
        )
        StateMachine.async_all = lambda _, domain_filter=None: self._all(domain_filter)
        StateMachine.async_entity_ids = lambda _, domain_filter=None: self._ids_in(domain_filter)
        StateMachine.async_entity_ids_count = lambda _, domains=None: len(self._ids_in(domains))

    def put(self, entity_id: str, state: State | None) -> None:
        """Set a state without an event."""
        if state:
            self._states[entity_id] = state
        elif entity_id in self._states:
            del self._states[entity_id]

    def call_at(self, when: float, function: Callable[..., None], *arguments: Any) -> None:
        """Call a function as part of no run."""
        self._hass.loop.call_at(when, function, *arguments, context=contextvars.Context())

    def _get(self, entity_id: str) -> State | None:
        if (timeline := self._advance(entity_id)) and timeline.is_unknown:
            Result.current.read_unknown(entity_id)
        state = self._states.get(entity_id)
        steps.note_read(entity_id, state)
        return state

    def _all(self, domains: str | Iterable[str] | None) -> list[State]:
        return [state for one in self._ids_in(domains) if (state := self._get(one))]

    def _ids_in(self, domains: str | Iterable[str] | None) -> list[str]:
        wanted = [domains] if isinstance(domains, str) else domains
        found = self._by_domain if wanted is None else map(str.lower, wanted)
        return [entity_id for domain in found for entity_id in self._by_domain.get(domain, ())]

    def _advance(self, entity_id: str) -> Timeline | None:
        """Bring an entity up to the clock. Only one that is watched goes through each change."""
        if not (timeline := self.timelines.get(entity_id)):
            if entity_id in self.simulated or "." not in entity_id:
                return None
            if entity_id == "sun.sun" and all(one[0] != entity_id for one in self._job["states"]):
                self._on_sun()  # its position is not recorded
            if len(self.timelines) >= MAX_ENTITIES:
                Result.current.give_up(f"it reads more than {MAX_ENTITIES:,} entities")
            timeline = self.timelines[entity_id] = Timeline(self._job, entity_id)
            self.put(entity_id, timeline.state())
        shown = timeline.row
        while timeline.upcoming and timeline.upcoming.time <= clock.now:
            timeline.step()
            if entity_id in self.watched:
                self._announce(timeline)
        if timeline.row is not shown and entity_id not in self.watched:
            self.put(entity_id, timeline.state())
        return timeline

    def _announce(self, timeline: Timeline) -> None:
        entity_id, new = timeline.entity_id, timeline.state()
        if old := self._states.get(entity_id):
            old.expire()  # or each state would keep all those before it in memory
        data = {"entity_id": entity_id, "old_state": old, "new_state": new}
        self.put(entity_id, new)
        self.watched[entity_id].add(timeline.row.state)
        self._hass.bus.async_fire_internal(
            EVENT_STATE_CHANGED, data, context=new and new.context, time_fired=timeline.row.time
        )

    def _watch(self, entity_ids: Iterable[str]) -> None:
        for entity_id in map(str.lower, entity_ids):
            if timeline := self._advance(entity_id):
                if timeline.is_unknown:
                    Result.current.read_unknown(entity_id)
                if entity_id not in self.watched:
                    self.watched[entity_id] = {timeline.row.state}
                    self._feed(entity_id)

    def _feed(self, entity_id: str) -> None:
        if upcoming := self.timelines[entity_id].upcoming:
            self.call_at(upcoming.time, self._feed_while_idle, entity_id)

    def _feed_while_idle(self, entity_id: str) -> None:
        """Go from change to change until something else is due. Most changes set off nothing."""
        timeline = self._advance(entity_id)
        while timeline.upcoming and self._hass.loop.skip_to(timeline.upcoming.time):
            self._advance(entity_id)
        self._feed(entity_id)

    def _follow_events(self, kind: str) -> None:
        job = self._job
        if kind in self._event_types or job["is_moment"]:
            return
        self._event_types.add(kind)
        if not link.ask("event", kind):
            Result.current.gaps["The recorder leaves out {} events."].add(kind)
        elif job["oldest"] is None or job["start"] < job["oldest"]:
            since = clock.words(job["oldest"] or job["now"])
            Result.current.gaps[f"There is no history of {{}} events before {since}."].add(kind)
        self._fire_next(kind, link.rows("events", kind, clock.now, job["end"]))

    def _fire_next(self, kind: str, rows: Iterator[list[Any]], row: Any = None) -> None:
        if row:
            when, text, *ids = row
            data, context = orjson.loads(text or "{}"), Context(*ids)
            is_timers = kind.startswith("timer.") and data.get("entity_id") in self.simulated
            if not is_timers and context.id not in self.own_contexts:  # the replay fires its own
                self._hass.bus.async_fire_internal(kind, data, context=context, time_fired=when)
        if row := next(rows, None):
            self.call_at(row[0], self._fire_next, kind, rows, row)
