import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.diagnosis.traces import traces
from helpers.house.actions import call_action
from helpers.house.items import delete_item, get_item, set_item
from helpers.house.schedule import schedule_entity
from helpers.house.states import get_state, state_or_none
from helpers.house.validation import check_config
from tests.waiting import until

STEP = {"action": "light.turn_on", "target": {"entity_id": "light.bed_light"}}
ITEMS = {
    "automation": {"alias": "Küche", "triggers": [], "actions": [STEP]},
    "scene": {"name": "Küche", "entities": {"light.bed_light": "on"}},
    "script": {"alias": "Küche", "sequence": [STEP]},
}
NEVER = {"trigger": "state", "entity_id": "light.bed_light", "to": "On"}
AUTOMATION = ITEMS["automation"]
PACKAGE = """\
\ufeff# The porch
automation:
    - id: porch   # do not rename
      alias: "Porch"
      trigger:
        - platform: time
          at: '21:00:00'  # dusk in June
      action:
        - service: lock.lock
          entity_id: lock.front_door
          data: {code: !secret door_code}
input_boolean: {}  # later
""".replace("\n", "\r\n")


def put(house, core, name, text):
    (house.config / name).parent.mkdir(exist_ok=True)
    (house.config / name).write_bytes(text.encode())
    core.post("/api/services/automation/reload")
    return house.config / name


@pytest.mark.parametrize("kind", ITEMS)
@pytest.mark.parametrize("has_folder", [True, False], ids=["file", "api"])
def test_create_replace_and_delete(core, house, paths, kind, has_folder):
    folders = house if has_folder else paths
    first = set_item(core, folders, kind, "cycle", ITEMS[kind])
    assert (first["replaced"], first["file"] == f"{kind}s.yaml") == (None, has_folder)
    assert get_state(core, first["entity_id"])["attributes"]["friendly_name"] == "Küche"

    stored = get_item(core, folders, kind, first["entity_id"])["config"]
    assert stored.items() >= ITEMS[kind].items()
    renamed = {**stored, "name" if kind == "scene" else "alias": "Bad"}
    assert set_item(core, folders, kind, "cycle", renamed)["replaced"] == stored
    assert get_state(core, first["entity_id"])["attributes"]["friendly_name"] == "Bad"

    assert delete_item(core, folders, kind, "cycle")["deleted"] == renamed
    assert state_or_none(core, first["entity_id"]) is None
    with pytest.raises(UserError, match=f"No {kind} with an id"):
        get_item(core, folders, kind, "cycle")


def test_an_edit_in_a_package_changes_only_what_differs(core, house, paths):
    file = put(house, core, "packages/porch.yaml", PACKAGE)
    config = get_item(core, house, "automation", "automation.porch")["config"]
    assert config["action"][0]["data"] == {"code": "!secret door_code"}
    config["trigger"][0]["at"] = "20:30:00"
    assert set_item(core, house, "automation", "porch", config)["file"] == "packages/porch.yaml"
    assert file.read_bytes() == PACKAGE.replace("21:00", "20:30").encode()
    with pytest.raises(UserError, match="not in a file that we can edit"):
        set_item(core, paths, "automation", "porch", AUTOMATION)  # Core's API would add a twin


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("automation", {"triggers": [{"trigger": "state"}]}, "triggers: .*entity_id"),
        ("automation", {"colour": "red"}, "colour: unknown option"),
        ("automation", {"actions": [STEP | {"data": {"kelvin": 1}}]}, "mean color_temp_kelvin"),
        ("automation", {"triggers": [NEVER]}, "is never 'On'; did you mean on"),
        ("automation", {"mode": "twice"}, "mode: must be one of"),
        ("automation", {"id": "other"}, "leave it out"),
        ("automation", {"alias": "[masked-secret]"}, "stands for nothing"),
        ("automation", {"alias": "!secret gone"}, "no secrets.yaml defines it"),
        ("automation", {"alias": "!secret door_code"}, "stops Home Assistant's editor"),
        ("automation", {"alias": "x" * (1 << 20)}, "at most 1 MiB"),
        ("automation", {"use_blueprint": {"path": "gone.yaml"}}, "use_blueprint: "),
        ("script", {"sequence": [{"action": "light.turnon"}]}, "did you mean light.turn_on"),
        ("script", {"sequence": [{"delay": "soon"}]}, "sequence: "),
        ("scene", {"entities": {"light.bedlight": "on"}}, "did you mean light.bed_light"),
        ("scene", {"entities": {"light.bed_light": {"brightness": 1}}}, "must be a string"),
    ],
)
def test_a_bad_item_is_refused_before_anything_is_written(core, house, kind, change, message):
    file = house.config / f"{kind}s.yaml"
    before = file.stat().st_ino
    with pytest.raises(UserError, match=message):
        set_item(core, house, kind, "bad", ITEMS[kind] | change)
    assert file.stat().st_ino == before


def test_unknown_names_can_be_allowed(core, house):
    scene = {"name": "Soon", "entities": {"light.on_order": "on"}}
    saved = set_item(core, house, "scene", "soon", scene, allow_unknown=True)
    assert saved["warnings"] == ["unknown entity light.on_order"]


def test_a_blueprint_is_filled_in_and_checked(core, house):
    inputs = {"motion_entity": "binary_sensor.movement_backyard", "light_target": STEP["target"]}
    use = {"path": "homeassistant/motion_light.yaml", "input": inputs}
    assert set_item(core, house, "automation", "motion", {"use_blueprint": use})["loaded"]


