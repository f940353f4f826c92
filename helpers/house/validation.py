"""The checker's commands and tools: a draft, the audit, and the whole check."""

from pathlib import Path

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.checks.audit import Audit, audit_config, check_draft
from helpers.checks.core_check import cores_problems
from helpers.ha.core import Core
from helpers.ha.yaml_loader import Loader
from helpers.ha.yaml_values import Block, Origin
from helpers.house.report import Report
from helpers.references.documents import Document

PROBLEM_FORMAT = "{file}:{line}: {severity}: {message}"


def validate_file(core: Core, config: Path, file: Path, section: str) -> Report:
    """Validate the triggers, conditions or actions in a file: bare, or in a whole automation."""
    value = Loader(config).load_strictly(file.resolve())
    if not value:
        raise UserError(f"{file} is empty.")
    draft = Block({"triggers": [], "actions": [], f"{section}s": value})
    draft.origin = Origin(file.resolve(), 1)
    # One trigger, condition or action names its kind under the section's own key.
    if isinstance(value, dict) and not isinstance(value.get(section), str):
        draft[f"{section}s"] = value.get(f"{section}s", value.get(section, value))
    problems = check_draft(core, config, Document("automation", "", "", draft))
    # Without the rest of the automation, nothing tells which triggers it has.
    problems = [problem for problem in problems if problem.kind != "unknown-trigger"]
    errors = [problem.message for problem in problems if problem.severity == "error"]
    warnings = [problem.message for problem in problems if problem.severity == "warning"]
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
    by_core = cores_problems(core, paths)
    not_loaded = [
        f"{names.get('entity_id')}: {names.get('error')}"
        for issue in core.ws("repairs/list_issues")["issues"]
        if issue["domain"] in ("automation", "script")
        and "validation_failed" in issue["translation_key"]
        for names in [issue["translation_placeholders"]]
    ]
    has_folder = paths.has_configuration()
    audit = _audit_report(audit_config(paths.config, core)) if has_folder else Report([], {})
    failed = audit.failed or bool(by_core) or bool(not_loaded)
    facts = {
        "valid": not failed,
        "core_errors": "\n".join(map(str, by_core)) or None,
        "failed_to_load": not_loaded,
        "audit": audit.facts or "not run: the config folder is not at hand",
    }
    return audit._replace(facts=facts, failed=failed)
