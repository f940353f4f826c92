import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.secrets.redactor import MASK, Redactor
from tests.fakes import untidy_home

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
# What stands between « and » is masked, with nothing known beforehand, and all else stays.
BY_POSITION = r"""
password: «hunter two»  # a comment
  - mqtt_password: "«a \"b\" #c»"
#password: «Hunter2»
password: &main «Hunter2»
wifi_pass: '«it''s»'
password:«Hunter2»
password: «Tiger(42)»
    12→  password: «hunter»
a/b.yaml:12:  api_key: «hunter»
+  client_secret: «hunter»
{host: a, password: «hunter», port: 1}
{"accessToken":"«hunter»","token_type":"Bearer"}
"{\"password\": \"«hunter»\"}"
{'password': '«hunter»'}
[{"name": "DB_PASSWORD", "value": "«hunter»"}, {"name": "TZ", "value": "UTC"}]
- name: DB_PASSWORD¶  value: «hunter»
password: >-¶  «one»¶  «two»¶port: 1
password:¶  «Hunter2»¶port: 1
     9→network_key:¶    10→  - «1»¶    11→  - «3»¶    12→pan_id: 7
network_key: [«1», «3», «5», «7», «9», «11», «13», «15»]
s2_access_control_key: «309D4AAEF63EFD85967D76ECA014D1DF»
code: «1234»
alarm_code: "«12»"
secure_devices_pin: «4711»
Authorization: Bearer «hunter»
curl -H "X-Api-Key: «hunter»" -H 'Authorization: Basic «bWU6eW91»' -u me:«hunter» http://a
export DB_PASS=«a&b,c»
PGPASSWORD=«hunter» psql
password = «Hunter2 and more»
client.login(user="me", password="«hunter»")
client.username_pw_set("me", "«hunter»")
TOKEN = os.getenv("TOKEN", "«hunter»")
mosquitto_pub -u me -P «hunter» -t a
mysqldump -u me -p«hunter» db
tool --password «hunter» --token=«hunter»
net rpc shutdown -U me%«hunter»
rtsp://admin:«p@ss:w»@camera/1
https://a/?appid=«hunter»&q=London
https://a/api/webhook/«front-door-91»
https://discord.com/api/webhooks/1234567890/«abc_DEF-123»
https://hc-ping.com/«0f6c1a52-3b7e-4a51-9d0a-7c2e8b1f4d63»
cam: tapo://«Hunter2»@10.0.0.6
remote_username me¶remote_password «Hunter2»¶password_file /run/x
{device_authentication: «Hunter22», authentication: digest, private: true}
homekit://a?client_private=«abcdef0123456789abcdef»&b=1
<password>«hunter»</password>
Set the guest password: «Hunter22», please. My token is «abc123def».
password: !secret wifi
#   "disable_auto_token": true,¶  "password": null}¶  "pin": «4711»,
password: "{{ states('input_text.x') }}"
password: >¶  {{ a }}
password: ${wifi_password}
PASSWORD="$1" TOKEN=$(cat file)
bypass: north¶compass: north¶low_pass: strong
passive: yes¶token_type: Bearer¶max_tokens: 500¶password_file: /run/x
key: temperature¶translation_key: a1b2c3d4e5f6¶pin: GPIO4¶pin: 12¶status_code: 200
code: [282, -1820, 252, -810, 280, -756, 250, -810]
password:¶  name: Password¶  description: Yours
private_key: /ssl/privkey.pem
"password": "Password", CONF_API_KEY = "api_key"
token = response["token"]¶connect(password=password, token=self.token)
password: str = data[CONF_PASSWORD]
url = "http://a/?token=" + token + "&b"
Failed to refresh token: Connection timed out
the task-list-for-the-whole-house
"""
# The same for a store, where all but names and structure is hidden.
IN_A_STORE = r"""
a: «b»¶c: "«d e»"  # «f»
wifi_password:«Fakewifi7781»
#old_password: «Fakeold5512»
# «it was sunflower»
name = «value»
export TOKEN=«abc»
wifi_password «forgot the colon»
a: "«never closed»¶b: «c»
a: "«goes»¶  «on: here"»
a: “«curly»”
a: |¶  «looks: like a name»¶b: «c»
a: |¶«lost its indentation»¶b: «c»
«Hunter22:x»
«QUJDREVGR0g=»
«https://example.com/a»
→a: «tab»
a:¶  - «1»¶  - «2»
a: «[1, 2]»
{"a": "«b»", "c": [«1», «2»]}
<<: !include ../secrets.yaml
"""
values = st.text("abcXYZ019$.*(\\[é", min_size=8, max_size=60).filter(lambda v: len(set(v)) > 3)
words = st.from_regex(r"[A-Z][a-z]{4,9}\d{2,4}", fullmatch=True)
prose = st.text("mnop \n", max_size=40)
PIECES = [
    "password",
    "key",
    ": ",
    "=",
    "|",
    "\n",
    "\r\n",
    "  ",
    "- ",
    '"',
    "'",
    "#",
    "[",
    "]",
    "\\",
]
PIECES += ["s3cret-value", "a", "://", "@", "1", ",", "{", "İ", "\ud800", "value", "\t", "\ufeff"]
jumble = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def cases(table):
    for case in table.strip().replace("→", "\t").split("\n"):
        pieces = case.replace("¶", "\n").replace("»", "«").split("«")
        yield "".join(pieces), MASK.join(pieces[::2])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_credentials_are_masked_by_position_and_nothing_else_is(ending):
    found = [
        (Redactor().mask(text.replace("\n", ending)), want) for text, want in cases(BY_POSITION)
    ]
    assert [got for got, want in found if got != want.replace("\n", ending)] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_in_a_store_only_names_show_however_broken_it_is(ending):
    def mask(text):
        return Redactor().mask_file("secrets.yaml", text.replace("\n", ending), "store")

    assert [mask(a) for a, b in cases(IN_A_STORE) if mask(a) != b.replace("\n", ending)] == []


