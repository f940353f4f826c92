"""Puts the text that was typed at the exit screen into the next prompt, without Enter.

`launch` leaves the text in a tmux buffer, and starts this:

    python -m terminal.session.carry_over BUFFER
"""

import sys
import time

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from terminal.session import gate
from terminal.session.pane_input import enter
from terminal.session.tmux import Tmux
from terminal.session.windows import require_pane

RETRY_S = 1


def carry_over(tmux: Tmux, buffer: str) -> None:
    text = "\n".join(tmux.run(["showb", "-b", buffer], ["deleteb", "-b", buffer]))
    while True:
        try:
            gate.deliver(tmux, "agent", gate.Delivery(buffer, text, submit=False))
            return
        except gate.HeldError:  # as at a sign-in screen
            time.sleep(RETRY_S)
        except UserError:  # it has ended again, so the text goes back to the exit screen
            time.sleep(RETRY_S)
            enter(tmux, require_pane(tmux, "agent").id, [text.replace("\n", " ")])
            return


if __name__ == "__main__":
    carry_over(Tmux(Paths.find()), sys.argv[1])
