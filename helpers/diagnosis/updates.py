"""All that bears on the question whether it is safe to update."""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.compact.tables import short_time
from helpers.diagnosis.repairs import open_repairs
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor, has_supervisor
from helpers.house.states import get_state
from helpers.house.validation import check_config
from helpers.secrets.redactor import Redactor

DEPRECATION = re.compile(r"(?i)deprecat|will (stop working|be removed|break)|no longer supported")
NOTES_CHARACTERS = 8_000  # shared among the pending updates
MAX_PROBLEMS = 10
MIN_FREE_GB = 2  # the Supervisor refuses an update with less
OLD_BACKUP_DAYS = 7


def update_report(core: Core, paths: Paths, entity_id: str | None = None) -> Json:
    """Return the report, with its concerns first. Given an update entity, only its whole notes."""
    if entity_id:
        return _update(core, get_state(core, entity_id))
    parts: dict[str, Callable[[], Any]] = {
        "versions": lambda: _versions(core),
        "check": lambda: _check(core, paths),
        "last_backup": lambda: _last_backup(core),
        "free_gb": lambda: _free_gb(paths),
        "custom_integrations": lambda: _custom_integrations(core, paths),
        "repairs": lambda: [_given(one | {"description": None}) for one in open_repairs(core)],
        "deprecations": lambda: _deprecations(core),
        "pending": lambda: _pending(core, paths),
    }
    core.config()
    report, unread = {}, []
    for name, read in parts.items():
        try:
            report[name] = read()
        except UserError as error:
            unread.append(f"Could not read {name}: {error}")
    return {"concerns": _concerns(report) + unread, **report}


def _concerns(report: Json) -> list[str]:
    backup, versions = report.get("last_backup"), report.get("versions", {})
    breaking = [one for one in report.get("repairs", ()) if one.get("breaks_in")]
    found = {
        "The configuration fails the check.": report.get("check", "passed") != "passed",
        "The Supervisor calls the system unhealthy, and will not update.": versions.get(
            "unhealthy"
        ),
        "There is no backup.": "last_backup" in report and not backup,
        "The last backup is over a week old.": backup and backup["days_ago"] > OLD_BACKUP_DAYS,
        f"Less than {MIN_FREE_GB} GB is free.": report.get("free_gb", MIN_FREE_GB) < MIN_FREE_GB,
        **{f"Breaks in {one['breaks_in']}: {one['title']}": True for one in breaking},
        "The log has deprecation warnings.": report.get("deprecations"),
        "Custom integrations may need updates first.": report.get("custom_integrations"),
    }
    return [concern for concern, applies in found.items() if applies]


def _versions(core: Core) -> Json:
    versions = {"core": core.config()["version"]}
    if has_supervisor():
        supervisor = Supervisor.from_environment()
        info, health = supervisor.get("/info"), supervisor.get("/resolution/info")
        versions |= {"supervisor": info["supervisor"], "os": info.get("hassos")}
        versions |= {name: health[name] for name in ("unhealthy", "unsupported")}
    return _given(versions)


def _check(core: Core, paths: Paths) -> str | list[str]:
    report = check_config(core, paths)
    errors = [row for row in report.rows or () if row["severity"] == "error"]
    problems = [report.facts["core_errors"], *report.facts["failed_to_load"]]
    problems += [str(report.row_format).format_map(row) for row in errors]
    return list(filter(None, problems))[:MAX_PROBLEMS] if report.failed else "passed"


def _last_backup(core: Core) -> Json | None:
    backups = [one for one in core.ws("backup/info")["backups"] if one["homeassistant_included"]]
    if not backups:
        return None
    last = max(backups, key=lambda one: datetime.fromisoformat(one["date"]))
    made = datetime.fromisoformat(last["date"]).astimezone(core.zone())
    return {
        "time": f"{short_time(made)} {core.zone()}",
        "days_ago": (datetime.now(UTC) - made).days,
        "locations": sorted(last["agents"]),
    }


def _free_gb(paths: Paths) -> float:
    """In the add-on, the config folder is on the disk that also takes images and backups."""
    if not paths.has_configuration():
        raise UserError("the config folder is not at hand.")
    return round(shutil.disk_usage(paths.config).free / 2**30, 1)


def _custom_integrations(core: Core, paths: Paths) -> dict[str, str]:
    """Return their versions, by domain."""
    found = {}
    for file in sorted(paths.config.glob("custom_components/*/manifest.json")):
        found[file.parent.name] = "not loaded"
        with suppress(OSError, ValueError, LookupError, TypeError):
            found[file.parent.name] = f"{json.loads(file.read_bytes())['version']}, not loaded"
    loaded = [one for one in core.ws("manifest/list") if not one["is_built_in"]]
    return found | {one["domain"]: str(one.get("version")) for one in loaded}


def _deprecations(core: Core) -> list[str]:
    messages = (message for entry in core.ws("system_log/list") for message in entry["message"])
    return list(dict.fromkeys(filter(DEPRECATION.search, messages)))


def _pending(core: Core, paths: Paths) -> list[Json]:
    states = [one for one in core.states() if one["entity_id"].startswith("update.")]
    updates = [_update(core, state) for state in states if state["state"] == "on"]
    mask = Redactor.for_home(paths).mask_data
    for update in updates:
        if len(notes := update.get("notes", "")) > (room := NOTES_CHARACTERS // len(updates)):
            rest = f"[cut; all: ha-toolbox updates {update['entity_id']}]"
            update["notes"] = f"{mask(notes)[:room]} {rest}"
    return updates


def _update(core: Core, state: Json) -> Json:
    about, notes = state["attributes"], None
    if "latest_version" not in about:
        raise UserError(f"{state['entity_id']} is not an update entity.")
    with suppress(RefusedError):  # few have more than a summary
        notes = core.ws("update/release_notes", entity_id=state["entity_id"])
    return _given(
        {
            "entity_id": state["entity_id"],
            "title": about.get("title") or about.get("friendly_name"),
            "version": f"{about['installed_version']} to {about['latest_version']}",
            "url": about.get("release_url"),
            "notes": (notes or about.get("release_summary") or "").strip(),
        }
    )


def _given(values: Json) -> Json:
    return {name: value for name, value in values.items() if value}
