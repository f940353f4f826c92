"""What Mall Cop is given of the monitor's findings, and what plain rules make of them."""

from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec import Struct

from helpers.monitor.findings import Finding, Observation

MAX_FINDINGS = 60
MAX_POINTS = 6
CHRONIC_S = 86_400


class Sections(Struct):
    summary: str
    acute: list[str]
    chronic: list[str]
    changed: list[str]
    agent_can_fix: list[str]
    needs_a_person: list[str]


class OpenFindings(Struct):
    """The findings that were open at a review."""

    titles: dict[str, str]  # by key
    unlisted: list[str]


def open_findings(observation: Observation) -> OpenFindings:
    return OpenFindings({one.key: one.title for one in _open(observation)}, observation.unlisted)


def as_data(observation: Observation, last: Sections | None, seen: OpenFindings | None) -> str:
    """Return the evidence as JSON with no angle bracket, so nothing in it can close its fence."""
    findings = _open(observation)
    appeared, gone = _differences(observation, seen) if seen else ([], [])
    evidence = {
        "observed": datetime.fromtimestamp(observation.time).isoformat(timespec="minutes"),
        "facts": observation.facts,
        "sources_not_read": observation.unread,
        "findings": [
            {
                "title": one.title,
                "detail": one.detail,
                "category": one.category,
                "risk": one.risk,
                "count": one.count,
                "hours_open": round((observation.time - one.since) / 3_600, 1),
                "first_seen_after_change": one.after_change and one.after_change.id,
            }
            for one in findings[:MAX_FINDINGS]
        ],
        "findings_not_listed": len(findings[MAX_FINDINGS:]) + len(observation.unlisted),
        "last_review": last,
        "new_since_last_review": _shortened(appeared),
        "gone_since_last_review": _shortened(gone),
    }
    return msgspec.json.encode(evidence).decode().replace("<", "\\u003c").replace(">", "\\u003e")


def by_rules(observation: Observation, seen: OpenFindings | None) -> Sections:
    """Write the review by fixed rules, for when no consultant does."""
    problems = observation.problems
    noise = [one for one in _open(observation) if one.risk == "low"]
    is_chronic = {one.key: observation.time - one.since >= CHRONIC_S for one in _open(observation)}
    acute = [one for one in problems if one.risk == "critical" or not is_chronic[one.key]]
    chronic = [one for one in (*problems, *noise) if is_chronic[one.key] and one not in acute]
    critical = sum(one.risk == "critical" for one in problems)
    summary = [
        f"Findings that need attention: {len(problems)}, of which {critical} critical."
        if problems
        else "Nothing that was read needs attention.",
        f"Connectivity findings of low risk: {len(noise)}." * bool(noise),
        f"Findings not listed: {len(observation.unlisted):,}." * bool(observation.unlisted),
        f"Not read: {', '.join(observation.unread)}." * bool(observation.unread),
    ]
    changed = ["This is the first review."]
    if seen:
        appeared, gone = _differences(observation, seen)
        changed = _shortened(f"New: {t}" for t in appeared) + _shortened(f"Gone: {t}" for t in gone)
    return Sections(
        " ".join(filter(None, summary)),
        _shortened(one.title for one in acute),
        _shortened(one.title for one in chronic),
        changed,
        _shortened(one.title for one in problems if one.category == "configuration"),
        _shortened(one.title for one in problems if one.category != "configuration"),
    )


def _open(observation: Observation) -> list[Finding]:
    return [one for one in observation.findings if one.status != "resolved"]


def _differences(observation: Observation, before: OpenFindings) -> tuple[list[str], list[str]]:
    def only_in(this: OpenFindings, other: OpenFindings) -> list[str]:
        known = {*other.titles, *other.unlisted}
        return [title for key, title in this.titles.items() if key not in known]

    now = open_findings(observation)
    return only_in(now, before), only_in(before, now)


def _shortened(texts: Iterable[str]) -> list[str]:
    every = list(texts)
    if len(every) <= MAX_POINTS:
        return every
    return [*every[: MAX_POINTS - 1], f"and {len(every) - MAX_POINTS + 1} more"]
