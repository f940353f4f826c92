"""The operations of Chats, and of the integration's task actions."""

from msgspec import Struct

from helpers.base.paths import Paths
from helpers.tasks import announce, queue, views
from helpers.tasks.records import Status
from terminal.session import chats
from terminal.session.tmux import Tmux

# For the queue's supervisor, which loads this module only once there are tasks.
supervise, announce_results = queue.supervise, announce.announce_results


class NewTask(Struct, forbid_unknown_fields=True):
    prompt: str
    agent: str = ""  # by default, the terminal's


class TaskId(Struct, forbid_unknown_fields=True):
    task_id: str


class NextPrompt(TaskId):
    prompt: str


class TaskAnswer(Struct, forbid_unknown_fields=True):
    request: str
    approve: bool
    message: str = ""  # for the agent, with a denial


class TaskStatus(Struct):
    task_id: str
    status: Status = "queued"


def start(paths: Paths, request: NewTask) -> TaskStatus:
    """Queue a new task."""
    return TaskStatus(queue.start(paths, request.agent or chats.usual_agent(paths), request.prompt))


def continue_(tmux: Tmux, request: NextPrompt) -> TaskStatus:
    """Queue another prompt for a task."""
    chats.continue_task(tmux, request.task_id, request.prompt, as_reply=False)
    return TaskStatus(request.task_id)


def reply(tmux: Tmux, request: NextPrompt) -> TaskStatus:
    """Queue the answer to a task's question."""
    chats.continue_task(tmux, request.task_id, request.prompt, as_reply=True)
    return TaskStatus(request.task_id)


def cancel(paths: Paths, request: TaskId) -> TaskStatus:
    """Cancel a task that is queued or running."""
    queue.cancel(paths, request.task_id)
    return TaskStatus(request.task_id, views.get_task(paths, request.task_id).status)


def get(paths: Paths, request: TaskId) -> views.TaskDetail:
    """Return a task with its exchanges."""
    return views.get_task(paths, request.task_id)


def list_(paths: Paths, request: views.TaskQuery) -> views.TaskPage:
    """Return a page of tasks."""
    return views.list_tasks(paths, request)


def delete(paths: Paths, request: TaskId) -> None:
    """Remove a task from the list."""
    queue.delete(paths, request.task_id)


def answer(paths: Paths, request: TaskAnswer) -> None:
    """Approve or deny a task's request."""
    queue.answer(paths, request.request, approve=request.approve, message=request.message)


def open_(tmux: Tmux, request: TaskId) -> None:
    """Restart the terminal's agent on a task's conversation."""
    chats.open_in_terminal(tmux, request.task_id)
