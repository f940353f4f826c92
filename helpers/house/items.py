"""Reads, saves and deletes automations, scenes and scripts. A save that does not load is undone."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from helpers.base.errors import UnreachableError, UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.words import suggestion
from helpers.checks.audit import as_written, require_sound
from helpers.checks.running import is_same
from helpers.ha.core import Core, Json
from helpers.ha.endpoint import encode
from helpers.house.item_stores import Kind, Store, open_store
from helpers.house.states import state_or_none
from helpers.references.documents import Document
from helpers.secrets.redactor import Redactor
from helpers.secrets.restore import holds_mask, restore_masked

MAX_ITEM_BYTES = 1 << 20


def get_item(core: Core, paths: Paths, kind: Kind, name: str) -> Json:
    """Return an item's configuration and its file. `name` is the id, or the entity id."""
    entities = entities_by_id(core, kind)
    item_id = id_of(kind, name, entities)
    store = open_store(core, paths.config, kind, item_id)
    entity_id = entities.get(item_id)
    if store.current is not None:
        return {"id": item_id, "entity_id": entity_id, "file": store.where, "config": store.current}
    if kind != "scene" and entity_id and _is_loaded(core, entity_id):
        loaded = core.ws(f"{kind}/config", entity_id=entity_id)["config"]
        return {"id": item_id, "entity_id": entity_id, "file": None, "config": loaded}
    raise _not_found(kind, name, entities)


def set_item(
    core: Core, paths: Paths, kind: Kind, name: str, item: Json, allow_unknown: bool = False
) -> Json:
    """Create the item, or replace the whole of it."""
    with _editing(core, paths, kind, name) as (store, item_id, entities):
        item = _checked_with_id(kind, item_id, item)
        if holds_mask(item):
            item = restore_masked(item, store.current, Redactor.for_home(paths))
        resolved = store.resolved(as_written(item))
        draft = Document(kind, item_id, "", resolved)
        warnings = require_sound(core, paths.config, draft, allow_unknown)
        with _write_or_roll_back(core, store, kind, item_id, item):
            entity_id = entities.get(item_id) or entities_by_id(core, kind).get(item_id)
            if not entity_id or not _is_loaded(core, entity_id):
                raise UserError(_why_not_loaded(core, kind, entity_id))
            if not _core_runs_it(core, kind, entity_id, resolved):
                raise UserError(f"Core runs another version: is {paths.config} its config folder?")
    saved = {"id": item_id, "entity_id": entity_id, "loaded": True, "file": store.where}
    return {**saved, "warnings": warnings, "replaced": store.current}


def delete_item(core: Core, paths: Paths, kind: Kind, name: str) -> Json:
    with _editing(core, paths, kind, name) as (store, item_id, entities):
        if store.current is None:
            raise _not_found(kind, name, entities)
        entity_id = entities.get(item_id)
        with _write_or_roll_back(core, store, kind, item_id, None):
            if entity_id and _is_loaded(core, entity_id):
                raise UserError(f"Core still runs it: is {paths.config} its config folder?")
        _remove_entity(core, kind, item_id)
    return {"id": item_id, "entity_id": entity_id, "file": store.where, "deleted": store.current}


def entities_by_id(core: Core, kind: Kind) -> dict[str, str]:
    """Return the entity id of each item of this kind, by the item's id."""
    platform = "homeassistant" if kind == "scene" else kind
    return {
        entry["unique_id"]: entry["entity_id"]
        for entry in core.ws("config/entity_registry/list")
        if entry["platform"] == platform and entry["entity_id"].startswith(f"{kind}.")
    }


def id_of(kind: Kind, name: str, entities: dict[str, str]) -> str:
    """Return the item's id, given that or its entity id."""
    if not name.strip():
        raise UserError(f"The {kind}'s id is empty.")
    if name in entities or not name.startswith(f"{kind}."):
        return name
    for item_id, entity_id in entities.items():
        if entity_id == name:
            return item_id
    raise _not_found(kind, name, entities)


