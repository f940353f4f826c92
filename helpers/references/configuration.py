"""A config folder as Core would load it, divided into documents."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from helpers.base.paths import MAIN_FILE
from helpers.ha.yaml_loader import MAX_FILE_BYTES, Loader
from helpers.ha.yaml_sections import as_blocks, as_dict, list_items, sections
from helpers.ha.yaml_values import Block, Origin, Text, Unresolved
from helpers.references.documents import Document

MAX_SCALAR_LINES = 300


class Configuration:
    def __init__(self, folder: Path, *, is_read: bool = True) -> None:
        """Without `is_read` it is empty, and serves only to fill in blueprints."""
        self.loader = Loader(folder)
        self.main = self.loader.config / MAIN_FILE
        self.root = self.loader.load(self.main) if is_read and self.main.exists() else None
        is_broken = any(problem.stops_loading for problem in self.loader.problems)
        self.loads = self.main.exists() and not is_broken
        self.stray_inputs = self.loader.inputs.copy()
        self._blueprints: dict[Path, Any] = {}
        self._lines: dict[Path, list[str]] = {}

    @cached_property
    def documents(self) -> list[Document]:
        """Each automation, script, scene, section and YAML dashboard, blueprints filled in."""
        return [*self._sections(), *self._dashboards(), *self._macros()] if self.root else []

    def line_of(self, origin: Origin, word: str) -> int:
        """Return the line on which a word of a text stands. A folded text has lost its breaks."""
        if not origin.file.is_absolute():  # a draft
            return origin.line
        if origin.file not in self._lines:
            self._lines[origin.file] = origin.file.read_text(errors="replace").lower().split("\n")
        lines = self._lines[origin.file]
        numbers = islice(range(origin.line, len(lines) + 1), MAX_SCALAR_LINES)
        return next((n for n in numbers if word.lower() in lines[n - 1]), origin.line)

    def blueprint(self, file: Path) -> Any:
        if file not in self._blueprints:
            self._blueprints[file] = self.loader.load(file)
        return self._blueprints[file]

    def filled_in(self, domain: str, item: Any) -> Any:
        """Return an item with its blueprint's keys added. An input that it lacks stays a tag."""
        use = as_dict(as_dict(item).get("use_blueprint"))
        file = self.loader.config / "blueprints" / domain / str(use.get("path"))
        if not use or not file.is_file():
            return item
        blueprint = as_dict(self.blueprint(file))
        declared = declared_inputs(blueprint).items()
        defaults = {name: one["default"] for name, one in declared if "default" in as_dict(one)}
        filled = _filled(blueprint, defaults | as_dict(use.get("input")))
        # The item's `trigger` replaces the blueprint's `triggers` too.
        for key in ("blueprint", *(f"{key}s" for key in item), *(str(key)[:-1] for key in item)):
            filled.pop(key, None)
        filled.update(item)
        filled.origin = getattr(item, "origin", filled.origin)
        return filled

    def _sections(self) -> Iterator[Document]:
        for domain, value in sections(self.root):
            if domain in ("automation", "scene"):
                kind: Any = domain
                for item in as_blocks(value):
                    name = item.get("alias") or item.get("name") or item.get("id")
                    title = f"{domain} '{name or 'without a name'}'"
                    yield Document(
                        kind, str(item.get("id", "")), title, self.filled_in(domain, item)
                    )
            elif domain == "script":
                for key, item in as_dict(value).items():
                    yield Document(
                        "script", str(key), f"script '{key}'", self.filled_in(domain, item)
                    )
            elif domain == "homeassistant":
                own = {key: part for key, part in as_dict(value).items() if key != "packages"}
                yield Document("section", domain, domain, own)
            elif isinstance(value, list):
                for item in value:
                    yield Document("section", domain, domain, self.filled_in(domain, item))
            else:
                yield Document("section", domain, domain, value)

    def _dashboards(self) -> Iterator[Document]:
        if any(sections(self.root, "lovelace_gen")):
            return  # its dashboards are Jinja, not YAML
        for lovelace in list_items(self.root, "lovelace"):
            dashboards = as_dict(lovelace.get("dashboards")).values()
            names = [as_dict(dashboard).get("filename") for dashboard in dashboards]
            default = "ui-lovelace.yaml" if lovelace.get("mode") == "yaml" else None
            for name in dict.fromkeys(name for name in [*names, default] if isinstance(name, str)):
                if (file := self.loader.config / name).exists():
                    yield Document("dashboard", name, f"dashboard {name}", self.loader.load(file))

    def _macros(self) -> Iterator[Document]:
        for file in sorted((self.loader.config / "custom_templates").rglob("*.jinja")):
            if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                text = Text.at(Origin(file, 1), file.read_text(errors="replace"))
                yield Document("section", "custom_templates", "custom_templates", text)


def declared_inputs(blueprint: Any) -> dict[Any, Any]:
    """Return a blueprint's inputs, those in its sections too."""
    declared = as_dict(as_dict(as_dict(blueprint).get("blueprint")).get("input"))
    for section in list(declared.values()):
        declared = declared | as_dict(as_dict(section).get("input"))
    return declared


def _filled(value: Any, inputs: dict[Any, Any]) -> Any:
    if isinstance(value, dict):
        block = Block({key: _filled(item, inputs) for key, item in value.items()})
        block.origin = getattr(value, "origin", Origin(Path(), 1))
        return block
    if isinstance(value, list):
        return [_filled(item, inputs) for item in value]
    is_input = isinstance(value, Unresolved) and value.tag == "!input"
    return inputs.get(value.argument, value) if is_input else value
