"""Requests to the Supervisor, direct or through its `ha` command: checked, classified, logged."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.ha.supervisor import Supervisor
from helpers.house.action_log import Risk, log_action
from helpers.house.precautions import back_up_before_update, require_valid_config
from helpers.secrets.names import value_needed
from helpers.secrets.redactor import MASK, Redactor
from helpers.secrets.restore import holds_mask, restore_masked

METHODS = ("GET", "POST", "PUT", "DELETE")
PATH = re.compile(r"(/[\w-][\w.-]*)+/?(\?[^\s#]*)?", re.ASCII)
RESTARTS_CORE = re.compile(r"/core/(restart|rebuild)")
UPDATES_CORE = re.compile(r"/(core|os)/update(/.*)?")
# As the API has it, or as the `ha` command orders its words.
UPDATES_ADDON = re.compile(r"(?:/store)?/addons/(?:([^/]+)/update(?:/.*)?|update/([^/]+))")
ONLY_CHECKS = re.compile(r"/core/check|/addons/[^/]+/options/validate")
# What can lose data, lock people out or leave the house without its controller.
DANGEROUS = re.compile(
    r"/(host|os|network|docker|auth|security|mounts)/(?!reload).*"
    r"|/(core|supervisor)/(stop|restart|rebuild|update|repair|options)"
    r"|/core/api/services/(homeassistant/(stop|restart)|hassio/.*)"
    r"|.*/(restore|remove|delete|uninstall|security)(/.*)?"
)

HA_BINARY_VARIABLE = "AGENT_TERMINAL_HA_BINARY"
DEFAULT_HA_BINARY = "/usr/local/libexec/ha"  # off the PATH, where our wrapper has its name
HA_GROUPS = {  # the `ha` command's aliases, by the API's names
    "core": "homeassistant home-assistant ha",
    "addons": "apps app addon add-on add-ons ad",
    "backups": "backup back bk snapshots snapshot snap shot sn",
    "supervisor": "super su",
    "host": "ho",
    "os": "hassos",
}
HA_VERBS = {
    "info": "in inf logs log lg stats status stat list usage changelog help",
    "check": "validate chk ch",
    "restart": "reboot",
    "rebuild": "rb reinstall",
    "update": "upgrade downgrade up down",
    "options": "option opt opts op",
    "remove": "delete del rem rm",
}
FORCE = ("--force", "-f")
HA_FLAGS_WITH_VALUES = ("--log-level", "--version")
HA_FLAGS_REFUSED = ("--endpoint", "--api-token", "--config")


def classify(method: str, path: str) -> Risk:
    """Return whether a request reads, changes something or is dangerous."""
    if method not in METHODS:
        raise UserError(f"The method must be one of {', '.join(METHODS)}.")
    route = _route(path)
    if method == "GET" or (method == "POST" and ONLY_CHECKS.fullmatch(route)):
        return "read"
    return "dangerous" if method == "DELETE" or DANGEROUS.fullmatch(route) else "change"


def supervisor_request(
    paths: Paths, method: str, path: str, body: Any = None, *, force: bool = False
) -> Any:
    risk = classify(method, path)
    if not PATH.fullmatch(path):
        raise UserError(f"{path!r} is not a plain API path, such as /core/info.")
    if re.search(r"/(follow|stream|websocket|download)$", _route(path)):
        raise UserError(f"{path} is a stream or a download, which this command cannot show.")
    supervisor = Supervisor.from_environment()
    request = {"method": method, "path": path, "body": body, "forced": force}
    with log_action(paths, "supervisor-api", risk, request):
        _guard(method, path, force, body.get("backup") if isinstance(body, dict) else None)
        if holds_mask(body):
            body = restore_masked(body, _saved_options(supervisor, path), Redactor.for_home(paths))
        return supervisor.request(method, path, body)


def _saved_options(supervisor: Supervisor, path: str) -> Any:
    """Return what a request to an add-on's options would replace."""
    addon = re.fullmatch(r"(/addons/[^/]+)/options", _route(path))
    return addon and {"options": supervisor.request("GET", f"{addon[1]}/info")["options"]}


