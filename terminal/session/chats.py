"""Where tasks meet the live terminal."""

from contextlib import suppress

from helpers.agents.events import Conversation
from helpers.agents.registry import ADAPTERS
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.tasks import queue
from helpers.tasks.store import open_store
from terminal.session import saved
from terminal.session.launch import relaunch
from terminal.session.tmux import Tmux, TmuxError
from terminal.session.windows import find_pane


def usual_agent(paths: Paths) -> str:
    """The terminal's, since that is the one that is signed in."""
    chosen = saved.recall(paths, "choice").get("agent", "")
    return chosen if chosen in ADAPTERS else options_or_defaults(paths).agent


def carry_on(tmux: Tmux, task_id: str, prompt: str, *, as_reply: bool) -> None:
    """Refuses while the terminal has the conversation: two writers would fork it."""
    with open_store(tmux.paths) as store:
        task = store.task(task_id)
    live = saved.last_conversation(tmux.paths, task.agent)
    with suppress(TmuxError):
        pane = find_pane(tmux.layout().panes, "agent") if live and live.id == task.session else None
        if pane and pane.agent == task.agent and pane.exit_code is None:
            raise UserError(
                "This chat is open in the terminal. Go on there, or leave it there first."
            )
    queue.carry_on(tmux.paths, task_id, prompt, as_reply=as_reply)


def open_in_terminal(tmux: Tmux, task_id: str) -> None:
    with open_store(tmux.paths) as store:
        task = queue.resting(store, task_id)
    conversation = Conversation(task.session, queue.conversation_of(task))
    saved.remember_conversation(tmux.paths, task.agent, conversation)
    relaunch(tmux, task.agent, resume=True)
