"""Loads Home Assistant's YAML with its includes and secrets, and notes problems as it goes."""

import gc
import os
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any, Literal

from helpers.base.errors import UserError
from helpers.ha.yaml_parser import MAX_VALUES, ParseError, Parser
from helpers.ha.yaml_values import Block, ConfigProblem, Origin, Text, Unresolved

MAX_FILE_BYTES = 16 << 20
MAX_FILES = 20_000
MAX_INCLUDE_DEPTH = 20
GC_THRESHOLD = 100_000  # objects; at the default, looking for cycles takes a third of a check
CORE_CONFIG_DIR = Path("/config")  # where Core sees the folder, wherever we do
FOLDER_TAGS = (
    "!include_dir_list",
    "!include_dir_merge_list",
    "!include_dir_named",
    "!include_dir_merge_named",
)


class Loader:
    """A loader for one job. It goes on past a problem, with `Unresolved` for the value."""

    def __init__(self, config: Path) -> None:
        gc.set_threshold(GC_THRESHOLD)
        self.config = config.resolve()
        self.problems: set[ConfigProblem] = set()
        self.files: set[Path] = set()
        self.inputs: list[Unresolved] = []  # every `!input` so far
        self._open: list[Path] = []
        self._secrets: dict[Path, Any] = {}
        self._reads = self._values = 0

    def load(self, path: Path) -> Any:
        self.files.add(path)
        self._reads += 1
        if self._reads > MAX_FILES or self._values > MAX_VALUES:
            raise UserError(
                f"The configuration has more than {MAX_FILES:,} files or {MAX_VALUES:,} values."
            )
        self._open.append(path)
        try:
            parser = Parser(path, self.follow, self.duplicate_key)
            value = parser.parse(read_yaml_text(path))
            self._values += parser.size
            return value
        except ParseError as error:
            self.report(Origin(path, error.line), "syntax", str(error))
        except OSError as error:
            self.report(Origin(path, 1), "unreadable", f"cannot be read: {error.strerror}")
        except RecursionError:
            self.report(Origin(path, 1), "syntax", "nested too deep, counting its includes")
        finally:
            self._open.pop()
        return Unresolved("!include", path.name, Origin(path, 1))

    def load_strictly(self, path: Path) -> Any:
        """Load a file, and raise its first error, if it has any."""
        value = self.load(path)
        if errors := [problem for problem in self.problems if problem.severity == "error"]:
            raise UserError(str(min(errors)))
        return value

    def report(
        self,
        origin: Origin,
        kind: str,
        message: str,
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        self.problems.add(
            ConfigProblem(self.name_of(origin.file), origin.line, severity, kind, message)
        )

    def name_of(self, path: Path) -> str:
        return str(path.relative_to(self.config) if path.is_relative_to(self.config) else path)

    def duplicate_key(self, key: Hashable, origin: Origin) -> None:
        self.report(origin, "duplicate-key", f"duplicate key '{key}': only the last one counts")

    def follow(self, tag: str, argument: str, origin: Origin) -> Any:
        """Return the value of `!tag argument`, written at `origin`."""
        unresolved = Unresolved(tag, argument, origin)
        if tag == "!secret":
            return self._secret(unresolved)
        if tag == "!include" or tag in FOLDER_TAGS:
            return self._include(unresolved)
        if tag == "!input":
            self.inputs.append(unresolved)
        elif tag != "!env_var":  # Core's environment is not ours
            self.report(origin, "syntax", f"unknown tag {tag}")
        return unresolved

    def _include(self, tagged: Unresolved) -> Any:
        path = Path(os.path.normpath(tagged.origin.file.parent / tagged.argument))
        if path.is_relative_to(CORE_CONFIG_DIR) and not path.is_relative_to(self.config):
            path = self.config / path.relative_to(CORE_CONFIG_DIR)
        if not os.path.exists(path):
            missing = f"{tagged}: {self.name_of(path)} does not exist"
            if not path.is_relative_to(self.config):
                return tagged  # Core has folders that we have not, such as /share
            if tagged.tag == "!include":
                self.report(tagged.origin, "missing-include", missing)
                return tagged
            if path.name != "themes":  # every new installation includes it without having it
                self.report(tagged.origin, "missing-include", missing, "warning")
        if tagged.tag == "!include":
            value = self._load_for(tagged, path)
            return _block(tagged.origin) if value is None else value
        loaded = {file: self._load_for(tagged, file) for file in yaml_files(path)}
        if tagged.tag == "!include_dir_list":
            return [value for value in loaded.values() if value is not None]
        if tagged.tag == "!include_dir_named":
            return self._named(tagged, loaded)
        return self._merged(tagged, loaded)

    def _load_for(self, tagged: Unresolved, path: Path) -> Any:
        if path in self._open or len(self._open) > MAX_INCLUDE_DEPTH:
            message = f"{tagged}: the includes form a loop, or go over {MAX_INCLUDE_DEPTH} deep"
            self.report(tagged.origin, "include-loop", message)
            return tagged
        return self.load(path)

    def _named(self, tagged: Unresolved, loaded: dict[Path, Any]) -> Block:
        named = _block(tagged.origin)
        for file, value in loaded.items():
            name = Text.at(Origin(file, 1), file.stem)
            if name in named:
                message = f"another file under {tagged.argument} has this name: only one counts"
                self.report(name.origin, "duplicate-key", message)
            named[name] = _block(name.origin) if value is None else value
        return named

    def _merged(self, tagged: Unresolved, loaded: dict[Path, Any]) -> Any:
        as_list = tagged.tag == "!include_dir_merge_list"
        items: list[Any] = []
        merged = _block(tagged.origin)
        for file, value in loaded.items():
            if as_list and isinstance(value, list):
                items += value
            elif not as_list and isinstance(value, dict):
                for key in value:
                    if key in merged:
                        self.duplicate_key(key, getattr(key, "origin", Origin(file, 1)))
                merged.update(value)
            elif value and not isinstance(value, Unresolved):
                shape = "list" if as_list else "mapping"
                message = f"{tagged.tag} skips this file, since it is not a {shape}"
                self.report(Origin(file, 1), "skipped-file", message, "warning")
        return items if as_list else merged

    def _secret(self, tagged: Unresolved) -> Any:
        """Look a secret up in the nearest secrets.yaml, from its file up to the config folder."""
        if tagged.origin.file.name == "secrets.yaml":
            self.report(tagged.origin, "syntax", "secrets.yaml cannot use !secret")
            return tagged
        above = [up for up in tagged.origin.file.parents if up.is_relative_to(self.config)]
        for folder in above or [self.config]:
            secrets = self._secrets_in(folder / "secrets.yaml")
            if isinstance(secrets, Unresolved):
                return tagged  # that file's own problem is the one to fix
            if tagged.argument in secrets:
                return plain(secrets[tagged.argument])
        self.report(tagged.origin, "missing-secret", f"{tagged}: no secrets.yaml defines it")
        return tagged

    def _secrets_in(self, path: Path) -> Any:
        if path not in self._secrets:
            self._secrets[path] = {}  # for a file that it includes, asking for a secret in turn
            secrets = (self.load(path) if path.exists() else None) or {}
            if not isinstance(secrets, dict | Unresolved):
                self.report(Origin(path, 1), "syntax", "it must hold `name: value` lines")
                secrets = Unresolved("!include", path.name, Origin(path, 1))
            self._secrets[path] = secrets
        return self._secrets[path]


def read_yaml_text(path: Path) -> str:
    """Return a file's text, which must be UTF-8, as for Core."""
    if path.stat().st_size > MAX_FILE_BYTES or not path.is_file():
        raise ParseError(f"not a regular file of at most {MAX_FILE_BYTES >> 20} MiB", 1)
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParseError("not UTF-8; save the file as UTF-8", line) from error


def yaml_files(folder: Path) -> Iterator[Path]:
    """Yield what `!include_dir_*` takes: *.yaml at any depth, unless hidden or secrets."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        for name in sorted(names):
            if name.endswith(".yaml") and name[0] != "." and name != "secrets.yaml":
                yield Path(parent, name)


def plain(value: Any) -> Any:
    """Return the value as plain strings, lists and dicts, without origins."""
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return str(value) if isinstance(value, Text) else value


def _block(origin: Origin) -> Block:
    block = Block()
    block.origin = origin
    return block
