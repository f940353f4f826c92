"""Imports a package's modules at their first use, so that a command loads only what it runs.

After `from helpers import house`, `house.states.get_state(...)` imports `helpers.house.states`.
The package names such modules under `TYPE_CHECKING`, for mypy and for "go to definition".
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def import_on_use(package: str) -> Callable[[str], ModuleType]:
    """Return the `__getattr__` for a package's `__init__.py`."""

    def load(name: str) -> ModuleType:
        if not find_spec(f"{package}.{name}"):
            raise AttributeError(f"{package} has no module {name}")
        return import_module(f"{package}.{name}")

    return load
