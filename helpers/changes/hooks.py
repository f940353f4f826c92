"""Change Desk's part in the agents' hooks, for the live agent and for headless runs alike."""

from typing import TYPE_CHECKING

from helpers.agents.events import TurnBegan, TurnEnded
from helpers.base.paths import MAIN_FILE, Paths
from helpers.changes.checkpoints import begin_turn, end_turn, resume_turn, take_over_cut_off_turns
from helpers.changes.coverage import TooLargeError
from helpers.changes.needs import matters_to_core
from helpers.changes.survey import is_home

if TYPE_CHECKING:
    from helpers.changes.verdict import Verdict

MAX_TOLD = 15


def before_turn(paths: Paths, agent: str, event: TurnBegan) -> None:
    """Take the checkpoint that the turn's changes are compared with."""
    if event.by_subagent:
        return  # a subagent works within its parent's turn
    try:
        begin_turn(paths, event.session, agent, event.prompt)
    except TooLargeError:
        if is_home(paths):  # elsewhere the panel says so, and nobody is nagged at each prompt
            raise


def after_turn(paths: Paths, agent: str, event: TurnEnded) -> str | None:
    """Record and check the turn. Return a prompt, once in a turn, if it broke the configuration."""
    try:
        turn, changes = end_turn(paths, event.session, agent)
    except TooLargeError:
        if is_home(paths):
            raise
        return None
    turns = [*take_over_cut_off_turns(paths, turn.session), (turn, changes)]
    first = next((one for one, made in turns if any(matters_to_core(c.path) for c in made)), None)
    had_main_file = any(change.path == MAIN_FILE for change in changes)
    if not (first or turn.told) or not (had_main_file or paths.has_configuration()):
        return None
    from helpers.changes.check import check  # most turns are spared its imports

    verdict = check(paths, first.id if first else None)
    was_sent_back = turn.told or (event.was_sent_back and not turn.label)
    if was_sent_back or not first or not verdict.new_errors:
        return None
    resume_turn(paths, turn)
    return _complaint(verdict, first.id)


def _complaint(verdict: "Verdict", turn: int) -> str:
    errors = verdict.new_errors
    lines = [f"- {error}" for error in errors[:MAX_TOLD]]
    more = [f"- and {len(errors) - MAX_TOLD} more"] if len(errors) > MAX_TOLD else []
    return "\n".join(
        [
            "Change Desk checked the Home Assistant configuration. These problems are new:",
            *lines,
            *more,
            "Fix them, or tell the user why not. Do not reload or restart while they remain. "
            f"`agent-terminal changes check` checks again; `agent-terminal changes undo {turn} "
            "--yes` takes that change back.",
        ]
    )
