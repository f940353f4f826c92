"""Runs one of Codex's commands outside our image: `… masked|unmasked SHELL COMMAND`.

There Codex asks only for what its sandbox forbids, which no read is, and no hook sees the output
of a command that is still running. Only a file in /etc changes either. So its shell starts this.
"""

import os
import subprocess
import sys

from helpers.agents.events import ToolCall
from helpers.base.paths import Paths
from helpers.guards.call import GuardedCall
from helpers.guards.masking import masked_output
from helpers.guards.policy import is_harmless

MUST_ASK = (
    "Not run: only plain reads of the config folder run unasked. Ask for approval: run it again "
    'with sandbox_permissions set to "require_escalated".'
)


def run(paths: Paths, shell: str, command: str, *, is_masked: bool) -> int:
    """Run a command, print its masked output once it has ended, and return its exit code."""
    call = GuardedCall(paths, ToolCall("shell", command, folder=os.getcwd()))
    # An approved command leaves the read-only sandbox.
    is_approved = any(os.access(folder, os.W_OK) for folder in (paths.config, paths.data))
    if not is_approved and not is_harmless(call):
        sys.exit(MUST_ASK)
    if not is_masked:
        os.execvp(shell, [shell, "-c", command])
    # Not a pipe, which a process left in the background would hold open.
    with open(os.memfd_create("output"), "w+", errors="replace", newline="") as output:
        code = subprocess.call([shell, "-c", command], stdout=output, stderr=output)
        output.seek(0)
        print(masked_output(call, output.read()), end="")
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    _, masking, shell, command = sys.argv
    del os.environ["AGENT_TERMINAL_MASKING"]
    sys.exit(run(Paths.find(), shell, command, is_masked=masking == "masked"))
