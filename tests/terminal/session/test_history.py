"""Each line is in the agent's history once, whatever happens to the window and the process."""

import difflib
import json
import os
import re
import signal
import textwrap
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from terminal.session.earlier import without_repeat
from tests.fakes.model import asking_prompt
from tests.waiting import until

LINES = [f"answer line {n}." for n in range(1, 2001)]


def history(app):
    window = app.status()["windows"][0]["id"]
    text = app.request(f"/api/history?window={window}")[2].decode()
    return re.sub(r"\x1b\[[\d;:]*m", "", text)


def holds(app, pattern, expected):
    """Waits until the agent has drawn for the size, and the history has exactly these."""

    def found():
        return re.findall(pattern, history(app))

    def is_drawn():
        is_due = app.tmux("show", "-wqv", "-t", "=agent-terminal:agent", "@resized").strip()
        agent, has_rule = app.agent(), "─" * app.size()[0] in app.screen().split("\n")
        return not is_due and (has_rule or agent["dialog"])  # Codex's has none

    until(
        lambda: is_drawn() and found() == expected,
        explain=lambda: "\n".join(difflib.unified_diff(expected, found())) or app.screen(),
    )


def say(app, prompt, answer):
    assert app.cli("send", prompt).returncode == 0
    app.wait_for(answer)
    app.wait_for_state("idle")


def restart(app, *arguments):
    assert app.cli("restart", *arguments).returncode == 0
    launch = app.status()["agent"]["launch"]
    until(lambda: app.agent()["launch"] == launch)
    app.wait_for_state("idle")


def test_resizes_resumes_and_other_conversations_leave_each_line_once(app, agent):
    pattern = r"tsrif|dnoces|answer line \d+\."
    say(app, "SAY first", "tsrif")
    say(app, "LINES 2000", "line 2000.")
    app.keys("a draft")
    for size in [(100, 24), (45, 30), (120, 40)]:
        app.resize(*size)
        holds(app, pattern, ["tsrif", *LINES])
    assert "a draft" in app.prompt()
    for _ in range(2):
        restart(app)
        holds(app, pattern, ["tsrif", *LINES])

    restart(app, "--agent", "codex" if agent == "claude" else "claude")
    say(app, "SAY second", "dnoces")
    app.resize(80, 30)
    holds(app, pattern, ["tsrif", *LINES, "dnoces"])
    restart(app, "--agent", agent)
    holds(app, pattern, ["dnoces", "tsrif", *LINES])
    restart(app, "--new")
    say(app, "SAY first", "tsrif")
    app.resize(60, 20)
    holds(app, pattern, ["dnoces", "tsrif", *LINES, "tsrif"])
    assert re.findall(pattern, app.cli("capture", "9999").stdout)[:3] == [
        "dnoces",
        "tsrif",
        LINES[0],
    ]


def test_a_conversation_of_about_a_screen_is_there_once_at_any_size(app, agent):
    words = [f"word{n}" for n in range(120)]
    say(app, f"SAY {' '.join(words)[::-1]}", "word119")
    for size in [(40, 20), (140, 45), (40, 20), (100, 30)]:
        app.resize(*size)
        holds(app, r"word\d+|(?<=[›❯] )SAY", ["SAY", *words])


def test_a_resize_during_a_turn_or_a_dialog_loses_nothing(app, agent, model):
    say(app, "LINES 200", "line 200.")
    app.cli("send", "HOLD")
    app.wait_for_state("working")
    app.resize(50, 20)
    holds(app, r"answer line \d+\.", LINES[:200])
    model.release()
    app.wait_for_state("idle")
    app.cli("send", asking_prompt(agent, "touch asked"))
    dialog = app.dialog()["id"]
    app.resize(90, 35)
    holds(app, r"answer line \d+\.", LINES[:200])
    assert app.dialog()["id"] == dialog


def test_what_claude_no_longer_draws_is_kept(app):
    """It draws only its last 200 messages."""
    app.run_agent("claude")
    say(app, "SAY first", "tsrif")
    os.kill(app.agent()["pid"], signal.SIGKILL)
    app.wait_for_state("exited")
    (file,) = (app.home / ".claude/projects").rglob("*.jsonl")
    records = [one for one in map(json.loads, file.read_text().splitlines()) if "uuid" in one]
    exchange = [one for one in records if one["type"] in ("user", "assistant")][-2:]
    expected = ["tsrif"]
    for _ in range(2):
        for record in exchange * 70:
            expected.append(f"message {len(expected)}.")
            key, content = str(uuid.uuid4()), [{"type": "text", "text": expected[-1]}]
            message = {**record["message"], "id": key, "content": content}
            links = {"uuid": key, "parentUuid": records[-1]["uuid"]}
            records.append({**record, **links, "message": message})
        file.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        restart(app)
        holds(app, r"tsrif|message \d+\.", expected)
    assert "tsrif" not in app.tmux("capture-pane", "-p", "-S", "-", "-t", "=agent-terminal:agent")
    app.resize(50, 20)
    holds(app, r"tsrif|message \d+\.", expected)


def draw(messages, cols):
    paragraphs = (textwrap.fill(f"● {one}", cols, subsequent_indent="  ") for one in messages)
    return "".join(f"{one}\n\n" for one in ["Banner", *paragraphs, "❯"])


@given(
    words=st.lists(
        st.sampled_from(["ok", "go on", "a long message " * 9]), min_size=2, max_size=90
    ),
    widths=st.tuples(st.integers(20, 120), st.integers(20, 120)),
    data=st.data(),
)
def test_a_drawing_replaces_what_it_repeats_at_any_width(words, widths, data):
    messages = [one if n % 2 else f"{n} {one}" for n, one in enumerate(words)]
    start = data.draw(st.integers(0, len(messages) - 2).filter(lambda n: n % 2 == 0))
    later = draw([*messages[start:], "new"], widths[1])
    joined = "".join([*without_repeat([draw(messages, widths[0])], later), later])
    found = re.findall(r"● ((?:.|\n )*)", joined)
    assert [one.split() for one in found] == [one.split() for one in [*messages, "new"]]


@pytest.mark.parametrize("later", [["other"], ["hello", "no", "more", "alike"]])
def test_another_conversation_replaces_nothing(later):
    drawings = [draw(["hello", "one", "two", "three"], 80)]
    assert without_repeat(drawings, draw(later, 80)) == drawings
