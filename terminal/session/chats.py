"""Moves a task's conversation to the terminal and back. Two writers would fork it."""

from contextlib import suppress
from pathlib import Path

from helpers.agents.events import Conversation
from helpers.agents.registry import ADAPTERS
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.tasks import queue
from helpers.tasks.records import Task
from helpers.tasks.store import open_store
from terminal.protocol import IN_A_TURN
from terminal.session import saved
from terminal.session.launch import relaunch
from terminal.session.polling import poll
from terminal.session.status import read_agent
from terminal.session.tmux import Pane, Tmux, TmuxError
from terminal.session.windows import find_pane

EMPTY_PROMPT_COLUMN = 2  # where the cursor stands, after the prompt's sign
EXIT_S = 5


def usual_agent(paths: Paths) -> str:
    """Return the terminal's agent, since that is the one that is signed in."""
    chosen = saved.recall(paths, "choice").get("agent", "")
    return chosen if chosen in ADAPTERS else options_or_defaults(paths).agent


def continue_task(tmux: Tmux, task_id: str, prompt: str, *, as_reply: bool) -> None:
    """Queue another prompt, and take the conversation back from the terminal if it is there."""
    task = queue.check_next_prompt(tmux.paths, task_id, prompt, as_reply=as_reply)
    with suppress(TmuxError):  # there is no session
        pane = find_pane(tmux.layout().panes, "agent")
        if pane and pane.agent == task.agent and pane.pid and pane.exit_code is None:
            _take_back(tmux, pane, task)
    queue.add_prompt(tmux.paths, task_id, prompt, as_reply=as_reply)


def open_in_terminal(tmux: Tmux, task_id: str) -> None:
    with open_store(tmux.paths) as store:
        task = queue.inactive_task(store, task_id)
    conversation = Conversation(task.session, queue.conversation_of(task))
    saved.remember_conversation(tmux.paths, task.agent, conversation)
    relaunch(tmux, task.agent, resume=True)


def _take_back(tmux: Tmux, pane: Pane, task: Task) -> None:
    """Restart the terminal's agent without the conversation, unless that would lose something."""
    last, process = saved.last_conversation(tmux.paths, task.agent), Path("/proc", pane.pid)
    is_current = bool(last and last.id == task.session)
    # After /new, Codex tells us nothing until the next prompt, and keeps the old one locked.
    if not is_current and not _has_open(process, Path(queue.conversation_of(task))):
        return
    (column,) = tmux.run(["display", "-p", "-t", pane.id, "#{cursor_x}"])
    state = read_agent(tmux, pane).state
    has_draft = state == "idle" and int(column) > EMPTY_PROMPT_COLUMN
    if has_draft or state in IN_A_TURN:
        raise UserError(
            "This chat is open in the terminal, where the agent is busy or has an unsent prompt."
            " Finish there first."
        )
    relaunch(tmux, resume=not is_current)
    poll(lambda: not (process / "exe").exists(), EXIT_S)


def _has_open(process: Path, file: Path) -> bool:
    with suppress(OSError):  # it has just ended
        return any(link.resolve() == file.resolve() for link in (process / "fd").iterdir())
    return False
