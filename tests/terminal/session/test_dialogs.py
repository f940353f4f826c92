"""Requests are built from the real agents' tool calls, whatever their screens show."""

import json
import subprocess

from helpers.base.paths import own_module
from tests.client import Client
from tests.fakes.model import (
    asking_prompt,
    calling,
    is_side_request,
    own_tool_prompt,
    question_prompt,
    writing_prompt,
)
from tests.waiting import until

LONG = "\n".join(["rm -f first", *(f"echo 'line {n}'" for n in range(27)), "touch last"])


def answer(app, client, dialog, approve=True):
    client.send(type="answer", dialog=dialog["id"], approve=approve)
    until(lambda: (app.agent()["dialog"] or {}).get("id") != dialog["id"], explain=app.screen)


def texts(dialog):
    assert not dialog["request"]["problem"], dialog
    return [part["text"] for part in dialog["request"]["parts"]]


def test_a_command_shows_whole_at_any_size(app, agent):
    client = Client(app)
    for size, command, shown in [
        ((100, 11), "rm -f x\ncp a b\ntouch last", None),
        ((38, 24), LONG, None),
        ((38, 24), "touch last\n\t#\u202eé\u200b", "touch last\n\t#⟨U+202E⟩é⟨U+200B⟩"),
        ((80, 24), "sed -i s/a/b/ edited", None),
    ]:
        (app.config / "edited").write_text("a")
        app.resize(*size)
        app.wait_for_state("idle")
        client.deliver(asking_prompt(agent, command))
        dialog = app.dialog()
        assert texts(dialog) == [shown or command], app.screen()
        answer(app, client, dialog)
        if "touch" in command:
            until((app.config / "last").exists, explain=app.screen)
            (app.config / "last").unlink()


def test_an_edit_shows_as_a_diff_and_approval_holds_once(app, agent):
    client, file = Client(app), app.config / "lights.yaml"
    for content, diff in [
        ("a: 1\nb: 2\n", "+a: 1\n+b: 2"),
        ("a: 1\nb: 5\n", " a: 1\n-b: 2\n+b: 5"),
    ]:
        client.deliver(writing_prompt(agent, file, content))
        dialog = app.dialog()
        assert texts(dialog) == [diff]
        assert dialog["request"]["title"] == "Edit lights.yaml"
        answer(app, client, dialog)
        until(lambda: file.exists() and file.read_text() == content, explain=app.screen)
        app.wait_for_state("idle")


def test_calls_of_one_turn_are_told_apart(app, agent):
    client = Client(app)
    prompts = [writing_prompt(agent, app.config / "a.yaml", "a: 1\n")]
    prompts += [asking_prompt(agent, f"touch {name}\ntrue") for name in ("one", "two")]
    client.deliver(" ALSO ".join([prompts[0], *(one.removeprefix("CALL ") for one in prompts[1:])]))
    made = {"+a: 1": "a.yaml", "touch one\ntrue": "one", "touch two\ntrue": "two"}
    while made:
        file = app.config / made.pop(*texts(dialog := app.dialog()))
        assert not file.exists()
        answer(app, client, dialog)
        until(file.exists, explain=app.screen)


def test_a_prompt_in_mid_turn_keeps_the_open_request_and_the_turn(app, agent, model):
    """Its hook may run at any moment, so here it runs at the worst one."""
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch made"))
    dialog = app.dialog()
    call = json.loads((app.data / "run/tool-calls").read_text().split("\n")[0])
    late = json.dumps(call | {"hook_event_name": "UserPromptSubmit", "prompt": "And be quick"})
    hook = [*own_module("terminal.hook"), agent]
    subprocess.run(hook, input=late, env=app.env, text=True, check=True)
    answer(app, client, dialog)
    until((app.config / "made").exists, explain=app.screen)
    app.wait_for_state("idle")
    assert "touch made" in app.cli("changes", "list").stdout


def test_there_is_no_approval_where_the_request_is_not_certain(app, agent):
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch never"))
    known = app.dialog()
    (app.data / "run/tool-calls").unlink()  # as a hook does when the disk is full
    unknown = app.dialog(certain=False)
    assert unknown["id"] != known["id"]
    for dialog in (known, unknown):
        client.send(type="answer", dialog=dialog["id"], approve=True)
        client.expect("problem")
    answer(app, client, unknown, approve=False)
    assert not (app.config / "never").exists()


def test_two_requests_that_look_alike_on_a_small_screen_are_not_guessed_at(app):
    client = Client(app.run_agent("codex"))
    app.resize(100, 11)
    first, second = (asking_prompt("codex", f"touch {name}\n{LONG}") for name in "ab")
    client.deliver(f"{first} ALSO {second.removeprefix('CALL ')}")
    app.dialog(certain=False)
    app.resize(100, 60)
    until(lambda: not app.dialog()["request"]["problem"], explain=app.screen)
    assert f"$ {texts(app.dialog())[0][:7]}" in app.screen()


