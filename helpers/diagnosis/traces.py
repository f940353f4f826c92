"""The runs of automations and scripts that Core remembers."""

from contextlib import suppress
from datetime import datetime, tzinfo

from helpers.base.errors import UserError
from helpers.compact.tables import short_time
from helpers.diagnosis.history import past_states
from helpers.diagnosis.period import period
from helpers.ha.core import Core, Json
from helpers.house.item_stores import Kind
from helpers.house.items import entities_by_id, id_of
from helpers.house.report import Report
from helpers.house.states import state_or_none
from helpers.references.scan import references

TRACED: tuple[Kind, ...] = ("automation", "script")
MAX_WATCHED = 20  # entities of an automation's triggers
MAX_CHANGES = 6  # of each


def traces(core: Core, name: str | None = None, run_id: str | None = None) -> Report:
    """List the runs, newest first, of all or of one id or entity id; with `run_id`, its steps."""
    runs, known, automation = [], not name, None
    for kind in TRACED:
        entities = entities_by_id(core, kind)
        wanted = name and id_of(kind, name, entities)
        known = known or wanted in entities
        if kind == "automation" and wanted:
            automation = entities.get(wanted)
        for run in core.ws("trace/list", domain=kind):
            if wanted in (None, "", run["item_id"]):
                runs.append({**run, "entity_id": entities.get(run["item_id"], run["item_id"])})
    if not known and not runs:
        raise UserError(f"No automation or script is called {name}.")
    if run_id:
        return _steps(core, runs, run_id)
    zone = core.zone()
    rows = [
        {
            "start": run["timestamp"]["start"],
            "entity_id": run["entity_id"],
            "outcome": run["script_execution"] or run["state"],
            "trigger": run.get("trigger"),
            "last_step": run["last_step"],
            "error": run.get("error"),
            "run_id": run["run_id"],
        }
        for run in runs
    ]
    facts = _circumstances(core, automation, zone) if automation else {}
    return Report(sorted(rows, key=lambda row: row["start"], reverse=True), facts, zone=zone)


def _circumstances(core: Core, entity_id: str, zone: tzinfo) -> Json:
    """Return what is known of an automation that may explain a run that did not happen."""
    state = state_or_none(core, entity_id)
    if not state or state["state"] == "unavailable":
        return {"automation": "not loaded: it is disabled, removed or broken; see ha-api repairs"}

    def time(moment: str) -> str:
        return short_time(datetime.fromisoformat(moment).astimezone(zone))

    triggered = state["attributes"].get("last_triggered")
    config = core.ws("automation/config", entity_id=entity_id)["config"]
    triggers = config.get("triggers", config.get("trigger"))
    facts = {
        "automation": f"{state['state']} since {time(state['last_changed'])}",
        "last_triggered": time(triggered) if triggered else "never",
        "triggers": triggers,
        "for_an_earlier_time": f"ha-replay {entity_id} --from TIME --to TIME",
    }
    named = (found.name for found in references(triggers) if found.kind == "entity")
    watched = [*dict.fromkeys([entity_id, *named])][: MAX_WATCHED + 1]
    with suppress(UserError):  # without a recorder
        series = past_states(core, watched, day := period(zone, None, None, hours=24))
        facts["last_24_hours"] = past = {}
        for name in watched:
            rows = series.get(name, [])[::-1]
            changes = [f"{row['s']} at {time(day.time(row['lu']))}" for row in rows]
            more = [f"and {len(rows) - MAX_CHANGES} before"] * (len(rows) > MAX_CHANGES)
            unrecorded = "not recorded" if rows or state_or_none(core, name) else "does not exist"
            past[name] = ", ".join(changes[:MAX_CHANGES] + more) or unrecorded
    return facts


def _steps(core: Core, runs: list[Json], run_id: str) -> Report:
    run = next((run for run in runs if run["run_id"] == run_id), None)
    if not run:
        raise UserError(f"Core keeps no run {run_id}; by default it keeps the last five of each.")
    trace = core.ws("trace/get", domain=run["domain"], item_id=run["item_id"], run_id=run_id)
    steps = [step for visits in trace["trace"].values() for step in visits]
    rows = [
        {"step": step["path"], "result": step.get("result"), "error": step.get("error")}
        for step in sorted(steps, key=lambda step: step["timestamp"])
    ]
    return Report(rows, {"entity_id": run["entity_id"], "outcome": run["script_execution"]})
