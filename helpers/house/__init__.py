"""What the house holds, and safe ways to change it."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import actions, briefing, find, mcp_status, raw, registry, site_memory
    from . import states, supervisor_requests, toolbox, validation
else:
    __getattr__ = import_on_use(__name__)