def test_approving_a_plan_widens_no_permission(app, model):
    client = Client(app.run_agent("claude"))
    app.propose_plan("claude", model, "# Plan\n1. Do this\n2. Do that")
    dialog = app.dialog()
    assert texts(dialog) == ["# Plan\n1. Do this\n2. Do that"]
    answer(app, client, dialog)
    app.wait_for_state("idle")
    client.deliver(writing_prompt("claude", app.config / "asked.yaml", "a: 1\n"))
    assert texts(app.dialog()) == ["+a: 1"]
    assert not (app.config / "asked.yaml").exists()


def test_codex_shows_its_plan_with_its_choices(app, model):
    app.run_agent("codex").propose_plan("codex", model, "1. Do this")
    dialog = app.dialog()
    assert texts(dialog) == ["1. Do this"]
    assert dialog["choices"][0]["label"] == "Yes, implement this plan"


def test_our_own_tool_is_put_in_plain_words(app, agent, model):
    client = Client(app)
    call = {"domain": "light", "service": "turn_on", "data": {"brightness_pct": 40}}
    client.deliver(own_tool_prompt(agent, "call_service", entity_id="light.kitchen", **call))
    dialog = app.dialog()
    assert dialog["request"]["title"] == "Turn on light.kitchen at 40 %"
    assert texts(dialog) == ["brightness_pct: 40\nentity_id: light.kitchen"]
    answer(app, client, dialog)
    until(lambda: "Home Assistant is not connected" in model.seen(), explain=app.screen)


def test_questions_and_menus_are_answered_by_choice(app, agent, model):
    client = Client(app)
    if agent == "codex":
        app.plan_mode()
    client.deliver(question_prompt(agent, "Which room?", "Kitchen", "Hall"))
    dialog = app.dialog()
    assert dialog["request"]["title"] == "Which room?"
    assert dialog["choices"][1] == {"key": "2", "label": "Hall", "detail": "About Hall"}
    client.send(type="answer", dialog=dialog["id"], approve=True)
    client.expect("problem")
    client.send(type="choose", dialog=dialog["id"], key="2")
    app.wait_for("tool finished")
    assert "Kitchen" not in app.screen().rpartition("Which room?")[2]
    app.wait_for_state("idle")
    client.deliver("/model")
    dialog = app.dialog()
    assert "select model" in dialog["request"]["title"].lower()
    client.send(type="choose", dialog=dialog["id"], key="2")
    until(lambda: app.agent()["dialog"] != dialog, explain=app.screen)


def test_several_boxes_can_be_ticked(app):
    client = Client(app.run_agent("claude"))
    options = [{"label": label, "description": "A room"} for label in ("Kitchen", "Hall")]
    asked = {"question": "Which?", "header": "Rooms", "multiSelect": True, "options": options}
    client.deliver(calling("AskUserQuestion", questions=[asked]))
    for label in ("Kitchen", "Hall", "Submit"):
        dialog = app.dialog()
        key = next(one["key"] for one in dialog["choices"] if one["label"].endswith(label))
        client.send(type="choose", dialog=dialog["id"], key=key)
        until(lambda: app.agent()["dialog"] != dialog, explain=app.screen)
    app.wait_for("→ Kitchen, Hall")


def test_a_question_taller_than_the_screen_shows_whole(app):
    client, question = Client(app.run_agent("claude")), "Which of these rooms should it be, then?"
    app.resize(38, 11)
    client.deliver(question_prompt("claude", question, *"ABCD"))
    until(lambda: app.dialog()["request"]["title"] == question, explain=app.dialog)
    assert [one["label"] for one in app.dialog()["choices"]][:4] == [*"ABCD"]
    client.send(type="choose", dialog=app.dialog()["id"], key="4")
    until(lambda: "→ D" in app.cli("capture").stdout, explain=app.screen)


def test_a_request_answered_in_the_terminal_is_not_taken_for_the_next(app, agent, model):
    client, file = Client(app), app.config / "a.yaml"
    orders = [writing_prompt(agent, file, f"a: {n}\n").split(" ", 1) for n in (1, 2)]
    model.steer = lambda request: (
        orders.pop(0) if orders and not is_side_request(request) else ("", "")
    )
    client.deliver("go")
    first = app.dialog()
    client.send(type="choose", dialog=first["id"], key="2")  # refused, once keys are heard
    client.expect("problem")
    app.keys("1")
    until(file.exists, explain=app.screen)
    until(lambda: app.dialog()["request"]["parts"][0]["text"] == "-a: 1\n+a: 2", explain=app.dialog)


def test_claudes_other_tools_show_their_input(app, model):
    client, outside = Client(app.run_agent("claude")), app.home / ".bashrc"
    for prompt, shown in [
        (calling("Read", file_path=str(outside)), str(outside)),
        (calling("WebFetch", url=model.url, prompt="Why?"), f"url: {model.url}\nprompt: Why?"),
        (writing_prompt("claude", app.config / ".claude/settings.json", "{}\n"), "+{}"),
    ]:
        client.deliver(prompt)
        dialog = app.dialog()
        assert texts(dialog) == [shown], app.screen()
        answer(app, client, dialog)
        app.wait_for_state("idle")
