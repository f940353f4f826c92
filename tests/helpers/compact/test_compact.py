import json
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from helpers.compact.logs import grouped, records
from helpers.compact.savings import load_savings
from helpers.house.report import ApiAnswer, Log, format_result
from helpers.secrets.redactor import Redactor
from tests.helpers.cli.test_ha_commands import answer, run

REPEATED = (
    "WARNING (MainThread) [homeassistant.helpers.entity] Update of sensor.a took 1.{n} seconds",
    "ERROR (SyncWorker_{n}) [custom_components.b] <Task at 0x7f{n}> failed\n"
    'Traceback (most recent call last):\n  File "b.py", line 3\nOSError: gone',
)


def text_of(result, **options):
    return format_result(result, Redactor(), as_json=False, **options)


def core_log(messages):
    return "".join(
        f"\x1b[33m2026-03-01 10:{n // 60 % 60:02}:{n % 60:02}.123 {message}\x1b[0m\n"
        for n, message in enumerate(messages)
    )


def test_a_repetitive_log_shrinks_by_nine_tenths_and_keeps_each_error(paths):
    once = [f"ERROR (MainThread) [zwave] Node {n} at 10.0.0.{n} is dead" for n in range(10)]
    messages = [REPEATED[n % 2].format(n=n % 10) for n in range(1_000)]
    messages[::100] = once
    log = core_log(messages)
    text = text_of(Log(log), counted_in=paths)
    assert len(text) < len(log) / 10
    assert all(message in text for message in once)
    assert "took 1.0…1.8 seconds [×490 since 2026-03-01 10:00:02.123]" in text
    assert "[×500 since 2026-03-01 10:00:01.123]\nTraceback" in text
    assert text.endswith("line 3\nOSError: gone")
    assert json.loads(format_result(Log(log), Redactor(), as_json=True, limit=0)) == log
    savings = load_savings(paths)
    assert (savings.plain, savings.printed) == (len(log) - 9 * 1_000, len(text))  # less the colours


def test_a_log_that_is_cut_loses_its_errors_last():
    messages = [
        "ERROR (MainThread) [a] The oldest",
        *(f"DEBUG (MainThread) [a] {n}" for n in range(2_000)),
    ]
    lines = text_of(Log(core_log(messages))).split("\n")
    assert (lines[0][-10:], lines[-2][-4:], lines[-1][:5]) == ("The oldest", "1999", "[cut:")


@given(
    st.lists(
        st.sampled_from(
            [
                "[10:00:01] INFO: a",
                "1700000000: b 1.5s",
                "1700000001: b 2.5s",
                "  at c",
                "d",
                "",
                "2026-01-01 00:00:00 ERROR (e) f",
            ]
        )
    )
)
def test_every_line_is_in_one_record_and_every_record_in_one_group(lines):
    log = "".join(f"{line}\n" for line in lines)
    assert "".join(f"{time}{text}\n" for time, text in records(log)) == log
    groups = grouped(log)
    assert sum(group.characters for group in groups) == len(log)
    assert {line.split(": ")[-1][:1] for line in lines} <= {"", *"".join(map(str, groups))}


def test_an_answer_is_a_table_with_times_but_a_dashboard_stays_whole():
    times = [1792888200.5, 1792891800, 1792895400]  # the first two are both 02:30
    rows = [{"id": n, "kind": "a", "at": None, "created_at": time} for n, time in enumerate(times)]
    assert text_of(ApiAnswer({"rows": rows}, ZoneInfo("Europe/Berlin"))).split("\n") == [
        'in every row: {"kind":"a","at":null}',
        "id | created_at",
        "0 | 2026-10-25 02:30:00+02:00",
        "1 | 2026-10-25 02:30:00+01:00",
        "2 | 2026-10-25 03:30:00",
        "time_zone: Europe/Berlin",
    ]
    rows = [{"a": f"{min(n, 1)}" * 20, "b": f"{n}" * 20, "c": f"@{n}"} for n in range(4)]
    assert text_of(ApiAnswer(rows)).split("\n")[:5] == [
        "= repeats the cell to its left",
        f"@1 is {'1' * 20}",
        "a | b | c",
        f'{"0" * 20} | = | "@0"',
        '@1 | = | "@1"',
    ]
    assert text_of(ApiAnswer({"views": rows})).startswith("views:\n- a: ")


def test_cores_own_lists_are_shorter_as_text_exact_as_json_and_counted(house, core):
    registry = """ha-cli ws '{"type": "config/entity_registry/list"}' --limit 0"""
    assert "Nothing is saved yet" in run("agent-terminal savings").stdout
    exact = run(f"{registry} --json").stdout
    assert [row["created_at"] for row in json.loads(exact)] == [
        row["created_at"] for row in core.ws("config/entity_registry/list")
    ]
    text = run(registry).stdout
    assert len(text) < len(exact) / 2
    counted = answer("agent-terminal savings")
    assert (counted["plain"], counted["printed"]) == (len(exact) - 1, len(text) - 1)
