"""Change Desk: checkpoints, diffs, the check, and undo."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import apply, check, checkpoints, core, diffs, merge_files, overview, tool_calls
    from . import history, undo, view
else:
    __getattr__ = import_on_use(__name__)
