"""Routes a message from the command bar or `agent-terminal send`: to a shell or to a prompt."""

import shlex

from helpers.base.errors import UserError
from helpers.uploads.store import find_upload, is_image
from terminal.protocol import Receipt, Send
from terminal.session import dispatch, gate
from terminal.session.prefix import dispatch_command
from terminal.session.receipts import Receipts
from terminal.session.tmux import Tmux


def send(tmux: Tmux, message: Send) -> Receipt:
    """Deliver the message or run its command, unless that has happened. Return the outcome."""
    try:
        command = dispatch_command(message.text) if message.submit else None
        if command is not None:
            dispatch.start(tmux, message.id, command)
            return Receipt(message.id, "dispatched")
        if message.files and message.id in Receipts(tmux):  # they may have been removed since
            return Receipt(message.id, "delivered")
        files = [find_upload(tmux.paths, name) for name in message.files]
        words = [*(shlex.quote(str(file)) for file in files if not is_image(file)), message.text]
        text, images = " ".join(filter(None, words)), list(filter(is_image, files))
        delivery = gate.Delivery(message.id, text, images, message.submit, message.quoted)
        gate.deliver(tmux, message.view, delivery)
    except gate.HeldError as error:
        return Receipt(message.id, "held", str(error))
    except (UserError, OSError) as error:
        return Receipt(message.id, "failed", str(error))
    return Receipt(message.id, "delivered")


def withdraw(tmux: Tmux, key: str) -> Receipt:
    """Take a message back, unless it has arrived. Return which it was."""
    return Receipt(key, "withdrawn" if gate.withdraw(tmux, key) else "delivered")
