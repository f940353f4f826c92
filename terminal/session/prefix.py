"""What makes a line a shell command rather than a prompt. The hook asks, so it stands alone."""

PREFIX = ",,"


def dispatch_command(text: str) -> str | None:
    """Return the command in a `,,` line; None for ordinary text."""
    line = text.strip()
    return line.removeprefix(PREFIX).strip() if line.startswith(PREFIX) else None
