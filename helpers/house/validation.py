"""Checks automations, scripts, scenes and their parts with Core, without saving anything."""

from pathlib import Path
from typing import Any

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_loader import Loader
from helpers.house.audit import Audit, audit_config
from helpers.house.references import KnownNames, created_scenes, references
from helpers.house.report import Report
from helpers.house.sections import as_dict

SECTIONS = ("trigger", "condition", "action")
MODES = ("single", "restart", "queued", "parallel")
PROBLEM_FORMAT = "{file}:{line}: {severity}: {message}"


def schema_errors(core: Core, kind: str, item: Json) -> list[str]:
    """Return what would keep Core from loading an automation, script or scene."""
    if kind == "scene":
        return _scene_errors(item)
    if use := as_dict(item.get("use_blueprint")):
        try:
            filled = core.ws(
                "blueprint/substitute",
                domain=kind,
                path=use.get("path"),
                input=use.get("input", {}),
            )
        except RefusedError as error:
            return [f"use_blueprint: {error.detail}"]
        item = filled["substituted_config"] | item
    parts = _parts(item) if kind == "automation" else {"actions": item.get("sequence")}
    required = ("triggers", "actions") if kind == "automation" else ("actions",)
    errors = [f"{name}: missing" for name in required if parts.get(name) is None]
    given = {name: part for name, part in parts.items() if part is not None}
    errors += [f"{name}: {error}" for name, error in core.validate(**given).items()]
    if str(item.get("mode", "single")).lower() not in MODES:
        errors.append(f"mode: must be one of {', '.join(MODES)}")
    if kind == "script":
        return [error.replace("actions:", "sequence:", 1) for error in errors]
    return errors


def unknown_names(known: KnownNames, value: Any) -> tuple[list[str], list[str]]:
    """Return errors for unknown entities and actions, and warnings for those in templates."""
    known = known._replace(entities=known.entities | set(created_scenes(value)))
    missing = {message: found.in_template for found, message in known.missing(references(value))}
    errors = [message for message, in_template in missing.items() if not in_template]
    return errors, [message for message in missing if message not in errors]


def validate_file(core: Core, config: Path, file: Path, section: str) -> Report:
    """Validate the triggers, conditions or actions in a file: bare, or in a whole automation."""
    value = Loader(config).load_strictly(file.resolve())
    if not value:
        raise UserError(f"{file} is empty.")
    # One trigger, condition or action names its kind under the section's own key.
    if isinstance(value, dict) and not isinstance(value.get(section), str):
        value = value.get(f"{section}s", value.get(section, value))
    errors, warnings = unknown_names(KnownNames.from_core(core), value)
    errors = [*core.validate(**{f"{section}s": value}).values(), *errors]
    facts = {"valid": not errors, "errors": errors, "warnings": warnings}
    return Report(facts=facts, failed=bool(errors))


def audit_folder(config: Path, offline: bool = False) -> Report:
    try:
        core = None if offline else Core.from_environment()
    except UnreachableError as error:
        return _audit_report(audit_config(config)._replace(names_unchecked=str(error)))
    return _audit_report(audit_config(config, core))


def _audit_report(audit: Audit) -> Report:
    facts = {
        "files": audit.files,
        "errors": len(audit.errors),
        "warnings": len(audit.problems) - len(audit.errors),
        "entities_and_actions": f"not checked. {audit.names_unchecked}"
        if audit.names_unchecked
        else "checked",
    }
    worst_first = sorted(audit.problems, key=lambda problem: problem.severity)
    rows = [problem._asdict() for problem in worst_first]
    return Report(rows, facts, bool(audit.errors), PROBLEM_FORMAT)


def check_config(core: Core, paths: Paths) -> Report:
    """Report Core's own check, what it failed to load, and our audit if we have the folder."""
    verdict = core.check_config()
    not_loaded = [
        f"{names.get('entity_id')}: {names.get('error')}"
        for issue in core.ws("repairs/list_issues")["issues"]
        if issue["domain"] in ("automation", "script")
        and "validation_failed" in issue["translation_key"]
        for names in [issue["translation_placeholders"]]
    ]
    has_folder = paths.has_configuration()
    audit = _audit_report(audit_config(paths.config, core)) if has_folder else Report([], {})
    failed = audit.failed or verdict["result"] != "valid" or bool(not_loaded)
    facts = {
        "valid": not failed,
        "core_errors": verdict["errors"],
        "core_warnings": verdict["warnings"],
        "failed_to_load": not_loaded,
        "audit": audit.facts or "not run: the config folder is not at hand",
    }
    return audit._replace(facts=facts, failed=failed)


def _parts(automation: Json) -> Json:
    return {f"{name}s": automation.get(f"{name}s", automation.get(name)) for name in SECTIONS}


def _scene_errors(scene: Json) -> list[str]:
    """Check a scene, since Core has no API for it and one bad scene stops all from loading."""
    allowed = ("id", "name", "icon", "entities", "metadata")
    errors = [f"{key}: not one of {', '.join(allowed)}" for key in scene if key not in allowed]
    if not scene.get("name"):
        errors.append("name: missing")
    if not isinstance(scene.get("entities"), dict):
        errors.append("entities: must map entity ids to states")
    for entity_id, state in as_dict(scene.get("entities")).items():
        if not isinstance(state.get("state") if isinstance(state, dict) else state, str | bool):
            errors.append(f"{entity_id}: its state must be a string")
    return errors
