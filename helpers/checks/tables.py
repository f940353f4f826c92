"""The few facts that a running Core cannot be asked for. A test holds each against Core."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("tables.toml").read_text())


@cache
def table(section: str, name: str) -> frozenset[str]:
    return frozenset(tables()[section].get(name, "").split())


def release(version: str) -> tuple[int, ...]:
    """Return the year and month of a version such as 2026.11.0b1."""
    return tuple(int(part) for part in version.split(".")[:2])


def covers(version: str) -> bool:
    """Tell whether the tables know all that this Core does. A newer one may have more."""
    return release(version) <= release(tables()["version"])
