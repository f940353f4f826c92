"""The recorder's database: its size, and which entities fill it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.diagnosis.history import past_states
from helpers.diagnosis.period import period
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.house.report import Report

FILE = "home-assistant_v2.db"
COUNTS = """
    SELECT entity_id, rows FROM states_meta
    JOIN (SELECT metadata_id, count(*) AS rows FROM states GROUP BY metadata_id) USING (metadata_id)
"""


def database(core: Core, paths: Paths) -> Report:
    """List the entities by their rows: all rows in SQLite, and those of the last hour elsewhere."""
    health, file = _health(core), paths.config / FILE
    engine = health.get("database_engine", "sqlite")
    facts = {"engine": engine, "size": health.get("estimated_db_size")}
    if engine == "sqlite" and file.is_file():
        counts = _rows_in(file)
        facts |= {"size": f"{file.stat().st_size / 2**20:,.1f} MiB", "counted": "all states"}
    else:
        entity_ids = [state["entity_id"] for state in core.states()]
        series = past_states(core, entity_ids, period(core.zone(), None, None, hours=1))
        counts = {entity_id: len(rows) for entity_id, rows in series.items()}
        facts["counted"] = "the changes of the last hour"
    total = sum(counts.values())
    rows = [
        {"entity_id": entity_id, "rows": count, "percent": round(100 * count / total, 1)}
        for entity_id, count in sorted(counts.items(), key=lambda pair: -pair[1])
    ]
    return Report(rows, facts | {"rows": total})


def _health(core: Core) -> Json:
    with suppress(RefusedError), core.subscription("system_health/info") as events:
        info: Json = next(events)["data"].get("recorder", {}).get("info", {})
        return info
    return {}


def _rows_in(file: Path) -> dict[str, int]:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
            return dict(connection.execute(COUNTS))
    except sqlite3.Error as error:
        raise UserError(f"{FILE} cannot be read: {error}.") from error
