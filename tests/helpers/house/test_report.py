import json

from helpers.house.report import MAX_CHARACTERS, Report, format_result
from helpers.secrets.redactor import MASK, Redactor

NO_SECRETS = Redactor()


def test_a_cut_listing_says_so_and_stays_valid_json():
    report = Report([{"n": n, "text": "x" * 900} for n in range(500)])
    listing = json.loads(text := format_result(report, NO_SECRETS, as_json=True))
    assert len(text) <= MAX_CHARACTERS
    assert (listing["total"], listing["cut"]) == (500, True)
    assert format_result(report, NO_SECRETS, as_json=False, limit=2).endswith(
        "[cut: 2 of 500 shown; narrow it, or raise the limit]"
    )
    assert len(json.loads(format_result(report, NO_SECRETS, as_json=True, limit=0))["items"]) == 500


def test_other_long_output_says_where_it_was_cut():
    assert "cut at 20,000 of 30,000" in format_result("x" * 30_000, NO_SECRETS, as_json=False)
    assert "cut at" in json.loads(format_result(["x" * 30_000], NO_SECRETS, as_json=True))["cut"]


def test_secrets_are_masked_before_they_are_quoted():
    redactor = Redactor([("password", 'say "ah"\\'), ("pin", "471108")])
    value = {"a": ['say "ah"\\', 471108, 5], "api_key": "new", "password": "!secret password"}
    shown = {"a": [MASK, MASK, 5], "api_key": MASK, "password": "!secret password"}
    assert json.loads(format_result(value, redactor, as_json=True)) == shown


def test_a_name_cannot_add_rows_or_steer_the_terminal():
    report = Report([{"name": "a\nb\x1b[2J", "empty": None}])
    assert format_result(report, NO_SECRETS, as_json=False) == "name\na\\nb\\x1b[2J"
