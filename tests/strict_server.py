"""`agent-terminal`, as the tests start its server: a blocking call on the event loop is a fault."""

import sys
import traceback

from blockbuster import BlockBuster, BlockingError

from terminal.cli.main import main

# By file and function, each with the reason why it may block.
ALLOWED = {
    ("session/bridge.py", "__init__"): "a fork, once a viewer; a thread would delay its screen",
    ("session/ledger.py", "__init__"): "16 bytes, once a viewer, before any of its input",
    ("session/watch.py", "follow"): "a stat and an inotify call for each of two or three folders",
    ("session/watch.py", "__exit__"): "joins its threads, as the server stops",
    ("transcript/recorder.py", "run"): "one mkdir, at the start",
    ("web/uploads.py", "prepare"): "creates the file that a thread then writes",
    ("web/uploads.py", "on_finish"): "one unlink; Tornado does not await this",
    ("web/uploads.py", "get"): "one stat",
}


def report(error, function):
    """Log it as the fixtures expect a fault, even if the server goes on to catch the error."""
    Exception.__init__(error, f"Blocking call to {function}")
    stack = "".join(traceback.format_stack(limit=14))
    sys.stderr.write(f"Traceback of a blocking call to {function} on the event loop:\n{stack}")


def forbid_blocking_calls():
    BlockingError.__init__ = report
    buster = BlockBuster(["terminal", "helpers", "attach"])
    for function in buster.functions.values():
        for file, name in ALLOWED:
            function.can_block_in(file, name)
    buster.activate()


if __name__ == "__main__":
    forbid_blocking_calls()
    main(prog_name="agent-terminal")
