import pytest

from helpers.changes import reloads
from helpers.ha.yaml_text import parse


@pytest.mark.parametrize(
    ("before", "after", "needed"),
    [
        ("timer: {a: 1}", "homeassistant: {packages: {p: {timer: {a: 1}}}}", set()),
        ("scene old: [{id: a}]", "scene old: [{id: b}]", {"scene.reload"}),
        ("sensor: [{platform: rest, a: 1}]", "sensor: [{platform: rest}]", {"rest.reload"}),
        ("frontend: {themes: {a: 1}}", "frontend: {themes: {}}", {"frontend.reload_themes"}),
        ("homeassistant: {}", "homeassistant: {name: A}", {"homeassistant.reload_core_config"}),
        ("{}", "homeassistant: {auth_providers: []}", {"homeassistant.restart_for_auth"}),
        ("timer: {a: 1}", "{}", {"timer.reload"}),
    ],
)
def test_a_change_reloads_only_its_own_reload(before, after, needed):
    digests = (reloads.digests(parse(text), {}) for text in (before, after))
    assert reloads.between(*digests) == needed
