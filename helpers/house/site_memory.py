"""A stored map of the house, with an index of the words that people use for each entity."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypedDict

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record
from helpers.base.words import search_words

if TYPE_CHECKING:
    from helpers.ha.core import Core

VERSION = 1
MEMORY_FILE = "site-memory.json"
NOTES_FILE = "HA_SITE_NOTES.md"
MAX_NOTES_CHARACTERS = 64_000
ENTRIES_PER_REQUEST = 5_000  # the Supervisor's proxy takes messages of up to 4 MiB
COLUMNS = ("entity_id", "name", "area", "device", "integration")


class SiteMemory(TypedDict):
    version: int
    refreshed: float
    home: str
    areas: dict[str, list[str]]  # by floor
    devices: int
    integrations: dict[str, int]
    entities: list[list[str]]  # COLUMNS
    minor: list[int]  # hidden, diagnostic or unavailable entities
    # For each word, the entities that are called by it, and those that are merely placed by it.
    names: dict[str, list[int]]
    context: dict[str, list[int]]


def refresh(core: "Core", paths: Paths) -> SiteMemory:
    """Read the house from Core, then store and return its map."""
    from helpers.house.registry import Registries  # `find` does without the network's imports

    core.require_running()
    states, registries = core.states(), Registries(core)
    labels = {label["label_id"]: label["name"] for label in core.ws("config/label_registry/list")}
    entries = dict(_registry_entries(core, [state["entity_id"] for state in states]))
    entities, minor = [], []
    names: dict[str, list[int]] = defaultdict(list)
    context: dict[str, list[int]] = defaultdict(list)
    for number, state in enumerate(states):
        entity_id, attributes = state["entity_id"], state["attributes"]
        entry = entries[entity_id] or {}
        device, area = registries.device_of(entry), registries.area_of(entry)
        floor = registries.floor_of(area)
        name, platform = attributes.get("friendly_name"), entry.get("platform")
        row = (entity_id, name, area.get("name"), device.get("name"), platform)
        entities.append([str(value or "") for value in row])
        if (
            entry.get("hidden_by")
            or entry.get("entity_category")
            or state["state"] == "unavailable"
        ):
            minor.append(number)
        called = _words(entity_id, name, *entry.get("aliases", []))
        placed = _words(
            *(name for place in (area, floor) for name in _names_of(place)),
            *(labels.get(label) for owner in (entry, device) for label in owner.get("labels", [])),
            platform,
            attributes.get("device_class"),
        )
        for index, found in ((names, called), (context, placed - called)):
            for word in found:
                index[word].append(number)
    areas = defaultdict(list)
    for area in registries.areas.values():
        areas[registries.floor_of(area).get("name", "no floor")].append(area["name"])
    memory = SiteMemory(
        version=VERSION,
        refreshed=time.time(),
        home="{location_name}, Home Assistant {version}, {time_zone}".format_map(core.config()),
        areas=dict(areas),
        devices=len(registries.devices),
        integrations=dict(Counter(row[-1] for row in entities if row[-1]).most_common()),
        entities=entities,
        minor=minor,
        names=names,
        context=context,
    )
    write_record(paths.cache / MEMORY_FILE, memory, durable=False)
    return memory


def load(paths: Paths) -> SiteMemory | None:
    """Return the stored map, or None if it is missing, damaged or of another version."""
    memory = read_replaceable(paths.cache / MEMORY_FILE, SiteMemory)
    return memory if memory and memory["version"] == VERSION else None


def read_notes(paths: Paths) -> str:
    """Return the user's notes. They are read each time, so an edit needs no refresh."""
    path = paths.config / NOTES_FILE
    if not path.is_file():
        return ""
    if not path.resolve().is_relative_to(paths.config):
        raise UserError(f"{path} is a link that leads out of the config folder.")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        notes = file.read(MAX_NOTES_CHARACTERS + 1)
    if len(notes) > MAX_NOTES_CHARACTERS or "\0" in notes:
        raise UserError(
            f"{path} must be UTF-8 text of at most {MAX_NOTES_CHARACTERS:,} characters."
        )
    return notes


def summary(memory: SiteMemory) -> dict[str, Any]:
    domains = Counter(row[0].partition(".")[0] for row in memory["entities"])
    return {
        "home": memory["home"],
        "refreshed": refreshed_at(memory),
        "entities": len(memory["entities"]),
        "devices": memory["devices"],
        "areas": {floor: ", ".join(areas) for floor, areas in memory["areas"].items()},
        "integrations": _format_counts(memory["integrations"]),
        "domains": _format_counts(dict(domains.most_common())),
    }


def status(paths: Paths) -> dict[str, Any]:
    if not (memory := load(paths)):
        raise UserError("There is no site memory yet; run `ha-site-memory refresh`.")
    notes = len(read_notes(paths).splitlines())
    return {**summary(memory), "notes": f"{notes} lines in {NOTES_FILE}"}


def refreshed_at(memory: SiteMemory) -> str:
    return datetime.fromtimestamp(memory["refreshed"], UTC).strftime("%Y-%m-%d %H:%M UTC")


def _registry_entries(core: "Core", ids: list[str]) -> Iterator[tuple[str, Any]]:
    """Yield (entity id, registry entry), by the only command that includes the aliases."""
    for start in range(0, len(ids), ENTRIES_PER_REQUEST):
        some = ids[start : start + ENTRIES_PER_REQUEST]
        yield from core.ws("config/entity_registry/get_entries", entity_ids=some).items()


def _names_of(place: dict[str, Any]) -> list[str]:
    return [place.get("name", ""), *place.get("aliases", [])]


def _words(*texts: object) -> set[str]:
    return set(search_words(" ".join(str(text) for text in texts if text)))


def _format_counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())
