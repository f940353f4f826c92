"""Watches the health of the house. It only reads, and calls no model."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import findings, observe
else:
    __getattr__ = import_on_use(__name__)
