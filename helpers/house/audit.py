"""Audits a config folder as Core would read it, without Core. With Core, it checks names too."""

from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import MAIN_FILE
from helpers.ha.core import Core
from helpers.ha.yaml_loader import Loader, yaml_files
from helpers.ha.yaml_values import Block, Place, Problem, Unresolved
from helpers.house.definitions import KEYED_ENTITIES, defined_by, entity_blocks
from helpers.house.references import Known, references
from helpers.house.sections import keyed, listed, mapping, sections


class Audit(NamedTuple):
    files: int
    problems: list[Problem]
    names_unchecked: str | None  # why entities and actions were not checked

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def audit_config(config: Path, core: Core | None = None) -> Audit:
    """Reads only what configuration.yaml leads to, and the blueprints."""
    loader = Loader(config)
    main = loader.config / MAIN_FILE
    if not main.exists():
        raise UserError(f"{loader.config} has no configuration.yaml.")
    return audit_loaded(loader, loader.load(main), core)


def audit_loaded(loader: Loader, root: Any, core: Core | None) -> Audit:
    """For a caller that has loaded configuration.yaml already."""
    main = loader.config / MAIN_FILE
    if not isinstance(root, dict | Unresolved | None):
        loader.report(Place(main, 1), "syntax", "it must hold `integration: settings` lines")
    for stray in loader.inputs:
        loader.report(stray.place, "unknown-input", f"{stray}: only a blueprint can use !input")
    _check_ids(loader, root)
    _check_blueprints(loader, root)
    _load_dashboards(loader, root)
    unchecked = _check_names(loader, root, core) if core else "Home Assistant was not asked."
    return Audit(len(loader.files), sorted(loader.problems), unchecked)


def _check_ids(loader: Loader, root: Any) -> None:
    for domain in ("automation", "scene"):
        ids = [(domain, item["id"], item.place) for item in listed(root, domain) if "id" in item]
        _report_repeats(loader, f"{domain} id", ids)
    for domain in KEYED_ENTITIES:
        keys = [(domain, key, key.place) for key, _ in keyed(root, domain) if hasattr(key, "place")]
        _report_repeats(loader, domain, keys)
    unique_ids = [
        ((domain, scope), item["unique_id"], item.place)
        for domain, scope, item in entity_blocks(root)
        if "unique_id" in item
    ]
    _report_repeats(loader, "unique_id", unique_ids)


def _report_repeats(loader: Loader, what: str, ids: Iterable[tuple[Hashable, Any, Place]]) -> None:
    first: dict[Hashable, Place] = {}
    for scope, name, place in ids:
        if isinstance(name, Unresolved) or name is None:
            continue
        if other := first.get((scope, str(name))):
            message = f"duplicate {what} '{name}', also in {loader.name_of(other.file)}"
            loader.report(getattr(name, "place", place), "duplicate-id", message)
        first.setdefault((scope, str(name)), place)


def _check_blueprints(loader: Loader, root: Any) -> None:
    for file in yaml_files(loader.config / "blueprints"):
        loader.inputs.clear()
        blueprint = mapping(loader.load(file)).get("blueprint")
        declared = mapping(mapping(blueprint).get("input"))
        in_sections = [mapping(mapping(entry).get("input")) for entry in declared.values()]
        for used in loader.inputs if blueprint else []:
            if not any(used.argument in names for names in (declared, *in_sections)):
                loader.report(
                    used.place, "unknown-input", f"{used}: the blueprint has no such input"
                )
    users = [("script", item) for _, item in keyed(root, "script")]
    users += [(name, item) for name in ("automation", "template") for item in listed(root, name)]
    for domain, item in users:
        use = mapping(item).get("use_blueprint")
        if isinstance(use, Block) and isinstance(path := use.get("path"), str):
            folder = loader.config / "blueprints" / domain
            supplied_by_core = path.startswith("homeassistant/") and not folder.exists()
            if not supplied_by_core and folder / path not in loader.files:
                message = f"blueprints/{domain}/{path} does not exist"
                loader.report(use.place, "missing-blueprint", message)


def _load_dashboards(loader: Loader, root: Any) -> None:
    if any(sections(root, "lovelace_gen")):
        return  # its dashboards are Jinja, not YAML
    for lovelace in listed(root, "lovelace"):
        dashboards = mapping(lovelace.get("dashboards")).values()
        names = [mapping(dashboard).get("filename") for dashboard in dashboards]
        for name in [*names, "ui-lovelace.yaml" if lovelace.get("mode") == "yaml" else None]:
            if isinstance(name, str) and (loader.config / name).exists():
                loader.load(loader.config / name)


def _check_names(loader: Loader, root: Any, core: Core) -> str | None:
    try:
        core.require_running()
        live = Known.from_core(core)
    except UnreachableError as error:
        return str(error)
    defined = defined_by(root)
    known = Known(live.entities | defined.entities, live.actions | defined.actions)
    # A name without a place came out of a secret, and must not be shown.
    found = (ref for _, value in sections(root) for ref in references(value) if ref.place)
    for reference, message in known.missing(found):
        assert reference.place
        kind = f"unknown-{reference.kind}"
        loader.report(
            reference.place, kind, message, "warning" if reference.in_template else "error"
        )
    return None
