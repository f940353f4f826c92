"""What the Energy audit needs to know: from a running Core, or else from its stored files."""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError


class Statistic(NamedTuple):
    unit: str | None
    has_sum: bool


class EnergyFacts(NamedTuple):
    source: str
    preferences: Json
    entities: dict[str, Json]  # their attributes, with `state` where it is known
    statistics: dict[str, Statistic] | None  # None if the recorder's database is out of reach
    complete: bool  # whether an entity that is not listed does not exist


def gather(config: Path, offline: bool) -> EnergyFacts:
    if not offline:
        with suppress(UnreachableError), Core.from_environment() as core:
            return _from_core(core)
    return _from_files(config)


def _from_core(core: Core) -> EnergyFacts:
    try:
        preferences = core.ws("energy/get_prefs")
    except RefusedError as error:
        if error.code not in ("not_found", "unknown_command"):
            raise
        return EnergyFacts("Home Assistant", {}, {}, None, True)
    entities = {s["entity_id"]: {**s["attributes"], "state": s["state"]} for s in core.states()}
    statistics = {
        entry["statistic_id"]: Statistic(entry["statistics_unit_of_measurement"], entry["has_sum"])
        for entry in core.ws("recorder/list_statistic_ids")
    }
    # Just after a start the recorder lists nothing at all.
    return EnergyFacts("Home Assistant", preferences, entities, statistics or None, True)


def _from_files(config: Path) -> EnergyFacts:
    if not (config / ".storage").is_dir():
        raise UserError(f"Home Assistant was not reached, and {config} has no .storage folder.")
    entities = {
        entry["entity_id"]: {
            "unit_of_measurement": entry.get("unit_of_measurement"),
            "device_class": entry.get("device_class") or entry.get("original_device_class"),
            "state_class": (entry.get("capabilities") or {}).get("state_class"),
            "state": "disabled" if entry.get("disabled_by") else None,
        }
        for entry in _store(config, "core.entity_registry").get("entities", ())
    }
    source = f"the files in {config}, which hold no current states"
    return EnergyFacts(source, _store(config, "energy"), entities, _recorded(config), False)


def _store(config: Path, name: str) -> dict[str, Any]:
    path = config / ".storage" / name
    try:
        return dict(json.loads(path.read_bytes())["data"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(f"{path} is damaged: {error}") from error


def _recorded(config: Path) -> dict[str, Statistic] | None:
    address = f"{(config / 'home-assistant_v2.db').as_uri()}?mode=ro"
    query = "SELECT statistic_id, unit_of_measurement, has_sum FROM statistics_meta"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            return {
                key: Statistic(unit, bool(summed)) for key, unit, summed in database.execute(query)
            }
    except sqlite3.Error:
        return None
