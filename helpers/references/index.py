"""Every use of a name in a home, with its place."""

from functools import cached_property
from typing import Any, NamedTuple, Self

from helpers.ha.core import Core
from helpers.references.configuration import Configuration
from helpers.references.definitions import defined_actions, definitions, entity_ids, made_by_actions
from helpers.references.documents import Document, stored_documents
from helpers.references.names import LiveHome, Name
from helpers.references.scan import Reference, Route, references


class Use(NamedTuple):
    document: Document
    reference: Reference


class Place(NamedTuple):
    file: str  # relative to the config folder; for what Core keeps, its title and the way there
    line: int  # 0 outside files

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Index:
    def __init__(
        self, configuration: Configuration, stored: list[Document], home: LiveHome
    ) -> None:
        self.configuration, self.home = configuration, home
        self.documents = [*configuration.documents, *stored]

    @classmethod
    def of(cls, configuration: Configuration, core: Core) -> Self:
        home = LiveHome(core)
        return cls(configuration, stored_documents(core, configuration.loader.config), home)

    @cached_property
    def uses(self) -> list[Use]:
        return uses_in(self.documents)

    @cached_property
    def defined_entities(self) -> dict[str, Any]:
        """The settings of each entity that the YAML sets up, by the id that it has or will have."""
        found = list(definitions(self.configuration.root))
        return {
            key: one.block for key, one in zip(entity_ids(found, self.home), found, strict=True)
        }

    @cached_property
    def defined(self) -> set[Name]:
        """The entities and actions that exist once the YAML is loaded."""
        entities: set[Name] = {("entity", entity_id) for entity_id in self.defined_entities}
        return entities | defined_actions(self.configuration.root)

    def uses_of(self, *names: str) -> list[Use]:
        """Return the uses of these ids, of whatever kind. An entity's registry id counts too."""
        wanted = {*names, *(self.home.registry.get(name, {}).get("id") for name in names)}
        return [use for use in self.uses if use.reference.name in wanted]

    def dead(self, uses: list[Use] | None = None) -> list[Use]:
        """Return the uses of what neither exists nor will, by default among all the home's."""
        missing = [
            use
            for use in (self.uses if uses is None else uses)
            if use.reference.certainty != "mention" and not self.home.has(*use.reference[:2])
        ]
        if not missing:
            return []
        documents = [*self.documents, *{id(use.document): use.document for use in missing}.values()]
        coming = self.defined | made_by_actions([document.value for document in documents])
        return [use for use in missing if use.reference[:2] not in coming]

    def place_of(self, use: Use) -> Place:
        if not (origin := use.reference.origin):
            return Place(describe(use.document, use.reference.route), 0)
        line = self.configuration.line_of(origin, use.reference.name)
        return Place(self.configuration.loader.name_of(origin.file), line)


def uses_in(documents: list[Document]) -> list[Use]:
    """Return the documents' uses, but for those in a secret's value, which must not be shown."""
    return [
        Use(document, reference)
        for document in documents
        for reference in references(document.value)
        if reference.origin or document.is_stored
    ]


def describe(document: Document, route: Route) -> str:
    """Name a place outside files: "dashboard Overview, views/0/cards/2/entity"."""
    return f"{document.title}, {'/'.join(map(str, route))}".removesuffix(", ")
