"""Says the same in fewer characters: tables, grouped logs and short times."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import logs, savings
else:
    __getattr__ = import_on_use(__name__)
