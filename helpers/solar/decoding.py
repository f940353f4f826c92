"""Turns registers into values."""

import math
import struct
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from helpers.solar.names import NUMBER_FORMATS

Value = int | float | str
PLAUSIBLE_FLOATS = (1e-4, 1e10)  # outside this, the bytes are most likely something else


class Decoding(NamedTuple):
    kind: str
    byte_order: str = "big"  # within a register
    word_order: str = "big"  # of the registers within a value
    scale: Decimal = Decimal(1)

    @property
    def width(self) -> int | None:
        """The number of registers in one value, or None for a string, which takes them all."""
        return (
            struct.calcsize(f">{NUMBER_FORMATS[self.kind]}") // 2 if self.kind != "string" else None
        )

    def decode(self, registers: Sequence[int]) -> Value:
        ordered = registers[::-1] if self.word_order == "little" else registers
        data = pack(ordered, self.byte_order)
        if self.kind == "string":
            return data.strip(b"\0 ").partition(b"\0")[0].decode(errors="replace").rstrip()
        (number,) = struct.unpack(f">{NUMBER_FORMATS[self.kind]}", data)
        if not math.isfinite(number):
            return str(number)  # JSON has no such numbers
        exact = Decimal(f"{number:.7g}" if self.kind == "float32" else str(number)) * self.scale
        return int(exact) if isinstance(number, int) and self.scale % 1 == 0 else float(exact)


def pack(registers: Sequence[int], byte_order: str = "big") -> bytes:
    return struct.pack(f"{'<' if byte_order == 'little' else '>'}{len(registers)}H", *registers)


def candidate_values(registers: Sequence[int]) -> dict[str, Value | None]:
    """Decode the first registers in every format, with None for an implausible value."""
    found: dict[str, Value | None] = {"hex": f"0x{registers[0]:04x}"}
    for kind in NUMBER_FORMATS:
        width = Decoding(kind).width or 1
        for order in ("big", "little")[:width] if len(registers) >= width else ():
            value = Decoding(kind, word_order=order).decode(registers[:width])
            name = kind + ("_swapped" if order == "little" else "")
            found[name] = value if _is_plausible(kind, value) else None
    text = pack(registers[:1]).decode("latin-1")
    found["text"] = text if text.isascii() and text.isprintable() else None
    return found


def _is_plausible(kind: str, value: Value) -> bool:
    if isinstance(value, str):
        return False
    if kind in ("int32", "int64") and value >= 0:
        return False  # the unsigned reading says the same
    if kind.startswith("float") or kind.endswith("64"):
        return PLAUSIBLE_FLOATS[0] <= abs(value) <= PLAUSIBLE_FLOATS[1]
    return True
