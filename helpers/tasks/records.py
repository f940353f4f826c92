"""What is saved of a task."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from helpers.approvals.request import ApprovalRequest
from helpers.base.paths import Paths

Status = Literal[
    "queued", "running", "completed", "needs_input", "failed", "cancelled", "interrupted"
]
ACTIVE = ("queued", "running")


class Request(Struct):
    """What a running task wants approved."""

    id: str
    text: str  # `content` as plain lines
    expires: float
    approved: bool | None = None
    content: ApprovalRequest = ApprovalRequest("")
    message: str = ""  # what the user said with a denial


class Activity(Struct):
    kind: str
    text: str


class Exchange(Struct, kw_only=True):
    """One prompt, and what came of it. Every text is masked."""

    number: int = 0
    task_id: str
    prompt: str
    created: float
    status: Status = "queued"
    finished: float | None = None
    summary: str = ""
    question: str = ""
    details: str = ""
    attachments: list[str] = []  # names in the images folder
    activity: list[Activity] = []
    request: Request | None = None
    denied: int = 0  # how many of its requests were denied or went unanswered
    change: int | None = None  # its entry in Change Desk
    problems: list[str] = []  # the configuration errors that it brought
    stopping: bool = False


class Task(Struct):
    task_id: str
    agent: str
    title: str
    status: Status
    created: float
    updated: float
    session: str = ""  # the agent's own id of the conversation


def database_file(paths: Paths) -> Path:
    return paths.data / "tasks" / "tasks.sqlite"


def news_folder(paths: Paths) -> Path:
    """Return the folder in which a file is written whenever a task changes."""
    return paths.run / "task-news"
