"""The session's own part in the agent's hooks. `terminal.hook` says which runs when."""

from typing import Any

from helpers.base.paths import Paths
from terminal.session import marks
from terminal.session.prefix import dispatch_command

Event = dict[str, Any]


def catch_dispatch(paths: Paths, agent: str, event: Event) -> Event | None:
    """The backstop for a `,,` line that the page never saw."""
    marks.mark(paths, "prompt")
    command = dispatch_command(event["prompt"])
    if command is None:
        return None
    from helpers.agents.registry import ADAPTERS

    try:
        from terminal.session.dispatch import run_and_report
        from terminal.session.leftover import clear_later
        from terminal.session.tmux import Tmux

        tmux = Tmux(paths)
        report = run_and_report(tmux, command)
        if ADAPTERS[agent].restores_refused_prompt:
            clear_later(tmux)
    except Exception as error:  # whatever went wrong, the line must not go on to the model
        report = f"The command was not run: {error}"
    return ADAPTERS[agent].refuse_prompt(report)


def note_conversation(paths: Paths, agent: str, event: Event) -> None:
    """Subagents and a TUI that nobody has spoken to have no conversation worth resuming."""
    if (
        event.get("transcript_path")
        and "agent_id" not in event
        and event.get("source") != "startup"
    ):
        conversation = marks.Conversation(event["session_id"], event["transcript_path"])
        marks.remember_conversation(paths, agent, conversation)


def note_turn_end(paths: Paths, agent: str, event: Event) -> None:
    marks.mark(paths, "tool-ends")
