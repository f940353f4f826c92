"""Core's own check of the files, with the errors that it only logs."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice

from msgspec import Struct

from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor
from helpers.ha.yaml_values import ConfigProblem

# Core joins its messages with newlines, and they have newlines of their own.
MESSAGE_START = re.compile(
    r"\n(?=Invalid config|(?:Integration|Component|Platform|Unknown|Unexpected) error"
    r"|Setup of package|Error |File )"
)
PLACE = re.compile(r" at ([^\s,]+), line (\d+)")
LOGGED = re.compile(r"Invalid config for '[^\x1b\n]*")
MAX_REMEMBERED = 200


class CheckLog(Struct):
    """What our checks have made Core log, about files that it may never have loaded."""

    messages: list[str] = []
    until: float = 0

    def explains(self, entry: Json, message: str) -> bool:
        return entry["timestamp"] <= self.until and message in self.messages


def check_log(paths: Paths) -> CheckLog:
    return read_replaceable(paths.run / "check-log.json", CheckLog) or CheckLog()


def cores_problems(core: Core, paths: Paths) -> list[ConfigProblem]:
    """Run Core's check. Its warnings count as errors, since the integration will not load."""
    was_notified = _is_notified(core)
    before, lines = _log_entries(core), None
    with ExitStack() as stack:
        with suppress(RefusedError):  # an older Core, which cannot stream its log
            lines = stack.enter_context(core.subscription("system_log/subscribe_raw"))
            next(lines)  # what was there already
        verdict = core.check_config()
        logged: list[str] = []
        for key, entry in _log_entries(core).items():
            count = entry["count"] - before.get(key, {}).get("count", 0)
            if count and LOGGED.match(entry["message"][-1]):
                # The list keeps only five messages of a source, whether or not they came just now.
                logged += _invalid_configs(lines, count) if lines else entry["message"][-count:]
                _remember(paths, entry)
    if not was_notified and _is_notified(core):
        core.call("persistent_notification.dismiss", {"notification_id": "invalid_config"})
    errors, warnings = (
        MESSAGE_START.split(verdict[name]) if verdict.get(name) else []
        for name in ("errors", "warnings")
    )
    others = warnings + LOGGED.findall("\n".join(logged))
    return sorted({_problem(one, "fatal") for one in errors} | {_problem(one) for one in others})


def supervisors_problems() -> list[ConfigProblem]:
    """Have the Supervisor run Core's check, which is slow but works while Core is down."""
    log = Supervisor.from_environment().check_core()
    return [_problem(log)] if log else []


def _problem(message: str, kind: str = "core") -> ConfigProblem:
    place = PLACE.search(message)
    text = " ".join(PLACE.sub("", message).split())
    return ConfigProblem(
        place[1] if place else "", int(place[2]) if place else 0, "error", kind, text
    )


def _invalid_configs(batches: Iterator[list[str]], count: int) -> list[str]:
    """Return the next `count` records of the log's stream that tell of an invalid configuration."""
    return list(islice(filter(LOGGED.search, chain.from_iterable(batches)), count))


def _log_entries(core: Core) -> dict[str, Json]:
    """Return the log's entries about the configuration, by their source."""
    with suppress(RefusedError):
        entries = core.ws("system_log/list")
        return {str(one["source"]): one for one in entries if one["name"] == "homeassistant.config"}
    return {}


def _remember(paths: Paths, entry: Json) -> None:
    messages = [*dict.fromkeys([*entry["message"], *check_log(paths).messages])]
    with suppress(OSError):  # a full disk
        log = CheckLog(messages[:MAX_REMEMBERED], entry["timestamp"])
        write_record(paths.run / "check-log.json", log, durable=False)


def _is_notified(core: Core) -> bool:
    """Tell whether Core shows "Invalid config", as it does after a mere check too."""
    return any(
        one["notification_id"] == "invalid_config" for one in core.ws("persistent_notification/get")
    )
