import pytest

from helpers.base.errors import UserError
from helpers.checks.audit import audit_config
from helpers.ha.core import Core
from helpers.house.validation import validate_file
from tests.waiting import free_port

HEALTHY = {
    "configuration.yaml": """\
homeassistant:
  packages: !include_dir_named packages
  customize: {light.long_gone: {icon: mdi:ghost}}
frontend:
  themes: !include_dir_merge_named themes
recorder:
  db_url: !env_var DB_URL sqlite://
  exclude: {entities: [sensor.long_gone]}
automation: !include /config/automations.yaml
automation split: !include_dir_list one_each
automation merged: !include_dir_merge_list lists
script: !include_dir_merge_named scripts
scene: !include scenes.yaml
""",
    "secrets.yaml": "code: 1234\nlamp: light.secret_name\n",
    "scenes.yaml": "",
    "automations.yaml": """\
- id: one
  alias: Küche
  description: "like {{ states('sensor.example') }}"
  triggers:
    - &motion {trigger: state, entity_id: "light.bed_light, light.ceiling_lights", to: "on"}
    - &again {<<: *motion, to: "off"}
    - {<<: *again, id: one}
    - {trigger: event, event_type: tap, event_data: {action: my.button}}
  actions:
    - action: light.turn_on
      target: {entity_id: all}
    - {action: light.turn_on, entity_id: !secret lamp}
    - {action: gone.service, entity_id: light.gone, enabled: false}
    - {action: scene.create, data: {scene_id: before, snapshot_entities: light.bed_light}}
    - scene: scene.before
    - action: script.new
    - {action: input_boolean.toggle, entity_id: input_boolean.guest}
    - action: "light.turn_{{ states('sensor.new_one') }}{# states('sensor.commented') #}"
    - wait_template: "{{ states('sensor.' ~ room) }} {{ states.light | count }}"
    - action: notify.persistent_notification
      data: {message: a, data: {actions: [{action: open.door}]}}
""",
    "one_each/a.yaml": "use_blueprint: {path: me/motion.yaml, input: {a: sun.sun, b: 1}}\n",
    "one_each/.hidden.yaml": "[",
    "lists/deep/b.yaml": "- {id: three, triggers: [], actions: []}\n",
    "lists/empty.yaml": "# nothing yet\n",
    "scripts/a.yaml": "new: {sequence: [], variables: {code: !secret code}}\n",
    "packages/guest/secrets.yaml": "label: Guest\n",
    "packages/guest/guest.yaml": """\
input_boolean: {guest: {name: !secret label}}
template:
  - sensor: [{name: New one, unique_id: same, state: !secret code}]
    binary_sensor: [{name: New one, unique_id: same, state: "1"}]
""",
    "blueprints/automation/me/motion.yaml": """\
blueprint: {name: Motion, domain: automation, input: {a: , part: {input: {b: }}}}
triggers: [{trigger: state, entity_id: !input a, for: !input b}]
actions: []
""",
    "esphome/node.yaml": "value: !lambda return 1;\n",
}


def write(folder, files, encode=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else encode(text))
    return folder


