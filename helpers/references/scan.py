"""Finds the entities, actions, devices, areas, floors and labels that a value names."""

import re
from collections.abc import Hashable
from typing import Any, Literal, NamedTuple

from helpers.ha.yaml_values import Origin, Text

NameKind = Literal["entity", "action", "device", "area", "floor", "label"]
# `needed`: it fails without the name. `likely`: as a template, it may allow for a missing one.
# `mention`: it only looks like a name, or does no harm by naming what is gone.
Certainty = Literal["needed", "likely", "mention"]
Route = tuple[Hashable, ...]

NAME = r"[a-z][a-z0-9_]*\.[a-z0-9_]+"
IS_NAME = re.compile(NAME).fullmatch
IS_REGISTRY_ID = re.compile(r"[0-9a-f]{32}").fullmatch
ANY_NAME = re.compile(rf"(?<![\w./-])(?P<states>states\.)?(?P<name>{NAME})(?![\w*])")
READS_STATE = re.compile(
    r"""\b(?:states|is_state|state_attr|is_state_attr|has_value|state_translated)\(\s*["']\Z"""
)
CALL_GOES_ON = re.compile(r"""["']\s*[,)]""")
BY_ID = re.compile(r"""\b(device|area|floor|label)_\w+\(\s*["']([^"'.]+)["']""")
TEMPLATE_CODE = re.compile(r"\{#.*?(?:#\}|\Z)|(\{[{%].*?(?:[%}]\}|\Z))", re.S)

ENTITY_KEYS = {"entity_id", "entities", "snapshot_entities", "scene", "zone"}
# In an action's data, these may hold anything.
SETTING_KEYS = {"at", "after", "before", "above", "below", "entity", "entity_ids", "source"}
SETTING_KEYS |= {"badges", "camera_image", "heater", "target_sensor"}
ACTION_KEYS = {"action", "service", "perform_action"}
ID_KEYS: dict[Hashable, NameKind] = {
    "device_id": "device",
    "area_id": "area",
    "floor_id": "floor",
    "label_id": "label",
    "area": "area",
}
# Under these, `action` is the user's own word: a notification's button, or an event's field.
DATA_KEYS = {"data", "data_template", "event_data", "variables", "input", "attributes", "payload"}
FILTER_KEYS = {"include", "exclude", "exclude_entities", "filter", "customize", "entity_config"}
PROSE_KEYS = {"alias", "description", "example"}


class Reference(NamedTuple):
    kind: NameKind
    name: str  # for a device's trigger, condition or action, an entity may go by its registry id
    certainty: Certainty
    route: Route  # the keys and indexes that lead to the text
    origin: Origin | None  # at or above its line; None if it is in no file, or in a secret


def references(value: Any) -> list[Reference]:
    """Return each name in a value, in the order of writing."""
    scan = _Scan()
    scan.visit(value, (), None, "needed", in_data=False)
    return scan.found


def is_template(text: str) -> bool:
    return "{{" in text or "{%" in text


class _Scan:
    def __init__(self) -> None:
        self.found: list[Reference] = []

    def visit(self, value: Any, route: Route, key: Any, most: Certainty, *, in_data: bool) -> None:
        """Scan a value that stands under `key`. Nothing in it is more certain than `most`."""
        if isinstance(value, str):
            if "." in value or key in ID_KEYS or key == "entity_id" or "{" in value:
                self._text(value, route, key, most, in_data)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                self.visit(item, (*route, index), key, most, in_data=in_data)
        elif isinstance(value, dict):
            if value.get("enabled") is False:
                most = "mention"
            elif most == "needed" and str(value.get("type")).startswith("custom:"):
                most = "likely"  # a custom card's options are its own affair
            for name, item in value.items():
                if isinstance(name, str) and "." in name:  # as in a scene, where ids are keys
                    self._text(name, (*route, name), key, most, in_data)
                if name not in PROSE_KEYS:
                    inner = "mention" if name in FILTER_KEYS else most
                    self.visit(
                        item, (*route, name), name, inner, in_data=in_data or name in DATA_KEYS
                    )

    def _text(self, text: str, route: Route, key: Any, most: Certainty, in_data: bool) -> None:
        origin = text.origin if isinstance(text, Text) else None

        def add(kind: NameKind, name: str, certainty: Certainty, position: int = 0) -> None:
            lines = text.count("\n", 0, position)
            place = Origin(origin.file, origin.line + lines) if origin and lines else origin
            self.found.append(Reference(kind, name, certainty, route, place))

        names = [name.strip() for name in text.lower().split(",")]
        if is_template(text):
            code = [match.span(1) for match in TEMPLATE_CODE.finditer(text) if match[1]]
            for match in ANY_NAME.finditer(text):
                is_read = most != "mention" and _reads_state(match, code)
                add("entity", match["name"], "likely" if is_read else "mention", match.start())
            for match in BY_ID.finditer(text):  # these functions take a name in place of an id too
                add(ID_KEYS[f"{match[1]}_id"], match[2], "mention", match.start())
        elif key in ID_KEYS:
            is_target = "target" in route[-3:] or (key != "area" and not in_data)
            is_sure = is_target and ("target" in route or bool(IS_REGISTRY_ID(text)))
            if text and text != "none":
                add(ID_KEYS[key], str(text), most if is_sure else "mention")
        elif key in ACTION_KEYS and not in_data and IS_NAME(text.lower()):
            add("action", text.lower(), most)
        elif key == "entity_id" and IS_REGISTRY_ID(text):
            add("entity", str(text), most)
        elif (key in ENTITY_KEYS or (key in SETTING_KEYS and not in_data)) and all(
            map(IS_NAME, names)
        ):
            for name in names:
                add("entity", name, most)
        else:
            is_statistic = str(key).startswith(("stat_", "entity_energy_")) and most != "mention"
            for match in ANY_NAME.finditer(text):
                add("entity", match["name"], "likely" if is_statistic else "mention", match.start())


def _reads_state(match: re.Match[str], code: list[tuple[int, int]]) -> bool:
    """Tell whether a name in a template is written out whole where an entity's state is read."""
    text, (start, end) = match.string, match.span()
    if not any(first <= start < last for first, last in code):
        return False
    is_argument = READS_STATE.search(text, max(start - 40, 0), start) and CALL_GOES_ON.match(
        text, end
    )
    return bool(match["states"] or is_argument)
