"""Change Desk's part in the agents' hooks, for the live agent and for headless runs alike."""

from typing import TYPE_CHECKING, Any

from helpers.base.paths import Paths
from helpers.changes.checkpoints import begin_turn, end_turn, resume_turn
from helpers.changes.coverage import TooLargeError
from helpers.changes.survey import is_home

if TYPE_CHECKING:
    from helpers.changes.verdict import Verdict

Event = dict[str, Any]
MAX_TOLD = 15


def before_turn(paths: Paths, agent: str, event: Event) -> None:
    if "agent_id" in event:
        return  # a subagent works within its parent's turn
    try:
        begin_turn(paths, event["session_id"], agent, event.get("prompt") or "")
    except TooLargeError:
        if is_home(paths):  # elsewhere the panel says so, and nobody is nagged at each prompt
            raise


def after_turn(paths: Paths, agent: str, event: Event) -> Event | None:
    """Sends the agent back to work, once in a turn, if it has broken the configuration."""
    try:
        turn, changes = end_turn(paths, event["session_id"], agent)
    except TooLargeError:
        if is_home(paths):
            raise
        return None
    if not changes and not turn.told:
        return None
    from helpers.changes.needs import matters_to_core

    mattered = [change.path for change in changes if matters_to_core(change.path)]
    is_checkable = (
        "configuration.yaml" in mattered or (paths.config / "configuration.yaml").exists()
    )
    if not is_checkable or not (mattered or turn.told):
        return None
    from helpers.changes.check import check

    verdict = check(paths, turn.id if changes else None)
    was_sent_back = turn.told or (event.get("stop_hook_active") and not turn.label)
    if was_sent_back or not verdict.new_errors:
        return None
    resume_turn(paths, turn)
    return {"decision": "block", "reason": _complaint(verdict, turn.id)}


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
            "--yes` takes this turn back.",
        ]
    )
