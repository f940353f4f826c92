"""How `agent-terminal changes` words its results. click drops the colours in a pipe."""

import time
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from helpers.changes.apply import Applied, Offer
    from helpers.changes.diffs import Detail, FileDiff, Summary, UndoPreview
    from helpers.changes.overview import Overview
    from helpers.changes.undo import UndoResult
    from helpers.changes.verdict import Verdict

LINE_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
MAX_STEPS = 50


def overview(found: "Overview") -> str:
    lines = [_heading(entry) for entry in found.entries] or ["There are no checkpoints yet."]
    lines[:0] = [click.style(found.notice, fg="yellow"), ""] if found.notice else []
    if found.older:
        lines.append(f"… and {found.older} older; raise --limit to see them.")
    lines += ["", f"{_files(found.covered)} covered."]
    for group in found.left_out:
        lines.append(f"Not covered, {group.reason}: {_some(group.names, group.count)}")
    return "\n".join(lines)


def detail(found: "Detail") -> str:
    return "\n".join(
        [
            _heading(found.entry),
            *map(_diff, found.files),
            *map(_setting, found.settings),
            *_irreversible(found.irreversible),
        ]
    )


def preview(plan: "UndoPreview") -> str:
    lines = [_heading(plan.entry)]
    lines += [f"  {verb} {name}" for name, verb in list(plan.steps.items())[:MAX_STEPS]]
    if len(plan.steps) > MAX_STEPS:
        lines.append(f"  … and {len(plan.steps) - MAX_STEPS:,} more")
    lines += [f"  not restored: {name}. {why}" for name, why in plan.refused.items()]
    lines += _irreversible(plan.irreversible)
    if plan.overlaps:
        lines += ["", "It overlaps these turns, so some of its changes may be theirs:"]
        lines += map(_heading, plan.overlaps)
    if plan.conflicts:
        lines += ["", "Conflict: the undo would overwrite these later edits."]
        lines += map(_diff, plan.conflicts)
    return "\n".join(lines)


def undone(result: "UndoResult") -> str:
    """Say "Done" only if nothing is left."""
    left = [f"  {name} was not restored. {why}" for name, why in result.refused.items()]
    left += _irreversible(result.irreversible)
    back = f"`agent-terminal changes undo {result.id}` takes it back."
    lines = [f"Partly undone. {back} This is left:", *left] if left else [f"Done. {back}"]
    reload = ["It is not live until Home Assistant is reloaded."]
    return "\n".join(lines + reload * result.needs_reload)


def verdict(found: "Verdict", offer: "Offer") -> str:
    lines = [
        f"new {issue.severity}: {issue} (came with {issue.entry})"
        if issue.is_new
        else f"old {issue.severity}: {issue}"
        for issue in found.issues
    ]
    if found.more:
        lines.append(f"… and {found.more:,} more")
    outcome = {
        "passed": click.style("The check passed.", fg="green"),
        "failed": click.style("The check failed.", fg="red"),
        "incomplete": click.style("The check found no error, but is incomplete.", fg="yellow"),
    }
    return "\n".join([*lines, f"{outcome[found.status]} {found.unchecked}".strip(), *advice(offer)])


def not_working(applied: "Applied") -> list[str]:
    heading = ["Not all that changed is working:"] if applied.not_working else []
    return heading + [f"  {fault}" for fault in applied.not_working]


def advice(offer: "Offer") -> list[str]:
    lines = []
    if offer.can_reload:
        lines.append(
            f"To apply it, `agent-terminal changes reload` calls {', '.join(offer.reloads)}."
        )
    if offer.restart_for and offer.can_restart:
        parts = ", ".join(offer.restart_for)
        lines.append(f"Changes to {parts} need `agent-terminal changes restart`.")
    return lines


def _heading(entry: "Summary") -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time)) if entry.time else "now"
    notes = [entry.agent, entry.state if entry.state != "done" else ""]
    notes += [{"": "", "partly": "partly undone", "fully": "undone"}[entry.undone]]
    notes += [f"overlaps {other}" for other in entry.overlaps]
    aside = f" ({', '.join(filter(None, notes))})" if any(notes) else ""
    files = _some(entry.names, entry.count) or "no changes"
    return f"{click.style(entry.id, bold=True)}  {when}  {entry.title}{aside}  [{files}]"


def _setting(item: "FileDiff") -> str:
    if not item.lines:
        return "\n".join(["", *item.notes])
    body = [click.style(line, fg=LINE_COLOURS.get(line[0])) for line in item.lines]
    return "\n".join(["", click.style(f"{item.name}: {item.kind}", bold=True), *body])


def _irreversible(actions: list[str]) -> list[str]:
    return [f"  cannot be undone: {action}" for action in actions]


def _diff(file: "FileDiff") -> str:
    old = "/dev/null" if file.kind == "created" else f"a/{file.name}"
    new = "/dev/null" if file.kind == "deleted" else f"b/{file.name}"
    head = [click.style(f"--- {old}", bold=True), click.style(f"+++ {new}", bold=True)]
    body = [click.style(line, fg=LINE_COLOURS.get(line[0])) for line in file.lines]
    return "\n".join(["", *head, *file.notes, *body])


def _some(names: list[str], count: int) -> str:
    return ", ".join(names) + (f" and {count - len(names):,} more" if count > len(names) else "")


def _files(count: int) -> str:
    return "1 file is" if count == 1 else f"{count:,} files are"
