"""Where an automation, scene or script is kept: in the user's files, or behind Core's API."""

import codecs
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from helpers.base.errors import UserError
from helpers.base.files import write_in_config
from helpers.base.paths import MAIN_FILE
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_edit import part_around
from helpers.ha.yaml_loader import Loader, plain, read_yaml_text
from helpers.ha.yaml_sections import keyed_items, list_items
from helpers.ha.yaml_text import TAGGED
from helpers.ha.yaml_values import Block, Origin

Kind = Literal["automation", "scene", "script"]


class ApiStore:
    """An item behind Core's editor API, which knows only the editor's files and drops comments."""

    def __init__(self, core: Core, kind: Kind, item_id: str) -> None:
        self._core = core
        self._path = f"/api/config/{kind}/config/{quote(item_id, safe='')}"
        self.where = f"{kind}s.yaml, through Core's API, which keeps no comments"
        self.current: Json | None = None
        try:
            self.current = core.get(self._path)
        except RefusedError as error:
            if error.code != 404:
                raise

    def resolved(self, value: Any) -> Any:
        def refuse(tag: str, _: str) -> None:
            raise UserError(f"{tag} can be written only where the config folder is at hand.")

        return _with_tags(value, refuse)

    def write(self, item: Json | None) -> None:
        if item is None:
            self._core.delete(self._path)
        else:
            self._core.post(self._path, item)

    def restore(self) -> None:
        self.write(self.current)


class FileStore:
    """An item in whichever file holds it, packages too. A new one goes in the editor's file."""

    def __init__(self, config: Path, kind: Kind, item_id: str) -> None:
        self._kind, self._id = kind, item_id
        self._loader = Loader(config)
        root = self._loader.load(config / MAIN_FILE)
        for problem in sorted(self._loader.problems):
            if problem.stops_loading:
                raise UserError(f"The configuration does not load; fix this first: {problem}")
        if kind == "script":
            found = [item for key, item in keyed_items(root, kind) if str(key) == item_id]
        else:
            found = [item for item in list_items(root, kind) if str(item.get("id")) == item_id]
        if len(found) > 1 or not all(isinstance(item, Block) for item in found):
            raise UserError(f"The {kind} {item_id} is defined twice, or is empty; edit the file.")
        self._file = found[0].origin.file if found else config / f"{kind}s.yaml"
        self.where = self._loader.name_of(self._file)
        self._text = read_yaml_text(self._file) if self._file in self._loader.files else ""
        self._part = part_around(self._text, found[0].origin.line if found else None)
        self._content = [self._part.value]  # in a list, so the root has a parent too
        place = (found[0].origin.line - self._part.lines_before, found[0].column) if found else None
        self._route = _route_to(place, self._content) if place else None
        self.current: Json | None = None
        if self._route:
            self.current = plain(_follow(self._content, self._route))

    def resolved(self, value: Any) -> Any:
        """Return the value as Core will load it, with tags such as `!secret` followed."""
        origin = Origin(self._file, 1)
        before = set(self._loader.problems)
        value = _with_tags(value, lambda tag, argument: self._loader.follow(tag, argument, origin))
        for problem in self._loader.problems - before:
            raise UserError(problem.message)
        return value

    def write(self, item: Json | None) -> None:
        if self._file not in self._loader.files:
            raise UserError(
                f"configuration.yaml does not load {self.where}, where a new {self._kind} goes. "
                f"Create the file, and add the line `{self._kind} ui: !include {self.where}`."
            )
        text = self._part.rewritten(self._content_with(item))
        is_the_editors = self.where == f"{self._kind}s.yaml"
        if is_the_editors and "!secret " in text and "!secret " not in self._text:
            raise UserError(
                f"One !secret in {self.where} stops Home Assistant's editor from opening any "
                f"{self._kind}. Write this one into a package file instead."
            )
        self._before = self._file.read_bytes()
        if self._before.removeprefix(codecs.BOM_UTF8) != self._text.encode():
            raise UserError(f"{self.where} has just been changed by someone else; try again.")
        encoding = "utf-8-sig" if self._before.startswith(codecs.BOM_UTF8) else "utf-8"
        self._written = text.encode(encoding)
        write_in_config(self._loader.config, self._file, self._written)

    def restore(self) -> None:
        if self._file.read_bytes() != self._written:
            raise UserError(f"The {self._kind} did not load, and {self.where} has changed since.")
        write_in_config(self._loader.config, self._file, self._before)

    def _content_with(self, item: Json | None) -> Any:
        content = plain(self._content)
        if not self._route:
            shape = dict if self._kind == "script" else list
            existing = content[0] or shape()
            if not isinstance(existing, shape):
                raise UserError(f"{self.where} is not a {shape.__name__} of {self._kind}s.")
            return {**existing, self._id: item} if isinstance(existing, dict) else [*existing, item]
        parent = _follow(content, self._route[:-1])
        if item is not None:
            parent[self._route[-1]] = item
        elif parent is content:
            raise UserError(f"That {self._kind} is the whole of {self.where}; remove the file.")
        else:
            del parent[self._route[-1]]
        return content[0]


Store = ApiStore | FileStore


def open_store(core: Core, config: Path, kind: Kind, item_id: str) -> Store:
    """Return the item's store: the files, or the API if the folder has no `.storage` (a copy)."""
    if (config / MAIN_FILE).exists() and (config / ".storage").is_dir():
        return FileStore(config, kind, item_id)
    return ApiStore(core, kind, item_id)


def _route_to(wanted: tuple[int, int], value: Any) -> list[Any] | None:
    """Return the keys and indexes that lead to the mapping that starts at this line and column."""
    if isinstance(value, Block) and (value.origin.line, value.column) == wanted:
        return []
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if (route := _route_to(wanted, child)) is not None:
                return [key, *route]
    return None


def _follow(value: Any, route: list[Any]) -> Any:
    for key in route:
        value = value[key]
    return value


def _with_tags(value: Any, follow: Callable[[str, str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _with_tags(item, follow) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_tags(item, follow) for item in value]
    tagged = isinstance(value, str) and TAGGED.fullmatch(value)
    return follow(tagged[1], tagged[2]) if tagged else value
