"""Audits a config folder as Core would read it, without Core. With Core, it checks names too."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import MAIN_FILE
from helpers.ha.core import Core
from helpers.ha.yaml_loader import Loader, yaml_files
from helpers.ha.yaml_values import Block, ConfigProblem, Origin, Unresolved
from helpers.house.definitions import KEYED_ENTITIES, defined_by, entity_blocks
from helpers.house.references import KnownNames, references
from helpers.house.sections import as_dict, keyed_items, list_items, sections


class Audit(NamedTuple):
    files: int
    problems: list[ConfigProblem]
    names_unchecked: str | None  # why entities and actions were not checked

    @property
    def errors(self) -> list[ConfigProblem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def audit_config(config: Path, core: Core | None = None) -> Audit:
    """Audit the files that configuration.yaml includes, and the blueprints."""
    loader = Loader(config)
    main = loader.config / MAIN_FILE
    if not main.exists():
        raise UserError(f"{loader.config} has no configuration.yaml.")
    return audit_loaded(loader, loader.load(main), core)


def audit_loaded(loader: Loader, root: Any, core: Core | None) -> Audit:
    """Audit a configuration whose configuration.yaml is loaded already."""
    main = loader.config / MAIN_FILE
    if not isinstance(root, dict | Unresolved | None):
        loader.report(Origin(main, 1), "syntax", "it must hold `integration: settings` lines")
    for stray in loader.inputs:
        loader.report(stray.origin, "unknown-input", f"{stray}: only a blueprint can use !input")
    _check_ids(loader, root)
    _check_blueprints(loader, root)
    _load_dashboards(loader, root)
    unchecked = _check_names(loader, root, core) if core else "Home Assistant was not asked."
    return Audit(len(loader.files), sorted(loader.problems), unchecked)


def _check_ids(loader: Loader, root: Any) -> None:
    for domain in ("automation", "scene"):
        ids = [
            (domain, item["id"], item.origin) for item in list_items(root, domain) if "id" in item
        ]
        _report_repeats(loader, f"{domain} id", ids)
    for domain in KEYED_ENTITIES:
        keys = [
            (domain, key, key.origin)
            for key, _ in keyed_items(root, domain)
            if hasattr(key, "origin")
        ]
        _report_repeats(loader, domain, keys)
    unique_ids = [
        ((domain, scope), item["unique_id"], item.origin)
        for domain, scope, item in entity_blocks(root)
        if "unique_id" in item
    ]
    _report_repeats(loader, "unique_id", unique_ids)


def _report_repeats(loader: Loader, what: str, ids: Iterable[tuple[Hashable, Any, Origin]]) -> None:
    first: dict[Hashable, Origin] = {}
    for scope, name, origin in ids:
        if isinstance(name, Unresolved) or name is None:
            continue
        if other := first.get((scope, str(name))):
            message = f"duplicate {what} '{name}', also in {loader.name_of(other.file)}"
            loader.report(getattr(name, "origin", origin), "duplicate-id", message)
        first.setdefault((scope, str(name)), origin)


def _check_blueprints(loader: Loader, root: Any) -> None:
    for file in yaml_files(loader.config / "blueprints"):
        loader.inputs.clear()
        blueprint = as_dict(loader.load(file)).get("blueprint")
        declared = as_dict(as_dict(blueprint).get("input"))
        in_sections = [as_dict(as_dict(entry).get("input")) for entry in declared.values()]
        for used in loader.inputs if blueprint else []:
            if not any(used.argument in names for names in (declared, *in_sections)):
                loader.report(
                    used.origin, "unknown-input", f"{used}: the blueprint has no such input"
                )
    users = [("script", item) for _, item in keyed_items(root, "script")]
    users += [
        (name, item) for name in ("automation", "template") for item in list_items(root, name)
    ]
    for domain, item in users:
        use = as_dict(item).get("use_blueprint")
        if isinstance(use, Block) and isinstance(path := use.get("path"), str):
            folder = loader.config / "blueprints" / domain
            supplied_by_core = path.startswith("homeassistant/") and not folder.exists()
            if not supplied_by_core and folder / path not in loader.files:
                message = f"blueprints/{domain}/{path} does not exist"
                loader.report(use.origin, "missing-blueprint", message)


def _load_dashboards(loader: Loader, root: Any) -> None:
    if any(sections(root, "lovelace_gen")):
        return  # its dashboards are Jinja, not YAML
    for lovelace in list_items(root, "lovelace"):
        dashboards = as_dict(lovelace.get("dashboards")).values()
        names = [as_dict(dashboard).get("filename") for dashboard in dashboards]
        for name in [*names, "ui-lovelace.yaml" if lovelace.get("mode") == "yaml" else None]:
            if isinstance(name, str) and (loader.config / name).exists():
                loader.load(loader.config / name)


def _check_names(loader: Loader, root: Any, core: Core) -> str | None:
    """Report unknown entities and actions. Return the reason if Core could not be asked."""
    try:
        core.require_running()
        live = KnownNames.from_core(core)
    except UnreachableError as error:
        return str(error)
    defined = defined_by(root)
    known = KnownNames(live.entities | defined.entities, live.actions | defined.actions)
    # A name without an origin came out of a secret, and must not be shown.
    found = (ref for _, value in sections(root) for ref in references(value) if ref.origin)
    for reference, message in known.missing(found):
        assert reference.origin
        kind = f"unknown-{reference.kind}"
        loader.report(
            reference.origin, kind, message, "warning" if reference.in_template else "error"
        )
    return None
