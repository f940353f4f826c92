"""What the line under the terminal says: the latest turn's changes, and what is left to do."""

from typing import Literal

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.diffs import Summary, summarise
from helpers.changes.history import open_history
from helpers.changes.masking import redactor_for
from helpers.changes.repair import current_notice
from helpers.changes.signals import current_problem
from helpers.changes.verdict import CheckState, digest_of
from helpers.changes.view import HistoryView


class StatusLine(Struct):
    problem: str  # why there are no checkpoints, or what a repair has lost
    entry: Summary | None = None
    verdict: Literal["", "passed", "failed", "incomplete"] = ""  # empty if it is out of date
    is_applied: bool = True


def status_line(paths: Paths) -> StatusLine:
    if problem := current_problem(paths):
        return StatusLine(problem)
    try:
        with open_history(paths) as history:
            view, state = HistoryView(history), CheckState.load(history)
            ended = (one for one in view.recorded if one.stop is not None)
            entry = next((one for one in ended if one.kind in ("turn", "tool")), None)
            is_fresh = state.verdict and state.verdict.digest == digest_of(view)
            return StatusLine(
                current_notice(history),
                entry and summarise(view, entry, redactor_for(history)),
                state.verdict.status if state.verdict and is_fresh else "",
                is_applied=not state.due,
            )
    except UserError as error:
        return StatusLine(str(error))
