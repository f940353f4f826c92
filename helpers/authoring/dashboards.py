"""Reads and changes a dashboard a view or a card at a time.

A place is the dashboard's path and the way into it, such as lovelace/views/0/cards/2.
"""

import copy
import json
from collections.abc import Iterator
from hashlib import sha1
from typing import Any, Literal, NamedTuple

from helpers.authoring.plan import Plan
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.text import single_line
from helpers.changes.core.catalog import CONTENT, DASHBOARDS
from helpers.changes.core.resources import Item
from helpers.changes.versions import CoreChange
from helpers.checks.audit import as_written, require_sound
from helpers.ha.core import Core, Json
from helpers.ha.yaml_sections import as_dict
from helpers.house.report import Report
from helpers.references.documents import Document
from helpers.secrets.redactor import Redactor
from helpers.secrets.restore import holds_mask, restore_masked

Edit = Literal["set", "insert", "delete"]

DEFAULT = "lovelace"
LISTS = ("views", "sections", "cards", "badges")
SIDEBAR = ("icon", "show_in_sidebar", "require_admin")  # kept beside a dashboard, not in it
DESCRIBING = ("title", "heading", "name", "entity", "path", "entities", "content")


class _Dashboard(NamedTuple):
    path: str
    entry: Item | None  # an old default dashboard has none
    content: Item | None  # None until it is first saved

    @property
    def config(self) -> Json:
        return self.content.settings if self.content else {}


def show_dashboard(core: Core, paths: Paths, place: str | None = None) -> Report:
    """List the dashboards, or one's views and cards, or return what is at a place in it."""
    if not place:
        boards = [_open(core, path) for path in _entries(core)]
        return Report([_row(board) for board in boards if board.entry or board.content])
    path, *route = place.strip("/").split("/")
    board = _existing(core, path)
    facts = {"revision": _revision(board.config)}
    if not route and board.config.get("views"):
        masked = Redactor.for_home(paths).mask_data(board.config)  # before its texts are cut
        return Report(list(_outline(masked, path)), facts)
    value: Any = board.config
    for step in route:
        value = value[_key(value, step, place)]
    return Report(facts=facts | {"config": value})


def plan_dashboard(
    core: Core,
    paths: Paths,
    place: str,
    config: Json | None = None,
    revision: str | None = None,
    insert: bool = False,
    delete: bool = False,
    allow_unknown: bool = False,
) -> Plan:
    """Plan to replace, insert before or delete what is at a place. A list is added to."""
    if (config is None) != delete:
        raise UserError("Give a config, unless it is to be deleted.")
    edit: Edit = "delete" if delete else "insert" if insert else "set"
    path, *route = place.strip("/").split("/")
    board = _existing(core, path) if route or edit != "set" else _open(core, path)
    if board.entry and board.entry.settings["mode"] != "storage":
        raise UserError(f"That dashboard is in YAML: edit {board.entry.settings['filename']}.")
    if config and holds_mask(config):
        config = restore_masked(config, board.config, Redactor.for_home(paths))
    if route:
        plan, is_added = _plan_part(board, route, config, edit)
    else:
        plan, is_added = _plan_whole(board, config), not board.content
    if not revision and not is_added:
        raise UserError(f"Give the revision that you read: ha-ws dashboards {place} shows it.")
    if revision and revision != _revision(board.config):
        raise UserError("Nothing was saved: the dashboard has changed since. Read it again.")
    if config is not None or route:
        after = plan.steps[-1].after or {}
        draft, former = Document("dashboard", "", "", as_written(after)), as_written(board.config)
        plan.warnings = require_sound(core, paths.config, draft, allow_unknown, former)
        plan.outcome = lambda _core, _keys: {"revision": _revision(after)}
    return plan


def _plan_whole(board: _Dashboard, config: Json | None) -> Plan:
    path, entry, content = board
    if config is None:
        kind, item = (DASHBOARDS.kind, entry) if entry else (CONTENT.kind, content)
        assert item
        return Plan(f"Delete the dashboard {path}", [CoreChange(kind, *item, None)])
    if not isinstance(config.get("views"), list) and "strategy" not in config:
        raise UserError('A whole dashboard needs "views", a list.')
    beside = {key: config[key] for key in ("title", *SIDEBAR) if key in config}
    cards = {key: value for key, value in config.items() if key not in SIDEBAR}
    if entry or content:
        if config.get("title") == board.config.get("title"):  # the sidebar's may be another
            beside.pop("title", None)
        plan = Plan(f"Replace the dashboard {path}", [_saving(board, cards)])
        if entry and entry.settings | beside != entry.settings:
            plan.steps.insert(0, CoreChange(DASHBOARDS.kind, *entry, entry.settings | beside))
        return plan
    if "-" not in path or "title" not in config:
        raise UserError("A new dashboard needs a title, and a path with a hyphen: my-home.")
    new = CoreChange(DASHBOARDS.kind, "", f"Dashboard {path}", None, {"url_path": path, **beside})
    return Plan(f"Create the dashboard {path}", [new, _saving(board, cards)])


