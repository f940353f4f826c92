"""Config entries: integrations, and the helpers that a config flow makes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record
from helpers.changes.core.resources import Item, Resource
from helpers.changes.history import folder_of
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError

API = "/api/config/config_entries"


class ConfigEntries(Resource):
    """A helper's settings hold its options. It is made again by repeating the flow that made it."""

    kind = "config_entry"

    def __init__(self, paths: Paths) -> None:
        self._flows = folder_of(paths) / "flows"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        try:
            entry = core.ws("config_entries/get_single", entry_id=key)["config_entry"]
        except RefusedError:
            return None
        settings = {name: entry[name] for name in ("domain", "title", "disabled_by")}
        if not self.is_helper(core, entry["domain"]):
            return Item(key, f"Integration {entry['title']}", settings)
        if entry["supports_options"]:
            form = core.post(f"{API}/options/flow", {"handler": key})
            core.delete(f"{API}/options/flow/{form['flow_id']}")
            settings["options"] = _filled_in(form.get("data_schema") or [])
        return Item(key, f"Helper {entry['title']}", settings)

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        if wanted is None:
            core.delete(f"{API}/entry/{key}")
            return key
        if now is None:
            key = self._repeat_flow(core, key)
            made = self.read(core, key)
            now = made.settings if made else wanted
        if now.get("options") != wanted.get("options"):
            _run_flow(core, f"{API}/options/flow", [{"handler": key}, wanted["options"]])
        if now["title"] != wanted["title"]:
            core.ws("config_entries/update", entry_id=key, title=wanted["title"])
        if now["disabled_by"] != wanted["disabled_by"]:
            core.ws("config_entries/disable", entry_id=key, disabled_by=wanted["disabled_by"])
        return key

    def is_helper(self, core: Core, domain: str) -> bool:
        return domain in core.get(f"{API}/flow_handlers?type=helper")

    def note_flow_step(self, core: Core, body: Json, answer: Json) -> None:
        """Keep what a helper's flow was sent, under its id and at its end under the entry's."""
        file = self._flow_file(answer["flow_id"])
        steps = read_replaceable(file, list[Json])
        if steps is not None or self.is_helper(core, answer["handler"]):
            write_record(file, [*(steps or ()), *([] if answer.get("errors") else [body])])
            if answer["type"] == "create_entry":
                file.replace(self._flow_file(answer["result"]["entry_id"]))

    def _repeat_flow(self, core: Core, key: str) -> str:
        if not (steps := read_replaceable(self._flow_file(key), list[Json])):
            raise UserError("It cannot be made again. Add it under Settings, Devices & services.")
        return str(_run_flow(core, f"{API}/flow", steps)["result"]["entry_id"])

    def _flow_file(self, name: str) -> Path:
        return self._flows / f"{name}.json"


def _run_flow(core: Core, path: str, steps: list[Json]) -> Json:
    answer: Json = core.post(path, steps[0])
    for step in steps[1:]:
        answer = core.post(f"{path}/{answer['flow_id']}", step)
    if answer["type"] != "create_entry":
        with suppress(UserError):
            core.delete(f"{path}/{answer['flow_id']}")
        raise UserError(
            f"Home Assistant did not take its settings: {answer.get('errors') or answer['type']}."
        )
    return answer


def _filled_in(schema: list[Json]) -> Json:
    """Return the values that a form shows."""
    values: dict[str, Any] = {}
    for field in schema:
        if "schema" in field:  # a section
            values[field["name"]] = _filled_in(field["schema"])
        elif (
            value := field.get("description", {}).get("suggested_value", field.get("default"))
        ) is not None:
            values[field["name"]] = value
    return values
