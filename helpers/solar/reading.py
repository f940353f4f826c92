"""One read, as a table of values and, on request, as a Home Assistant sensor."""

from typing import Any

from helpers.base.errors import UserError
from helpers.ha.yaml_text import dump
from helpers.house.report import Report
from helpers.solar.decoding import Decoding, candidate_values
from helpers.solar.device import BIT_TABLES, Device, Table, Target

SWAPS = {("little", "big"): "byte", ("big", "little"): "word", ("little", "little"): "word_byte"}


def read(
    target: Target, table: Table, wire: int, count: int | None, decoding: Decoding | None
) -> Report:
    """Read and decode `count` registers or bits, by default those of one value."""
    count = _checked_count(table, count, decoding)
    with Device(target) as device:
        values = device.read(table, wire, count)
    rows: list[dict[str, Any]]
    if table in BIT_TABLES:
        rows = [{"wire_address": wire + at, "value": bit} for at, bit in enumerate(values)]
    elif decoding:
        width = decoding.width or count
        rows = [
            {
                "wire_address": wire + at,
                "registers": values[at : at + width],
                "value": decoding.decode(values[at : at + width]),
            }
            for at in range(0, count, width)
        ]
    else:
        rows = [
            {"wire_address": wire + at, **candidate_values(values[at : at + 4])}
            for at in range(count)
        ]
    return Report(
        rows, {"device": str(target), "type": table, "wire_address": wire, "count": count}
    )


def snippet(
    target: Target, table: Table, wire: int, count: int | None, decoding: Decoding | None
) -> str:
    """Return YAML for configuration.yaml that makes Home Assistant read the same value."""
    entity: dict[str, Any] = {
        "name": f"Modbus {table} {wire}",
        "unique_id": f"modbus_{target.host}_{target.port}_{target.unit}_{table}_{wire}",
        "device_address": target.unit,
        "address": wire,
        "input_type": "discrete_input" if table == "discrete" else table,
    }
    if table not in BIT_TABLES:
        if not decoding:
            raise UserError("A sensor needs one reading. Choose it with --decode.")
        entity |= _sensor_fields(decoding, _checked_count(table, count, decoding))
    hub = {
        "name": "field_device",
        "type": "rtuovertcp" if target.framing == "rtu" else "tcp",
        "host": target.host,
        "port": target.port,
        "binary_sensors" if table in BIT_TABLES else "sensors": [entity],
    }
    return dump({"modbus": [hub]})


def _sensor_fields(decoding: Decoding, count: int) -> dict[str, Any]:
    fields: dict[str, Any] = {"data_type": decoding.kind}
    word_order = decoding.word_order if (decoding.width or 1) > 1 else "big"  # else Core refuses it
    if swap := SWAPS.get((decoding.byte_order, word_order)):
        fields["swap"] = swap
    if decoding.kind == "string":
        return {**fields, "count": count}
    if decoding.scale != 1:
        fields["scale"] = float(decoding.scale)
    decimals = max(0, -int(decoding.scale.normalize().as_tuple().exponent))
    return {**fields, "precision": decimals + (3 if decoding.kind.startswith("float") else 0)}


def _checked_count(table: Table, count: int | None, decoding: Decoding | None) -> int:
    if not decoding:
        return count or 1
    if table in BIT_TABLES:
        raise UserError(f"A {table} is one bit, so there is nothing to decode.")
    if not decoding.width:
        if not count or decoding.word_order != "big" or decoding.scale != 1:
            raise UserError("A string needs --count, and takes neither --word-order nor --scale.")
        return count
    if count and count % decoding.width:
        raise UserError(
            f"--count is in registers, and a {decoding.kind} takes {decoding.width}."
            f" {count} is no multiple of that."
        )
    return count or decoding.width
