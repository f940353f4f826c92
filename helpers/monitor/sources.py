"""Reads each source of findings. Nothing here changes anything in Home Assistant."""

import re
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from hashlib import sha1

from helpers.base.paths import Paths
from helpers.checks.core_check import CheckLog, check_log
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor, has_supervisor
from helpers.house.status import core_mcp_status
from helpers.monitor import triage
from helpers.monitor.findings import Category, Finding, Risk, Source

QUIET_S = 3_600  # Core lists a log entry until it restarts; one this old has stopped recurring
MAX_TEXT = 4_000  # read of one message
# What differs between two reports of one trouble: ids, addresses, counts and times.
VARYING = re.compile(r"\b(?:0x)?[0-9a-f]{2}(?:[:-]?[0-9a-f]{2}){3,}\b|\b[0-9A-Z]{26}\b|\d+", re.I)
# It speaks only of requests that were refused, and whoever asked has been told.
CALLERS_FAULT = "homeassistant.components.websocket_api.http.connection"
# Core logs this on a mere check too. While it is true, a repair says the same.
ALSO_A_REPAIR = re.compile(r"^(Automation|Script|Unnamed \w+)\b.* and has been disabled", re.S)

Facts = dict[str, str]


def read_api(core: Core, facts: Facts) -> Iterator[Finding]:
    started = time.monotonic()
    config = core.config()
    milliseconds = (time.monotonic() - started) * 1_000
    facts["Core"] = f"{config['version']}, answers in {milliseconds:.0f} ms"
    for mode in ("recovery_mode", "safe_mode"):
        if config.get(mode):
            title = f"Home Assistant is in {mode.replace('_', ' ')}"
            yield make_finding("api", mode, title, "", ("system", "critical"))


def read_entities(core: Core, facts: Facts) -> Iterator[Finding]:
    states = core.states()
    failing = [(state, verdict) for state in states if (verdict := triage.classify_entity(state))]
    facts["Entities"] = f"{len(states):,}, of which {len(failing):,} unavailable or unknown"
    for state, verdict in failing:
        entity_id, attributes = state["entity_id"], state["attributes"]
        title = f"{attributes.get('friendly_name') or entity_id} is {state['state']}"
        orphan = ", which no integration provides at present" if attributes.get("restored") else ""
        since = datetime.fromisoformat(state["last_changed"]).timestamp()
        yield make_finding("entities", entity_id, title, f"{entity_id}{orphan}", verdict, since)


def read_logs(ours: CheckLog, core: Core, facts: Facts) -> Iterator[Finding]:
    for entry in core.ws("system_log/list"):
        if entry["timestamp"] > time.time() - QUIET_S and entry["name"] != CALLERS_FAULT:
            cause = str(entry["exception"]).strip().rpartition("\n")[2][:MAX_TEXT]
            messages = [one[:MAX_TEXT] for one in entry["message"] if not ours.explains(entry, one)]
            # One line of code may speak of several things: a lamp now, a lock next.
            for message in filter(lambda text: not ALSO_A_REPAIR.search(text), messages):
                text = f"{entry['name']} {message} {cause}"
                detail = f"{entry['level']} from {entry['name']}. {cause}".strip()
                verdict, since = triage.classify_message(text), entry["first_occurred"]
                finding = make_finding(
                    "logs", VARYING.sub("#", text), message, detail, verdict, since
                )
                finding.count = max(entry["count"] // len(messages), 1)
                yield finding


def read_repairs(core: Core, facts: Facts) -> Iterator[Finding]:
    for issue in core.ws("repairs/list_issues")["issues"]:
        if not issue["ignored"]:
            what = str(issue["translation_key"] or issue["issue_id"]).replace("_", " ")
            values = (issue["translation_placeholders"] or {}).items()
            detail = "; ".join(f"{name}: {value}" for name, value in values if name != "edit")
            category, _ = triage.classify_message(what)
            yield make_finding(
                "repairs",
                f"{issue['domain']} {issue['issue_id']}",
                f"Repair for {issue['issue_domain'] or issue['domain']}: {what}",
                detail[:MAX_TEXT],
                (category, "critical" if issue["severity"] == "critical" else "review"),
                datetime.fromisoformat(issue["created"]).timestamp(),
            )


def read_mcp(core: Core, facts: Facts) -> Iterator[Finding]:
    """Check Core's own MCP server. Ours runs only within an agent, and costs 70 MB to try."""
    status = core_mcp_status(core)
    facts["MCP"] = f"{status.state} ({status.detail})"
    if status.state == "fails":
        title = "Home Assistant's MCP server fails"
        yield make_finding("mcp", "core", title, status.detail, ("configuration", "review"))


def read_supervisor() -> Iterator[Finding]:
    if not has_supervisor():
        return
    health = Supervisor.from_environment().get("/resolution/info")
    if not isinstance(health, dict):
        raise RefusedError("The Supervisor's answer is not a health report.", 0)
    for reason in health.get("unhealthy", ()):
        title = f"The system is unhealthy: {reason}"
        yield make_finding("supervisor", title, title, "", ("system", "critical"))
    for issue in health.get("issues", ()):
        title = f"The Supervisor reports: {issue['type'].replace('_', ' ')}"
        detail = f"{issue.get('context', '')} {issue.get('reference') or ''}".strip()
        yield make_finding("supervisor", f"{title} {detail}", title, detail, ("system", "review"))


def make_finding(
    source: Source,
    identity: str,
    title: str,
    detail: str,
    verdict: tuple[Category, Risk],
    since: float | None = None,
) -> Finding:
    """Return a finding whose key stays the same for as long as `identity` does."""
    key = sha1(f"{source} {identity}".encode(errors="replace")).hexdigest()[:12]
    return Finding(key, source, title, detail, *verdict, since or time.time())


def in_core(paths: Paths) -> dict[Source, Callable[[Core, Facts], Iterator[Finding]]]:
    """Return the sources that need a running Core."""
    logs = partial(read_logs, check_log(paths))
    return {"entities": read_entities, "logs": logs, "repairs": read_repairs, "mcp": read_mcp}
