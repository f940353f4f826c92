"""Our own tmux server: how to reach it, and what is in it. Every call here blocks."""

import hashlib
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

import libtmux
import msgspec
from libtmux.common import has_lt_version

from helpers.base.errors import UserError
from helpers.base.paths import Paths

SESSION = "agent-terminal"
BROWSER_PREFIX = "viewer-"
OLDEST_VERSION = "3.3"  # before it, tmux writes into the output of a finished command
MAX_SOCKET_PATH = 100  # sockaddr_un holds 108 bytes
CONFIG_FILE = Path(__file__).with_name("tmux.conf")
OWN_PROGRAMS = Path(sys.executable).parent
NOT_RUNNING = "Agent Terminal is not running. Start it with `agent-terminal serve`."


Kind = TypeVar("Kind", bound=msgspec.Struct)


class TmuxError(UserError):
    pass


class Pane(msgspec.Struct, frozen=True):
    """Each field is read from the tmux format that it is named after. `@` ones are ours."""

    id: str = msgspec.field(name="pane_id")
    tty: str = msgspec.field(name="pane_tty")
    leader: int = msgspec.field(name="pane_pid")
    server: int = msgspec.field(name="pid")
    server_start: int = msgspec.field(name="start_time")
    window: str = msgspec.field(name="window_id")
    cols: int = msgspec.field(name="window_width")
    rows: int = msgspec.field(name="window_height")
    active: bool = msgspec.field(name="pane_active")
    dead: bool = msgspec.field(name="pane_dead")
    piped: bool = msgspec.field(name="pane_pipe")
    alternate: bool = msgspec.field(name="alternate_on")
    cursor_shows: bool = msgspec.field(name="cursor_flag")
    history_size: int
    history_limit: int
    cursor_y: int
    agent: str = msgspec.field(name="@agent")
    dispatch: str = msgspec.field(name="@dispatch")
    launch: str = msgspec.field(name="@launch")
    signals: str = msgspec.field(name="@signals")
    started: str = msgspec.field(name="@started")
    pid: str = msgspec.field(name="@pid")
    ending: str = msgspec.field(name="@exit")  # exit status, then time
    resized: str = msgspec.field(name="@resized")  # since the agent last drew everything
    earlier: str = msgspec.field(name="@earlier")  # how many lines were set aside
    logged: str = msgspec.field(name="@logged")  # how far the transcript has got

    @property
    def exit_code(self) -> int | None:
        if self.ending:
            return int(self.ending.split()[0])
        return 128 + 9 if self.dead else None  # record-exit.sh was killed too


class Client(msgspec.Struct, frozen=True):
    name: str = msgspec.field(name="client_name")
    session: str = msgspec.field(name="client_session")
    window: str = msgspec.field(name="window_id")
    activity: int = msgspec.field(name="client_activity")

    @property
    def is_browser(self) -> bool:
        return self.session.startswith(BROWSER_PREFIX)


class Layout(msgspec.Struct, frozen=True):
    panes: list[Pane]
    clients: list[Client]


