"""Imports a package's modules at their first use, so that a command loads only what it runs.

After `from helpers import house`, `house.states.get_state(...)` imports `helpers.house.states`.
The package names such modules under `TYPE_CHECKING`, for mypy and for "go to definition".
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType


def import_on_use(package: str) -> Callable[[str], ModuleType]:
    """Return the `__getattr__` for a package's `__init__.py`."""

    def load(name: str) -> ModuleType:
        try:
            return import_module(f"{package}.{name}")
        except ModuleNotFoundError as error:
            if error.name != f"{package}.{name}":
                raise
            raise AttributeError(f"{package} has no module {name}") from None

    return load
