"""Finds automations and scripts as the files have them now, whether or not Core has loaded them."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.base.errors import UserError
from helpers.base.paths import MAIN_FILE
from helpers.base.words import suggestion
from helpers.ha.core import Core, Json
from helpers.ha.yaml_loader import Loader
from helpers.ha.yaml_parser import ParseError, Parser
from helpers.ha.yaml_sections import keyed_items, list_items
from helpers.ha.yaml_values import Unresolved

TRIGGERS, ACTIONS = {"trigger", "triggers"}, {"action", "actions"}
OTHER_KEYS = {
    *("id", "alias", "description", "condition", "conditions", "variables", "trigger_variables"),
    *("mode", "max", "max_exceeded", "trace", "initial_state", "hide_entity"),
}


class Sources:
    def __init__(self, config: Path) -> None:
        self._loader = Loader(config)

    def named(self, core: Core, name: str) -> Json:
        """Return the automation with this id, entity id or alias."""
        loaded = {
            state["entity_id"]: state["attributes"]
            for state in core.states()
            if state["entity_id"].startswith("automation.")
            and not state["attributes"].get("restored")
        }
        entity_id = next((one for one in (name, f"automation.{name}") if one in loaded), "")
        known = loaded.get(entity_id, {})
        written = list(list_items(self._root, "automation"))
        wanted = [("id", name), ("id", known.get("id")), ("alias", name)]
        for key, value in [*wanted, ("alias", known.get("friendly_name"))]:
            found = [one for one in written if key in one and str(one[key]) == value]
            if len(found) > 1:
                raise UserError(f"{len(found)} automations have the {key} {value}.")
            if found:
                return dict(_plain(found[0]))
        for problem in sorted(self._loader.problems):
            if problem.stops_loading:  # Core's may be out of date, and its replay would mislead
                raise UserError(f"The configuration does not load; fix this first: {problem}")
        for one, attributes in loaded.items():
            if one == entity_id or name in (attributes.get("id"), attributes.get("friendly_name")):
                return dict(core.ws("automation/config", entity_id=one)["config"])
        hint = suggestion(f"automation.{name.removeprefix('automation.')}", loaded)
        raise UserError(f"No automation is called {name}{hint or '.'}")

    def draft(self, text: str, name: str) -> Json:
        """Return the one automation in a YAML text.

        Its tags are not followed. A replay runs unasked, and a template could spell out a secret.
        """
        try:
            value = Parser(Path(name), Unresolved, lambda *_: None).parse(text)
        except ParseError as error:
            raise UserError(f"{name}:{error.line}: {error}") from error
        if isinstance(value, dict) and list(value) == ["automation"]:
            value = value["automation"]
        found = value if isinstance(value, list) else [value]
        if len(found) != 1 or not isinstance(found[0], dict):
            raise UserError(f"{name} must hold one automation, as YAML.")
        return dict(_plain(found[0]))

    def in_file(self, text: str, name: str) -> list[Json]:
        """Return the automations in a version of one file, told by their shape."""
        parser = Parser(self._loader.config / name, self._loader.follow, lambda *_: None)
        return [_plain(one) for one in self._automations(parser.parse(text))]

    def scripts(self) -> Json:
        return {str(key): _plain(script) for key, script in keyed_items(self._root, "script")}

    @cached_property
    def _root(self) -> Any:
        main = self._loader.config / MAIN_FILE
        return self._loader.load(main) if main.exists() else {}

    def _automations(self, value: Any) -> Iterator[Any]:
        if isinstance(value, list):
            yield from filter(self._is_automation, value)
        elif self._is_automation(value):
            yield value
        elif isinstance(value, dict) and "blueprint" not in value:
            for key, inner in value.items():
                if isinstance(inner, dict) or str(key).split(" ")[0] == "automation":
                    yield from self._automations(inner)

    def _is_automation(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        if isinstance(use := value.get("use_blueprint"), dict):
            return (self._loader.config / "blueprints/automation" / str(use.get("path"))).exists()
        keys = set(value) - OTHER_KEYS  # a template entity has triggers and actions too
        return bool(keys & TRIGGERS and keys & ACTIONS) and keys <= TRIGGERS | ACTIONS


def _plain(value: Any) -> Any:
    """Return plain values. One that only Core knows, such as an `!env_var`, becomes its name."""
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Unresolved):
        return f"({value})"
    return str(value) if isinstance(value, str) else value
