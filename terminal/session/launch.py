"""Starts the session and the agent in it."""

import os
import shlex
import sys
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from helpers.agents.adapter import Adapter
from helpers.agents.install import find_program, installed_link
from helpers.agents.permissions import in_our_image
from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.options import Options
from helpers.base.paths import Paths, own_module
from terminal.session import earlier, saved, tool_calls
from terminal.session.history import plain_lines
from terminal.session.hooks import hook_commands
from terminal.session.tmux import SESSION, Layout, Pane, Tmux, TmuxError, literal
from terminal.session.windows import EXIT_NOTICE, RECORD_EXIT, find_pane, new_window

CUSTOM = "custom"  # the name of an --agent-command
NOT_STARTED, NOT_FOUND = 125, 127  # exit statuses
TYPED_COMMAND = shlex.join(own_module("terminal.session.typed_command"))  # tmux.conf runs it
CARRY_OVER = shlex.join(own_module("terminal.session.carry_over"))
MAX_TYPED_LINES = 1000
PLACEHOLDER = ("sleep", "60")  # holds a new pane open until the agent replaces it


def signal_folder(paths: Paths) -> Path:
    """Return the folder in which any change makes the server look at the session again."""
    return paths.run / "signals"


def launch_lock(paths: Paths) -> AbstractContextManager[None]:
    """Return the lock under which the agent's process is replaced."""
    return locked(paths.run / "launch.lock")


def choose_agent(paths: Paths, agent: str, command: str | None) -> str:
    """Return what the next launch runs. A switch made in the page lasts until these change."""
    configured = {"configured": CUSTOM if command else agent, "command": command or ""}
    if not configured.items() <= saved.recall(paths, "choice").items():
        saved.remember(paths, "choice", **configured, agent=configured["configured"])
    return saved.recall(paths, "choice").get("agent", agent)


def launchable(paths: Paths) -> dict[str, str]:
    labels = {name: adapter.label for name, adapter in ADAPTERS.items()}
    if words := saved.recall(paths, "choice").get("command", "").split():
        labels[CUSTOM] = Path(words[0].strip("'\"")).name
    return labels


def ensure_session(tmux: Tmux, options: Options) -> Layout:
    """Bring back whatever is missing: tmux, the session, the agent on its last conversation."""
    with suppress(TmuxError):
        if find_pane((layout := tmux.layout()).panes, "agent"):
            return layout
    with launch_lock(tmux.paths):
        signal_folder(tmux.paths).mkdir(exist_ok=True)
        tmux.start(options.history_limit)
        try:
            panes = tmux.layout().panes
        except TmuxError:
            create = ["new-session", "-d", "-s", SESSION, "-n", "agent", "-P", "-F", "#{window_id}"]
            create += ["-c", literal(str(tmux.paths.config)), *PLACEHOLDER]
        else:
            if find_pane(panes, "agent"):
                return tmux.layout()
            create = new_window(tmux, [], "agent", *PLACEHOLDER)
        agent = saved.recall(tmux.paths, "choice").get("agent", options.agent)
        command = (
            _command(tmux.paths, agent, resume=True) if options.auto_launch else _exit(NOT_STARTED)
        )
        _respawn(tmux, tmux.run(create)[0], agent, command)
    return tmux.layout()


def relaunch(tmux: Tmux, agent: str | None = None, *, resume: bool) -> None:
    """Replace the agent's process. The user asked for this one, so it is installed if missing."""
    with launch_lock(tmux.paths):
        pane = find_pane(tmux.layout().panes, "agent")
        if not pane:
            raise UserError("The agent's window is closed. `agent-terminal serve` brings it back.")
        agent = agent or pane.agent
        if agent not in launchable(tmux.paths):
            raise UserError(f"There is no agent called {agent!r}.")
        saved.remember(
            tmux.paths, "choice", **saved.recall(tmux.paths, "choice") | {"agent": agent}
        )
        command = _command(tmux.paths, agent, resume=resume, install=True)
        if agent in ADAPTERS:
            resumes = _conversation(tmux.paths, ADAPTERS[agent]) is not None
            earlier.set_aside(tmux, pane, _last_drawing(tmux, pane), is_redrawn=resumes)
        _respawn(tmux, pane.id, agent, command, *_carry_over(tmux, pane))


