"""Applies every rule that needs a running Core to a home's documents."""

from collections.abc import Collection, Iterator

from helpers.checks.action_calls import check_call
from helpers.checks.cards import check_cards
from helpers.checks.entities import EntityFacts, entity_domains
from helpers.checks.finding import RuleFinding, Severity, steps
from helpers.checks.platforms import check_section
from helpers.checks.running import ITEM_KINDS, RunningItems
from helpers.checks.schemas import KEYS, Validator
from helpers.checks.state_tests import check_state_test, check_trigger_ids
from helpers.checks.templates import Renderer, Template
from helpers.ha.yaml_values import ConfigProblem
from helpers.references.documents import Document
from helpers.references.index import Index, Use, uses_in
from helpers.references.names import LiveHome, Name


class Checker:
    """One checker may judge several states of a home. It asks Core each question once."""

    def __init__(
        self,
        home: LiveHome,
        running: RunningItems | None = None,
        running_templates: Collection[Template] = (),
    ) -> None:
        """Spare what Core is known to be running its validation and its trial."""
        self.home, self._running = home, running
        self._validator, self._renderer = (
            Validator(home.core),
            Renderer(home.core, running_templates),
        )
        self._domains = entity_domains(home)

    def problems(self, index: Index, removed: Collection[Name] = ()) -> list[ConfigProblem]:
        """Judge a whole home. A `removed` name is gone, even if Core still lists it."""
        items = [one for one in index.documents if one.kind in ITEM_KINDS]
        unloaded = [item for item in items if not (self._running and self._running.runs(item))]
        return self._problems(index, index.documents, index.uses, unloaded, removed)

    def problems_in(self, index: Index, draft: Document) -> list[ConfigProblem]:
        """Judge one document that is about to be added to a home."""
        own = f"{draft.kind}.{draft.key}"  # a script may call itself
        uses = [use for use in uses_in([draft]) if use.reference.name != own]
        return self._problems(index, [draft], uses, [draft] if draft.kind in KEYS else [], ())

    def _problems(
        self,
        index: Index,
        documents: list[Document],
        uses: list[Use],
        to_validate: list[Document],
        removed: Collection[Name],
    ) -> list[ConfigProblem]:
        entities = EntityFacts(index, self._domains)
        findings = [*self._validator.check(to_validate)]
        findings += [(one, found) for one in documents for found in self._rules(one, entities)]
        problems = {_problem(index, *pair) for pair in findings}
        return sorted(problems.union(self._unknown_names(index, uses, removed)))

    def _unknown_names(
        self, index: Index, uses: list[Use], removed: Collection[Name]
    ) -> Iterator[ConfigProblem]:
        for use in (use for use in uses if use.reference[:2] in removed):
            kind, name, certainty, *_ = use.reference
            severity: Severity = "warning" if certainty == "mention" else "error"
            message = f"unknown {kind} {name}; this change removed it"
            yield ConfigProblem(*index.place_of(use), severity, "removed-name", message)
        for use in (use for use in index.dead(uses) if use.reference[:2] not in removed):
            place, reference = index.place_of(use), use.reference
            severity = "error" if reference.certainty == "needed" else "warning"
            why = self.home.why_missing(reference)
            yield ConfigProblem(
                *place, _softened(place.file, severity), f"unknown-{reference.kind}", why
            )

    def _rules(self, document: Document, entities: EntityFacts) -> Iterator[RuleFinding]:
        if document.kind == "dashboard":
            yield from check_cards(document.value, self.home.version)
            return
        if document.kind == "section":
            yield from check_section(document.key, document.value, self.home.version)
        elif document.kind == "automation":
            yield from check_trigger_ids(document.value)
        for step in steps(document.value):
            yield from check_call(step, self.home.actions, entities)
            yield from check_state_test(step, entities)
        yield from self._renderer.check(document, entities)


def _problem(index: Index, document: Document, finding: RuleFinding) -> ConfigProblem:
    origin = finding.origin
    file, line = (
        (index.configuration.loader.name_of(origin.file), origin.line)
        if origin
        else (document.title, 0)
    )
    severity = finding.severity if finding.kind == "invalid" else _softened(file, finding.severity)
    return ConfigProblem(file, line, severity, finding.kind, finding.message)


def _softened(file: str, severity: Severity) -> Severity:
    """Soften what is found in a blueprint: it has branches for all homes, and most never run."""
    return "warning" if file.startswith("blueprints/") else severity
