"""Manuals number registers in three ways. The wire always counts from zero."""

import re

from helpers.base.errors import UserError
from helpers.solar.device import ADDRESSES, Table

MODICON_DIGITS: dict[Table, str] = {"coil": "0", "discrete": "1", "input": "3", "holding": "4"}


def wire_address(written: str, base: str | None, table: Table) -> int:
    """Return the zero-based address. With no `base`, refuse one that may be a Modicon number."""
    text = written.strip().lower()
    if not re.fullmatch(r"0x[0-9a-f]{1,5}|[0-9]{1,6}", text):
        raise UserError(f"{written!r} is not an address. Write it as 100, 0x64 or 40101.")
    if base == "modicon":
        wire = _from_modicon(text.zfill(5), table)
    elif base is None and re.fullmatch(r"[134][0-9]{4,5}", text):
        raise UserError(
            f"{text} may be a Modicon number or a plain address."
            " Say which with --address-base zero, one or modicon."
        )
    else:
        wire = int(text, 16 if "x" in text else 10) - (base == "one")
    if not 0 <= wire < ADDRESSES:
        raise UserError(
            f"{text} is wire address {wire} in base {base or 'zero'}, outside 0 to 65535."
        )
    return wire


def _from_modicon(text: str, table: Table) -> int:
    digit = MODICON_DIGITS[table]
    if not text.isdecimal() or text[0] != digit:
        raise UserError(
            f"A Modicon {table} address is {digit}0001 to {digit}9999, or {digit}00001 to"
            f" {digit}65536. {text} is neither: check --type and --address-base."
        )
    return int(text[1:]) - 1
