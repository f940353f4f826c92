"""Holds each of our tables against Core's own schemas, source and frontend."""

import json
import re
import subprocess

import pytest

from helpers.checks.entities import OPEN_DOMAINS, entity_domains
from helpers.checks.sign_in import check_sign_in
from helpers.checks.tables import table, tables
from helpers.ha.yaml_text import parse
from helpers.references.names import LiveHome
from tests.fakes.core import PYTHON

pytestmark = pytest.mark.xdist_group("core")

SITE = PYTHON.parents[1] / "lib/python3.14/site-packages"
USER = "0123456789ab4def8123456789abcdef"
TRUSTED = "type: trusted_networks, trusted_networks: "
PROVIDERS = [
    *("type: homeassistant", "type: homeassistant, id: a", "type: home_assistant"),
    *("type: trusted_networks", TRUSTED + "[10.0.0.0/8, '::1']", TRUSTED + "192.168.1.5/24"),
    *(TRUSTED + "[], trusted_users: " + users for users in ("{10.0.0.1: owner}", "[a]", "{a: []}")),
    TRUSTED + f"[], trusted_users: {{10.0.0.1: [{USER}, {{group: system-users}}]}}",
    *(TRUSTED + f"[], {option}" for option in ("allow_bypass: true", "allow_bypass_login: maybe")),
    TRUSTED + "[], allow_bypass_login: 'yes'",
    *(f"type: command_line, {rest}" for rest in ("name: a", "command: /a", "command: /a, meta: b")),
]
ASK = """
import importlib, json, pkgutil, sys
import probatio
from homeassistant.auth import mfa_modules, providers
from homeassistant.components.mqtt.config_integration import CONFIG_SCHEMA_BASE
from homeassistant.const import __version__

def mappings(schema):
    if isinstance(schema, probatio.Schema):
        return [schema] if isinstance(schema.schema, dict) else mappings(schema.schema)
    return [one for inner in getattr(schema, "validators", ()) for one in mappings(inner)]

def options(schema):
    is_needed = lambda key: isinstance(key, probatio.Required) and key.default is probatio.UNDEFINED
    return {str(key): is_needed(key) for key in schema.schema}

def takes(config):
    try:
        module = importlib.import_module(f"{providers.__name__}.{config['type']}")
        return bool(module.CONFIG_SCHEMA(config))
    except (ImportError, probatio.Invalid):
        return False

mqtt = {}
for kind in map(str, CONFIG_SCHEMA_BASE.schema):
    module = vars(importlib.import_module(f"homeassistant.components.mqtt.{kind}"))
    schemas = [module[name] for name in module if name.startswith("PLATFORM_SCHEMA_MODERN")]
    mqtt[kind] = [options(one) for schema in schemas for one in mappings(schema) if not one.extra]
sign_in = {
    name: {
        module.name: options(
            mappings(importlib.import_module(f"{package.__name__}.{module.name}").CONFIG_SCHEMA)[0]
        )
        for module in pkgutil.iter_modules(package.__path__)
    }
    for name, package in (("auth_providers", providers), ("auth_mfa_modules", mfa_modules))
}
answers = [takes(config) for config in json.load(sys.stdin)]
print(json.dumps({"version": __version__, "mqtt": mqtt, "takes": answers, **sign_in}))
"""


@pytest.fixture(scope="module")
def cores():
    configs = json.dumps([parse(f"{{{text}}}") for text in PROVIDERS])
    done = subprocess.run([PYTHON, "-Pc", ASK], input=configs, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_tables_are_of_this_core(cores):
    assert cores["version"].startswith(tables()["version"] + ".")


def test_mqtt_options(cores):
    for kind in tables()["mqtt_options"].keys() - {"all"}:
        schemas = cores["mqtt"][kind]
        known = {key for schema in schemas for key in schema}
        assert table("mqtt_options", kind) | table("mqtt_options", "all") == known
        assert table("mqtt_required", kind) == {
            key for key in known if all(one.get(key) for one in schemas)
        }


@pytest.mark.parametrize("section", ["auth_providers", "auth_mfa_modules"])
def test_sign_in_options(cores, section):
    theirs = {
        kind: {f"{key}!" if is_needed and key != "type" else key for key, is_needed in keys.items()}
        for kind, keys in cores[section].items()
    }
    theirs.get("homeassistant", set()).discard("id")  # a validator of its own refuses that
    assert {kind: table(section, kind) for kind in tables()[section]} == theirs


def test_we_refuse_just_the_providers_that_core_does(cores):
    roots = [parse(f"homeassistant: {{auth_providers: [{{{text}}}]}}") for text in PROVIDERS]
    assert [not any(check_sign_in(root)) for root in roots] == cores["takes"]


def test_removed_platforms():
    def source(name):
        files = (SITE / "homeassistant/components" / name).glob("*.py")
        return "".join(file.read_text() for file in files)

    for name in table("platforms", "in_the_ui") | table("platforms", "under_their_own_key"):
        assert "async_setup_entry" in source(name) or name == "command_line"
        is_set_up = re.search(r"def (async_)?(setup_platform|get_service)\(", source(name))
        assert not is_set_up or "not_supported_issue(" in source(name), name


def test_card_types():
    start = 'new Set(["entity","entities"'
    texts = (file.read_text() for file in (SITE / "hass_frontend/frontend_latest").glob("*.js"))
    text = next(text for text in texts if start in text)
    always, lazy = text[text.index(start) :].partition("}")[0].split("]", 1)
    types = re.findall(r'"([a-z-]+)"', always) + re.findall(r'"?([a-z-]+)"?:\(\)=>', lazy)
    assert table("dashboards", "cards") == set(types)


def test_no_entity_has_a_state_that_we_would_call_impossible(core):
    home = LiveHome(core)
    domains = entity_domains(home)
    closed = {
        name: one.states for name, one in domains.items() if one.states and name not in OPEN_DOMAINS
    }
    assert {"light", "cover", "lock", "climate"} <= closed.keys()
    for entity_id, state in home.states.items():
        if (possible := closed.get(entity_id.partition(".")[0])) and "device_class" in state[
            "attributes"
        ]:
            assert state["state"] in {*possible, "unknown", "unavailable"}, entity_id