class Tmux:
    def __init__(self, paths: Paths) -> None:
        program = shutil.which("tmux")
        if not program:
            raise UserError("tmux is not installed. On Debian: sudo apt-get install tmux")
        self.paths = paths
        self.socket = _socket_path(paths)
        self.command = [program, "-u", "-S", str(self.socket)]
        self._server = libtmux.Server(socket_path=self.socket, config_file=str(CONFIG_FILE))

    def start(self, history_limit: int) -> None:
        """Start the tmux server, whose environment every pane inherits."""
        if has_lt_version(OLDEST_VERSION):
            raise UserError(
                f"{self.command[0]} is too old. Install tmux {OLDEST_VERSION} or newer."
            )
        variables = {**self.paths.environment(), "LANG": os.environ.get("LANG", "C.UTF-8")}
        self.socket.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        limit = history_limit * 10 // 9 + 1  # at its limit tmux drops a tenth at once
        self.run(
            ["start-server"],
            ["set", "-g", "history-limit", str(limit)],
            *(["set-environment", "-g", name, value] for name, value in variables.items()),
            ["set-environment", "-g", "PATH", f"{os.environ['PATH']}{os.pathsep}{OWN_PROGRAMS}"],
        )

    def run(self, *commands: list[str]) -> list[str]:
        """Run the commands with nothing in between, and return their lines of output."""
        result = self._server.cmd("-u", *chain(*commands))
        if result.returncode:
            raise _failure(" ".join(result.stderr))
        return result.stdout

    def capture(self, *commands: list[str]) -> str:
        """Return the commands' output, with the blank last lines that `run` drops."""
        return "\n".join(self.run(*commands, ["display", "-p", "end"])).removesuffix("end")

    def run_with_buffers(self, buffers: dict[str, str], command: list[str]) -> list[str]:
        """Run the command while paste buffers of these names hold these texts, of any length."""
        with ExitStack() as files:
            loads = [_load_buffer(files, name, text) for name, text in buffers.items()]
            return self.run(*loads, command, *(["deleteb", "-b", name] for name in buffers))

    def set_buffer(self, name: str, text: str, *then: list[str]) -> None:
        """Keep a text of any length in a paste buffer, and run the commands `then`."""
        with ExitStack() as files:
            self.run(_load_buffer(files, name, text), *then)

    def layout(self) -> Layout:
        lines = self.run(
            ["list-panes", "-s", "-t", f"={SESSION}:", "-F", _format(Pane)],
            ["list-clients", "-F", _format(Client)],
        )
        return Layout(_parse(lines, Pane), _parse(lines, Client))

    def attach_command(self, window: str, *, browser: bool) -> tuple[list[str], str]:
        """Return the command that attaches a viewer through a session of its own, and its name."""
        viewer = (BROWSER_PREFIX if browser else "terminal-") + os.urandom(4).hex()
        target = f"={viewer}:"
        # In the page, every key belongs to the program. A terminal needs tmux's own controls.
        options = {"prefix": "None"} if browser else {"status": "on", "mouse": "on"}
        # -N and has-session: a viewer must never create the server or the session by accident.
        steps = chain(
            ["has-session", "-t", f"={SESSION}:{window}"],
            ["new-session", "-d", "-t", f"={SESSION}", "-s", viewer],
            ["set", "-t", target, "@viewer", "1"],  # tmux.conf drops it once the client has left
            ["select-window", "-t", target + window],
            *(["set", "-t", target, name, value] for name, value in options.items()),
            ["attach", "-t", target, *(["-f", "ignore-size"] if browser else [])],
        )
        return [*self.command, "-N", *steps], viewer


def chain(*commands: list[str]) -> list[str]:
    """Join commands into one list of arguments, escaping each semicolon that would end one."""
    words: list[str] = []
    for command in commands:
        words += [word[:-1] + r"\;" if word.endswith(";") else word for word in command]
        words.append(";")
    return words[:-1]


def literal(text: str) -> str:
    """Escape an argument in which tmux expands formats."""
    return text.replace("#", "##")


def _load_buffer(files: ExitStack, name: str, text: str) -> list[str]:
    """Return the command that loads the text. It may be a password, so it is never on disk."""
    file = files.enter_context(os.fdopen(os.memfd_create(name), "wb"))
    file.write(text.encode(errors="replace"))
    file.flush()
    return ["loadb", "-b", name, f"/proc/{os.getpid()}/fd/{file.fileno()}"]


def _failure(message: str) -> TmuxError:
    gone = message.startswith(("no server running", "error connecting", "server exited"))
    return TmuxError(NOT_RUNNING if gone else f"tmux: {message}")


def _format(kind: type[msgspec.Struct]) -> str:
    return "\t".join([kind.__name__, *(f"#{{{name}}}" for name in kind.__struct_encode_fields__)])


def _parse(lines: list[str], kind: type[Kind]) -> list[Kind]:
    rows = [line.split("\t") for line in lines]
    names = kind.__struct_encode_fields__
    records = [dict(zip(names, row[1:], strict=True)) for row in rows if row[0] == kind.__name__]
    return [msgspec.convert(record, kind, strict=False) for record in records]


def _socket_path(paths: Paths) -> Path:
    path = paths.run / "tmux.sock"
    if len(bytes(path)) <= MAX_SOCKET_PATH:
        return path
    folder = Path(f"/tmp/agent-terminal-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise UserError(
            f"{folder} belongs to another user. Remove it, or use a shorter data folder."
        )
    return folder / hashlib.sha256(bytes(path)).hexdigest()[:16]
