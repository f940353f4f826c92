"""Counts the characters that tables and grouped logs have saved."""

import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct, field

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record

FILE = "savings.json"


class Savings(Struct):
    format: Literal[1] = 1
    since: float = field(default_factory=time.time)
    answers: int = 0
    plain: int = 0  # characters: the same rows as JSON, and the same log records one by one
    printed: int = 0

    def __str__(self) -> str:
        if not self.answers:
            return "Nothing is saved yet: the agent has read no table or log."
        saved, since = self.plain - self.printed, time.strftime("%F", time.localtime(self.since))
        return (
            f"Tables and grouped logs saved {saved:,} of {self.plain:,} characters "
            f"({saved / self.plain:.0%}) since {since}."
        )


def load_savings(paths: Paths) -> Savings:
    return read_replaceable(paths.data / FILE, Savings) or Savings()


def count(paths: Paths, plain: int, printed: int) -> None:
    """Add one answer, if the disk allows."""
    with suppress(OSError), locked(paths.run / "savings.lock"):
        savings = load_savings(paths)
        savings.answers += 1
        savings.plain += plain
        savings.printed += printed
        write_record(paths.data / FILE, savings, durable=False)
