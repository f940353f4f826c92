"""Turns that change the house through a real Core, and their undoing."""

import copy
import json
import random
import shlex

import pytest
import yaml

from helpers.base.paths import Paths
from helpers.changes import apply
from helpers.mcp_server.server import build_server
from tests.fakes.core import RealCore
from tests.helpers.changes.folder import Folder
from tests.helpers.cli.test_ha_commands import answer
from tests.helpers.mcp_server.test_server import call, talk
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("changes-through-core")
FLOW = "/api/config/config_entries/flow"
LIGHTS = [
    "light.ceiling_lights",
    "light.kitchen_lights",
    "light.bed_light",
    "light.office_rgbw_lights",
]


@pytest.fixture(scope="module")
def own_core(tmp_path_factory):
    """Not the shared one, whose registries other tests count on."""
    with RealCore(tmp_path_factory.mktemp("own-core") / "config") as running:
        yield running


@pytest.fixture
def home(own_core, tmp_path, monkeypatch):
    paths = Paths(own_core.config, tmp_path / "data")
    for name, value in (own_core.environment() | paths.environment()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("AGENT_TERMINAL_PYTHON", "as in the agent's commands")
    folder = Folder(paths)
    with own_core.client() as folder.core:
        yield folder
    own_core.reset()


def ws(command, /, **fields):
    return answer("ha-cli ws @-", json.dumps({"type": command, **fields}))


def post(path, **body):
    return answer(f"ha-cli post {shlex.quote(path)} @-", json.dumps(body))


def automation(key, light):
    action = {"action": "light.turn_on", "target": {"entity_id": light}}
    return {
        "id": key,
        "alias": key,
        "triggers": [{"trigger": "event", "event_type": key}],
        "actions": [action],
    }


def state_of(home):
    """Files, registries, helpers and dashboards, read without our own code."""
    core = home.core

    def rows(command, key, **scope):
        drop = ("created_at", "modified_at", "category_id", "categories", "id")
        return {
            row[key]: {
                name: sorted(value) if name == "labels" else value
                for name, value in row.items()
                if name not in drop or name == key
            }
            for row in core.ws(command, **scope)
        }

    boards = rows("lovelace/dashboards/list", "url_path")
    return {
        "automations": {
            item["id"]: item for item in yaml.safe_load(home.read("automations.yaml")) or ()
        },
        "entities": {
            key: row | {"options": row["options"].get("conversation")}  # the rest is Core's own
            for key, row in rows("config/entity_registry/list", "entity_id").items()
            if row["platform"] != "automation"
        },
        "devices": rows("config/device_registry/list", "id"),
        "areas": rows("config/area_registry/list", "area_id"),
        "floors": rows("config/floor_registry/list", "floor_id"),
        "labels": rows("config/label_registry/list", "label_id"),
        "categories": rows("config/category_registry/list", "name", scope="automation"),
        "booleans": rows("input_boolean/list", "id"),
        "numbers": rows("input_number/list", "id"),
        "resources": rows("lovelace/resources/list", "url"),
        "dashboards": boards,
        "cards": {
            path: core.ws("lovelace/config", url_path=path)
            for path in boards
            if path.startswith("test")
        },
    }


def test_a_rename_in_the_registry_and_the_yaml_is_undone_as_one(home):
    home.write("automations.yaml", yaml.dump([automation("a", "light.ceiling_lights")]))
    before = state_of(home)
    with home.turn() as turn:
        ws(
            "config/entity_registry/update",
            entity_id="light.ceiling_lights",
            new_entity_id="light.hall",
        )
        home.write("automations.yaml", yaml.dump([automation("a", "light.hall")]))
        answer("ha-cli call light.turn_on --entity light.bed_light")
        home.write(".storage/routine", "as Core saves its own files")
    shown = home.cli("diff").stdout
    assert "light.hall renamed from light.ceiling_lights" in shown
    assert "cannot be undone: Called light.turn_on on light.bed_light" in shown
    assert ".storage" not in shown
    said = home.cli("undo", turn, "--yes").stdout
    assert ("Partly undone" in said, "Done." in said, "not live until" in said) == (
        True,
        False,
        True,
    )
    assert state_of(home) == before


def test_an_undone_automation_leaves_no_entity_behind(home):
    async def conversation(client):
        await call(client, "set_automation", id="fresh", config=automation("fresh", LIGHTS[2]))

    home.checkpoint()
    talk(build_server(home.paths), conversation)
    entry = home.entries()[0]
    assert (entry.title, entry.names) == (
        "set_automation, by another MCP client",
        ["automations.yaml"],
    )
    undone = home.undo(entry.id)
    assert apply.reload(home.paths).reloads == []  # it went with its entity
    assert "automation.fresh" not in [state["entity_id"] for state in home.core.states()]
    home.undo(undone.id)
    apply.reload(home.paths)
    assert home.core.get("/api/states/automation.fresh")["state"] == "on"


def test_a_helper_from_a_config_flow_is_removed_made_again_and_set_back(home):
    def groups():
        found = home.core.ws("config_entries/get", domain="group")
        return [(one["title"], one["entry_id"]) for one in found]

    def members():
        return home.core.get("/api/states/light.both")["attributes"]["entity_id"]

    with home.turn() as made:
        flow = post(FLOW, handler="group")["flow_id"]
        post(f"{FLOW}/{flow}", next_step_id="light")
        post(f"{FLOW}/{flow}", name="Both", entities=LIGHTS[:2])
    with home.turn() as changed:
        flow = post(options := FLOW.replace("flow", "options/flow"), handler=groups()[0][1])[
            "flow_id"
        ]
        post(f"{options}/{flow}", entities=LIGHTS[1:3])
    assert home.detail(made).settings[0].name == "Helper Both"
    assert home.preview(made).conflicts
    undone = home.undo(changed)
    removed = home.undo(made)
    assert groups() == []
    home.undo(removed.id)
    home.undo(undone.id)
    until(lambda: members() == LIGHTS[1:3])
    home.undo(made, consent=home.preview(made).token)


def test_exposure_and_energy_settings_are_set_back(home):
    def settings():
        return home.core.ws("homeassistant/expose_entity/list"), home.core.ws("energy/get_prefs")

    home.core.ws("energy/save_prefs", device_consumption=[])
    before = settings()
    with home.turn() as turn:
        entities = ["light.bed_light", "lock.front_door"]  # the second is not in the registry
        ws(
            "homeassistant/expose_entity",
            assistants=["cloud.alexa"],
            entity_ids=entities,
            should_expose=True,
        )
        ws(
            "energy/save_prefs",
            device_consumption=[{"stat_consumption": "sensor.total_energy_kwh"}],
        )
    assert all(f"{entity} exposed to Alexa" in home.cli("diff").stdout for entity in entities)
    assert settings() != before
    assert home.undo(turn).refused == {}
    assert settings() == before


def test_an_area_that_the_owner_has_since_used_is_not_removed_unasked(home):
    with home.turn() as turn:
        ws("config/area_registry/create", name="Attic")
    home.core.ws("config/entity_registry/update", entity_id=LIGHTS[2], name="Bed", area_id="attic")
    seen = home.preview(turn)
    assert [conflict.name for conflict in seen.conflicts] == [LIGHTS[2]]
    undone = home.undo(turn, consent=seen.token)
    home.undo(undone.id)
    assert home.core.ws("config/entity_registry/get", entity_id=LIGHTS[2])["area_id"] == "attic"
    home.core.ws("config/area_registry/delete", area_id="attic")


def test_with_core_down_the_undo_says_what_is_left(home, monkeypatch):
    with home.turn() as turn:
        ws("config/label_registry/create", name="Left")
        home.write("notes.md", "agent")
    with monkeypatch.context() as down:
        down.setenv("HA_URL", "http://127.0.0.1:9")
        assert home.preview(turn).is_in_doubt
        assert "Cannot reach" in home.undo(turn).refused["Label Left"]
    assert home.entries()[1].undone == "partly"
    assert home.undo(turn).restored == ["Label Left"]


class Edits:
    """Edits that never collide: each makes what it needs first, or takes a setting of its own."""

    def __init__(self, home, seed):
        self.home, self.seed, self.core = home, seed, home.core
        self.entities = [
            row["entity_id"]
            for row in self.core.ws("config/entity_registry/list")
            if row["platform"] == "demo"
        ]
        self.devices = [row["id"] for row in self.core.ws("config/device_registry/list")]
        random.Random(seed).shuffle(self.entities)

    def all(self):
        return [getattr(self, name) for name in vars(Edits) if name.startswith("edit_")]

    def edit_entity(self, name):
        entity_id = self.entities.pop()
        fields = {"new_entity_id": f"{entity_id}_{name}", "name": name, "hidden_by": "user"}
        return lambda send: send("config/entity_registry/update", entity_id=entity_id, **fields)

    def edit_new_area(self, name):
        device = self.devices.pop()

        def edit(send):
            send("config/floor_registry/create", name=name, level=2)
            send("config/area_registry/create", name=name, floor_id=name)
            send("config/device_registry/update", device_id=device, area_id=name, name_by_user=name)

        return edit

    def edit_removed_label_and_area(self, name):
        for registry in ("label", "area"):
            self.core.ws(f"config/{registry}_registry/create", name=name)
            self.core.ws(
                f"config/{registry}_registry/update", **{f"{registry}_id": name}, name=f"Re {name}"
            )
        self.core.ws(
            "config/entity_registry/update",
            entity_id=self.entities.pop(),
            name=name,
            labels=[name],
            area_id=name,
        )

        def edit(send):
            send("config/label_registry/delete", label_id=name)
            send("config/area_registry/delete", area_id=name)

        return edit

    def edit_category(self, name):
        old = self.core.ws("config/category_registry/create", scope="automation", name=name)

        def edit(send):
            send(
                "config/category_registry/delete",
                scope="automation",
                category_id=old["category_id"],
            )
            send("config/category_registry/create", scope="automation", name=f"New {name}")

        return edit

    def edit_helpers(self, name):
        self.core.ws("input_number/create", name=name, min=0, max=5)
        self.core.ws("input_boolean/create", name=name, icon="mdi:cat")
        self.core.ws(
            "config/entity_registry/update", entity_id=f"input_boolean.{name}", name="Mine"
        )

        def edit(send):
            send("input_number/update", input_number_id=name, name=name, min=0, max=9)
            send("input_boolean/delete", input_boolean_id=name)
            send("input_boolean/create", name=f"New {name}")

        return edit

    def edit_dashboards(self, name):
        self.core.ws("lovelace/dashboards/create", url_path=f"test-old-{name}", title=name)
        self.core.ws("lovelace/config/save", url_path=f"test-old-{name}", config={"views": []})

        def edit(send):
            send("lovelace/dashboards/delete", dashboard_id=f"test_old_{name}")
            send("lovelace/dashboards/create", url_path=f"test-{name}", title=name)
            send(
                "lovelace/config/save", url_path=f"test-{name}", config={"views": [{"title": name}]}
            )
            send("lovelace/resources/create", res_type="module", url=f"/local/{name}.js")

        return edit

    def edit_shared_dashboard(self, name):
        def edit(send):
            board = self.core.ws("lovelace/config", url_path=f"test-{self.seed}")
            board["views"][0]["cards"].append({"type": "markdown", "title": name})
            send("lovelace/config/save", url_path=f"test-{self.seed}", config=board)

        return edit

    def edit_automations(self, name):
        def edit(send):
            if send is ws:
                items = yaml.safe_load(self.home.read("automations.yaml")) or []
                self.home.write(
                    "automations.yaml", yaml.dump([*items, automation(name, LIGHTS[2])], indent=4)
                )
            else:  # as the editor saves
                self.core.post(f"/api/config/automation/config/{name}", automation(name, LIGHTS[2]))

        return edit


def without(state, before, after):
    """`state`, less the difference between two others."""
    state = copy.deepcopy(state)
    for part, items in state.items():
        for key in before[part].keys() | after[part].keys():
            old, new = before[part].get(key), after[part].get(key)
            if part == "cards" and old and new:
                cards = [
                    side["views"][0]["cards"]
                    for side in (old, new)
                    if side["views"] and "cards" in side["views"][0]
                ]
                for card in cards[1][len(cards[0]) :] if cards else ():
                    items[key]["views"][0]["cards"].remove(card)
            elif old != new:
                items.pop(key, None) if old is None else items.update({key: old})
    return state


@pytest.mark.parametrize("seed", [1, 2])
def test_random_turns_among_the_owners_edits_are_undone_in_any_order(home, seed):
    choice, edits = random.Random(seed), Edits(home, seed)
    home.core.ws("lovelace/dashboards/create", url_path=f"test-{seed}", title="Shared")
    home.core.ws("lovelace/config/save", url_path=f"test-{seed}", config={"views": [{"cards": []}]})
    kinds = edits.all() * 2 + [edits.edit_automations, edits.edit_shared_dashboard] * 4
    planned = [
        kind(f"s{seed}n{number}") for number, kind in enumerate(choice.sample(kinds, len(kinds)))
    ]
    turns = {}
    while planned:
        own = []
        with home.thinking() as turn:
            for _ in range(2):
                planned.pop()(home.core.ws) if choice.random() < 0.4 and len(planned) > 2 else None
                before = state_of(home)
                with home.command():
                    planned.pop()(ws) if planned else None
                own.append((before, state_of(home)))
        turns[turn] = own
    wanted = state_of(home)
    for turn in choice.sample(sorted(turns), len(turns)):
        assert home.undo(turn).refused == {}
        for before, after in reversed(turns[turn]):
            wanted = without(wanted, before, after)
        found = state_of(home)
        assert [
            (found[part].get(key), items.get(key))
            for part, items in wanted.items()
            for key in items | found[part]
            if found[part].get(key) != items.get(key)
        ] == []