@pytest.mark.parametrize(
    "content",
    [
        SECRETS.encode(),
        b"\xef\xbb\xbf" + SECRETS.replace("\n", "\r\n").encode(),
        SECRETS.encode("utf-16"),
        (SECRETS + "broken: [\n").encode(),
        (SECRETS + "a: !env_var B\n").encode(),
    ],
)
def test_the_values_in_secrets_yaml_are_masked_however_it_was_saved(paths, content):
    (paths.config / "esphome").mkdir()
    (paths.config / "esphome/secrets.yaml").write_bytes(content)
    mask = Redactor.for_home(paths).mask
    assert mask("a correct horse #9, 0471 at 52.5163") == f"a {MASK}, {MASK} at {MASK}"
    assert mask("http_port: 80\naway: on") == f"http_port: {MASK}\naway: {MASK}"
    assert mask("first-line-of-it\n  second-line-of-it") == f"{MASK}\n  {MASK}"
    ordinary = "homeassistant: turn on the kitchen at 80 %, id 104712, http_port: 8080"
    assert mask(ordinary) == ordinary


def test_a_changed_secret_is_known_at_once_also_with_a_damaged_cache(paths):
    (paths.config / "a.yaml").write_text("password: first-one-1")
    assert Redactor.for_home(paths).mask("first-one-1 second-one-2") == f"{MASK} second-one-2"
    (paths.config / "a.yaml").write_text("password: second-one-2")
    assert Redactor.for_home(paths).mask("first-one-1 second-one-2") == f"first-one-1 {MASK}"
    for file in paths.cache.iterdir():
        file.write_bytes(b"\0" * 50)
    assert Redactor.for_home(paths).mask("second-one-2") == MASK


def test_inline_values_are_masked_without_their_names(paths):
    untidy_home.plant(paths.config)
    mask = Redactor.for_home(paths).mask
    shown = " Fakerest4417\n739184 Fakesub2246, Fakecam4470; -pFakelocal1902\n 1000\n"
    assert mask(shown) == f" {MASK}\n{MASK} {MASK}, {MASK}; -p{MASK}\n {MASK}\n"
    assert mask("    - 210\n    - 212\n    - 213\n") == f"    - {MASK}\n" * 3


def test_an_addons_options_are_masked_as_data_and_as_text():
    options = untidy_home.ADDON_OPTIONS
    texts = [json.dumps(Redactor().mask_data(options))]
    texts += [Redactor().mask(json.dumps(options, indent=indent)) for indent in (None, 2)]
    for text in texts:
        assert not [secret for secret in untidy_home.ADDON_SECRETS if secret in text]
        assert json.loads(text) == json.loads(texts[0])
        assert all(kept in text for kept in ("UTC", "info", "DB_PASSWORD", "@core-mosquitto"))


def test_tokens_are_known_by_their_shape():
    for token in (JWT, "sk-proj-" + "aB3" * 9, "ghp_" + "a1" * 18):
        assert Redactor().mask(f"use {token}\nplease") == f"use {MASK}\nplease"
    assert Redactor().mask("\n".join(textwrap.wrap(JWT, 40))) == f"{MASK}\n{MASK}"


@given(values, prose, prose, st.integers(1, 30), st.integers(0, 4))
def test_a_secret_is_masked_however_it_wraps(value, before, after, width, indent):
    pieces, wrap = (
        [value[at : at + width] for at in range(0, len(value), width)],
        "\n" + " " * indent,
    )
    masked = Redactor([("password", value)]).mask(f"{before} {wrap.join(pieces)} {after}")
    assert masked == f"{before} {wrap.join([MASK] * len(pieces))} {after}"


@given(words, st.sampled_from(["{}5", "a{}", "sensor.{}", "{}_power", "{}.local", "1.{}"]))
def test_a_secret_is_not_masked_inside_something_longer(value, shape):
    assert Redactor([("password", value)]).mask(shape.format(value)) == shape.format(value)


@given(jumble, st.sampled_from(["ordinary", "store", "key"]))
def test_masking_keeps_every_line_in_its_place(text, kind):
    masked = Redactor([("key", "s3cret-value")]).mask_file("a.yaml", f"{text} s3cret-value", kind)
    assert masked.count("\n") == text.count("\n")
    assert not masked.endswith("s3cret-value")


@given(words, jumble, jumble)
def test_no_breakage_round_it_uncovers_a_value_in_a_store(value, before, after):
    text = f"{before}\nname: {value}{after}"
    assert value not in Redactor().mask_file("secrets.yaml", text, "store")


@given(values, prose, st.data())
def test_half_a_secret_is_recognised_as_unfinished(value, before, data):
    redactor = Redactor([("password", value)])
    assert redactor.may_continue(before + value[: data.draw(st.integers(4, len(value) - 1))])
    assert not redactor.may_continue(before + value + "m")
