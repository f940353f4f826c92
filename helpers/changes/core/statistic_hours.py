"""One hour of a long-term statistic, which can be corrected and set back."""

import math
import time
from datetime import UTC, datetime, timedelta

from helpers.base.errors import UserError
from helpers.changes.core.resources import Item, Resource
from helpers.compact.tables import short_time
from helpers.ha.core import Core, Json

RECORDER_PATIENCE_S = 60
METADATA = ("has_sum", "mean_type", "name", "source", "statistic_id", "unit_class")


class StatisticHours(Resource):
    """The key is the id and a moment in the hour. Values are in the unit that Core shows.

    A meter's hour has a `change`, and a measurement's has `mean`, `min` and `max`.
    """

    kind = "statistic"

    def read(self, core: Core, key: str, hint: Json | None = None) -> Item | None:
        name, moment = key.split(" ")
        about = metadata(core, name)
        if not about or not (rows := rows_of_hour(core, name, _hour(moment), "hour")):
            return None
        values = ("change",) if about["has_sum"] else ("mean", "min", "max")
        title = f"Statistics of {name} at {short_time(_hour(moment).astimezone(core.zone()))}"
        return Item(key, title, {value: round(rows[0][value], 6) for value in values})

    def write(self, core: Core, key: str, now: Json | None, wanted: Json | None) -> str:
        name, moment = key.split(" ")
        if not (now and wanted and (about := metadata(core, name))):
            raise UserError("Those statistics no longer exist.")
        unit = about["display_unit_of_measurement"]
        if about["has_sum"]:
            core.ws(
                "recorder/adjust_sum_statistics",
                statistic_id=name,
                start_time=moment,
                adjustment=wanted["change"] - now["change"],
                adjustment_unit_of_measurement=unit,
            )
        elif unit != about["statistics_unit_of_measurement"]:
            raise UserError(f"{name} is stored in another unit than it is shown in.")
        else:
            core.ws(
                "recorder/import_statistics",
                metadata={field: about[field] for field in METADATA}
                | {"unit_of_measurement": unit},
                stats=[{"start": _hour(moment).isoformat(), **wanted}],
            )
        self._await_recorder(core, key, wanted)
        return key

    def _await_recorder(self, core: Core, key: str, wanted: Json) -> None:
        """Wait until the value is there: Core answers as soon as it has queued the change."""
        deadline = time.monotonic() + RECORDER_PATIENCE_S
        while not (item := self.read(core, key)) or not all(
            math.isclose(item.settings[name], value, abs_tol=1e-3) for name, value in wanted.items()
        ):
            if time.monotonic() > deadline:
                raise UserError("The recorder is busy. The change is queued: do not repeat it.")
            time.sleep(0.05)


def metadata(core: Core, name: str) -> Json | None:
    return next(iter(core.ws("recorder/get_statistics_metadata", statistic_ids=[name])), None)


def rows_of_hour(core: Core, name: str, hour: datetime, step: str) -> list[Json]:
    series = core.ws(
        "recorder/statistics_during_period",
        statistic_ids=[name],
        start_time=hour.isoformat(),
        end_time=(hour + timedelta(hours=1)).isoformat(),
        period=step,
    )
    return list(series.get(name, ()))


def _hour(moment: str) -> datetime:
    return datetime.fromisoformat(moment).astimezone(UTC).replace(minute=0, second=0, microsecond=0)
