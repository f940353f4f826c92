"""Renames entities in the registry, and everywhere that they are used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from helpers.authoring.plan import Plan, PlannedEdit
from helpers.authoring.rewriting import Rewriter
from helpers.base.errors import UserError
from helpers.base.paths import STORAGE, Paths
from helpers.base.words import suggestion
from helpers.changes import reloads
from helpers.changes.apply import LOADED_LAST
from helpers.changes.core.catalog import CONTENT, ENERGY, ENTITIES, PERSONS
from helpers.changes.core.config_entries import ConfigEntries
from helpers.changes.core.resources import Item, Resource
from helpers.changes.versions import CoreChange
from helpers.diagnosis.unindexed import computed_names, indexed_files, named_elsewhere
from helpers.diagnosis.usage import open_index
from helpers.ha.core import Core
from helpers.house.states import checked_id
from helpers.references.documents import Document
from helpers.references.index import Index, Use
from helpers.references.scan import ENTITY_KEYS, Route

MAX_RENAMES = 2_000
FOLLOWED_BY_CORE = ("area", "switch_as_x")  # Core renames the entity in these itself


def plan_rename(core: Core, paths: Paths, renames: dict[str, str]) -> Plan:
    """Plan to rename each old id. The uses of one that is gone move to a new id that exists."""
    if not 0 < len(renames) <= MAX_RENAMES:
        raise UserError(f"Give 1 to {MAX_RENAMES:,} pairs of an old and a new entity id.")
    if not (paths.config / STORAGE).is_dir():
        raise UserError(f"{paths.config} is not Home Assistant's own folder, which a rename needs.")
    renames = {checked_id(old): checked_id(new) for old, new in renames.items()}
    index, pairs = open_index(core, paths), [f"{old} to {new}" for old, new in renames.items()]
    plan = Plan(f"Rename {pairs[0] if len(pairs) == 1 else f'{len(pairs):,} entities'}")
    plan.summary = pairs if len(pairs) > 1 else []
    plan.steps = _registry_steps(index, renames)
    plan.summary += ["The entity registry"] * bool(plan.steps)
    uses = [use for use in index.uses if use.reference.name in renames]
    item_ids = {one.key for one in index.documents if one.kind in ("automation", "scene")}
    rewriter = Rewriter(renames, renames.keys() & index.home.actions.keys(), item_ids)
    _plan_files(plan, index, rewriter, uses)
    _plan_stored(plan, paths, index, rewriter, uses)
    if not plan.steps and not plan.edits:
        old = next(iter(renames))
        raise UserError(
            f"Nothing is called {old} or uses it{suggestion(old, index.home.states) or '.'}"
        )
    left = [
        f"{index.place_of(use)}, where {use.reference.name} may be the action"
        for use in uses
        if use.reference.name in rewriter.actions and use.reference.kind == "entity"
        if not _is_entity(use)
    ]
    left += [f"{place}, which computes {start}" for place, start in computed_names(index, renames)]
    elsewhere = named_elsewhere(paths, index, renames)
    left += [f"{place}, which has {old}" for old in elsewhere for place in elsewhere[old]]
    plan.warnings += [f"Not followed: {place}" for place in dict.fromkeys(left)]
    return plan


def paired(ids: Sequence[str]) -> dict[str, str]:
    """Return OLD NEW OLD NEW… as the new id for each old one."""
    if len(ids) % 2 or len({*ids[::2]}) < len(ids[::2]):
        raise UserError("Give pairs of an old and a new entity id, and no old one twice.")
    return dict(zip(ids[::2], ids[1::2], strict=True))


def _registry_steps(index: Index, renames: dict[str, str]) -> list[CoreChange]:
    states = index.home.states
    items = {
        one.title: one for one in ENTITIES.named(index.home.core, [*renames, *renames.values()])
    }
    steps, taken = [], {*states, *items}
    for old, new in renames.items():
        is_absent = states.get(old, {}).get("attributes", {}).get("restored")
        if new in renames:
            raise UserError(f"{new} is both an old and a new id. Rename in two steps.")
        if (is_absent or old not in taken) and new in taken:
            continue
        if old not in taken:
            raise UserError(f"Unknown entity {old}{suggestion(old, states) or '.'}")
        if old not in items:
            raise UserError(f"{old} has no unique id, so Home Assistant cannot rename it.")
        if new in taken:
            raise UserError(f"{new} is already in use.")
        if new.partition(".")[0] != old.partition(".")[0]:
            raise UserError(f"{old} cannot become {new}: keep the domain.")
        taken.add(new)
        steps.append(
            CoreChange(ENTITIES.kind, *items[old], items[old].settings | {"entity_id": new})
        )
    return steps


def _plan_files(plan: Plan, index: Index, rewriter: Rewriter, uses: list[Use]) -> None:
    sure = {
        (*index.place_of(use), use.reference.name)
        for use in uses
        if use.reference.name in rewriter.actions and _is_entity(use)
    }
    edited: set[Path] = set()
    for file in filter(Path.is_file, indexed_files(index)):
        name, before = index.configuration.loader.name_of(file), file.read_bytes()
        text, count = rewriter.text(
            before.decode(errors="surrogateescape"),
            lambda line, old, name=name: (name, line, old) in sure,  # type: ignore[misc]
        )
        if count:
            plan.edits.append(PlannedEdit(file, before, text.encode(errors="surrogateescape")))
            plan.summary.append(f"{name}: {count:,} place{'s' * (count > 1)}")
            edited.add(file)
    documents = {
        id(use.document): use.document
        for use in uses
        if use.reference.origin and use.reference.origin.file in edited
        if use.reference.kind == "entity"
    }
    needs = {need for document in documents.values() for need in _reloads_of(document)}
    plan.reloads = sorted(needs & index.home.actions.keys(), key=lambda n: (n in LOADED_LAST, n))
    if others := reloads.integrations(needs - index.home.actions.keys()):
        plan.warnings.append(f"A restart is needed for {', '.join(sorted(others))}.")


def _reloads_of(document: Document) -> Iterator[str]:
    if document.key == "custom_templates":
        yield reloads.BY_FOLDER["custom_templates/"]
    elif document.kind == "section":
        yield from reloads.digests({document.key: document.value}, {})
    elif document.kind != "dashboard":
        yield f"{document.kind}.reload"


def _plan_stored(
    plan: Plan, paths: Paths, index: Index, rewriter: Rewriter, uses: list[Use]
) -> None:
    sure: dict[int, set[Route]] = defaultdict(set)
    for use in filter(_is_entity, uses):
        sure[id(use.document)].add(use.reference.route)
    for document in (one for one in index.documents if one.is_stored):
        routes = sure[id(document)]
        if rewriter.value(document.value, routes) == document.value:
            continue
        resource, item = _stored_item(index.home.core, paths, document)
        if document.kind == "helper":
            routes = {("options", *route) for route in routes}
        if item and (after := rewriter.value(item.settings, routes)) != item.settings:
            plan.steps.append(CoreChange(resource.kind, *item, after))
        elif (item.settings.get("domain") if item else document.key) not in FOLLOWED_BY_CORE:
            plan.warnings.append(f"Not followed: {document.title}, which has no form for that")
            continue
        plan.summary.append(document.title[0].upper() + document.title[1:])


def _stored_item(core: Core, paths: Paths, document: Document) -> tuple[Resource, Item | None]:
    resources: dict[str, Resource] = {
        "dashboard": CONTENT,
        "energy": ENERGY,
        "helper": ConfigEntries(paths),
        "section": PERSONS,  # or an area, which is then not found
    }
    return resources[document.kind], resources[document.kind].read(core, document.key)


def _is_entity(use: Use) -> bool:
    """Tell whether a use is surely of an entity, and not of the action of the same name."""
    kind, _, certainty, route, _ = use.reference
    return kind == "entity" and (
        certainty != "mention" or bool({*ENTITY_KEYS, "entity", "customize"} & {*route})
    )
