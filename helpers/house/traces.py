"""The runs of automations and scripts that Core remembers."""

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json
from helpers.house.item_stores import Kind
from helpers.house.items import entities_by_id, id_of
from helpers.house.report import Report

TRACED: tuple[Kind, ...] = ("automation", "script")


def traces(core: Core, name: str | None = None, run_id: str | None = None) -> Report:
    """List the runs, newest first, of all or of one id or entity id; with `run_id`, its steps."""
    runs, known = [], not name
    for kind in TRACED:
        entities = entities_by_id(core, kind)
        wanted = name and id_of(kind, name, entities)
        known = known or wanted in entities
        for run in core.ws("trace/list", domain=kind):
            if wanted in (None, "", run["item_id"]):
                runs.append({**run, "entity_id": entities.get(run["item_id"], run["item_id"])})
    if not known and not runs:
        raise UserError(f"No automation or script is called {name}.")
    if run_id:
        return _steps(core, runs, run_id)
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
    return Report(sorted(rows, key=lambda row: row["start"], reverse=True))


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
