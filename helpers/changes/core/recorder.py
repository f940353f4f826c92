"""A client of Core that notes what each command changes, by reading it before and after.

Core saves its registries some ten seconds late, so its files cannot say what a turn did.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.core import catalog
from helpers.changes.core.config_entries import ConfigEntries
from helpers.changes.core.flows import API
from helpers.changes.core.resources import Item, ListedResource, Resource
from helpers.changes.versions import CoreChange
from helpers.ha.core import Core, Json
from helpers.ha.core_socket import CoreSocket

# Commands and actions that change nothing, or nothing that lasts.
READS = (
    r"(.*/)?(list\w*|get\w*|info|config|status|details|search|related|\w*subscribe\w*|validate\w*"
    r"|\w+_during_period|render_template|extract_from_target|test_condition|ping|progress|contexts"
    r"|resources|browse_media|resolve_media|solar_forecast|fossil_energy_consumption|current_user)"
)
HARMLESS_ACTIONS = (
    r"\w+\.(reload\w*|get_\w+)|homeassistant\.(check_config|restart|update_entity)"
    r"|persistent_notification\.dismiss"
)
# These change files, or nothing.
HARMLESS_POSTS = (
    r"/api/(template|config/(core/check_config|(automation|scene|script)/config/.+)"
    r"|config/config_entries/(entry/\w+/reload|options/flow(/\w+)?|flow/\w+))"
)
YAML_PLATFORMS = ("automation", "script", "homeassistant")  # the last is that of scenes


class Watched(NamedTuple):
    resource: Resource
    key: str
    before: Item | None
    hint: Json | None = None


class RecordingCore(Core):
    """Use it in place of `core`, whose connection it shares."""

    def __init__(self, core: Core, paths: Paths, record: Callable[[CoreChange], None]) -> None:
        self.endpoint, self.unrecorded, self.record = core.endpoint, core, record
        self._paths, self._entries = paths, ConfigEntries(paths)

    def close(self) -> None:
        self.unrecorded.close()

    def socket(self) -> CoreSocket:
        return self.unrecorded.socket()

    def write(self, step: CoreChange) -> str:
        """Take an item from `before` to `after`, and return its key."""
        resource = catalog.resource_of_kind(self._paths, step.kind)
        if step.before is None or step.after is None:  # its commands tell what else that changes
            return resource.write(self, step.key, step.before, step.after)
        if resource is catalog.DEVICES:  # Core takes these as given, and to read one it lists all
            key = resource.write(self.unrecorded, step.key, step.before, step.after)
            self.record(step)
            return key
        before = Item(step.key, step.title, step.before)
        with self._comparing([Watched(resource, step.key, before, step.after)]):
            return resource.write(self.unrecorded, step.key, step.before, step.after)

    def ws(self, command: str, /, **fields: Any) -> Any:
        core, message = self.unrecorded, {**fields, "type": command}
        if re.fullmatch(READS, command):
            return core.ws(command, **fields)
        resource = catalog.resource_of_command(message)
        watched, note, removed = None, f"Sent Home Assistant the command {command}", []
        with suppress(UserError, LookupError, TypeError):  # then Core will refuse it too
            watched = self._watched_by(message, resource)
            note = self._note_on(message) if watched is None else note
            removed = catalog.ids_removed_by(core, message)
        with self._comparing(watched or [], removed):
            result = core.ws(command, **fields)
        if resource and command.endswith("/create"):
            self._note_change(resource, None, resource.item(result))
        elif watched is None and note:
            self.record(CoreChange.irreversible(note)._replace(removed=removed))
        return result

    def post(self, path: str, body: Any = None, *, slow: bool = False) -> Any:
        options_flow = re.fullmatch(rf"{API}/options/flow/(\w+)", path)
        entry = options_flow and self.unrecorded.get(path).get("handler")
        watched = [self._watch(self._entries, entry)] if entry else []
        with self._comparing(watched):
            answer = self.unrecorded.post(path, body, slow=slow)
        is_done = isinstance(answer, dict) and answer.get("type") == "create_entry"
        if re.fullmatch(rf"{API}/flow(/\w+)?", path):
            self._entries.note_flow_step(self.unrecorded, body or {}, answer)
            if is_done:
                self._note_change(
                    self._entries,
                    None,
                    self._entries.read(self.unrecorded, answer["result"]["entry_id"]),
                )
        elif is_done and watched and (item := watched[0].before) and "options" not in item.settings:
            self.record(CoreChange.irreversible(f"Changed the options of the {item.title}"))
        elif action := re.fullmatch(r"/api/services/(\w+)/(\w+)(\?.*)?", path):
            if note := _note_on_action(f"{action[1]}.{action[2]}", body or {}):
                self.record(CoreChange.irreversible(note))
        elif not re.fullmatch(HARMLESS_POSTS, path):
            self.record(CoreChange.irreversible(f"Sent Home Assistant a request to {path}"))
        return answer

    def delete(self, path: str) -> Any:
        entry = re.fullmatch(rf"{API}/entry/(\w+)", path)
        removed = catalog.entity_ids(self.unrecorded, config_entry_id=entry[1]) if entry else []
        if entry:
            self._entries.note_removal(self.unrecorded, entry[1])
        with self._comparing([self._watch(self._entries, entry[1])] if entry else [], removed):
            return self.unrecorded.delete(path)

    def _watched_by(self, message: Json, resource: ListedResource | None) -> list[Watched] | None:
        """Return what a command may change, as it is now. None if that cannot be reversed."""
        match message:
            case {"type": "config/entity_registry/update", "entity_id": entity_id}:
                hint = {"entity_id": message.get("new_entity_id", entity_id)}
                found = catalog.ENTITIES.named(self.unrecorded, [entity_id])
                return [Watched(catalog.ENTITIES, item.key, item, hint) for item in found]
            case {"type": "homeassistant/expose_entity", "entity_ids": entity_ids}:
                found = catalog.ENTITIES.named(self.unrecorded, entity_ids)
                unlisted = set(entity_ids) - {item.title for item in found}
                return [
                    *(Watched(catalog.ENTITIES, item.key, item, item.settings) for item in found),
                    *(self._watch(catalog.EXPOSURE, entity_id) for entity_id in sorted(unlisted)),
                ]
            case {"type": "homeassistant/expose_new_entities/set"}:
                return [self._watch(catalog.EXPOSURE, "")]
            case {"type": "lovelace/config/save" | "lovelace/config/delete"}:
                return [self._watch(catalog.CONTENT, message.get("url_path") or "")]
            case {"type": "energy/save_prefs"}:
                return [self._watch(catalog.ENERGY, "")]
            case {"type": "config_entries/update" | "config_entries/disable", "entry_id": key}:
                return [self._watch(self._entries, key)]
        if not resource or message["type"].endswith("/create"):
            return [] if resource else None
        own = self._watch(resource, message[resource.id_field])
        is_removed = message["type"].endswith("/delete")
        others = (
            catalog.dependents(self.unrecorded, resource.kind, own.before)
            if is_removed and own.before
            else []
        )
        return [*(Watched(kind, item.key, item, item.settings) for kind, item in others), own]

    def _note_on(self, message: Json) -> str:
        """Say what a command that cannot be reversed does, or nothing if it needs no undo."""
        match message:
            case {"type": "call_service", "domain": domain, "service": name}:
                data = (message.get("service_data") or {}) | (message.get("target") or {})
                return _note_on_action(f"{domain}.{name}", data)
            case {"type": "config/entity_registry/remove", "entity_id": entity_id}:
                entry = self.unrecorded.ws("config/entity_registry/get", entity_id=entity_id)
                # Core makes that entry again when its YAML is back.
                return (
                    "" if entry["platform"] in YAML_PLATFORMS else f"Removed the entity {entity_id}"
                )
            case {"type": str(command), "device_id": key} if command.startswith(
                "config/device_registry/remove"
            ):
                device = catalog.DEVICES.read(self.unrecorded, key)
                return f"Removed the d{device.title[1:]}" if device else ""
        return f"Sent Home Assistant the command {message['type']}"

    def _watch(self, resource: Resource, key: str) -> Watched:
        return Watched(resource, key, resource.read(self.unrecorded, key))

    @contextmanager
    def _comparing(self, watched: list[Watched], removed: Sequence[str] = ()) -> Iterator[None]:
        """Record how the items differ after the block, even if it fails half way."""
        try:
            yield
        finally:
            with suppress(UserError):
                devices = (
                    catalog.DEVICES.all(self.unrecorded)
                    if any(one.resource is catalog.DEVICES for one in watched)
                    else []
                )
                by_key = {item.key: item for item in devices}  # one list serves them all
                for resource, key, before, hint in watched:
                    after = by_key.get(key) or resource.read(self.unrecorded, key, hint)
                    self._note_change(resource, before, after, () if after else removed)

    def _note_change(
        self,
        resource: Resource,
        before: Item | None,
        after: Item | None,
        removed: Sequence[str] = (),
    ) -> None:
        sides = [item and item.settings for item in (before, after)]
        if (item := after or before) and sides[0] != sides[1]:
            self.record(
                CoreChange(resource.kind, item.key, item.title, sides[0], sides[1], removed)
            )


def _note_on_action(action: str, data: Json) -> str:
    if re.fullmatch(HARMLESS_ACTIONS, action):
        return ""
    targets = [
        data[key] for key in ("entity_id", "device_id", "area_id", "label_id") if key in data
    ]
    names = [str(name) for some in targets for name in (some if isinstance(some, list) else [some])]
    return f"Called {action}" + (f" on {', '.join(names)}" if names else "")
