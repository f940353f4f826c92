import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.secrets.redactor import MASK, Redactor

SECRETS = """\
wifi_password: "correct horse #9"  # the guest network
alarm_code: 0471
mqtt_user: homeassistant
http_port: 80
away: on
room: kitchen
latitude: 52.5163
certificate: |
  first-line-of-it
  second-line-of-it
"""
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJpc3MiOiIxMjM0NTY3ODkwIn0.c2lnbmF0dXJlLW1hZGUtdXA"
values = st.text("abcXYZ019$.*(\\[é", min_size=8, max_size=60)
prose = st.text("mnop \n", max_size=40)


@pytest.mark.parametrize(
    "content",
    [
        SECRETS,
        "\ufeff" + SECRETS.replace("\n", "\r\n"),
        SECRETS + "broken: [\n",
        SECRETS + "a: !env_var B\n",
    ],
)
def test_the_values_in_secrets_yaml_are_masked_however_it_was_saved(paths, content):
    (paths.config / "esphome").mkdir()
    (paths.config / "esphome/secrets.yaml").write_text(content)
    mask = Redactor.for_home(paths).mask
    assert mask("a correct horse #9, 0471 at 52.5163") == f"a {MASK}, {MASK} at {MASK}"
    assert mask("http_port: 80\naway: on") == f"http_port: {MASK}\naway: {MASK}"
    ordinary = "homeassistant: turn on the kitchen at 80 %, id 104712"
    assert mask(ordinary) == ordinary


def test_a_changed_secret_and_stored_credentials_are_known_at_once(paths):
    (paths.config / "secrets.yaml").write_text(SECRETS)
    assert Redactor.for_home(paths).mask("first-line-of-it\n  second-line-of-it") == MASK
    (paths.config / "secrets.yaml").write_text("a_password: brand-new-one")
    (paths.config / ".storage").mkdir()
    entries = {"entries": [{"title": "Living room", "data": {"api_key": "k3y-value"}}]}
    (paths.config / ".storage/core.config_entries").write_text(json.dumps({"data": entries}))
    masked = Redactor.for_home(paths).mask("brand-new-one k3y-value Living room")
    assert masked == f"{MASK} {MASK} Living room"


def test_tokens_are_known_by_their_shape():
    for token in (
        JWT,
        "\n".join(textwrap.wrap(JWT, 40)),
        "sk-proj-" + "aB3" * 9,
        "ghp_" + "a1" * 18,
    ):
        assert Redactor().mask(f"use {token}\nplease") == f"use {MASK}\nplease"
    assert (
        Redactor().mask("the task-list-for-the-whole-house") == "the task-list-for-the-whole-house"
    )


@given(values, prose, prose, st.integers(1, 30), st.integers(0, 4))
def test_a_secret_is_masked_however_it_wraps(value, before, after, width, indent):
    wrapped = f"\n{' ' * indent}".join(value[at : at + width] for at in range(0, len(value), width))
    assert Redactor([("password", value)]).mask(before + wrapped + after) == before + MASK + after


@given(values, prose, st.data())
def test_half_a_secret_is_recognised_as_unfinished(value, before, data):
    redactor = Redactor([("password", value)])
    assert redactor.may_continue(before + value[: data.draw(st.integers(4, len(value) - 1))])
    assert not redactor.may_continue(before + value + "m")
