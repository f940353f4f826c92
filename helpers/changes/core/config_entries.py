"""Config entries: integrations, and the helpers that a config flow makes."""

from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import STORAGE, Paths
from helpers.base.stored import read_replaceable, write_record
from helpers.changes.core.flows import (
    API,
    CONFIG_FLOW,
    MENU_CHOICE,
    OPTIONS_FLOW,
    filled_in,
    read_forms,
    run_flow,
)
from helpers.changes.core.resources import Entities, Item, Resource
from helpers.changes.history import folder_of
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError

KIND_OPTIONS = ("template_type", "group_type", "entity_type")  # what their flow's menu chose


class ConfigEntries(Resource):
    """A helper's settings hold its options. It is made again by repeating the flow that made it."""

    kind = "config_entry"

    def __init__(self, paths: Paths) -> None:
        self._flows = folder_of(paths) / "flows"
        self._stored = paths.config / STORAGE / "core.config_entries"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        try:
            entry = core.ws("config_entries/get_single", entry_id=key)["config_entry"]
        except RefusedError:
            return None
        settings = {name: entry[name] for name in ("domain", "title", "disabled_by")}
        if entry["domain"] not in helper_domains(core):
            return Item(key, f"Integration {entry['title']}", settings)
        if entry["supports_options"]:
            settings["options"] = filled_in(read_forms(core, OPTIONS_FLOW, key).fields)
        return Item(key, f"Helper {entry['title']}", settings)

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        """With an empty key, `wanted` holds a new helper's domain and all that its flow asks."""
        if wanted is None:
            core.delete(f"{API}/entry/{key}")
            return key
        if not key:
            return _create(core, wanted["domain"], wanted["options"])
        if now is None:
            key = self._repeat_flow(core, key)
            made = self.read(core, key)
            now = made.settings if made else wanted
        if now.get("options") != wanted.get("options"):
            run_flow(core, OPTIONS_FLOW, key, wanted["options"], now.get("options"))
        if now["title"] != wanted["title"]:
            core.ws("config_entries/update", entry_id=key, title=wanted["title"])
        if now["disabled_by"] != wanted["disabled_by"]:
            core.ws("config_entries/disable", entry_id=key, disabled_by=wanted["disabled_by"])
        return key

    def note_flow_step(self, core: Core, body: Json, answer: Json) -> None:
        """Keep what a helper's flow was sent, under its id and at its end under the entry's."""
        file = self._flow_file(answer["flow_id"])
        steps = read_replaceable(file, list[Json])
        if steps is not None or answer["handler"] in helper_domains(core):
            write_record(file, [*(steps or ()), *([] if answer.get("errors") else [body])])
            if answer["type"] == "create_entry":
                file.replace(self._flow_file(answer["result"]["entry_id"]))

    def note_removal(self, core: Core, key: str) -> None:
        """Keep what it takes to make a helper again, with its entities' ids and settings."""
        if steps := self.steps_of(core, key):
            write_record(self._flow_file(key), steps)
            entities = [item.settings for item in entities_of(core, key)]
            write_record(self._flow_file(f"{key}.entities"), entities)

    def steps_of(self, core: Core, key: str) -> list[Json] | None:
        """Return what a flow was sent to make this helper, or what would make the same."""
        if steps := read_replaceable(self._flow_file(key), list[Json]):
            return steps
        stored = read_replaceable(self._stored, Json) or {"data": {"entries": []}}
        for entry in stored["data"]["entries"]:
            if entry["entry_id"] == key and entry["domain"] in helper_domains(core):
                options = entry["options"]
                menu = [{MENU_CHOICE: options[name]} for name in KIND_OPTIONS if name in options]
                return [{"handler": entry["domain"]}, *menu, {"name": entry["title"], **options}]
        return None

    def _repeat_flow(self, core: Core, key: str) -> str:
        if not (steps := read_replaceable(self._flow_file(key), list[Json])):
            raise UserError("It cannot be made again. Add it under Settings, Devices & services.")
        answers = {name: value for step in steps for name, value in step.items()}
        made = _create(core, answers["handler"], answers)
        former = read_replaceable(self._flow_file(f"{key}.entities"), list[Json]) or []
        for item, settings in zip(entities_of(core, made), former, strict=False):
            Entities().write(core, item.key, item.settings, settings)
        return made

    def _flow_file(self, name: str) -> Path:
        return self._flows / f"{name}.json"


def helper_domains(core: Core) -> list[str]:
    return list(core.get(f"{API}/flow_handlers?type=helper"))


def entities_of(core: Core, entry_id: str) -> list[Item]:
    rows = core.ws("config/entity_registry/list")
    own = [row["entity_id"] for row in rows if row["config_entry_id"] == entry_id]
    return Entities().named(core, own)


def _create(core: Core, domain: str, answers: Json) -> str:
    return str(run_flow(core, CONFIG_FLOW, domain, answers)["result"]["entry_id"])
