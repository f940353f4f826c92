"""Rules that need nothing but the files: ids, blueprints, the sections' shapes, and signing in."""

from collections.abc import Hashable, Iterable
from typing import Any

from helpers.checks.finding import as_list
from helpers.checks.sign_in import check_sign_in
from helpers.ha.yaml_loader import Loader, yaml_files
from helpers.ha.yaml_sections import as_dict, keyed_items, list_items, sections
from helpers.ha.yaml_values import Block, ConfigProblem, Origin, Text, Unresolved
from helpers.references.configuration import Configuration, declared_inputs
from helpers.references.definitions import KEYED_ENTITIES, definitions
from helpers.references.documents import Document


def file_problems(configuration: Configuration) -> list[ConfigProblem]:
    loader, root, start = configuration.loader, configuration.root, Origin(configuration.main, 1)
    if not configuration.main.exists():
        loader.report(start, "missing-include", "it does not exist")
    elif not isinstance(root, dict | Unresolved | None):
        loader.report(start, "syntax", "it must hold `integration: settings` lines")
    for stray in configuration.stray_inputs:
        loader.report(stray.origin, "unknown-input", f"{stray}: only a blueprint can use !input")
    for finding in check_sign_in(root):
        loader.report(finding.origin or start, finding.kind, finding.message)
    _check_ids(loader, root)
    _check_shapes(loader, root, start)
    _check_blueprints(configuration)
    return sorted(loader.problems)


def _check_shapes(loader: Loader, root: Any, start: Origin) -> None:
    """Report automations and scripts that are no mappings, and so are no documents either."""
    misshapen = [
        (item, "an automation must be a mapping, with `triggers` and `actions`")
        for _, value in sections(root, "automation")
        for item in as_list(value)
    ]
    misshapen += [
        (value, "scripts must be written as `name:` with its settings below, not as a list")
        for _, value in sections(root, "script")
        if value
    ]
    for value, message in misshapen:
        if not isinstance(value, dict | Unresolved):
            first = next(iter(as_list(value)), None)
            loader.report(getattr(first, "origin", start), "invalid", message)
    for key, item in keyed_items(root, "script"):
        if not isinstance(item, dict | Unresolved):
            loader.report(
                getattr(key, "origin", start), "invalid", f"script '{key}' has no sequence"
            )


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
        ((one.domain, *one[1:3]), one.block["unique_id"], one.block.origin)
        for one in definitions(root)
        if isinstance(one.block, Block) and "unique_id" in one.block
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


def _check_blueprints(configuration: Configuration) -> None:
    loader = configuration.loader
    for file in yaml_files(loader.config / "blueprints"):
        configuration.blueprint(file)
    for used in (used for used in loader.inputs if used not in configuration.stray_inputs):
        file = used.origin.file
        blueprint = (
            configuration.blueprint(file)
            if file.is_relative_to(loader.config / "blueprints")
            else None
        )
        if "blueprint" in as_dict(blueprint) and used.argument not in declared_inputs(blueprint):
            loader.report(used.origin, "unknown-input", f"{used}: the blueprint has no such input")
    for document in configuration.documents:
        check_blueprint_use(configuration, document)


def check_blueprint_use(configuration: Configuration, document: Document) -> None:
    domain = document.key if document.kind == "section" else document.kind
    use = as_dict(as_dict(document.value).get("use_blueprint"))
    if isinstance(path := use.get("path"), Text):
        folder = configuration.loader.config / "blueprints" / domain
        supplied_by_core = path.startswith("homeassistant/") and not folder.exists()
        if configuration.main.exists() and not supplied_by_core and not (folder / path).is_file():
            message = f"use_blueprint: blueprints/{domain}/{path} does not exist"
            configuration.loader.report(path.origin, "missing-blueprint", message)
