"""Looks back, and at the system's health: history, statistics, logs, repairs and updates."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import database, history, logs, period, repairs, statistics, traces, updates, usage
else:
    __getattr__ = import_on_use(__name__)