def run_ha(paths: Paths, arguments: Sequence[str]) -> int:
    """Run the real `ha`, and return its exit code."""
    binary = Path(os.environ.get(HA_BINARY_VARIABLE) or DEFAULT_HA_BINARY)
    if not binary.exists():
        raise UnreachableError(f"The ha command ({binary}) comes only with the add-on.")
    for argument in arguments:
        if (flag := argument.partition("=")[0]) in HA_FLAGS_REFUSED:
            raise UserError(f"{flag} is not allowed: the token goes only to this Supervisor.")
    method, path = ha_request(arguments)
    with log_action(paths, "ha", classify(method, path), _without_passwords(arguments)) as entry:
        _guard(method, path, bool({*FORCE} & {*arguments}), _backup_flag(arguments))
        if "/update" in path:  # only a restart has such a flag of its own
            arguments = [word for word in arguments if word not in FORCE]
        command = [str(binary), *("--raw-json" if word == "--json" else word for word in arguments)]
        if sys.stdout.isatty():  # a person's screen, where it may prompt
            code = subprocess.call(command)
        else:
            code = _run_masked(command, Redactor.for_home(paths))
        entry["outcome"] = f"failed: exit code {code}" if code else "done"
    return code


def ha_request(arguments: Sequence[str]) -> tuple[str, str]:
    """Guess the method and path behind an `ha` command. An unknown one counts as a change."""
    words = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and before not in HA_FLAGS_WITH_VALUES
    ]
    group = _canonical(words[0], HA_GROUPS) if words else "help"
    verbs = [_canonical(word, HA_VERBS) for word in words[1:]]
    asks_for_help = group == "help" or (
        arguments[-1] in ("--help", "-h") and len(words) == len(arguments) - 1
    )
    only_lists = not verbs and not group.startswith("re")  # but for reload- and refresh-updates
    if asks_for_help or only_lists or verbs[:1] == ["info"]:
        return "GET", f"/{group}"
    return "POST", "/".join(["", group, *verbs[: {"core": 1, "store": 3}.get(group, 2)]])


def _run_masked(command: list[str], redactor: Redactor) -> int:
    """Run a command and print its output masked. An add-on's options often hold passwords.

    A log may be followed, so that goes line by line. Other output is masked whole, since a value
    may stand on the line below its name.
    """
    is_log = any(_canonical(word, {"logs": "log lg"}) == "logs" for word in command[1:])
    with subprocess.Popen(command, stdout=subprocess.PIPE, errors="replace") as process:
        assert process.stdout
        for text in process.stdout if is_log else [process.stdout.read()]:
            print(_masked(text, redactor), end="", flush=True)
    return process.returncode


def _masked(text: str, redactor: Redactor) -> str:
    with suppress(ValueError):
        if text.startswith("{"):
            return json.dumps(redactor.mask_data(json.loads(text))) + "\n"
    return redactor.mask(text)


def _guard(method: str, path: str, force: bool, backup: bool | None) -> None:
    """Check before a restart or an update, and back up before an update that would not."""
    route = _route(path) if method == "POST" else ""
    if RESTARTS_CORE.fullmatch(route) and not force:
        require_valid_config("Not restarted")
    addon = UPDATES_ADDON.fullmatch(route)
    if addon or UPDATES_CORE.fullmatch(route):
        if not force and backup is False:
            raise UserError("Not updated: that would skip the backup (--force overrides).")
        if not force and not addon:
            require_valid_config("Not updated")
        if backup is None:
            back_up_before_update(addon and (addon[1] or addon[2]))


def _backup_flag(arguments: Sequence[str]) -> bool | None:
    values = [word.partition("=")[2] for word in arguments if word.startswith("--backup")]
    return values[-1].lower() not in ("false", "f", "0") if values else None


def _route(path: str) -> str:
    """Return one spelling for all the paths that mean the same."""
    route = path.partition("?")[0].rstrip("/").removeprefix("/v2")
    return re.sub(r"^/apps\b", "/addons", re.sub(r"^/homeassistant\b", "/core", route))


def _canonical(word: str, aliases: dict[str, str]) -> str:
    return next((name for name, others in aliases.items() if word in others.split()), word)


def _without_passwords(arguments: Sequence[str]) -> list[str]:
    shown, hide_next = [], False
    for argument in arguments:
        flag, equals, _ = argument.partition("=")
        secret_flag = flag.startswith("-") and bool(value_needed(flag))
        shown.append(
            MASK if hide_next else f"{flag}={MASK}" if secret_flag and equals else argument
        )
        hide_next = secret_flag and not equals
    return shown
