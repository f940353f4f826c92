"""Compares the automations and scripts in the YAML with those that Core has loaded."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from helpers.ha.errors import RefusedError
from helpers.ha.yaml_text import fingerprint
from helpers.ha.yaml_values import Unresolved
from helpers.references.documents import Document
from helpers.references.names import LiveHome

ITEM_KINDS = ("automation", "script")
# Core renames old keys in the configuration that it keeps.
MODERN_KEYS = {"service": "action", "platform": "trigger"}
MODERN_KEYS |= {f"{key}s": key for key in ("trigger", "condition", "action")}


class LoadedItem(NamedTuple):
    entity_id: str
    config: Any  # None if Core cannot show it
    is_available: bool


class RunningItems:
    def __init__(self, home: LiveHome) -> None:
        self.home = home
        states = [
            state
            for entity_id, state in home.states.items()
            if entity_id.partition(".")[0] in ITEM_KINDS and not state["attributes"].get("restored")
        ]
        kinds = [state["entity_id"].partition(".")[0] for state in states]
        configs = home.core.socket().commands(
            {"type": f"{kind}/config", "entity_id": state["entity_id"]}
            for kind, state in zip(kinds, states, strict=True)
        )
        self._items: dict[tuple[str, str], list[LoadedItem]] = defaultdict(list)
        for kind, state, answer in zip(kinds, states, configs, strict=True):
            entity_id = state["entity_id"]
            if kind == "script":
                key = home.registry.get(entity_id, {}).get("unique_id", entity_id[len("script.") :])
            else:
                key = state["attributes"].get("id", "")
            config = None if isinstance(answer, RefusedError) else answer["config"]
            self._items[kind, str(key)].append(
                LoadedItem(entity_id, config, state["state"] != "unavailable")
            )
        self._disabled = {
            (entry["platform"], entry["unique_id"])
            for entry in home.registry.values()
            if entry["disabled_by"]
        }

    def find(self, item: Document) -> LoadedItem | None:
        """Return Core's copy of an automation or script, if it is the same."""
        return next(
            (one for one in self._items.get(item[:2], ()) if is_same(item.value, one.config)), None
        )

    def runs(self, item: Document) -> bool:
        loaded = self.find(item)
        return bool(loaded and loaded.is_available and loaded.config is not None)

    def unloaded(self, documents: list[Document]) -> list[Document]:
        """Return the automations and scripts that Core does not have as they are written."""
        items = [
            one for one in documents if one.kind in ITEM_KINDS and one[:2] not in self._disabled
        ]
        unloaded = [item for item in items if not self.find(item)]
        # Of several with one id, Core loads only the first.
        twins = Counter(item[:2] for item in items) - Counter(item[:2] for item in unloaded)
        return [item for item in unloaded if not item.key or item[:2] not in twins]

    def differing(self, documents: list[Document]) -> set[str]:
        """Return the kinds of which Core has other items loaded than these."""
        written = Counter[tuple[str, str]](document[:2] for document in documents)
        removed = {key[0] for key, loaded in self._items.items() if len(loaded) > written[key]}
        return removed | {item.kind for item in self.unloaded(documents)}


def is_same(ours: Any, cores: Any) -> bool:
    """Compare an item with Core's copy. What only one side can know counts as the same."""
    if cores is None or ours == cores:
        return True
    if isinstance(ours, dict) and "use_blueprint" in ours and "use_blueprint" not in cores:
        ours = {key: value for key, value in ours.items() if key != "use_blueprint"}
    return _matches(ours, cores)


def _matches(ours: Any, cores: Any) -> bool:
    if isinstance(ours, dict) and isinstance(cores, dict):
        one, other = (
            {MODERN_KEYS.get(key, str(key).lower()): item for key, item in side.items()}
            for side in (ours, cores)
        )
        return one.keys() == other.keys() and all(_matches(one[key], other[key]) for key in one)
    if isinstance(ours, list) and isinstance(cores, list):
        return len(ours) == len(cores) and all(map(_matches, ours, cores))
    return isinstance(ours, Unresolved) or fingerprint(ours).replace(" ", "T") == fingerprint(
        cores
    ).replace(" ", "T")
