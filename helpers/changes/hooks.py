"""Change Desk's part in the start and end of a turn, for the live agent and headless runs alike."""

from typing import TYPE_CHECKING

from helpers import changes
from helpers.agents.events import TurnBegan, TurnEnded
from helpers.base.paths import MAIN_FILE, Paths
from helpers.changes.checkpoints import begin_turn, end_turn, resume_turn, take_unreported_turns
from helpers.changes.coverage import TooLargeError
from helpers.changes.history import open_history
from helpers.changes.view import HistoryView
from helpers.changes.working_tree import is_home

if TYPE_CHECKING:
    from helpers.changes.verdict import Issue

MAX_REPORTED = 15


def before_turn(paths: Paths, agent: str, event: TurnBegan) -> None:
    """Take a checkpoint, and open the turn."""
    if event.by_subagent:
        return  # a subagent works within its parent's turn
    try:
        begin_turn(paths, event.session, agent, event.prompt)
    except TooLargeError:
        if is_home(paths):  # elsewhere the panel says so, and nobody is nagged at each prompt
            raise


def after_turn(paths: Paths, event: TurnEnded) -> str | None:
    """Record and check the turn. Return a prompt, once in a turn, if it broke the configuration."""
    try:
        turn = end_turn(paths, event.session)
    except TooLargeError:
        if is_home(paths):
            raise
        return None
    with open_history(paths) as history:
        turns = [*take_unreported_turns(history, event.session), *filter(None, [turn])]
        changed = {one.id: [change.path for change in history.changes_of(one)] for one in turns}
        to_check = [one.id for one in turns if HistoryView(history).may_break(one)]
    had_main_file = any(MAIN_FILE in files for files in changed.values())
    if not (to_check or (turn and turn.reported)) or not (
        had_main_file or paths.has_configuration()
    ):
        return None
    issues = changes.check.check(paths, min(to_check, default=None)).brought_by(to_check)
    was_sent_back = (
        turn.reported or (event.was_sent_back and not turn.label) if turn else event.was_sent_back
    )
    if was_sent_back or not issues:
        return None
    if turn:
        resume_turn(paths, turn)
    return _complaint(issues, to_check[0])


def _complaint(issues: list["Issue"], turn: int) -> str:
    lines = [f"- {issue.severity}: {issue}" for issue in issues[:MAX_REPORTED]]
    more = [f"- and {len(issues) - MAX_REPORTED} more"] if len(issues) > MAX_REPORTED else []
    return "\n".join(
        [
            "Change Desk checked the Home Assistant configuration. These problems are new:",
            *lines,
            *more,
            "An error is certain to fail, and a warning likely to. Fix them, or tell the user why "
            "not. Do not reload or restart while an error remains. "
            f"`agent-terminal changes check` checks again; `agent-terminal changes undo {turn} "
            "--yes` takes that change back.",
        ]
    )
