import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.ha.yaml_text import parse
from helpers.references.configuration import Configuration
from helpers.references.scan import references

DEVICE = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("entity_id: Light.A, light.b", ["entity light.a needed", "entity light.b needed"]),
        ("action: light.turn_on", ["action light.turn_on needed"]),
        ("data: {action: open.door}", ["entity open.door mention"]),
        ("target: {area_id: [hall], label_id: none}", ["area hall needed"]),
        (f"{{trigger: device, device_id: {DEVICE}}}", [f"device {DEVICE} needed"]),
        ("event_data: {device_id: '17'}", ["device 17 mention"]),
        ("entities: {light.a: 'on'}", ["entity light.a needed"]),
        ("a: '{{ states.light.a.state }}'", ["entity light.a likely"]),
        (
            """a: "{{ states('light.a') }}{# states('light.b') #}" """,
            ["entity light.a likely", "entity light.b mention"],
        ),
        ("""a: "{{ states('light.a_' ~ room) }}" """, ["entity light.a_ mention"]),
        ("""a: "{{ area_entities('hall') }}" """, ["area hall mention"]),
        ("{type: 'custom:card', entity: light.a}", ["entity light.a likely"]),
        ("{enabled: false, entity_id: light.a}", ["entity light.a mention"]),
        ("exclude: {entities: [light.a], entity_globs: [light.a*]}", ["entity light.a mention"]),
        ("stat_energy_from: sensor.grid", ["entity sensor.grid likely"]),
        ("description: light.a", []),
    ],
)
def test_what_a_value_names(text, found):
    assert [" ".join(one[:3]) for one in references(parse(text))] == found


@given(
    st.lists(st.sampled_from([*"{}%#'\"().,_ \n", "{{", "}}", "states", "area_id", "a.b"])).map(
        "".join
    )
)
def test_each_name_found_stands_in_the_text(text):
    for key in ("entity_id", "area_id", "action", "other"):
        assert all(one.name in text for one in references({key: text}))


def test_a_name_in_a_folded_template_has_its_own_line(tmp_path):
    text = "a: >\n  {{ 1\n  + 2 +\n  states('sensor.far') }}\n"
    (tmp_path / "configuration.yaml").write_text(text)
    configuration = Configuration(tmp_path)
    (found,) = references(configuration.root)
    assert configuration.line_of(found.origin, found.name) == 4
