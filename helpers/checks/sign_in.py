"""Rules for sign-in providers. Core's check passes a slip here that keeps Core from starting."""

import re
from collections.abc import Iterator
from ipaddress import ip_network
from typing import Any

from helpers.checks.finding import RuleFinding, as_list, found, key_in
from helpers.checks.state_tests import hint
from helpers.checks.tables import table, tables
from helpers.ha.yaml_sections import as_blocks, as_dict
from helpers.ha.yaml_values import Unresolved

IS_USER_ID = re.compile(r"(?i)[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}").fullmatch
BOOLEANS = ("0", "1", "true", "false", "yes", "no", "on", "off", "enable", "disable")
RECOVERY = "Home Assistant would start in recovery mode"


def check_sign_in(root: Any) -> Iterator[RuleFinding]:
    core = as_dict(as_dict(root).get("homeassistant"))
    for section in ("auth_providers", "auth_mfa_modules"):
        for block in as_blocks(core.get(section)):
            for where, fault in _faults(section, block):
                place = where if hasattr(where, "origin") else block
                yield found(place, "sign-in", f"{section}: {RECOVERY}: {fault}")


def _faults(section: str, block: dict[Any, Any]) -> Iterator[tuple[object, str]]:
    kind = block.get("type")
    if not isinstance(kind, str):
        return  # Core's check says so
    if kind not in tables()[section]:
        yield kind, f"there is no type {kind}{hint(kind, tables()[section], 'there are')}"
        return
    options = {option.rstrip("!") for option in table(section, kind)}
    for key in (key for key in block if key not in options):
        yield key, f"{kind} has no option {key}{hint(key, options, 'it has')}"
    for option in sorted(table(section, kind)):
        if option.endswith("!") and option[:-1] not in block:
            yield block, f"{kind} needs {option[:-1]}"
    if kind == "trusted_networks":
        yield from _trusted_networks(block)
    elif not isinstance(block.get("meta", False), bool | Unresolved):
        yield key_in(block, "meta"), "meta must be true or false"


def _trusted_networks(block: dict[Any, Any]) -> Iterator[tuple[object, str]]:
    users = block.get("trusted_users", {})
    if not isinstance(users, dict | Unresolved):
        yield key_in(block, "trusted_users"), "trusted_users must map addresses to users' ids"
    for network in (*as_list(block.get("trusted_networks")), *as_dict(users)):
        if not isinstance(network, Unresolved) and not _is_network(network):
            yield network, "this is no address, or network such as 192.168.1.0/24"
    for user in (user for listed in as_dict(users).values() for user in as_list(listed)):
        is_group = isinstance(user, dict) and user.keys() == {"group"}
        if not (is_group or isinstance(user, Unresolved) or IS_USER_ID(str(user))):
            yield user, "trusted_users takes a user's id (Settings, People, Users), not a name"
    bypass = block.get("allow_bypass_login", False)
    if not isinstance(bypass, int | float | Unresolved) and str(bypass).lower() not in BOOLEANS:
        yield key_in(block, "allow_bypass_login"), "allow_bypass_login must be true or false"


def _is_network(value: Any) -> bool:
    try:
        return bool(ip_network(value))
    except ValueError:
        return False
