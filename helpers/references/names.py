"""Which entities, actions, devices, areas, floors and labels exist."""

from functools import cached_property

from helpers.base.errors import UnreachableError
from helpers.base.words import near, suggestion
from helpers.ha.core import Core, Json
from helpers.references.scan import NameKind, Reference

Name = tuple[NameKind, str]
MAX_SUGGESTIONS = 20  # each one is compared with every name of its kind


class LiveHome:
    """What a running Core has now. Each part is fetched at its first use."""

    def __init__(self, core: Core) -> None:
        config = core.require_running()
        if config.get("recovery_mode"):
            raise UnreachableError("Home Assistant is in recovery mode, and has loaded nothing.")
        self.core, self.version = core, config["version"]
        self.components = set(config["components"])
        self._hints: dict[Name, str] = {}
        self._former_devices: dict[str, bool] = {}

    @cached_property
    def states(self) -> dict[str, Json]:
        return {state["entity_id"]: state for state in self.core.states()}

    @cached_property
    def actions(self) -> dict[str, Json]:
        """Each action's description: its fields and its target."""
        domains = self.core.ws("get_services").items()
        return {f"{domain}.{name}": one for domain, own in domains for name, one in own.items()}

    @cached_property
    def registry(self) -> dict[str, Json]:
        """The registered entities, by entity id and by the registry's own id."""
        entries = self.core.ws("config/entity_registry/list")
        return {entry[key]: entry for entry in entries for key in ("entity_id", "id")}

    @cached_property
    def ids(self) -> dict[NameKind, dict[str, str]]:
        """The name of each device, area, floor and label, by its id."""
        kinds: tuple[NameKind, ...] = ("device", "area", "floor", "label")
        return {
            kind: {
                row.get("id") or row[f"{kind}_id"]: row.get("name_by_user") or row.get("name") or ""
                for row in self.core.ws(f"config/{kind}_registry/list")
            }
            for kind in kinds
        }

    def has(self, kind: NameKind, name: str) -> bool:
        if kind == "action":
            return name in self.actions
        if kind == "entity":
            return name in self.states or ("." not in name and name in self.registry)
        return name in self.ids[kind] or (kind == "device" and self._is_former_device(name))

    def why_missing(self, reference: Reference) -> str:
        """Say that a name does not exist, with the likely cause."""
        kind, name = key = reference[:2]
        if key not in self._hints and len(self._hints) < MAX_SUGGESTIONS:
            self._hints[key] = self._hint(kind, name)
        return f"unknown {kind} {name}{self._hints.get(key, '')}"

    def _hint(self, kind: NameKind, name: str) -> str:
        if kind == "entity" and self.registry.get(name, {}).get("disabled_by"):
            return "; it is disabled"
        if kind in ("entity", "action"):
            return suggestion(name, self.states if kind == "entity" else self.actions)
        named = [key for key, title in self.ids[kind].items() if title.lower() == name.lower()]
        return f"; did you mean its id, {named[0]}?" if named else near(name, self.ids[kind])

    def _is_former_device(self, device_id: str) -> bool:
        """Tell whether it is the id of a device that Core has split, and still honours."""
        if device_id not in self._former_devices:
            found = self.core.ws("extract_from_target", target={"device_id": [device_id]})
            self._former_devices[device_id] = not found["missing_devices"]
        return self._former_devices[device_id]