def test_what_does_not_load_is_taken_back(core, house):
    entity_id = set_item(core, house, "automation", "kept", AUTOMATION)["entity_id"]
    before = (house.config / "automations.yaml").read_bytes()
    with pytest.raises(UserError, match=r"taken back.*trace"):
        set_item(core, house, "automation", "kept", {**AUTOMATION, "trace": "always"})
    assert (house.config / "automations.yaml").read_bytes() == before
    assert get_state(core, entity_id)["state"] == "on"


@pytest.mark.parametrize("kind", ["automation", "script"])
def test_a_new_item_that_does_not_load_leaves_no_entity(core, house, kind):
    before = {state["entity_id"] for state in core.states() if kind in state["entity_id"]}
    with pytest.raises(UserError, match="taken back"):
        set_item(core, house, kind, "never_loads", {**ITEMS[kind], "trace": "always"})
    assert {state["entity_id"] for state in core.states() if kind in state["entity_id"]} == before


def test_a_copy_of_the_folder_is_not_mistaken_for_cores(core, house, tmp_path):
    set_item(core, house, "automation", "copied", AUTOMATION)
    unwanted = shutil.ignore_patterns("*.db*", "*.sock", "tmp*")  # Core may be saving a file
    copy = shutil.copytree(house.config, tmp_path / "copy", ignore=unwanted)
    with pytest.raises(UserError, match="its config folder"):
        set_item(core, Paths(copy, house.data), "automation", "copied", AUTOMATION | {"alias": "B"})


def test_a_symlink_is_never_written_through(core, house, tmp_path):
    (tmp_path / "elsewhere.yaml").write_text("[]\n")
    (house.config / "automations.yaml").unlink()
    (house.config / "automations.yaml").symlink_to(tmp_path / "elsewhere.yaml")
    with pytest.raises(UserError, match="symlink"):
        set_item(core, house, "automation", "linked", AUTOMATION)
    assert (tmp_path / "elsewhere.yaml").read_text() == "[]\n"


def test_saves_at_the_same_time_all_arrive(real_core, house):
    def save(name):
        with real_core.client() as core:
            set_item(core, house, "script", name, ITEMS["script"])

    with ThreadPoolExecutor() as pool:
        list(pool.map(save, ["a", "b", "c"]))
    assert (house.config / "scripts.yaml").read_text().count("sequence") == 3


def test_the_config_check_sees_an_automation_that_core_passes(core, house):
    assert not check_config(core, house).failed
    put(
        house, core, "automations.yaml", "- {id: broken, triggers: [{trigger: state}], actions: []}"
    )
    report = check_config(core, house)
    assert report.failed
    assert report.facts["core_errors"] is None
    assert "entity_id" in report.facts["failed_to_load"][0]


def test_traces_show_runs_and_their_steps(core, house):
    steps = [STEP, {"condition": "template", "value_template": "{{ false }}"}, STEP]
    set_item(core, house, "script", "traced", {"sequence": steps})
    call_action(core, "script.traced", {})
    [run] = traces(core, "script.traced").rows
    assert (run["outcome"], run["last_step"]) == ("aborted", "sequence/1")
    rows = traces(core, run_id=run["run_id"]).rows
    assert [row["step"] for row in rows] == ["sequence/0", "sequence/1"]
    with pytest.raises(UserError, match="No automation or script"):
        traces(core, "nothing")


def test_a_schedule_replaces_the_last_and_crosses_midnight(core, house):
    first = schedule_entity(core, house, "cover.hall_window", "7:00", "19:00", ["Friday", "sun"])
    assert [trigger["weekday"] for trigger in first["triggers"]] == [["fri", "sun"]] * 2
    second = schedule_entity(core, house, "cover.hall_window", "22:00", "06:00", ["fri", "sun"])
    assert [trigger["weekday"] for trigger in second["triggers"]] == [
        ["fri", "sun"],
        ["sat", "mon"],
    ]
    assert second["replaced"]["triggers"] == first["triggers"]
    assert (house.config / "automations.yaml").read_text().count("alias") == 1


def test_core_switches_off_today_what_was_scheduled_for_last_night(core, house):
    def now():
        return datetime.now(ZoneInfo("Europe/Berlin"))

    def scheduled_in_time():
        off = now().replace(microsecond=0) + timedelta(seconds=next(margins))
        yesterday = f"{off - timedelta(days=1):%a}"
        schedule_entity(
            core, house, "switch.decorative_lights", "23:59:59", f"{off:%T}", [yesterday]
        )
        return now() < off

    margins = iter([2, 5, 20])
    call_action(core, "switch.turn_on", {}, ["switch.decorative_lights"])
    until(scheduled_in_time)
    until(lambda: get_state(core, "switch.decorative_lights")["state"] == "off")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("light.bed_light", "24:00", "7:00"), "not a time"),
        (("light.bed_light", "7:00", "07:00:00"), "the same"),
        (("light.bed_light", "7:00", "8:00", ["someday"]), "not a weekday"),
        (("lock.front_door", "7:00", "8:00"), "unknown action lock.turn_on"),
    ],
)
def test_a_bad_schedule_is_explained(core, house, arguments, message):
    with pytest.raises(UserError, match=message):
        schedule_entity(core, house, *arguments)