def _last_drawing(tmux: Tmux, pane: Pane) -> str:
    text = tmux.capture(["capture-pane", "-p", "-e", "-J", "-t", pane.id, "-S", "-"])
    return text if pane.exit_code is None else text.rsplit(EXIT_NOTICE, 1)[0]


def _carry_over(tmux: Tmux, pane: Pane) -> list[list[str]]:
    """Return the tmux commands that pass on what was typed at the exit screen."""
    lines = [] if pane.exit_code is None else plain_lines(tmux, pane, MAX_TYPED_LINES)
    _, is_shown, typed = "\n".join(lines).rpartition(f"{EXIT_NOTICE}\n›")
    if not is_shown or not typed.strip():
        return []
    buffer = os.urandom(6).hex()
    tmux.set_buffer(buffer, typed.strip())
    return [["run-shell", "-b", literal(f"{CARRY_OVER} {buffer} >/dev/null 2>&1 || true")]]


def _command(paths: Paths, agent: str, *, resume: bool, install: bool = False) -> list[str]:
    adapter = ADAPTERS.get(agent)
    if not adapter:
        return ["sh", "-c", saved.recall(paths, "choice")["command"]]
    if program := find_program(paths, adapter):
        start = [program]
    elif install or in_our_image():  # which comes without the agents
        installer = shlex.join([*own_module("terminal"), "install-agent", "--wait", agent])
        start = ["sh", "-c", f'{installer} && exec "$@"', "-", str(installed_link(paths, adapter))]
    else:
        return _exit(NOT_FOUND)
    variables = [f"{name}={value}" for name, value in adapter.environment.items()]
    try:
        return ["env", *variables, *start, *_arguments(paths, adapter, resume)]
    except (UserError, OSError) as error:  # the terminal is where the user would mend it
        return ["sh", "-c", 'printf "%s\\n" "$1"; exit 1', "-", str(error)]


def _arguments(paths: Paths, adapter: Adapter, resume: bool) -> list[str]:
    if not resume:
        saved.remember(paths, adapter.name)  # a reboot must not bring back the one left behind
    return adapter.arguments(paths, hook_commands(paths, adapter), _conversation(paths, adapter))


def _conversation(paths: Paths, adapter: Adapter) -> str | None:
    last = saved.last_conversation(paths, adapter.name)
    with suppress(OSError):
        if last and Path(last.file).stat().st_size:  # a full disk leaves an empty file
            return last.id
    return None


def _exit(status: int) -> list[str]:
    return ["sh", "-c", f"exit {status}"]


def _respawn(tmux: Tmux, target: str, agent: str, command: list[str], *then: list[str]) -> None:
    """Replace the pane's process. `then` runs in the same step, since we may be that process."""
    launch, adapter = os.urandom(6).hex(), ADAPTERS.get(agent)
    own_folder = signal_folder(tmux.paths)
    for stale in own_folder.iterdir():
        if stale.name != "tmux":
            stale.unlink(missing_ok=True)
    signals = str(adapter.signal_folder(own_folder)) if adapter else ""
    options = {"agent": agent, "launch": launch, "signals": signals, "started": str(time.time())}
    takes_commands = adapter and adapter.refusal_ends_turn
    options["on_command"] = TYPED_COMMAND if takes_commands else ""
    options["redraws"] = "1" if adapter and adapter.redraw_signal else ""
    tool_calls.forget(tmux.paths)
    pipe = ["pipe-pane", "-t", target]  # with no command, this closes the last launch's pipe
    if adapter and adapter.signal_filter:
        pipe.append(f'{adapter.signal_filter} >>"$AGENT_TERMINAL_DATA_DIR/run/signals/{launch}"')
    folder = literal(str(tmux.paths.config))
    kept = [*RECORD_EXIT, "agent", sys.executable, *command]
    tmux.run(
        *(
            ["set", "-p", "-t", target, f"@{name}", value]
            for name, value in {**options, "pid": "", "exit": ""}.items()
        ),
        ["respawn-pane", "-k", "-t", target, "-c", folder, *kept],
        *([["clear-history", "-t", target]] if adapter else []),  # it draws that again
        ["set", "-w", "-u", "-t", target, "@resized"],
        pipe,
        ["announce"],
        *then,
    )
