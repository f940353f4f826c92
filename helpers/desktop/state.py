"""What the server knows of the desktop's process."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

RUN = Path("/run/claude-desktop")  # only root and the app's user can enter
SCREEN_SOCKET = RUN / "screen"


class DesktopState(Struct):
    phase: Literal["starting", "running", "stopped"]
    text: str = ""  # the step under way, or why it has stopped
    percent: int = 0
