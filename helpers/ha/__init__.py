"""The Core and Supervisor clients, and Home Assistant's YAML."""

from typing import TYPE_CHECKING

from helpers.base.lazy import import_on_use

if TYPE_CHECKING:
    from . import core, yaml_text
else:
    __getattr__ = import_on_use(__name__)
