"""Listens for the agents' hooks, and starts `terminal/hook_server.py` when one calls."""

import asyncio
import os
import socket
from contextlib import closing
from functools import partial
from pathlib import Path
from subprocess import PIPE, CalledProcessError, Popen

from helpers.base.paths import Paths, own_module
from terminal.services.children import in_daemon_thread

SOCKET = "hooks.sock"  # in `run`


async def serve_hooks(paths: Paths) -> None:
    try:
        listener = await asyncio.to_thread(_listen, paths)
    except OSError:  # as on a full disk; hooks then work by themselves
        return
    loop, is_called = asyncio.get_running_loop(), asyncio.Event()
    with closing(listener):
        while True:
            is_called.clear()
            loop.add_reader(listener, is_called.set)
            try:
                await is_called.wait()
            finally:
                loop.remove_reader(listener)
            await in_daemon_thread(partial(_run_hook_server, paths, listener))


def _run_hook_server(paths: Paths, listener: socket.socket) -> None:
    command, env = own_module("terminal.hook_server"), paths.child_environment()
    with Popen(command, stdin=listener.fileno(), stdout=PIPE, env=env, process_group=0) as child:
        if child.wait() > 0:
            raise CalledProcessError(child.returncode, command)


def _listen(paths: Paths) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    folder = os.open(paths.run, os.O_PATH)
    try:
        address = Path(f"/proc/self/fd/{folder}", SOCKET)  # an address holds only 108 bytes
        address.unlink(missing_ok=True)
        listener.bind(str(address))
        address.chmod(0o600)
    finally:
        os.close(folder)
    listener.listen()
    return listener
