"""Changes to the house that are planned and checked first, then made all or not at all."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import dashboards, organize, plan, rename, statistics, ui_helpers
else:
    __getattr__ = import_on_use(__name__)