@contextmanager
def _editing(
    core: Core, paths: Paths, kind: Kind, name: str
) -> Iterator[tuple[Store, str, dict[str, str]]]:
    with locked(paths.run / "items.lock"):
        entities = entities_by_id(core, kind)
        item_id = id_of(kind, name, entities)
        store = open_store(core, paths.config, kind, item_id)
        if store.current is None and item_id in entities and _is_loaded(core, entities[item_id]):
            raise UserError(
                f"{entities[item_id]} is running, but is not in a file that we can edit."
            )
        yield store, item_id, entities


@contextmanager
def _write_or_roll_back(
    core: Core, store: Store, kind: Kind, item_id: str, item: Json | None
) -> Iterator[None]:
    """Write and reload. Restore the old item if that, or the `with` block, raises a `UserError`."""
    store.write(item)
    try:
        _reload(core, kind, item_id)
        yield
    except UserError as error:
        store.restore()
        with suppress(UserError):  # the first failure is the one to report
            _reload(core, kind, item_id)
            if store.current is None:
                _remove_entity(core, kind, item_id)
        failure = type(error) if isinstance(error, UnreachableError) else UserError
        raise failure(f"The change did not load, and was taken back. {error}") from error


def _reload(core: Core, kind: Kind, item_id: str) -> None:
    only = {"id": item_id} if kind == "automation" else {}  # the others have no such option
    core.ws("call_service", domain=kind, service="reload", service_data=only)  # it waits for that


def _remove_entity(core: Core, kind: Kind, item_id: str) -> None:
    """Remove the item's entity, which Core would go on showing as unavailable."""
    if entity_id := entities_by_id(core, kind).get(item_id):
        core.ws("config/entity_registry/remove", entity_id=entity_id)


def _checked_with_id(kind: Kind, item_id: str, item: Json) -> Json:
    if len(encode(item)) > MAX_ITEM_BYTES or _depth(item) > 50:
        raise UserError(f"A {kind} may have at most 1 MiB, nested at most 50 deep.")
    if kind == "script":
        return item
    if str(item.get("id", item_id)) != item_id:
        raise UserError(f"The config's id {item['id']!r} is not {item_id!r}; leave it out.")
    return {"id": item_id} | item | {"id": item_id}


def _depth(value: object) -> int:
    level, depth = [value], 0
    while level := [
        child
        for parent in level
        if isinstance(parent, dict | list)
        for child in (parent.values() if isinstance(parent, dict) else parent)
    ]:
        depth += 1
    return depth


def _is_loaded(core: Core, entity_id: str) -> bool:
    state = state_or_none(core, entity_id)
    return state is not None and state["state"] != "unavailable"


def _core_runs_it(core: Core, kind: Kind, entity_id: str, item: Json) -> bool:
    if kind == "scene":
        attributes = (state_or_none(core, entity_id) or {}).get("attributes", {})
        return set(attributes.get("entity_id", [])) == set(map(str.lower, item["entities"]))
    if "use_blueprint" in item:
        return True  # Core holds it filled in, from its own copy of the blueprint
    return is_same(item, core.ws(f"{kind}/config", entity_id=entity_id)["config"])


def _why_not_loaded(core: Core, kind: Kind, entity_id: str | None) -> str:
    for issue in core.ws("repairs/list_issues")["issues"]:
        names = issue.get("translation_placeholders") or {}
        if issue["domain"] == kind and names.get("entity_id") == entity_id and "error" in names:
            return str(names["error"])
    return f"Core has no working {kind} for it: it may be disabled, or Core's log says why."


def _not_found(kind: Kind, name: str, entities: dict[str, str]) -> UserError:
    hint = suggestion(f"{kind}.{name.removeprefix(f'{kind}.')}", entities.values())
    return UserError(f"No {kind} with an id in YAML is called {name}{hint or '.'}")
