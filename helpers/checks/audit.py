"""Audits a config folder as Core would read it. With Core, it applies every other rule too."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import MAIN_FILE, Paths
from helpers.checks.checker import Checker
from helpers.checks.core_check import cores_problems
from helpers.checks.files import check_blueprint_use, file_problems
from helpers.checks.running import RunningItems
from helpers.checks.sign_in import check_sign_in
from helpers.ha.core import Core
from helpers.ha.yaml_text import dump, parse
from helpers.ha.yaml_values import ConfigProblem
from helpers.references.configuration import Configuration
from helpers.references.documents import Document
from helpers.references.index import Index
from helpers.references.names import LiveHome

NEVER_ALLOWED = ("invalid", "missing-blueprint")  # Core would not load it


class Audit(NamedTuple):
    files: int
    problems: list[ConfigProblem]
    names_unchecked: str | None  # why Core's part was left out

    @property
    def errors(self) -> list[ConfigProblem]:
        return [problem for problem in self.problems if problem.severity == "error"]


def audit_config(config: Path, core: Core | None = None) -> Audit:
    """Audit all that configuration.yaml includes, the blueprints, and what Core keeps."""
    if not (config / MAIN_FILE).exists():
        raise UserError(f"{config.resolve()} has no configuration.yaml.")
    configuration = Configuration(config)
    problems, unchecked = file_problems(configuration), None
    try:
        if not core:
            raise UnreachableError("Home Assistant was not asked.")
        index = Index.of(configuration, core)
        problems += Checker(index.home, RunningItems(index.home)).problems(index)
    except UnreachableError as error:
        unchecked = str(error)
    return Audit(len(configuration.loader.files), sorted(problems), unchecked)


def check_draft(core: Core, config: Path, draft: Document) -> list[ConfigProblem]:
    """Judge a document that is not saved yet, against what Core has now.

    Rules pass over a plain `str`, which may be a secret: give a value that `as_written` has made.
    """
    configuration = Configuration(config, is_read=False)
    draft = draft._replace(value=configuration.filled_in(draft.kind, draft.value))
    check_blueprint_use(configuration, draft)
    index = Index(configuration, [], LiveHome(core))
    return [*configuration.loader.problems, *Checker(index.home).problems_in(index, draft)]


def require_sound(
    core: Core, config: Path, draft: Document, allow_unknown: bool, former: Any = None
) -> list[str]:
    """Raise if a draft has errors that its `former` value had not. Return what else it has."""
    problems = check_draft(core, config, draft)
    if problems and former:
        old = Counter(
            one.message for one in check_draft(core, config, draft._replace(value=former))
        )
        new = Counter(one.message for one in problems) - old
        problems = [one for one in problems if one.message in new]
    errors = [
        one.message
        for one in problems
        if one.severity == "error" and (one.kind in NEVER_ALLOWED or not allow_unknown)
    ]
    if errors:
        raise UserError(f"Nothing was saved: {' | '.join(errors)}")
    return [one.message for one in problems]


def fatal_errors(core: Core, paths: Paths) -> str | None:
    """Return what would keep Core from starting, if anything would."""
    problems = [one for one in cores_problems(core, paths) if one.kind == "fatal"]
    errors = [f"{one.file}:{one.line}: {one.message}".removeprefix(":0: ") for one in problems]
    errors += [finding.message for finding in check_sign_in(Configuration(paths.config).root)]
    return " ".join(errors) or None


def as_written(value: Any) -> Any:
    """Return a value from JSON as if it had been read from YAML."""
    return parse(dump(value))
