"""Changes that are made through Core: recording them, wording them and reversing them."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import recorder
else:
    __getattr__ = import_on_use(__name__)
