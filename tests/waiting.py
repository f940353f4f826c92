"""Waiting on conditions, never on the clock."""

import socket
import time


def until(condition, timeout=30, explain=None):
    """Returns the condition's first true value. `explain` adds context to a time-out."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out\n{explain() if explain else ''}"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port, host="127.0.0.1"):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
