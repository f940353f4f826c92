"""What the panels and the integration can ask of the server. `table` lists it all."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import (
        accounts,
        consultants,
        desk,
        desktop,
        house,
        replay,
        own_model,
        sensors,
        settings,
        tasks,
    )
else:
    __getattr__ = import_on_use(__name__)
