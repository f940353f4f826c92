"""The logs of Core, the Supervisor, the host and add-ons."""

from datetime import datetime

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.words import filter_rows, words
from helpers.checks.core_check import check_log
from helpers.compact.logs import records
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor, has_supervisor
from helpers.house.report import Log
from helpers.secrets.redactor import Redactor

SYSTEM = ("core", "supervisor", "host")
DEFAULT_LINES = 2_000
FROM_A_CHECK = "[a check logs this too; the file may never have been loaded]"


def logs(
    paths: Paths, source: str = "core", pattern: str | None = None, lines: int = DEFAULT_LINES
) -> Log:
    """Return the end of a log. `source` is one of `SYSTEM`, or an add-on's slug or name."""
    if source == "core" and not has_supervisor():
        with Core.from_environment() as core:
            text = "".join(_core_log(core).splitlines(keepends=True)[-lines:])
    else:
        supervisor = Supervisor.from_environment()
        place = source if source in SYSTEM else f"addons/{_slug(supervisor, source)}"
        text = str(supervisor.get(f"/{place}/logs?lines={lines}&no_colors"))
    checked = (message.partition("\n")[0] for message in check_log(paths).messages)
    notes = dict.fromkeys(checked, FROM_A_CHECK)
    if not pattern:
        return Log(text, notes)
    # Masked first, or a pattern could spell a secret out.
    masked = Redactor.for_home(paths).mask_data(text)
    rows = [{"record": f"{time}{rest}\n"} for time, rest in records(masked)]
    return Log("".join(row["record"] for row in filter_rows(rows, pattern, "record")), notes)


def _core_log(core: Core) -> str:
    """Return Core's log file or, if it writes none, the warnings and errors that it remembers."""
    try:
        return str(core.get("/api/error_log"))
    except RefusedError:
        zone = core.zone()
        return "".join(
            f"{datetime.fromtimestamp(entry['timestamp'], zone):%F %T} {entry['level']} "
            f"({entry['count']} from this place) [{entry['name']}] {message}\n{entry['exception']}"
            for entry in reversed(core.ws("system_log/list"))
            for message in entry["message"]
        )


def _slug(supervisor: Supervisor, name: str) -> str:
    addons = {one["slug"]: one.get("name", "") for one in supervisor.get("/addons")["addons"]}
    found = [slug for slug in addons if {*words(name)} <= {*words(f"{slug} {addons[slug]}")}]
    if name not in addons and len(found) != 1:
        raise UserError(f"Name one of these logs: {', '.join(found or [*SYSTEM, *addons])}.")
    return name if name in addons else str(found[0])
