"""Audits the sensors behind the Energy dashboard."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from helpers.ha.core import Json
from helpers.house.report import Report
from helpers.solar.energy_facts import EnergyFacts, gather

ENERGY = {
    *(f"{p}Wh" for p in ("", *"mkMGT")),
    *(f"{p}{u}" for p in ("", *"kMG") for u in ("J", "cal")),
}
POWER = {*(f"{p}W" for p in ("", *"mkMGT")), "BTU/h"}
VOLUME = {"CCF", "MCF", "ft³", "m³", "L"}
UNITS = {  # by what is measured: the device classes that fit, each with its units
    "energy": {"energy": ENERGY},
    "power": {"power": POWER},
    "gas": {"energy": ENERGY, "gas": VOLUME},
    "water": {"water": {*VOLUME, "gal"}},
}
EXAMPLES = {"energy": "kWh", "power": "W", "gas": "m³ or kWh", "water": "m³ or L"}
ROLES = {
    ("grid", "stat_energy_from"): "grid import",
    ("grid", "stat_energy_to"): "grid export",
    ("battery", "stat_energy_from"): "battery discharge",
    ("battery", "stat_energy_to"): "battery charge",
}
METER_KEYS = ("stat_energy_from", "stat_energy_to", "stat_consumption")
WARNINGS = ("unavailable", "unverified")

Fault = tuple[str, str]  # kind, message


class SensorUse(NamedTuple):
    statistic: str
    role: str
    quantity: str


def audit(config: Path, offline: bool = False) -> Report:
    facts = gather(config, offline)
    uses = list(_uses(facts.preferences))
    found = [(use, fault) for use in uses for fault in _faults(use, facts)]
    rows = [
        {
            "severity": "warning" if kind in WARNINGS else "error",
            "kind": kind,
            "statistic": use.statistic,
            "role": use.role,
            "message": message,
        }
        for use, (kind, message) in [*found, *_counted_twice(uses, facts)]
    ]
    summary: dict[str, Any] = {"source": facts.source, "sensors_checked": len(uses)}
    if not uses:
        summary["note"] = "The Energy dashboard has not been set up."
    elif facts.statistics is None:
        summary["note"] = "The recorder could not be read, so statistics went unchecked."
    return Report(rows, summary, failed=any(row["severity"] == "error" for row in rows))


def _uses(preferences: Json) -> Iterator[SensorUse]:
    entries = [
        (source.get("type", "source"), source) for source in preferences.get("energy_sources") or ()
    ]
    entries += [("device", device) for device in preferences.get("device_consumption") or ()]
    entries += [
        ("water device", device) for device in preferences.get("device_consumption_water") or ()
    ]
    for kind, entry in entries:
        quantity = kind.split()[0] if kind.split()[0] in UNITS else "energy"
        # Older Cores keep a grid's meters in lists; newer ones, in the source itself.
        lists = (entry.get(name) or () for name in ("flow_from", "flow_to", "power"))
        for part in [entry, *(item for items in lists for item in items)]:
            for key in METER_KEYS:
                if part.get(key):
                    yield SensorUse(part[key], ROLES.get((kind, key), kind), quantity)
            if part.get("stat_rate") and quantity == "energy":
                yield SensorUse(part["stat_rate"], f"{kind} power", "power")


def _faults(use: SensorUse, facts: EnergyFacts) -> Iterator[Fault]:
    entity = facts.entities.get(use.statistic)
    statistic = (facts.statistics or {}).get(use.statistic)
    is_external = ":" in use.statistic  # imported by an integration, with no entity
    if entity is None and not is_external and facts.complete:
        yield "missing_entity", "There is no such entity. It may have been renamed."
        return
    if facts.statistics is not None and not statistic:
        yield "missing_statistics", "The recorder has no statistics for it. Is it excluded there?"
    if entity is None:
        if statistic:
            yield from _unit_faults(use, statistic.unit)
            if use.quantity != "power" and not statistic.has_sum:
                yield "state_class", "Its statistics hold no sum, so it cannot be a meter."
        elif facts.statistics is None:
            yield "unverified", "It is not in the entity registry. Audit it with Core running."
        return
    if entity["state"] in ("unavailable", "unknown", "disabled"):
        yield "unavailable", f"It is {entity['state']}."
    yield from _unit_faults(use, entity.get("unit_of_measurement"))
    if (device_class := entity.get("device_class")) not in UNITS[use.quantity]:
        wanted = " or ".join(UNITS[use.quantity])
        yield (
            "device_class",
            f"Its device_class is {device_class or 'not set'}; it must be {wanted}.",
        )
    classes = ("measurement",) if use.quantity == "power" else ("total_increasing", "total")
    if (state_class := entity.get("state_class")) not in classes:
        yield (
            "state_class",
            f"Its state_class is {state_class or 'not set'}; it must be {' or '.join(classes)}.",
        )


def _unit_faults(use: SensorUse, unit: str | None) -> Iterator[Fault]:
    if not any(unit in units for units in UNITS[use.quantity].values()):
        hint = (
            " That is power: add an Integral helper to turn it into energy."
            if unit in POWER
            else ""
        )
        yield (
            "unit",
            f"Its unit is {unit or 'not set'}; it must be one like {EXAMPLES[use.quantity]}.{hint}",
        )


def _counted_twice(uses: list[SensorUse], facts: EnergyFacts) -> Iterator[tuple[SensorUse, Fault]]:
    """Yield each sensor that is counted twice, itself or through two helpers that it feeds."""
    by_origin = defaultdict(list)
    for use in uses:
        attributes = facts.entities.get(use.statistic, {})
        origin = None if attributes.get("tariff") else attributes.get("source")  # tariffs split it
        by_origin[str(origin or use.statistic), use.quantity == "power"].append(use)
    for (origin, _), (first, *others) in by_origin.items():
        for use in others:
            same = "It" if use.statistic == first.statistic else f"Its source, {origin},"
            yield use, ("counted_twice", f"{same} is counted as {first.role} too.")
