"""Commands that reach the running session. They talk to tmux, so they work without the server."""

import os
import signal
import sys
import time
from contextlib import suppress
from textwrap import indent

import click
import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import SESSION_CONFIG_LINK, Paths
from terminal.cli.instance import server_pid
from terminal.protocol import MAX_FRAME_BYTES, Send
from terminal.session import dispatch, launch, messages
from terminal.session.history import all_lines
from terminal.session.prefix import dispatch_command
from terminal.session.status import read_state
from terminal.session.tmux import SESSION, Tmux, TmuxError
from terminal.session.windows import open_view, require_pane

NOT_RUNNING_EXIT = 3  # as init scripts have it
STOP_S = 10


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(as_json: bool) -> None:
    """Say what is running. Exits with 3 when there is no session."""
    tmux = Tmux(Paths.find())
    pid, state, viewers = server_pid(tmux.paths), None, 0
    with suppress(UserError):
        layout = tmux.layout()
        state, viewers = read_state(tmux, layout.panes), len(layout.clients)
    if as_json:
        report = {
            "running": state is not None,
            "server_pid": pid,
            "agent": state and state.agent,
            "windows": state.windows if state else [],
            "viewers": viewers,
            "tmux": {"socket": str(tmux.socket), "session": SESSION},
        }
        click.echo(msgspec.json.encode(report))
    else:
        agent = f"{state.agent.label}, {state.agent.detail or state.agent.state}" if state else None
        click.echo(f"Agent:   {agent or 'not running'}")
        if state and state.agent.dialog:
            click.echo(indent(state.agent.dialog.request.as_text(), " " * 9))
        click.echo(f"Server:  {f'running, pid {pid}' if pid else 'not running'}")
        click.echo(f"Viewers: {viewers}")
    sys.exit(0 if state else NOT_RUNNING_EXIT)


@click.command()
def attach() -> None:
    """Show the agent in this terminal. Ctrl-b d leaves it running."""
    _attach("agent")


@click.command()
def shell() -> None:
    """Show the session's shell in this terminal."""
    _attach("shell")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("text", nargs=-1, required=True)
def send(text: tuple[str, ...]) -> None:
    """Enter TEXT at the agent's prompt and submit it; `-` reads it from standard input.

    Text that starts with ,, runs as a shell command instead. While the agent waits for approval
    nothing is sent. The exit code is 0 only if the agent took the text.
    """
    tmux = Tmux(Paths.find())
    message = sys.stdin.read(MAX_FRAME_BYTES + 1) if text == ("-",) else " ".join(text)
    if len(message) > MAX_FRAME_BYTES:
        raise UserError(f"Not sent: the text is longer than {MAX_FRAME_BYTES >> 20} MB.")
    if not message.strip():
        raise UserError("There is nothing to send.")
    if (command := dispatch_command(message)) is not None:
        click.echo(dispatch.run_and_report(tmux, command))
        return
    receipt = messages.send(tmux, Send(os.urandom(6).hex(), "agent", message))
    if receipt.outcome != "delivered":
        raise UserError(f"Not sent: {receipt.reason}")


@click.command()
@click.argument("lines", type=click.IntRange(min=1), default=200)
def capture(lines: int) -> None:
    """Print the last LINES lines (default 200) that the agent has shown."""
    tmux = Tmux(Paths.find())
    click.echo("\n".join(all_lines(tmux, require_pane(tmux, "agent"), lines)))


@click.command()
@click.option("--agent", help="Switch to this agent.")
@click.option("--new", is_flag=True, help="Begin a new conversation instead of resuming the last.")
def restart(agent: str | None, new: bool) -> None:
    """End the agent and start it again."""
    launch.relaunch(Tmux(Paths.find()), agent, resume=not new)


@click.command()
def stop() -> None:
    """Stop the server, the agent and the shells."""
    tmux = Tmux(Paths.find())
    if pid := server_pid(tmux.paths):  # first, or it would bring tmux back
        os.kill(pid, signal.SIGTERM)
        deadline = time.monotonic() + STOP_S
        while server_pid(tmux.paths) == pid:
            if time.monotonic() > deadline:
                os.kill(pid, signal.SIGKILL)
            time.sleep(0.02)
    with suppress(TmuxError):
        tmux.run(["kill-server"])
    (tmux.paths.data / SESSION_CONFIG_LINK).unlink(missing_ok=True)


def _attach(view: str) -> None:
    tmux = Tmux(Paths.find())
    panes = tmux.layout().panes
    if not sys.stdin.isatty():
        raise UserError("This needs a terminal. Over SSH, use `ssh -t`.")
    if os.environ.get("TMUX", "").startswith(f"{tmux.socket},"):
        raise UserError("You are inside this session already. Ctrl-b n goes to its next window.")
    command, _ = tmux.attach_command(open_view(tmux, panes, view), browser=False)
    os.environ.pop("TMUX", None)  # the user's own tmux may be around us
    os.execv(command[0], command)
