"""Reads a SunSpec map. pysunspec2 only ever sees bytes, so it has no way to write."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from sunspec2 import device as definitions
from sunspec2.mdef import ModelDefinitionError

from helpers.base.errors import UserError
from helpers.house.report import Report
from helpers.solar.decoding import pack
from helpers.solar.device import GATEWAY_CODES, Device, DeviceRefusedError, Target

BASES = (40_000, 0, 50_000)
MARKER = [0x5375, 0x6E53]  # "SunS"
COMMON_MODEL = 1
END_MODELS = (0xFFFF, 0)  # some devices end their map with zeros
MAX_MODELS = 100
MAX_SCALE_FACTOR = 10
BOOKKEEPING = ("pad", "sunssf")


class ModelBlock(NamedTuple):
    """One model's registers, its two of header included."""

    model: int
    address: int
    length: int


class NotSunSpecError(UserError):
    pass


def find_blocks(device: Device) -> list[ModelBlock]:
    """Walk the device's SunSpec map, and return where each model is."""
    address, blocks = _base(device) + len(MARKER), list[ModelBlock]()
    while len(blocks) < MAX_MODELS:
        try:
            model, length = device.read("holding", address, 2)
        except DeviceRefusedError as error:
            if error.code in (2, 3) and blocks:
                break  # the map stops short of a whole end marker
            raise
        if model in END_MODELS:
            break
        blocks.append(ModelBlock(model, address, length + 2))
        address += length + 2
    return blocks


def identify(device: Device, blocks: list[ModelBlock]) -> dict[str, Any]:
    common = next((block for block in blocks if block.model == COMMON_MODEL), None)
    registers = device.read("holding", common.address, common.length) if common else []
    values = {row["point"]: row["value"] for row in points(common, registers)} if common else {}
    names = {"maker": "Mn", "model": "Md", "serial": "SN", "version": "Vr"}
    return {
        **{name: values.get(key) for name, key in names.items()},
        "models": [b.model for b in blocks],
    }


def report(target: Target, wanted: tuple[int, ...], as_json: bool) -> Report:
    """List the points of the wanted models, or of all. One that fails is named and skipped."""
    rows, problems = list[dict[str, Any]](), []
    with Device(target) as device:
        blocks = find_blocks(device)
        facts = {"device": str(target), **identify(device, blocks)}
        if missing := set(wanted) - set(facts["models"]):
            raise UserError(f"{target} has no model {min(missing)}. It has {facts['models']}.")
        for block in (block for block in blocks if not wanted or block.model in wanted):
            try:
                rows += points(block, device.read("holding", block.address, block.length))
            except UserError as error:
                problems.append(f"Model {block.model}: {error}")
    if not as_json:
        rows = [{**row, "value": "absent"} if row["value"] is None else row for row in rows]
    return Report(rows, {**facts, "problems": problems} if problems else facts, bool(problems))


def points(block: ModelBlock, registers: list[int]) -> list[dict[str, Any]]:
    """Return a row for each point, scaled. What the device does not implement is None."""
    place = {"model": block.model, "wire_address": block.address}
    try:
        definition = definitions.get_model_def(block.model)
    except ModelDefinitionError:
        return [{**place, "point": "", "value": f"a maker's own model, {block.length} registers"}]
    try:
        model = definitions.Model(
            block.model, block.address, block.length - 2, definition, pack(registers)
        )
    except (definitions.ModelError, ValueError, TypeError) as error:
        raise UserError(f"its registers do not fit the standard: {error}") from error
    return [
        {
            **place,
            "wire_address": block.address + point.offset,
            "point": name,
            "value": _value(point) if point.offset + point.len <= block.length else None,
            "unit": point.pdef.get("units"),
            "label": point.pdef.get("label"),
            "setting": point.pdef.get("access") == "RW" or None,
        }
        for name, point in _walk(model, "")
        if point.pdef["type"] not in BOOKKEEPING and name not in ("ID", "L")
    ]


def _base(device: Device) -> int:
    for base in BASES:
        try:
            if device.read("holding", base, len(MARKER)) == MARKER:
                return base
        except DeviceRefusedError as error:
            if error.code in GATEWAY_CODES or error.code in (4, 5, 6):
                raise
    raise NotSunSpecError(
        f"{device.target} speaks Modbus, but has no SunSpec map at wire address 40000, 0 or 50000."
        " It may need turning on, or another unit id (SMA uses 126)."
    )


def _walk(group: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    yield from ((prefix + name, point) for name, point in group.points.items())
    for name, inner in group.groups.items():
        if isinstance(inner, list):
            for number, each in enumerate(inner, 1):
                yield from _walk(each, f"{prefix}{name}[{number}].")
        else:
            yield from _walk(inner, f"{prefix}{name}.")


def _value(point: Any) -> Any:
    value, kind = point.value, point.pdef["type"]
    symbols = {symbol["value"]: symbol["name"] for symbol in point.pdef.get("symbols", ())}
    if value is None or value != value:  # NaN
        return None
    if kind.startswith("enum"):
        return symbols.get(value, value)
    if kind.startswith("bitfield") and value:
        return [
            symbols.get(bit, f"bit {bit}") for bit in range(value.bit_length()) if value >> bit & 1
        ]
    if kind == "float32":
        return float(f"{value:.7g}")
    if (factor := point.pdef.get("sf")) is None:
        return value
    if isinstance(factor, str):
        source = point.group.points.get(factor) or point.model.points.get(factor)
        factor = source and source.value
    # pysunspec2 would pass the bare number off as scaled when its factor is not implemented.
    if factor is None or abs(factor) > MAX_SCALE_FACTOR:
        return None
    return value * 10**factor if factor >= 0 else float(Decimal(value).scaleb(factor))
