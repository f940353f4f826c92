"""Field tools for inverters, meters and batteries. Nothing here can write to a device."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import addresses, decoding, device, discover, energy, reach
    from . import reading, scan, snapshots, sunspec, texts
else:
    __getattr__ = import_on_use(__name__)
