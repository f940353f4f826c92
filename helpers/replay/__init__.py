"""What an automation would have done. The integration replays it; this asks, and words it."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import command
else:
    __getattr__ = import_on_use(__name__)
