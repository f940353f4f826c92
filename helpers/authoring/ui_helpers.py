"""The helpers of Settings, Devices & services: each made, changed or removed in one call."""

from helpers.authoring.plan import Plan
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.core import flows
from helpers.changes.core.catalog import UI_HELPERS, resource_of_kind
from helpers.changes.core.config_entries import ConfigEntries, helper_domains
from helpers.changes.core.resources import Item
from helpers.changes.versions import CoreChange
from helpers.checks.audit import as_written, require_sound
from helpers.ha.core import Core, Json
from helpers.house.report import Report
from helpers.house.states import checked_id, get_state
from helpers.references.documents import Document
from helpers.secrets.redactor import Redactor
from helpers.secrets.restore import holds_mask, restore_masked


def show_helpers(core: Core, paths: Paths, entity_id: str | None = None) -> Report:
    """List the helpers and their types or, given one's entity id, its settings."""
    if entity_id:
        kind, item = _find(core, paths, entity_id)
        type_ = item.settings.get("domain", kind)
        return Report(facts={"type": type_, "settings": _settings(kind, item)})
    by_flow = helper_domains(core)
    rows = [
        {
            "entity_id": row["entity_id"],
            "type": row["platform"],
            "name": row["name"] or row["original_name"],
        }
        for row in core.ws("config/entity_registry/list")
        if row["platform"] in UI_HELPERS or (row["platform"] in by_flow and row["config_entry_id"])
    ]
    rows.sort(key=lambda row: row["entity_id"])
    return Report(rows, {"types": ", ".join(sorted([*UI_HELPERS, *by_flow]))})


def plan_helper(
    core: Core,
    paths: Paths,
    name: str,
    settings: Json | None = None,
    delete: bool = False,
    allow_unknown: bool = False,
) -> Plan:
    """Plan a new helper of the type `name` or, for an entity id, its change or removal."""
    kind, item = _find(core, paths, name) if "." in name else (name, None)
    if delete:
        if settings or not item:
            raise UserError("To remove a helper, give its entity id and no settings.")
        return _removal(core, paths, kind, item)
    before, settings = _settings(kind, item) if item else {}, settings or {}
    if holds_mask(settings):
        settings = dict(restore_masked(settings, before, Redactor.for_home(paths)))
    if item and kind == "config_entry":
        after, named = _options(core, item, settings)
    elif kind in UI_HELPERS:
        after, named = {k: v for k, v in (before | settings).items() if v is not None}, []
    else:
        kind, (after, named) = "config_entry", _new_entry(core, name, settings)
    draft = Document("helper", "", "", as_written(after | {"entity_id": named}))
    warnings = require_sound(core, paths.config, draft, allow_unknown)
    if item:
        title = f"Change the helper {name}"
        step = CoreChange(kind, *item, after)
    else:
        called = f" “{settings['name']}”" if "name" in settings else ""
        title = f"Create the {name.replace('/', ' ')} helper{called}"
        step = CoreChange(kind, "", f"Helper{called}", None, after)
    return Plan(
        title, [step], warnings=warnings, outcome=lambda c, keys: _entities(c, kind, keys[0])
    )


def _find(core: Core, paths: Paths, entity_id: str) -> tuple[str, Item]:
    """Return the kind of resource that an entity's helper is, and the helper."""
    entity_id = checked_id(entity_id)
    entry = core.ws("config/entity_registry/get_entries", entity_ids=[entity_id])[entity_id]
    if not entry:
        get_state(core, entity_id)
    elif entry["platform"] in UI_HELPERS:
        if item := resource_of_kind(paths, entry["platform"]).read(core, entry["unique_id"]):
            return entry["platform"], item
    elif entry["platform"] in helper_domains(core):
        key = entry["config_entry_id"]
        if item := key and ConfigEntries(paths).read(core, key):
            return ConfigEntries.kind, item
    raise UserError(f"{entity_id} is no helper from the UI. If it is in YAML, edit it there.")


def _settings(kind: str, item: Item) -> Json:
    return dict(item.settings.get("options", {}) if kind == "config_entry" else item.settings)


def _removal(core: Core, paths: Paths, kind: str, item: Item) -> Plan:
    plan = Plan(
        f"Remove the {item.title[0].lower()}{item.title[1:]}", [CoreChange(kind, *item, None)]
    )
    if kind == "config_entry" and not ConfigEntries(paths).steps_of(core, item.key):
        plan.warnings.append("Change Desk cannot make it again.")
    return plan


def _new_entry(core: Core, name: str, settings: Json) -> tuple[Json, list[str]]:
    domain, _, choice = name.partition("/")
    if domain not in (by_flow := helper_domains(core)):
        raise UserError(f"The types of helper are: {', '.join(sorted([*UI_HELPERS, *by_flow]))}.")
    answers = ({flows.MENU_CHOICE: choice} if choice else {}) | settings
    forms = flows.read_forms(core, flows.CONFIG_FLOW, domain, answers)
    named = _check_fields(forms, settings)
    flows.require_filled(forms.fields, flows.filled_in(forms.fields, settings))
    return {"domain": domain, "options": answers}, named


def _options(core: Core, item: Item, settings: Json) -> tuple[Json, list[str]]:
    if "options" not in item.settings:
        raise UserError(f"{item.title} has no options.")
    forms = flows.read_forms(core, flows.OPTIONS_FLOW, item.key)
    named = _check_fields(forms, settings)
    options = flows.filled_in(forms.fields, settings)
    for field in flows.all_fields(forms.fields):
        is_fixed = any(
            (about or {}).get("read_only") for about in field.get("selector", {}).values()
        )
        name = field["name"]
        if is_fixed and options.get(name) != item.settings["options"].get(name):
            raise UserError(f"Home Assistant does not let {name} change. Make a new helper.")
    return item.settings | {"options": options}, named


def _check_fields(forms: flows.Forms, settings: Json) -> list[str]:
    """Refuse a setting that no form has, and return the entities that the others name."""
    fields = {field["name"]: field for field in flows.all_fields(forms.fields)}
    flat = dict(settings)
    for section in (field["name"] for field in forms.fields if "schema" in field):
        inner = flat.pop(section, None) or {}
        flat |= inner if isinstance(inner, dict) else {section: inner}
    if forms.is_whole and (unknown := flat.keys() - fields.keys()):
        raise UserError(f"It has no setting {min(unknown)}. {flows.offered(forms.fields)}")
    named = [v for k, v in flat.items() if v and "entity" in fields.get(k, {}).get("selector", {})]
    return [one for value in named for one in (value if isinstance(value, list) else [value])]


def _entities(core: Core, kind: str, key: str) -> Json:
    rows = core.ws("config/entity_registry/list")
    own = [
        row["entity_id"]
        for row in rows
        if row["config_entry_id"] == key or (row["platform"], row["unique_id"]) == (kind, key)
    ]
    return {"entities": own}
