"""Renders templates in Core, and reports the failures that do not depend on the moment."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from helpers.checks.entities import NO_VALUE, EntityFacts
from helpers.checks.finding import RuleFinding, as_list, as_number, found
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_sections import as_dict
from helpers.references.documents import Document
from helpers.references.scan import PROSE_KEYS, is_template, references

MAX_RENDER_S = 2
GIVEN_AT_RUN_TIME = {"trigger", "this", "repeat", "wait", "context", "state", "value", "value_json"}
DECLARING_KEYS = ("variables", "trigger_variables", "fields")
NUMERIC_KEYS = {"unit_of_measurement", "state_class"}
WORD = re.compile(r"""(?<![\w.'"])\w+""")
MAY_BE_SLOW = re.compile(r"\b(for|range|macro|import)\b|\*\*")
NEVER_COMPILES = ("TemplateSyntaxError", "TemplateAssertionError")
# A state is always text, whatever it is just now.
TEXT_AS_NUMBER = re.compile(
    r"""TypeError: .*('str' and '(int|float)'|'(int|float)' and 'str'|str \(not "(int|float))"""
)
BAD_INPUT = re.compile(r"Template error: (\w+) got invalid input '(.*?)' when rendering", re.S)


class Template(NamedTuple):
    text: str
    must_be_number: bool
    availability: str = ""


class Renderer:
    """`skipped` holds the templates that need no test, since Core has been running them."""

    def __init__(self, core: Core, skipped: Collection[Template] = ()) -> None:
        self._core, self._skipped = core, skipped
        self._rendered: dict[str, Json] = {}

    def check(self, document: Document, entities: EntityFacts) -> Iterator[RuleFinding]:
        wanted = [one for one in templates_in(document) if one not in self._skipped]
        unknown = GIVEN_AT_RUN_TIME | _declared(document.value) if wanted else set()
        for template in (one for one in wanted if unknown.isdisjoint(WORD.findall(one.text))):
            answer = self._render(template.text)
            if "error" in answer:
                yield from _failure(document, template.text, answer["error"], entities)
            elif template.must_be_number and self._is_text(template, answer["result"], entities):
                message = "this sensor has a unit or a state class, but its state is not a number"
                yield found(template.text, "template", message)

    def _is_text(self, template: Template, result: Any, entities: EntityFacts) -> bool:
        """Tell whether a sensor's state is no number, although all that it reads has a value."""
        if result in (None, "", *NO_VALUE) or as_number(result) is not None:
            return False
        if not _has_values(template.text, entities):
            return False
        return not template.availability or bool(self._render(template.availability).get("result"))

    def _render(self, text: str) -> Json:
        if text not in self._rendered:
            try:
                options: Json = {"strict": True, "report_errors": True}
                # With a limit, Core renders it once more, in a thread.
                options |= {"timeout": MAX_RENDER_S} if MAY_BE_SLOW.search(text) else {}
                with self._core.subscription("render_template", template=text, **options) as events:
                    self._rendered[text] = next(events)
            except RefusedError as error:
                self._rendered[text] = {"error": error.detail}
        return self._rendered[text]


def templates_in(document: Document) -> list[Template]:
    """Return the templates that Core renders: not a dashboard's, nor a trigger-based entity's."""
    if document.kind not in ("automation", "script", "helper") and document.key != "template":
        return []
    texts: list[Template] = []
    pending = [document.value]
    while pending:
        if isinstance(part := pending.pop(), str):
            if is_template(part) and (document.is_stored or hasattr(part, "origin")):  # no secret
                texts.append(Template(part, must_be_number=False))
        elif isinstance(part, list):
            pending += part
        elif isinstance(part, dict) and part.get("enabled") is not False:
            pending += [item for key, item in part.items() if key not in PROSE_KEYS]
    section = as_dict(document.value)
    sensors = (
        [section] if section.get("template_type") == "sensor" else as_list(section.get("sensor"))
    )
    for sensor in map(as_dict, sensors):
        if isinstance(state := sensor.get("state"), str) and any(map(sensor.get, NUMERIC_KEYS)):
            texts = [one for one in texts if one.text is not state]
            texts.append(Template(state, True, str(sensor.get("availability", ""))))
    return texts


def _declared(value: Any) -> set[str]:
    """Return the variables that a document sets. One may hide a function, such as `max`."""
    if isinstance(value, list):
        return set().union(*map(_declared, value))
    own = {name for key in DECLARING_KEYS for name in as_dict(as_dict(value).get(key))}
    own |= {str(as_dict(value).get("response_variable"))}
    return own.union(*map(_declared, as_dict(value).values()))


def _failure(
    document: Document, text: str, error: str, entities: EntityFacts
) -> Iterator[RuleFinding]:
    named = [one.name for one in references(text) if one.kind == "entity"]
    if error.startswith(NEVER_COMPILES):
        if document.kind == "helper":  # of the others, Core's validation has said so
            yield found(text, "template", f"the template is not valid: {error.partition(': ')[2]}")
    elif TEXT_AS_NUMBER.match(error):
        message = "the template uses text as a number; a state is always text, so add `| float(0)`"
        # A filter's default, or another branch, may be what made it text just now.
        yield found(text, "template", message, is_certain=_is_one_path(text))
    elif (
        (bad := BAD_INPUT.search(error))
        and bad[2] not in (*NO_VALUE, "", "None")
        and _has_values(text, entities)
    ):
        is_fixed = any(bad[2] in entities.fixed_states(name) for name in named)
        message = f"the template gives `{bad[1]}` what it cannot read, and no default"
        yield found(text, "template", message, is_certain=is_fixed and _is_one_path(text))
    elif error.startswith("Exceeded"):
        yield found(text, "template", f"the template takes over {MAX_RENDER_S} s", is_certain=False)


def _has_values(text: str, entities: EntityFacts) -> bool:
    """Tell whether each entity that a template reads has a value just now."""
    read = (one.name for one in references(text) if one.certainty == "likely")
    return not any(entities.get(name).state in NO_VALUE for name in read)


def _is_one_path(text: str) -> bool:
    return not re.search(r"\b(else|default)\b", text)