def _plan_part(
    board: _Dashboard, route: list[str], config: Json | None, edit: Edit
) -> tuple[Plan, bool]:
    """Return the plan, and whether it only adds to the end of a list."""
    if "views" not in board.config:
        raise UserError(f"{board.path} is generated, and has no views. Save a whole one first.")
    place, last = "/".join([board.path, *route]), route[-1]
    parent = after = copy.deepcopy(board.config)
    for step in route[:-1]:
        parent = parent[_key(parent, step, place)]
    if last in LISTS and isinstance(parent, dict) and edit != "delete":
        if last == "cards" and parent.get("type") == "sections":
            raise UserError(
                f"That view shows only the cards in its sections: {place[:-5]}sections."
            )
        parent.setdefault(last, [])
    key = _key(parent, last, place)
    is_added = edit != "delete" and isinstance(parent[key], list)
    if is_added:
        parent[key].append(config)
    elif edit == "delete":
        del parent[key]
    elif edit == "set":
        parent[key] = config
    elif isinstance(parent, list):
        parent.insert(key, config)
    else:
        raise UserError(f"{place} is not in a list, so nothing can go before it.")
    noun = next((step[:-1] for step in reversed(route) if step in LISTS), "setting")
    verb = "Delete" if edit == "delete" else "Add" if is_added or edit == "insert" else "Change"
    return Plan(f"{verb} a {noun} at {place}", [_saving(board, after)]), is_added


def _saving(board: _Dashboard, config: Json) -> CoreChange:
    item = board.content or Item(board.path, f"Cards of the dashboard {board.path}", {})
    return CoreChange(CONTENT.kind, item.key, item.title, board.content and board.config, config)


def _entries(core: Core) -> dict[str, Item | None]:
    rows = core.ws("lovelace/dashboards/list")
    return {DEFAULT: None} | {row["url_path"]: DASHBOARDS.item(row) for row in rows}


def _open(core: Core, path: str) -> _Dashboard:
    entry = _entries(core).get(path)
    return _Dashboard(
        path, entry, CONTENT.read(core, "" if path == DEFAULT and not entry else path)
    )


def _existing(core: Core, path: str) -> _Dashboard:
    board = _open(core, path)
    if not board.entry and not board.content:
        others = [name for name, entry in _entries(core).items() if entry]
        known = ", ".join(others) or "none but those that Home Assistant generates"
        raise UserError(f"No dashboard has the path {path}. There are: {known}.")
    return board


def _key(parent: Any, step: str, place: str) -> Any:
    """Return a step of a place as a key or an index. A view may be named by its path."""
    if isinstance(parent, dict) and step in parent:
        return step
    for index, item in enumerate(parent if isinstance(parent, list) else ()):
        if step == str(index) if step.isdigit() else step == as_dict(item).get("path"):
            return index
    path = place.strip("/").partition("/")[0]
    raise UserError(f"There is no {step} in {place}; ha-ws dashboards {path} lists the places.")


def _revision(config: Json) -> str:
    return sha1(json.dumps(config, sort_keys=True).encode()).hexdigest()[:8]


def _row(board: _Dashboard) -> Json:
    settings = board.entry.settings if board.entry else {"title": "Overview"}
    views = board.config.get("views")
    return {
        "path": board.path,
        "title": settings["title"],
        "views": len(views) if isinstance(views, list) else "generated",
        "file": settings.get("filename"),
    }


def _outline(parent: Json, place: str) -> Iterator[Json]:
    parts = [
        (f"{place}/{name}/{index}", item)
        for name in LISTS
        if isinstance(parent.get(name), list)
        for index, item in enumerate(parent[name])
    ]
    for inner, item in [*parts, (f"{place}/card", parent.get("card"))]:
        if isinstance(item, dict):
            about = next((item[key] for key in DESCRIBING if item.get(key)), "")
            names = about if isinstance(about, list) else [about]
            text = ", ".join(str(n.get("entity", "") if isinstance(n, dict) else n) for n in names)
            yield {"place": inner, "type": item.get("type"), "shows": single_line(text, 80)}
            yield from _outline(item, inner)
