"""Takes a `,,` line out of the prompt of an agent whose turn our hook's refusal would end.

tmux.conf runs this in place of Enter when the screen has such a line, as over SSH:

    python -m terminal.session.typed_command CLIENT
"""

import subprocess
import sys
from subprocess import DEVNULL

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from terminal.session.gate_lock import gate_lock
from terminal.session.pane_input import enter
from terminal.session.polling import poll
from terminal.session.prefix import PREFIX, dispatch_command
from terminal.session.prompt import DIGEST_S, Prompt
from terminal.session.status import read_agent
from terminal.session.tmux import Tmux, chain, literal
from terminal.session.windows import require_pane

# Runs in a popup, which any key closes.
REPORT = '"$@" 2>&1; printf "[any key closes this]"; read -rsn1'


def take_command(tmux: Tmux) -> str | None:
    """Return the `,,` line that a working agent's prompt held. Otherwise, pass Enter on."""
    with gate_lock(tmux.paths):
        pane = require_pane(tmux, "agent")
        prompt = Prompt(tmux, pane)
        is_working = read_agent(tmux, pane).state == "working"
        if not is_working or not (prompt.glance() or "").startswith(PREFIX):
            enter(tmux, pane.id, key="Enter")
            return None
        shown = prompt.set_aside()
        line = poll(lambda: prompt.tui.exact_draft(shown), DIGEST_S)
        if not line or dispatch_command(line) is None:
            prompt.bring_back(shown)
            raise UserError(f"Not run. Send this command once {prompt.adapter.label} has finished.")
        return line


def main(client: str) -> None:
    tmux = Tmux(Paths.find())
    try:
        line = take_command(tmux)
    except UserError as error:
        tmux.run(["display", "-c", client, "-d", "5000", literal(str(error))])
        return
    if line:
        run = ["bash", "-c", REPORT, "-", *own_module("terminal"), "send", "--", line]
        popup = ["display-popup", "-c", client, "-E", "-w", "100%", "-h", "80%", *run]
        # It returns only when the popup closes, and until we end, tmux holds the client's keys.
        subprocess.Popen([*tmux.command, *chain(popup)], stdout=DEVNULL, stderr=DEVNULL)


if __name__ == "__main__":
    main(sys.argv[1])
