from datetime import UTC, datetime, timedelta
from itertools import accumulate

import pytest

from tests.helpers.cli.test_ha_commands import answer, run
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("authoring")
START = datetime(2025, 2, 27, 23, tzinfo=UTC)  # midnight in the house
DAYS = "--from 2025-02-28 --to 2025-03-01"


def record(home, name, rows):
    has_sum = "sum" in rows[0]
    about = {"has_sum": has_sum, "mean_type": int(not has_sum), "name": None, "source": "made"}
    about |= {"statistic_id": name, "unit_class": None, "unit_of_measurement": "items"}
    stats = [{"start": START + timedelta(hours=n), **row} for n, row in enumerate(rows)]
    home.core.ws("recorder/import_statistics", metadata=about, stats=stats)
    until(lambda: "items" in run(f"ha-api statistics {name} {DAYS}").stdout and values(name))


def values(name, by="day"):
    rows = answer(f"ha-api statistics {name} --by {by} {DAYS}")["items"]
    return [row.get("change", row.get("max")) for row in rows]


def test_a_meters_spike_is_found_corrected_and_put_back(home):
    used = [5_000 if hour == 30 else hour % 3 for hour in range(72)]
    record(home, "made:meter", [{"sum": total} for total in accumulate(used)])
    assert run(f"ha-api statistics made:meter {DAYS}").stdout.split("\n")[:3] == [
        "start | change",
        "2025-03-01 00:00:00 | 5024.0",
        "2025-02-28 00:00:00 | 24.0",
    ]
    assert values("made:meter", "month") == [5_048, 24]
    assert answer("ha-api statistics --pattern made:meter")["items"][0]["kind"] == "sum"
    [spike] = answer(f"ha-api statistics --spikes {DAYS}")["items"]
    assert (spike["hour"], spike["value"]) == ("2025-03-01T06:00:00+01:00", 5_000)
    correct = "ha-cli statistic made:meter '2025-03-01 06:00' 1.5"
    assert "change is 1.5, and was 5000" in home.approval(correct)
    home.do(correct)
    assert values("made:meter") == [25.5, 24]
    redo = home.take_back()
    assert values("made:meter") == [5_024, 24]
    home.take_back(redo)
    assert values("made:meter") == [25.5, 24]
    assert "no statistics for the hour" in home.refusal("ha-cli statistic made:meter 2020-01-01 1")
    assert "state_class" in home.refusal("ha-api statistics light.bed_light")


def test_so_is_a_measurements(home):
    rows = [{"mean": -3 + n % 5, "min": -4, "max": 850 if n == 7 else 3} for n in range(48)]
    record(home, "made:cold", rows)
    [spike] = answer(f"ha-api statistics made:cold --spikes {DAYS}")["items"]
    home.do(f"ha-cli statistic made:cold {spike['hour']} -2")
    assert values("made:cold") == [3, 3]
    home.take_back()
    assert values("made:cold") == [3, 850]
