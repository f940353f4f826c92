"""What uses a name, which names are dead, and what nothing uses."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.core.catalog import UI_HELPERS
from helpers.changes.core.config_entries import helper_domains
from helpers.diagnosis.unindexed import computed_names, named_elsewhere
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.house.registry import orphans
from helpers.house.report import Report
from helpers.house.states import state_or_none
from helpers.references.configuration import Configuration
from helpers.references.documents import Document, stored_documents
from helpers.references.index import Index, Use
from helpers.references.names import LiveHome
from helpers.references.scan import IS_NAME

ONLY_DESCRIBE = ("homeassistant", "recorder", "logbook", "history")  # sections that use nothing
CANNOT_KNOW = (
    "what people use by voice, in an app's widgets or on a generated dashboard, and what other "
    "systems call. Ask before removing one."
)


def open_index(core: Core, paths: Paths) -> Index:
    """Return the index of a home that loads, with its people and areas, which name entities too."""
    if not paths.has_configuration():
        raise UserError(f"{paths.config} has no configuration.yaml, so uses cannot be found.")
    home, configuration = LiveHome(core), Configuration(paths.config)
    for problem in sorted(configuration.loader.problems):
        if problem.stops_loading:
            raise UserError(f"The configuration does not load; fix this first: {problem}")
    return Index(configuration, [*stored_documents(core, paths.config), *_registered(core)], home)


def find_references(core: Core, paths: Paths, name: str) -> Report:
    """List the uses of an entity, action, device, area, floor or label, even one that is gone."""
    index, name = open_index(core, paths), name.strip()
    names, about = _ids_of(index.home, name)
    rows = [
        {
            "place": str(index.place_of(use)),
            "in": None if use.document.is_stored else use.document.title,
            "as": None if use.reference.name == name else use.reference.name,
            "note": "only a mention" if use.reference.certainty == "mention" else None,
        }
        for use in index.uses
        if use.reference.name in names
    ]
    rows += [
        {"place": str(place), "as": None if found == name else found, "note": "outside the YAML"}
        for found, places in named_elsewhere(paths, index, names).items()
        for place in places
    ]
    rows += [
        {"place": str(place), "as": start, "note": "computed; may be it"}
        for place, start in computed_names(index, list(filter(IS_NAME, names)))
    ]
    once: dict[object, Json] = {}
    for row in rows:
        once.setdefault((row["place"], row["as"]), row)
    return Report([*once.values()], {"is": about})


def dead_references(core: Core, paths: Paths) -> Report:
    index, gone = open_index(core, paths), orphans(core)
    found = [(use, index.home.why_missing(use.reference)) for use in index.dead()]
    found += [
        (use, f"nothing provides {use.reference.name} any more")
        for use in index.uses
        if use.reference.name in gone and use.reference.certainty != "mention"
        if use.reference[:2] not in index.defined
    ]
    rows = [
        {
            "place": str(index.place_of(use)),
            "in": None if use.document.is_stored else use.document.title,
            "problem": problem,
        }
        for use, problem in found
    ]
    hint = {"to_point_them_at_another_entity": "ha-cli rename OLD NEW"} if rows else {}
    return Report(list({str(row): row for row in rows}.values()), hint)


def unused(core: Core, paths: Paths) -> Report:
    """List the helpers, scripts and scenes that nothing names, and that no target reaches."""
    index = open_index(core, paths)
    home, platforms = index.home, {*UI_HELPERS, *helper_domains(core)} - {"zone"}
    candidates = {
        entity_id: home.registry.get(entity_id, {})
        for entity_id in home.states
        if entity_id.startswith(("script.", "scene.", "group."))
        or home.registry.get(entity_id, {}).get("platform") in platforms
    }
    users: dict[str, list[Use]] = defaultdict(list)
    for use in index.uses:
        if use.reference.kind in ("entity", "action") or use.reference.certainty != "mention":
            users[use.reference.name].append(use)
    elsewhere = named_elsewhere(paths, index, candidates)
    left = [
        entity_id
        for entity_id, entry in sorted(candidates.items())
        if entity_id not in elsewhere
        if all(_is_own(use, entry) for name in _aliases(entity_id, entry) for use in users[name])
    ]
    computed = computed_names(index, left)
    exposed = core.ws("homeassistant/expose_entity/list")["exposed_entities"]
    rows = [
        {
            "entity_id": entity_id,
            "name": home.states[entity_id]["attributes"].get("friendly_name"),
            "last_used": _last_used(home.states[entity_id]),
            "may_be_used_by": [
                *["voice"] * any(exposed.get(entity_id, {}).values()),
                *[str(place) for place, start in computed if entity_id.startswith(start[:-1])][:3],
            ],
        }
        for entity_id in left
    ]
    return Report(rows, {"cannot_know": CANNOT_KNOW}, zone=core.zone())


def _registered(core: Core) -> Iterator[Document]:
    for area in core.ws("config/area_registry/list"):
        sensors = {key: area.get(key) for key in ("temperature_entity_id", "humidity_entity_id")}
        yield Document("section", "area", f"area '{area['name']}'", sensors, True)
    with suppress(RefusedError):  # a home without people
        for person in core.ws("person/list")["storage"]:
            trackers = {"device_trackers": person["device_trackers"]}
            yield Document("section", person["id"], f"person '{person['name']}'", trackers, True)


def _ids_of(home: LiveHome, name: str) -> tuple[set[str], str]:
    """Return the ids under which a thing may be used, and what it is."""
    if IS_NAME(key := name.lower()):
        entry = home.core.ws("config/entity_registry/get_entries", entity_ids=[key])[key] or {}
        exists = entry or state_or_none(home.core, key)
        about = "an entity" if exists else "an action" if key in home.actions else "not known"
        return _own_ids(key, entry), about
    found = {
        key: f"the {kind} {title}"
        for kind, titles in home.ids.items()
        for key, title in titles.items()
        if name.casefold() in (key, title.casefold())
    }
    # To use one of a device's entities is to use the device.
    entries = home.registry.values() if found.keys() & home.ids["device"].keys() else ()
    own = [_own_ids(one["entity_id"], one) for one in entries if one["device_id"] in found]
    return {name, *found}.union(*own), " and ".join(found.values()) or "not known"


def _own_ids(entity_id: str, entry: Json) -> set[str]:
    """Return an entity's id, its id in the registry and, for a script, its action."""
    action = [f"script.{entry['unique_id']}"] if entry.get("platform") == "script" else []
    return {entity_id, entry.get("id", entity_id), *action}


def _aliases(entity_id: str, entry: Json) -> set[str]:
    """Return its own ids, and those of the targets that it belongs to."""
    targets = [entry.get("area_id"), entry.get("device_id"), *entry.get("labels", ())]
    return _own_ids(entity_id, entry).union(filter(None, targets))


def _is_own(use: Use, entry: Json) -> bool:
    """Tell whether a use is in the thing's own definition, or only describes it."""
    key = use.document.key
    return key in (entry.get("unique_id"), entry.get("config_entry_id"), *ONLY_DESCRIBE)


def _last_used(state: Json) -> str | None:
    if state["entity_id"].startswith(("scene.", "input_button.")):
        return None if state["state"] in ("unknown", "unavailable") else str(state["state"])
    triggered: str | None = state["attributes"].get("last_triggered")
    return triggered
