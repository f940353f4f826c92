"""Says in words what a change through Core did."""

import json
from collections.abc import Iterable

from helpers.base.text import single_line
from helpers.changes.core.resources import ASSISTANTS
from helpers.changes.versions import CoreChange
from helpers.ha.core import Json

MAX_VALUE = 80
NAMES = {"area_id": "area", "floor_id": "floor", "name_by_user": "name"}
SHOWN_AS_DIFF = ("dashboard_content", "energy")


def merged_by_item(changes: Iterable[CoreChange]) -> list[CoreChange]:
    """Return the reversible changes as one for each item."""
    items: dict[tuple[str, str], CoreChange] = {}
    for change in filter(lambda change: change.kind, changes):
        items[change[:2]] = change._replace(before=items.get(change[:2], change).before)
    return [change for change in items.values() if change.before != change.after]


def irreversible(changes: Iterable[CoreChange]) -> list[str]:
    return list(dict.fromkeys(change.title for change in changes if not change.kind))


def sentences(title: str, before: Json, after: Json) -> list[str]:
    """Return a sentence for each setting that differs."""
    old, new = _flattened(before), _flattened(after)
    return [
        _sentence(title, name, old.get(name), new.get(name))
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _sentence(title: str, name: str, old: object, new: object) -> str:
    if name == "entity_id":
        return f"{new} renamed from {old}"
    if name in ("disabled_by", "hidden_by") and not (old and new):
        words = {"disabled_by": ("enabled", "disabled"), "hidden_by": ("shown", "hidden")}
        return f"{title} {words[name][bool(new)]}"
    if assistant := ASSISTANTS.get(name.removeprefix("options ").removesuffix(" should_expose")):
        title = title.removeprefix("Voice exposure of ")
        return f"{title} {'exposed' if new else 'no longer exposed'} to {assistant}"
    setting = NAMES.get(name, name).replace("_", " ")
    return f"{title}: {setting} is {_value(new)}, and was {_value(old)}"


def _flattened(settings: Json, prefix: str = "") -> Json:
    flat: Json = {}
    for name, value in settings.items():
        flat |= (
            _flattened(value, f"{prefix}{name} ")
            if isinstance(value, dict)
            else {prefix + name: value}
        )
    return flat


def _value(value: object) -> str:
    if value is None or value == []:
        return "not set"
    return single_line(json.dumps(value, ensure_ascii=False), MAX_VALUE)
