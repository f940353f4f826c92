"""Installs and runs the app, until it ends or standard input closes.

Each line of output is a `DesktopState`. Only our MCP server, on a socket, runs with our rights.
"""

import os
import select
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from helpers.agents.house_tools import MCP_NAME
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.base.stored import stored_secret
from helpers.desktop.install import check_room, install
from helpers.desktop.state import RUN, SCREEN_SOCKET, DesktopState
from helpers.desktop.user import AS_USER, ID, NAME, prepare_user

HERE = Path(__file__).parent
LOOK_S, EXIT_S = 0.5, 5


def main(paths: Paths) -> None:
    if not in_our_image():
        raise UserError("Claude Desktop installs system packages, so it runs only in the add-on.")
    check_room(paths)
    install(paths, lambda step, percent: _say(DesktopState("starting", step, int(percent))))
    _say(DesktopState("starting", "Starting"))
    home = prepare_user(paths)
    with socket.socket(socket.AF_UNIX) as tools:
        _fill_run_folder(paths, tools)
        session = _start_session(home)
        try:
            _serve(session, tools)
        finally:
            session.send_signal(signal.SIGINT)  # at SIGTERM it would drop its newest cookies
            with suppress(subprocess.TimeoutExpired):
                session.wait(EXIT_S)


def _fill_run_folder(paths: Paths, tools: socket.socket) -> None:
    """Make the folder anew, and give it away only when we have written our last to it."""
    shutil.rmtree(RUN, ignore_errors=True)
    RUN.mkdir(mode=0o700)
    tools.bind(str(RUN / "tools"))
    tools.listen()
    (RUN / "keyring-password").write_text(stored_secret(paths.data / "desktop-keyring-password"))
    for name in ("session.sh", "openbox.xml"):
        shutil.copyfile(HERE / name, RUN / name)
    for path in (*RUN.iterdir(), RUN):
        os.chown(path, ID, ID)


def _start_session(home: Path) -> subprocess.Popen[bytes]:
    variables = {"HOME": str(home), "USER": NAME, "XDG_RUNTIME_DIR": str(RUN), "LANG": "C.UTF-8"}
    variables |= {"PATH": "/usr/bin:/bin", "TZ": os.environ.get("TZ", "UTC")}
    script = ("sh", str(RUN / "session.sh"), str(SCREEN_SOCKET), MCP_NAME)
    return subprocess.Popen(
        ["choom", "-n", "1000", "--", *AS_USER, *script],  # the first to go if memory runs out
        env=variables,
        cwd=home,
        stdin=subprocess.PIPE,  # when it closes, the whole session ends
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _serve(session: subprocess.Popen[bytes], tools: socket.socket) -> None:
    """Give each connection an MCP server, for as long as the app runs and is wanted."""
    is_shown = False
    while session.poll() is None:
        if not is_shown and (is_shown := SCREEN_SOCKET.exists()):
            _say(DesktopState("running"))
        ready = select.select([sys.stdin, tools], [], [], LOOK_S)[0]
        if sys.stdin in ready:
            return
        if ready:
            with tools.accept()[0] as client:
                end = client.fileno()
                subprocess.Popen(own_module("helpers.mcp_server"), stdin=end, stdout=end)
    if session.returncode == -signal.SIGKILL:
        raise UserError("The app was killed, most likely because memory ran out.")
    if session.returncode:
        raise UserError(f"The app ended with status {session.returncode}. See {RUN}/log.")


def _say(state: DesktopState) -> None:
    with suppress(BrokenPipeError):  # an installation must not stop half way
        os.write(1, msgspec.json.encode(state) + b"\n")


if __name__ == "__main__":
    try:
        main(Paths.find())
    except (UserError, OSError) as error:
        _say(DesktopState("stopped", str(error)))
