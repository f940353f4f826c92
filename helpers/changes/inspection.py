"""Everything that can be found wrong with one state of the config folder, past or present."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.base.paths import MAIN_FILE
from helpers.changes import reloads
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor
from helpers.ha.yaml_loader import Loader
from helpers.ha.yaml_text import fingerprint
from helpers.ha.yaml_values import Block, ConfigProblem, Unresolved
from helpers.house.audit import audit_loaded
from helpers.house.definitions import KEYED_ACTIONS, KEYED_ENTITIES
from helpers.house.references import references
from helpers.house.sections import as_dict, keyed_items, list_items, sections
from helpers.house.validation import schema_errors

# Core joins its messages with newlines, and they have newlines of their own.
CORE_MESSAGE_START = re.compile(
    r"\n(?=Invalid config|(?:Integration|Component|Platform|Unknown|Unexpected) error"
    r"|Setup of package|Error |File )"
)
CORE_PLACE = re.compile(r" at ([^\s,]+), line (\d+)")
SHARED_KEYS = "alias description trace variables mode max max_exceeded use_blueprint"
KEYS = {
    "automation": f"{SHARED_KEYS} id initial_state hide_entity trigger_variables "
    "trigger triggers condition conditions action actions",
    "script": f"{SHARED_KEYS} icon fields sequence",
}

Validated = dict[str, list[str]]  # the errors of each item, by fingerprint


class Configuration:
    def __init__(self, folder: Path) -> None:
        self.loader = Loader(folder)
        self.main = self.loader.config / MAIN_FILE
        self.root = self.loader.load(self.main)
        self.loads = not any(problem.stops_loading for problem in self.loader.problems)

    @cached_property
    def digests(self) -> dict[str, str] | None:
        """What each reload would read, or None if it does not load."""
        return reloads.digests(self.root) if self.loads else None

    def problems(self, core: Core | None, validated: Validated) -> list[ConfigProblem]:
        if not self.main.exists():
            return [
                ConfigProblem(self.main.name, 1, "error", "missing-include", "it does not exist")
            ]
        found = audit_loaded(self.loader, self.root, core).problems
        return [*found, *self._invalid_items(core, validated)] if core else found

    def orphaned_since(self, before: "Configuration") -> Iterator[ConfigProblem]:
        """Yield the uses of removed scripts and helpers, which Core still lists."""
        if not self.loads or not (gone := before._keys() - self._keys()):
            return
        for _, value in sections(self.root):
            for kind, name, place, in_template in references(value):
                if name in gone and place:
                    yield ConfigProblem(
                        self.loader.name_of(place.file),
                        place.line,
                        "warning" if in_template else "error",
                        f"unknown-{kind}",
                        f"unknown {kind} {name}; this change removed it",
                    )

    def _keys(self) -> set[str]:
        domains = {*KEYED_ENTITIES, *KEYED_ACTIONS}
        return {
            f"{domain}.{key}" for domain in domains for key, _ in keyed_items(self.root, domain)
        }

    def _invalid_items(self, core: Core, validated: Validated) -> Iterator[ConfigProblem]:
        """Yield the invalid automations and scripts, which Core's own check passes."""
        items = [
            *(("automation", _name(item), item) for item in list_items(self.root, "automation")),
            *(("script", key, item) for key, item in keyed_items(self.root, "script")),
        ]
        for kind, name, item in items:
            if isinstance(item, Block):
                for error in self._errors(core, kind, item, validated):
                    file, line = self.loader.name_of(item.origin.file), item.origin.line
                    yield ConfigProblem(file, line, "error", "invalid", f"{kind} '{name}': {error}")

    def _errors(self, core: Core, kind: str, item: Any, validated: Validated) -> list[str]:
        try:
            item = self._with_blueprint(kind, item)
        except KeyError as missing:
            return [f"use_blueprint: the input {missing} is missing"]
        if _is_unresolved(item):
            return []  # the audit has spoken, or only Core knows the value
        key = fingerprint([kind, item])
        if key not in validated:
            try:
                validated[key] = [*_key_errors(kind, item), *schema_errors(core, kind, item)]
            except RefusedError as error:  # too malformed for Core to give a verdict
                validated[key] = [error.detail or str(error)]
        return validated[key]

    def _with_blueprint(self, kind: str, item: Any) -> Any:
        """Fill an item in from its blueprint's file. Core would use the copy that it has loaded."""
        use = as_dict(item.get("use_blueprint"))
        file = self.loader.config / "blueprints" / kind / str(use.get("path"))
        if not use or not file.is_file():
            return item
        blueprint = dict(as_dict(Loader(self.loader.config).load(file)))
        declared = as_dict(as_dict(blueprint.pop("blueprint", None)).get("input"))
        for section in list(declared.values()):
            declared = declared | as_dict(as_dict(section).get("input"))
        defaults = {
            key: one["default"] for key, one in declared.items() if "default" in as_dict(one)
        }
        own = {key: value for key, value in item.items() if key != "use_blueprint"}
        filled = _filled(blueprint, defaults | as_dict(use.get("input")))
        plurals = {f"{key}s" for key in own}  # the item's `trigger` replaces the `triggers` too
        return {key: value for key, value in filled.items() if key not in plurals} | own


def cores_problems(core: Core) -> list[ConfigProblem]:
    """Run Core's check. Its warnings count as errors, since the integration will not load."""
    verdict = core.check_config()
    texts = (verdict[name] for name in ("errors", "warnings") if verdict.get(name))
    return [_from_core(message) for text in texts for message in CORE_MESSAGE_START.split(text)]


def supervisors_problems() -> list[ConfigProblem]:
    """Have the Supervisor run Core's check, which is slow but works while Core is down."""
    log = Supervisor.from_environment().check_core()
    return [_from_core(log)] if log else []


def _from_core(message: str) -> ConfigProblem:
    place = CORE_PLACE.search(message)
    text = " ".join(CORE_PLACE.sub("", message).split())
    return ConfigProblem(
        place[1] if place else "", int(place[2]) if place else 0, "error", "core", text
    )


def _key_errors(kind: str, item: Any) -> Iterator[str]:
    """Check an item's top level, which Core has no API for short of saving it."""
    for key in item:
        if key not in KEYS[kind].split():
            yield f"{key}: unknown option"
        elif f"{key}s" in item:
            yield f"give {key} or {key}s, not both"
    if not isinstance(item.get("id", ""), str):
        yield "id: must be text; put it in quotes"


def _name(automation: Block) -> object:
    return automation.get("alias") or automation.get("id") or "without a name"


def _is_unresolved(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_is_unresolved, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Unresolved)


def _filled(value: Any, inputs: dict[Any, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, inputs) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, inputs) for item in value]
    is_input = isinstance(value, Unresolved) and value.tag == "!input"
    return inputs[value.argument] if is_input else value
