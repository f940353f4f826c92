"""Finds the entities and actions that a configuration names, and checks that they exist."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple, Self

from helpers.ha.core import Core
from helpers.ha.yaml_values import Origin, Text
from helpers.house.words import suggestion

NAME = r"[a-z][a-z0-9_]*\.[a-z0-9_]+"
IS_NAME = re.compile(NAME).fullmatch
IN_TEMPLATE = re.compile(
    rf"""\b(?:states|is_state|state_attr|is_state_attr|has_value)\(\s*["']({NAME})["']\s*[,)]"""
    rf"|(?<![\w.])states\.({NAME})"
)
TEMPLATE_CODE = re.compile(r"\{#.*?(?:#\}|\Z)|(\{[{%].*?(?:[%}]\}|\Z))", re.S)
ENTITY_KEYS = {"entity_id", "entities", "snapshot_entities", "scene", "zone"}
ENTITY_OR_VALUE_KEYS = {"at", "after", "before", "above", "below"}
ACTION_KEYS = {"action", "service"}
# Under these, `action` is the user's own word: a notification's button, or an event's field.
DATA_KEYS = {"data", "data_template", "event_data", "variables", "input", "attributes", "payload"}
# Prose, and filters that do no harm by naming what is gone.
IGNORED_KEYS = {"alias", "description", "example", "exclude", "exclude_entities", "customize"}
MAX_SUGGESTIONS = 20  # each one is compared with every name in its domain


class Reference(NamedTuple):
    kind: Literal["entity", "action"]
    name: str
    origin: Origin | None
    in_template: bool = False  # a template may well allow for a missing entity


class KnownNames(NamedTuple):
    entities: set[str]
    actions: set[str]

    @classmethod
    def from_core(cls, core: Core) -> Self:
        return cls({state["entity_id"] for state in core.states()}, core.action_names())

    def missing(self, found: Iterable[Reference]) -> Iterator[tuple[Reference, str]]:
        """Yield each reference to something that does not exist, with a message that says so."""
        hints: dict[str, str] = {}
        for reference in found:
            names = self.entities if reference.kind == "entity" else self.actions
            if reference.name not in names:
                if reference.name not in hints and len(hints) < MAX_SUGGESTIONS:
                    hints[reference.name] = suggestion(reference.name, names)
                hint = hints.get(reference.name, "")
                yield reference, f"unknown {reference.kind} {reference.name}{hint}"


def references(value: Any, key: object = None, in_data: bool = False) -> Iterator[Reference]:
    """Yield each entity and action that a value names. `key` is the key that it stands under."""
    if isinstance(value, str):
        yield from _in_text(value, key, in_data)
    elif isinstance(value, list):
        for item in value:
            yield from references(item, key, in_data)
    elif isinstance(value, dict) and value.get("enabled") is not False:
        for name, item in value.items():
            if key == "entities":  # a scene's, where the ids are keys
                yield from references(name, key)
            if name not in IGNORED_KEYS:
                yield from references(item, name, in_data or name in DATA_KEYS)


def created_scenes(value: Any) -> Iterator[str]:
    """Yield the scenes that exist only once a `scene.create` step has run."""
    if isinstance(value, dict) and isinstance(value.get("scene_id"), str):
        yield f"scene.{value['scene_id']}"
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from created_scenes(item)


def _in_text(text: str, key: object, in_data: bool) -> Iterator[Reference]:
    if "." not in text:
        return
    origin = text.origin if isinstance(text, Text) else None
    if "{" in text:
        for code in TEMPLATE_CODE.finditer(text):
            for match in IN_TEMPLATE.finditer(code[1] or ""):
                lines = text.count("\n", 0, code.start() + match.start()) if origin else 0
                exact = origin and Origin(origin.file, origin.line + lines)
                yield Reference("entity", match[1] or match[2], exact, in_template=True)
    elif key in ACTION_KEYS and not in_data:
        if IS_NAME(text.lower()):
            yield Reference("action", text.lower(), origin)
    elif key in ENTITY_KEYS or (key in ENTITY_OR_VALUE_KEYS and not in_data):
        for name in map(str.strip, text.lower().split(",")):
            if IS_NAME(name):
                yield Reference("entity", name, origin)
