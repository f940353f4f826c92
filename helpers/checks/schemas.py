"""Has Core validate automations and scripts, which its own check passes however broken they are."""

import re
from collections.abc import Iterator
from typing import Any

from helpers.base.words import near
from helpers.checks.finding import RuleFinding, as_list, as_number, found, key_in
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_sections import as_dict
from helpers.ha.yaml_text import fingerprint
from helpers.ha.yaml_values import Unresolved
from helpers.references.documents import Document

SHARED_KEYS = "alias description trace variables mode max max_exceeded use_blueprint"
KEYS = {
    "automation": f"{SHARED_KEYS} id initial_state hide_entity trigger_variables "
    "trigger triggers condition conditions action actions".split(),
    "script": f"{SHARED_KEYS} icon fields sequence".split(),
    "scene": ["id", "name", "icon", "entities", "metadata"],
}
MODES = ("single", "restart", "queued", "parallel")
SCRIPT_ID = re.compile(r"(?!(reload|toggle|turn_on|turn_off)$)[a-z0-9]+(_[a-z0-9]+)*")
ERROR_PATH = re.compile(r"""(?:@ data|at )'?([\w\[\].']+)""")

Fault = tuple[object, str]  # the value that it is about, and the message


class Validator:
    """It asks Core once about each distinct item."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self._errors: dict[str, dict[str, str]] = {}  # of each part, by the item's fingerprint

    def check(self, items: list[Document]) -> Iterator[tuple[Document, RuleFinding]]:
        # Of a value that is not known, the audit has spoken, or only Core knows it.
        whole = [
            item for item in items if isinstance(item.value, dict) and not _unresolved(item.value)
        ]
        parts = {id(item): _parts(item) for item in whole}
        keys = {name: fingerprint(part) for name, part in parts.items()}
        asked = {
            keys[name]: part
            for name, part in parts.items()
            if part and keys[name] not in self._errors
        }
        messages = ({"type": "validate_config", **part} for part in asked.values())
        for key, answer in zip(asked, self._core.socket().commands(messages), strict=True):
            if isinstance(answer, RefusedError):  # too malformed for Core to give a verdict
                self._errors[key] = {"": answer.detail or str(answer)}
            else:
                self._errors[key] = {
                    name: one["error"] for name, one in answer.items() if one["error"]
                }
        for item in items:
            faults = list(_own_faults(item))
            for name, error in self._errors.get(keys.get(id(item), ""), {}).items():
                label = "sequence" if item.kind == "script" else name
                faults.append(
                    (
                        _culprit(parts[id(item)].get(name), error),
                        f"{label}: {error}".removeprefix(": "),
                    )
                )
            for where, fault in faults:
                place = where if hasattr(where, "origin") else item.value
                yield item, found(place, "invalid", f"{item.title}: {fault}".removeprefix(": "))


def _parts(item: Document) -> Json:
    """Return an item's triggers, conditions and actions, under the names that Core's API takes."""
    value = item.value
    if item.kind == "automation":
        parts = {
            f"{key}s": value.get(f"{key}s", value.get(key))
            for key in ("trigger", "condition", "action")
        }
    else:
        parts = {"actions": value.get("sequence")}
    if "variables" in value:  # as one more step, which is the only way to have them checked
        parts["actions"] = [*as_list(parts["actions"]), {"variables": value["variables"] or {}}]
    return {name: part for name, part in parts.items() if part is not None}


def _own_faults(item: Document) -> Iterator[Fault]:
    """Check an item's top level, which Core has no API for short of saving it."""
    value = item.value
    if not isinstance(value, dict) or "platform" in value:  # a scene of another integration
        return
    if item.kind == "scene" and "states" in value:
        return
    for key in value:
        if key not in KEYS[item.kind]:
            yield key, f"{key}: unknown option{near(key, KEYS[item.kind])}"
        elif f"{key}s" in value:
            yield key, f"give {key} or {key}s, not both"
    if item.kind == "scene":
        yield from _scene_faults(value)
        return
    for missing in (
        tag for tag in _unresolved(value) if tag.tag == "!input" and "use_blueprint" in value
    ):
        yield value["use_blueprint"], f"use_blueprint: the input '{missing.argument}' is missing"
    required = (
        [("triggers", "trigger"), ("actions", "action")]
        if item.kind == "automation"
        else [("sequence",)]
    )
    for names in required if "use_blueprint" not in value else ():
        if value.keys().isdisjoint(names):
            yield value, f"{names[0]}: missing"
    if not isinstance(value.get("id", ""), str | Unresolved):
        yield key_in(value, "id"), "id: must be text; put it in quotes"
    if isinstance(mode := value.get("mode", "single"), str) and mode not in MODES:
        yield mode, f"mode: must be one of {', '.join(MODES)}"
    if (most := as_number(value.get("max"))) is not None and most < 2:
        yield key_in(value, "max"), "max: must be at least 2"
    if item.kind == "script" and not SCRIPT_ID.fullmatch(item.key):
        yield value, "that cannot be a script's id; use one like good_night"


def _scene_faults(scene: Json) -> Iterator[Fault]:
    """Check a scene. One bad scene stops all from loading."""
    if not scene.get("name"):
        yield scene, "name: missing"
    if not isinstance(scene.get("entities"), dict | Unresolved):
        yield scene, "entities: must map entity ids to states"
    for entity_id, state in as_dict(scene.get("entities")).items():
        if not isinstance(
            state.get("state") if isinstance(state, dict) else state, str | bool | Unresolved
        ):
            yield entity_id, f"{entity_id}: its state must be a string"


def _culprit(part: Any, error: str) -> object:
    """Return the value with a line that lies deepest on the path in one of Core's errors."""
    culprit = value = as_list(part)
    path = ERROR_PATH.findall(error)
    for key in re.findall(r"\w+", path[-1]) if path else ():
        if isinstance(value, list) and key.isdigit() and int(key) < len(value):
            culprit = value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            culprit, value = key_in(value, key), value[key]
    return culprit


def _unresolved(value: Any) -> list[Unresolved]:
    if isinstance(value, dict | list):
        return [
            tag
            for item in (value.values() if isinstance(value, dict) else value)
            for tag in _unresolved(item)
        ]
    return [value] if isinstance(value, Unresolved) else []
