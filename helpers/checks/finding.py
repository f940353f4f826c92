"""What a rule finds, and the parts of a document that rules look at."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from helpers.ha.yaml_values import Origin, Text
from helpers.references.scan import DATA_KEYS, IS_NAME, is_template

Severity = Literal["error", "warning"]


class RuleFinding(NamedTuple):
    origin: Origin | None
    kind: str
    message: str
    severity: Severity  # an error is certain to fail, and a warning likely to


def found(where: object, kind: str, message: str, *, is_certain: bool = True) -> RuleFinding:
    """Return a finding on the line of `where`, which is a text or a mapping from the YAML."""
    severity: Severity = "error" if is_certain else "warning"
    return RuleFinding(getattr(where, "origin", None), kind, message, severity)


def key_in(block: dict[Any, Any], name: object) -> object:
    """Return a mapping's own copy of a key, which knows its line."""
    return next((key for key in block if key == name), block)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def literals(value: Any) -> list[Text]:
    """Return the texts in a value or a list that are neither templates nor secrets."""
    return [one for one in as_list(value) if isinstance(one, Text) and not is_template(one)]


def named_entities(value: Any) -> list[str]:
    """Return the entity ids that an `entity_id` spells out."""
    names = (name.strip().lower() for text in literals(value) for name in text.split(","))
    return [name for name in names if IS_NAME(name)]


def steps(value: Any) -> Iterator[dict[Any, Any]]:
    """Yield each mapping that may be an enabled trigger, condition or action."""
    pending = [value]
    while pending:
        if isinstance(part := pending.pop(), list):
            pending += part
        elif isinstance(part, dict) and part.get("enabled") is not False:
            yield part
            pending += [item for key, item in part.items() if key not in DATA_KEYS]


def as_number(value: object) -> float | None:
    try:
        return None if isinstance(value, bool) else float(str(value))
    except ValueError:
        return None
