"""Answers the agents' hooks without Python's start-up: it has all loaded, and forks for each.

The server starts it for the first hook, with the listening socket as its standard input. It ends
when it has been idle, or with the server. `helpers/guards/hook-client.pl` is the other end.
"""

import gc
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module

IDLE_S = 120
MODULES = ("terminal.hook", "helpers.changes.hooks", "helpers.changes.tool_calls")
SAMPLE_COMMAND = """for f in *.yaml; do grep -n -A2 'a' "$f" | head -n 5 && sed -n 1,2p $f; done"""
SAMPLE_OUTPUT = "a.yaml:1: password: made-up-sample\nurl: https://a:b@example.com/?token=c\n"


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # workers need no waiting for
    events = select.poll()
    events.register(listener, select.POLLIN)
    events.register(sys.stdout, 0)  # reports an error once the server has gone
    is_warm = False
    while events.poll(IDLE_S * 1000) == [(listener.fileno(), select.POLLIN)]:
        with listener.accept()[0] as client:
            if not os.fork():
                try:
                    _work(client)
                finally:
                    os._exit(0)  # after a failure, the client does the work by itself
        if not is_warm:  # only now, so that the first hook does not wait for it
            _warm_up()
            is_warm = True


def _work(client: socket.socket) -> None:
    """Answer one hook, in the environment that the agent gave it."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.disable()
    for descriptor in (0, 1):  # what a hook starts must not hold the socket open
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    client.sendall(b"+")
    header, is_whole, event = client.makefile("rb").read().partition(b"\0\0")
    if not is_whole:
        return
    hook, *variables = os.fsdecode(header).split("\0")
    wanted = dict(variable.split("=", 1) for variable in variables)
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - os.environ.items())
    module, *arguments = hook.split()
    try:
        reply = f"0{import_module(module).respond(*arguments, event)}"
    except SystemExit as error:
        reply = f"1{error.code}"
    client.sendall(f"{reply}\0".encode())
    client.shutdown(socket.SHUT_WR)


def _warm_up() -> None:
    """Load what hooks use, and have it compile its patterns, for the workers to inherit."""
    from helpers.agents.events import ToolCall
    from helpers.base.paths import Paths
    from helpers.guards import call, hook, masking, policy  # noqa: F401

    for module in MODULES:
        import_module(module)
    with suppress(OSError):
        paths = Paths.find()
        sample = call.GuardedCall(
            paths, ToolCall("shell", SAMPLE_COMMAND, folder=str(paths.config))
        )
        masking.masked_output(sample, SAMPLE_OUTPUT)
    gc.collect()
    gc.freeze()


if __name__ == "__main__":
    serve(socket.socket(fileno=0))
