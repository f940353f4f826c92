"""Says what a planned change to the house will do."""

import json
from collections.abc import Callable
from typing import NamedTuple

from helpers.approvals.diffs import diff
from helpers.approvals.request import ApprovalRequest, RequestPart
from helpers.authoring.dashboards import plan_dashboard
from helpers.authoring.organize import plan_organize
from helpers.authoring.plan import Plan
from helpers.authoring.rename import paired, plan_rename
from helpers.authoring.statistics import plan_statistic
from helpers.authoring.ui_helpers import plan_helper
from helpers.changes.core.flows import MENU_CHOICE
from helpers.changes.core.wording import SHOWN_AS_DIFF, sentences
from helpers.ha.core import Json
from helpers.ha.yaml_text import dump


class Planner(NamedTuple):
    tool: str | None  # the MCP tool that does the same as the command
    plan: Callable[..., Plan]  # from Core, the paths, and the tool's arguments
    operands: tuple[str, ...]  # the command's, by the names of those arguments; none for pairs

    def arguments(self, words: list[str]) -> Json:
        """Return what follows the command as the plan takes it. Raises ValueError if in doubt."""
        given: Json = {}
        operands, rest = [], (word for word in words if word != "--json")
        for word in rest:
            name, _, value = word.partition("=")
            if name == "--revision":
                given["revision"] = value or next(rest, "")
            elif word in ("--insert", "--delete", "--allow-unknown"):
                given[word[2:].replace("-", "_")] = True
            elif word.startswith(("--", "@")):  # a file may change before the command runs
                raise ValueError(word)
            else:
                operands.append(json.loads(word) if word.lstrip().startswith("{") else word)
        named = zip(self.operands, operands, strict=False)
        return given | (dict(named) if self.operands else {"renames": paired(operands)})


PLANNERS = {  # by ha-cli's command
    "rename": Planner("rename_entities", plan_rename, ()),
    "dashboard": Planner("set_dashboard", plan_dashboard, ("place", "config")),
    "helper": Planner("set_helper", plan_helper, ("name", "settings")),
    "organize": Planner(
        "organize", lambda core, _, changes: plan_organize(core, changes), ("changes",)
    ),
    "statistic": Planner(
        None,
        lambda core, _, name, hour, value: plan_statistic(core, name, hour, float(value)),
        ("name", "hour", "value"),
    ),
}


def request_for(plan: Plan) -> ApprovalRequest:
    lines, diffs = list(plan.summary), []
    for step in () if plan.summary else plan.steps:
        if step.before and step.after and step.kind not in SHOWN_AS_DIFF:
            lines += sentences(step.title, step.before, step.after)
        else:
            before, after = (_shown(step.kind, side) for side in (step.before, step.after))
            diffs.append(RequestPart("diff", diff(before, after), f"{step.title}, {step.verb}"))
    lines += [f"{entity_id} removed" for entity_id in plan.orphans]
    warnings = plan.warnings + ["Removing an entity cannot be undone."] * bool(plan.orphans)
    text = [RequestPart("text", "\n".join(lines))] * bool(lines)
    notes = [RequestPart("text", "\n".join(warnings), "Note")] * bool(warnings)
    return ApprovalRequest(plan.title, text + diffs + notes)


def _shown(kind: str, settings: Json | None) -> str:
    if settings and kind == "config_entry":
        settings = {k: v for k, v in settings.get("options", settings).items() if k != MENU_CHOICE}
    return dump(settings) if settings else ""
