"""The field guide and the other texts that the toolboxes print."""

from importlib.metadata import version
from pathlib import Path

LIBRARIES = ("pymodbus", "pysunspec2", "paho-mqtt")


def text(name: str) -> str:
    return (Path(__file__).with_name("guides") / f"{name}.md").read_text(encoding="utf-8")


def examples() -> str:
    installed = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return f"{text('examples')}\nInstalled: {installed}"
