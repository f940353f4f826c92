"""Every message between the page and the server. `static/link/protocol.ts` is generated from it.

The page opens `socket?page=ID&cols=N&rows=N&view=VIEW`, with the key from its first response as the
subprotocol. Only `Hello` means that it is connected, because Home Assistant's ingress accepts a
socket before it has reached us.

Binary frames from the server are terminal output. Binary frames from the page are an opcode,
a 32-bit big-endian number and a payload. Text frames are JSON, told apart by `type`.
"""

import struct
from enum import IntEnum
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from helpers.approvals.request import ApprovalRequest
from helpers.base.errors import UserError

MAX_FRAME_BYTES = 4 << 20
ECHO_WAIT_MS = 50  # a program that echoes has done so by then
Columns = Annotated[int, Meta(ge=2, le=1000)]
Rows = Annotated[int, Meta(ge=1, le=500)]
Id = Annotated[str, Meta(pattern=r"\A[0-9a-zA-Z-]{1,40}\Z")]
View = Annotated[str, Meta(pattern=r"\A(agent|shell|new-shell|@[0-9]{1,9})\Z")]
Topic = Literal["accounts", "desk", "desktop", "mall-cop", "settings", "tasks"]


class Opcode(IntEnum):
    KEYS = 0  # typed bytes; the number counts up from 1 for the life of the page
    PASTE = 1  # UTF-8 text, numbered along with KEYS
    REPORT = 2  # what the terminal says by itself (mouse, focus, replies); never sent again
    DRAWN = 3  # the number is how many more bytes of output the page has drawn


class Frame(NamedTuple):
    opcode: Opcode
    number: int
    payload: bytes


class Greeting(Struct):
    """The socket's query string."""

    page: Id
    cols: Columns
    rows: Rows
    view: View = "agent"


class Message(Struct, tag=str.lower):
    pass


# From the page


class Resize(Message):
    cols: Columns
    rows: Rows


class Claim(Message):
    """Size the window for this viewer, as typing does."""


class Show(Message):
    view: View


class Repaint(Message):
    """Ask for the whole screen again."""


class Close(Message):
    """Close a window. If a program runs in it, that takes `force`; the answer is `Busy`."""

    view: View
    force: bool = False


class Launch(Message):
    """Start the agent anew, ending the one that runs. An agent that is missing is installed."""

    agent: str
    resume: bool


class Send(Message):
    """Put files and text into a prompt. Safe to repeat; answered by a `Receipt`."""

    id: Id
    view: View
    text: str = ""
    files: Annotated[list[str], Meta(max_length=20)] = []  # names returned by `upload`
    submit: bool = True
    quoted: bool = False  # the user did not write it, so the agent may mark it as pasted


class Withdraw(Message):
    """Take back a `Send`, unless it has arrived. The `Receipt` says which."""

    id: Id


class Answer(Message):
    """Approve or deny a dialog, if it is still the one that shows."""

    dialog: str
    approve: bool


class Choose(Message):
    """Pick a choice of a question or a menu, if it is still the one that shows."""

    dialog: str
    key: str


class Seen(Message):
    """Whether the page is in sight. It counts as hidden until it says so."""

    visible: bool


class Ping(Message):
    """Asks for a `Beat` now."""


class Subscribe(Message):
    """Ask for a `Changed` whenever one of these topics changes. Replaces the last list."""

    topics: set[Topic]


PageMessage = (
    Resize
    | Claim
    | Show
    | Repaint
    | Close
    | Launch
    | Send
    | Withdraw
    | Answer
    | Choose
    | Seen
    | Ping
    | Subscribe
)

# From the server

AgentState = Literal[
    "starting",
    "setup",  # it has drawn something, such as a sign-in screen, but not its prompt
    "stalled",  # it has drawn nothing
    "idle",
    "working",
    "approval",
    "question",  # a menu or a question that is not an approval
    "running",  # an --agent-command, which tells us no more
    "exited",
    "missing",
]
IN_A_TURN = ("working", "approval", "question")


class Choice(Struct):
    key: str
    label: str
    detail: str


class Dialog(Struct):
    """A request for approval or, with `choices`, a question or a menu."""

    id: str
    request: ApprovalRequest
    choices: list[Choice]


class Agent(Struct):
    name: str
    label: str
    launch: str  # changes with each process
    pid: int | None
    state: AgentState
    detail: str = ""  # why it is not running
    dialog: Dialog | None = None


class TmuxWindow(Struct):
    id: str
    role: Literal["agent", "shell", "dispatch"]
    cols: int
    rows: int
    dispatch: str = ""  # the id of the `Send` that started it
    command: str = ""
    exit_code: int | None = None
    seconds: float | None = None


class TaskRequest(Struct):
    """The approval that a background task waits for."""

    task_id: str
    title: str  # the task's
    id: str
    request: ApprovalRequest  # masked


class State(Message):
    agent: Agent
    agents: dict[str, str]  # the labels of those that can be launched, by name
    windows: list[TmuxWindow]
    session: str  # changes when tmux starts anew, and all that ran in it has gone
    lost: str = ""  # what was cut short then
    view: str = ""  # the id of the window that this viewer shows
    problem: str = ""  # a fault of ours that the user should know of
    task_request: TaskRequest | None = None
    changes: str = ""  # differs whenever the line about the latest change may; empty for none
    desktop: bool = False  # whether the option claude_desktop is on


class Hello(Message):
    """Input up to `settled` has arrived, and input past `written` has not.

    They differ only when the server was killed as it passed input on.
    """

    settled: int
    written: int
    build: str  # the page's version
    state: State


class Settled(Message):
    """Input up to `number` has been with the program long enough for its echo to precede this."""

    number: int


class Beat(Message):
    """Sent every second, so that the page notices a silent link."""


class Receipt(Message):
    id: str
    outcome: Literal["delivered", "dispatched", "held", "failed", "withdrawn"]
    reason: str = ""


class Problem(Message):
    """A refusal. It precedes a close too, since ingress loses close codes."""

    message: str


class Busy(Message):
    """A window was not closed, because this program runs in it."""

    view: str
    program: str


class Changed(Message):
    """A subscribed topic has changed. The page fetches what it shows of it again."""

    topic: Topic


ServerMessage = Hello | State | Settled | Beat | Receipt | Problem | Busy | Changed

HEADER = struct.Struct(">BI")
_requests: msgspec.json.Decoder[PageMessage] = msgspec.json.Decoder(PageMessage)


def parse(data: bytes | str) -> Frame | PageMessage:
    try:
        if isinstance(data, str):
            return _requests.decode(data)
        opcode, number = HEADER.unpack_from(data)
        return Frame(Opcode(opcode), number, data[HEADER.size :])
    except (ValueError, msgspec.DecodeError, struct.error, RecursionError) as error:
        raise UserError(f"Malformed message: {error}") from error
