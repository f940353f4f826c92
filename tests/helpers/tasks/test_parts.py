import sqlite3

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.tasks import integration, phone, queue
from helpers.tasks.answers import MAX_SUMMARY, read_answer
from helpers.tasks.records import Exchange, Task, database_file
from helpers.tasks.store import open_store
from helpers.tasks.views import TaskQuery, list_tasks

words = st.text("abc .", min_size=1).map(str.strip).filter(bool)


@given(words, words, st.sampled_from(["QUESTION:", "**QUESTION:** ", " **QUESTION**: "]))
def test_a_last_line_can_be_a_question(body, question, label):
    answer = read_answer(f"{body}\n{label}{question}\n")
    assert (answer.details, answer.question) == (body, question)
    assert not read_answer(f"{label}{question}\n{body}").question


@given(st.text())
def test_any_message_has_a_short_summary_on_one_line(text):
    summary = read_answer(text * 50).summary
    assert len(summary) <= MAX_SUMMARY
    assert "\n" not in summary
    assert bool(summary) == bool(text.strip())


@pytest.mark.parametrize("text", ["x" * 601, "\n" * 12 + "rm -r .", "ls \u202e", "ls\rrm"])
def test_a_request_that_a_phone_would_show_in_part_does_not_fit(text):
    assert phone.fits("Run:\n\tls")
    assert not phone.fits(text)


def test_pages_cover_each_task_once(paths):
    with open_store(paths, write=True) as store:
        for number in range(7):
            status = "failed" if number % 2 else "completed"
            store.add_task(Task(f"t{number}", "codex", "", status, number, 0))
            store.add_exchange(
                Exchange(task_id=f"t{number}", prompt="", created=0, status=status), ""
            )

    def walk(**choices):
        offset, seen = 0, []
        while offset is not None:
            page = list_tasks(paths, TaskQuery(limit=3, offset=offset, **choices))
            offset, seen = page.next_offset, seen + [one.task_id for one in page.tasks]
        assert page.total == len(seen)
        return " ".join(seen)

    assert walk() == "t6 t5 t4 t3 t2 t1 t0"
    assert walk(order="created_asc", status="failed") == "t1 t3 t5"
    assert list_tasks(paths, TaskQuery()).tasks[0].details == ""
    assert b"details" not in msgspec.json.encode(list_tasks(paths, TaskQuery(summary=True)))


@pytest.mark.parametrize(
    ("prompt", "why"), [("x" * 32_001, "limit is 32,000"), ("\udc80", "UTF-8")]
)
def test_a_bad_prompt_is_refused(paths, prompt, why):
    with pytest.raises(UserError, match=why):
        queue.add_prompt(paths, "any", prompt)


def test_a_newer_store_is_left_alone(paths):
    list_tasks(paths, TaskQuery())
    database = sqlite3.connect(database_file(paths))
    database.execute("PRAGMA user_version = 2")
    database.close()
    with pytest.raises(UserError, match="newer Agent Terminal"):
        list_tasks(paths, TaskQuery())


def test_the_integration_is_never_installed_through_a_symlink(paths, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (paths.config / "custom_components").symlink_to(elsewhere)
    with pytest.raises(UserError, match="symlink"):
        integration.install(paths)
    assert not list(elsewhere.iterdir())


def test_a_damaged_database_is_set_aside(paths):
    file = database_file(paths)
    file.parent.mkdir(parents=True)
    file.write_text("garbage" * 999)
    assert list_tasks(paths, TaskQuery()).total == 0
    assert file.with_suffix(".damaged").read_text().startswith("garbage")
