"""Home Assistant's repairs, in the words that Settings shows."""

import re

from helpers.ha.core import Core, Json
from helpers.house.report import Report

SEVERITIES = ("critical", "error", "warning")


def repairs(core: Core) -> Report:
    return Report(open_repairs(core))


def open_repairs(core: Core) -> list[Json]:
    """Return those that are not ignored, gravest first."""
    issues = [one for one in core.ws("repairs/list_issues")["issues"] if not one["ignored"]]
    if not issues:
        return []
    domains = sorted({issue["domain"] for issue in issues})
    asked = {"language": "en", "category": "issues", "integration": domains}
    texts = core.ws("frontend/get_translations", **asked)["resources"]
    issues.sort(key=lambda issue: SEVERITIES.index(issue["severity"] or "warning"))
    return [_row(issue, texts) for issue in issues]


def _row(issue: Json, texts: dict[str, str]) -> Json:
    key = issue["translation_key"] or issue["issue_id"]
    prefix = f"component.{issue['domain']}.issues.{key}."
    values = issue["translation_placeholders"] or {}

    def text(ending: str) -> str:
        """Return the first such text. That of a repair with a fix is in the fix's first step."""
        found = (texts[n] for n in texts if n.startswith(prefix) and n.endswith(ending))
        template = texts.get(prefix + ending) or next(found, "")
        return " ".join(
            re.sub(r"\{(\w+)\}", lambda m: str(values.get(m[1], m[0])), template).split()
        )

    return {
        "severity": issue["severity"],
        "integration": issue["issue_domain"] or issue["domain"],
        "breaks_in": issue["breaks_in_ha_version"],
        "title": text("title") or key.replace("_", " "),
        "description": text("description") or values,
    }