def as_windows_saves(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("encode", [str.encode, as_windows_saves])
def test_a_healthy_configuration_raises_no_alarm(tmp_path, core, encode):
    assert audit_config(write(tmp_path, HEALTHY, encode), core) == (11, [], None)


def test_cores_own_folder_is_healthy(real_core, core):
    audit = audit_config(real_core.config, core)
    assert (audit.problems, audit.names_unchecked) == ([], None)


@pytest.mark.parametrize("encode", [str.encode, as_windows_saves])
@pytest.mark.parametrize(
    ("file", "text", "line", "kind"),
    [
        ("scenes.yaml", "- name: a\n  entities:\n\t- b\n", 3, "syntax"),
        ("scenes.yaml", "- name: a\n  icon: {{ x }}\n", 2, "syntax"),
        ("scenes.yaml", "- name: a\n  icon: 2026-13-45\n", 2, "syntax"),
        ("scenes.yaml", "- name: ä\n  icon: \x01\n", 2, "syntax"),
        ("scenes.yaml", "- name: a\n  icon: *nowhere\n", 2, "syntax"),
        ("scenes.yaml", "\n- !includ x.yaml\n", 2, "syntax"),
        ("scenes.yaml", "\n- !include\n", 2, "syntax"),
        ("scenes.yaml", "\n- name: Küche\n".encode("latin-1"), 2, "syntax"),
        ("scenes.yaml", "- name: a\n  id: b\n  name: c\n", 3, "duplicate-key"),
        ("scenes.yaml", "- id: 5\n- id: '5'\n", 2, "duplicate-id"),
        ("scenes.yaml", "\n- !include gone.yaml\n", 2, "missing-include"),
        ("scenes.yaml", "!include_dir_list gone\n", 1, "missing-include"),
        ("scenes.yaml", "- !include configuration.yaml\n", 1, "include-loop"),
        ("scenes.yaml", "\n- name: !secret label\n", 2, "missing-secret"),
        ("scenes.yaml", "- name: !input a\n", 1, "unknown-input"),
        ("secrets.yaml", "code: 1\nlamp: 'open\n", 3, "syntax"),
        ("lists/c.yaml", "- alias: x\n  id: one\n", 2, "duplicate-id"),
        ("lists/c.yaml", "id: not_a_list\n", 1, "skipped-file"),
        ("lists/c.yaml", "- use_blueprint: {path: gone.yaml}\n", 1, "missing-blueprint"),
        ("scripts/b.yaml", "other: {}\nnew: {}\n", 2, "duplicate-key"),
        ("packages/z.yaml", "script:\n  new: {}\n", 2, "duplicate-id"),
        ("packages/z/guest.yaml", "", 1, "duplicate-key"),
        (
            "packages/z.yaml",
            "mqtt:\n  light:\n  - unique_id: a\n  - unique_id: a",
            4,
            "duplicate-id",
        ),
        ("blueprints/script/b.yaml", "blueprint: {name: b}\nmode: !input a\n", 2, "unknown-input"),
    ],
)
def test_each_fault_is_reported_once_with_its_line(tmp_path, encode, file, text, line, kind):
    audit = audit_config(write(tmp_path, {**HEALTHY, file: text}, encode))
    assert [(found.file, found.line, found.kind) for found in audit.problems] == [
        (file, line, kind)
    ]


def test_a_yaml_dashboard_is_read(tmp_path):
    main = "lovelace: {dashboards: {my-view: {filename: view.yaml}}}"
    audit = audit_config(write(tmp_path, {"configuration.yaml": main, "view.yaml": "a: b: c"}))
    assert [problem.file for problem in audit.errors] == ["view.yaml"]


def test_unknown_names_come_with_near_matches(tmp_path, core):
    script = """\
bad:
  sequence:
    - action: light.turn_onn
      target:
        entity_id: [light.bed_light, light.bed_ligth]
    - wait_template: |
        {{ true and
           is_state('lock.front_dor', 'open') }}
"""
    audit = audit_config(write(tmp_path, {**HEALTHY, "scripts/b.yaml": script}), core)
    assert [str(problem).split(",")[0].rstrip("?") for problem in audit.problems] == [
        "scripts/b.yaml:3: error: unknown action light.turn_onn; did you mean light.turn_on",
        "scripts/b.yaml:5: error: unknown entity light.bed_ligth; did you mean light.bed_light",
        "scripts/b.yaml:8: warning: unknown entity lock.front_dor; did you mean lock.front_door",
    ]


def test_it_works_while_core_is_down(tmp_path):
    audit = audit_config(write(tmp_path, HEALTHY), Core(f"http://127.0.0.1:{free_port()}", "token"))
    assert audit.problems == []
    assert "Connection refused" in audit.names_unchecked


def test_a_folder_that_is_no_configuration_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"has no configuration\.yaml"):
        audit_config(tmp_path)


def test_while_core_starts_that_is_said_and_no_name_is_unknown(tmp_path, core, monkeypatch):
    starting = core.config() | {"state": "NOT_RUNNING"}
    monkeypatch.setattr(core, "config", lambda: starting)
    audit = audit_config(write(tmp_path, HEALTHY), core)
    assert audit[1:] == ([], "Home Assistant is still starting.")
    with pytest.raises(UserError, match="still starting"):
        validate_file(core, tmp_path, tmp_path / "automations.yaml", "action")
