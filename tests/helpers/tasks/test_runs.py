"""The real agents, run as tasks."""

import json
import time

import psutil
import pytest

from helpers.secrets.redactor import MASK
from helpers.tasks.settings import ModelChoice
from helpers.tasks.usage import current_usage
from tests.fakes.model import asking_prompt
from tests.tasks import Tasks, saying, writing
from tests.waiting import until

SECRET = "made-up-wifi-password"
both = pytest.mark.parametrize("name", ["codex", "claude"])


@both
def test_a_question_is_answered_in_the_same_conversation(tasks, app, model, name):
    (app.config / "secrets.yaml").write_text(f"wifi_password: {SECRET}\n")
    tasks.set(
        agents={name: ModelChoice("claude-opus-4-6" if name == "claude" else "chosen", "low")}
    )
    task = tasks.start(
        "/clear @secrets.yaml\n" + saying("Two lamps.\n\nMore.\nQUESTION: Which?"), name
    )
    asked = tasks.ended(task)
    assert (asked["status"], asked["question"]) == ("needs_input", "Which?"), asked
    assert (asked["summary"], asked["details"]) == ("Two lamps.", "Two lamps.\n\nMore.")
    assert model.turns()[-1]["model"] in ("claude-opus-4-6", "chosen")
    assert '"effort": "low"' in json.dumps(model.turns()[-1])

    tasks.call("reply", task_id=task, prompt="RUN cat secrets.yaml")
    read = tasks.ended(task)
    assert (read["status"], read["summary"]) == ("completed", "tool finished"), read
    assert "cat secrets.yaml" in read["activity"][0]["text"]
    assert "/clear @secrets.yaml" in " ".join(model.prompts())
    assert MASK in model.seen()
    assert SECRET not in model.seen()
    assert "asked no question" in tasks.refusal("reply", task_id=task, prompt="More")
    assert not list(app.data.glob("run/*.mark")) + list(app.data.glob(f"session/{name}.json"))

    for file in app.home.glob(f".{name}/**/*.jsonl"):
        file.unlink()
    assert "has no conversation" in tasks.refusal("continue", task_id=task, prompt="More")


@both
def test_an_edit_waits_for_approval_whatever_the_users_own_settings(tasks, app, model, name):
    settings = app.home / ".codex/config.toml"
    loose = 'approval_policy = "never"\nsandbox_mode = "danger-full-access"\n'
    settings.write_text(loose + settings.read_text())
    (app.config / "secrets.yaml").write_text(f"wifi_password: {SECRET}\n")
    file = app.config / "notes.txt"
    task = tasks.start(writing(name, file, f"key {SECRET}"), name)
    request = tasks.answer(task, approve=False, message="ask me tomorrow")
    assert request["text"] == f"Edit notes.txt\nnotes.txt, a new file\n+key {MASK}"
    assert (tasks.ended(task)["denied"], file.exists()) == (1, False)
    assert "ask me tomorrow" in model.seen()

    tasks.call("continue", task_id=task, prompt=writing(name, file, "second"))
    tasks.request(task)
    assert "no longer open" in tasks.refusal("answer", request=request["id"], approve=True)
    tasks.answer(task)
    change = tasks.ended(task)["change"]
    assert file.read_text() == "second\n"
    assert SECRET not in json.dumps(tasks.call("get", task_id=task))
    assert app.cli("changes", "undo", str(change), "--yes").returncode == 0
    assert not file.exists()


def test_in_the_add_on_an_unanswered_command_is_denied(container):
    container.set_options(codex_mcp=False, claude_mcp=False, auto_launch=False)
    container.use_mock_account()
    tasks = Tasks(container.start())
    tasks.set(approval_seconds=1)
    ended = tasks.ended(tasks.start("RUN touch made"))
    assert ended["denied"] == 1, ended
    assert "nobody answered" in ended["activity"][-1]["text"]
    assert not (container.config / "made").exists()


def test_a_change_through_mcp_asks(tasks, app):
    app.set_options()
    call = json.dumps({"domain": "lock", "service": "unlock"})
    task = tasks.start(f"CALL mcp__agent_terminal.call_service {call}")
    assert "Call lock.unlock" in tasks.answer(task)["text"]
    assert tasks.ended(task)["status"] == "completed"


def test_a_task_that_breaks_the_configuration_fails(tasks, app, model):
    (app.config / "configuration.yaml").write_text("homeassistant:\n")
    app.set_options(permission_mode="full", codex_mcp=False)
    ended = tasks.ended(tasks.start("RUN echo 'script: !include gone.yaml' >>configuration.yaml"))
    assert ended["status"] == "failed"
    assert "gone.yaml" in ended["problems"][0]
    assert f"changes undo {ended['change']}" in ended["details"]
    assert "These problems are new" in model.prompts()[-1]


def test_the_queue_is_bounded_and_survives_a_crash(tasks, app, model):
    first = tasks.start("HOLD")
    until(model.turns)
    waiting = [tasks.start(f"SAY {number}") for number in range(20)]
    assert "20 tasks are waiting" in tasks.refusal("start", prompt="One more")
    assert "still running" in tasks.refusal("continue", task_id=first, prompt="More")
    assert tasks.call("list", limit=1)["active_task_id"] == first
    for task in waiting[1:]:
        assert tasks.call("cancel", task_id=task)["status"] == "cancelled"
    (worker,) = tasks.workers()
    agents = worker.children()
    app.kill()
    worker.kill()
    until(
        lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in agents)
    )

    app.start()
    assert tasks.ended(first)["status"] == "interrupted"
    assert tasks.ended(waiting[0])["summary"] == "0"
    tasks.call("continue", task_id=first, prompt="SAY ko")
    assert tasks.ended(first)["summary"] == "ok"


@both
def test_cancelling_ends_the_command_that_runs(tasks, app, name):
    task = tasks.start(asking_prompt(name, "echo $$ >pid; exec sleep 600"), name)
    tasks.answer(task)
    file = app.config / "pid"
    command = psutil.Process(int(until(lambda: file.exists() and file.read_text())))
    tasks.call("cancel", task_id=task)
    ended = tasks.ended(task)
    assert ended["status"] == "cancelled"
    assert ended["change"]
    until(lambda: not command.is_running() or command.status() == psutil.STATUS_ZOMBIE, 5)


def test_reasoning_and_usage_are_what_codex_reports(tasks, app, model):
    assert tasks.call("status")["usage"] == {}
    for window, minutes, resets in (("primary", 300, 600), ("secondary", 10_080, -600)):
        fields = {"used-percent": 42, "window-minutes": minutes}
        fields["reset-at"] = int(time.time()) + resets
        model.headers |= {f"x-codex-{window}-{name}": str(value) for name, value in fields.items()}
    ended = tasks.ended(tasks.start("THINK **Weighing it**"))
    assert ended["activity"] == [{"kind": "thought", "text": "Weighing it"}]
    usage = tasks.call("status")["usage"]
    assert {window: report["percent"] for window, report in usage.items()} == {"short": 42}
    for noted in tasks.paths.cache.glob("usage-*"):
        noted.unlink()
    (conversation,) = app.home.glob(".codex/sessions/**/*.jsonl")
    assert current_usage(tasks.paths, "codex", conversation)["short"].percent == 42


def test_usage_is_what_claude_reports_to_a_subscriber(app, model):
    del app.env["ANTHROPIC_API_KEY"]
    app.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-made-up"
    app.set_options(claude_mcp=False)
    later = str(int(time.time()) + 600)
    fields = {"status": "allowed", "reset": later, "representative-claim": "five_hour"}
    fields |= {"5h-utilization": "0.25", "5h-reset": later}
    fields |= {"7d-utilization": "0.5", "7d-reset": later}
    model.headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in fields.items()}
    assert app.cli("task", "start", "--wait", "--agent", "claude", "Hello").returncode == 0
    usage = current_usage(Tasks(app).paths, "claude", None)
    assert {window: report.percent for window, report in usage.items()} == {"short": 25, "long": 50}


@both
def test_a_chat_opens_in_the_terminal_and_comes_back(tasks, app, model, name):
    def keys(*names):
        app.tmux("send-keys", "-t", "=agent-terminal:agent", *names)

    def open_it():
        tasks.call("open", task_id=task)
        app.wait_for("the lamp")
        app.wait_for_state("idle")

    def goes_on(word):
        tasks.call("continue", task_id=task, prompt=f"SAY {word[::-1]}")
        assert tasks.ended(task)["summary"] == word

    task = tasks.start("SAY pmal eht", name)
    tasks.ended(task)
    open_it()
    keys("half a thought")
    app.wait_for("half a thought")
    assert "open in the terminal" in tasks.refusal("continue", task_id=task, prompt="More")
    launch = app.agent()["launch"]
    app.cli("restart")
    until(lambda: app.agent()["launch"] != launch)
    app.wait_for_state("idle")
    goes_on("restarted")
    assert "the lamp" not in app.screen()

    open_it()
    app.cli("send", "/new")
    until(lambda: "the lamp" not in app.screen(), explain=app.screen)
    app.cli("send", "SAY rehtona")
    app.wait_for("another")
    app.wait_for_state("idle")
    goes_on("renewed")
    app.wait_for("another")  # the terminal keeps its own conversation


def test_signing_out_ends_the_agents_tasks(tasks, app, model):
    running = tasks.start("HOLD")
    until(model.turns)
    queued, others = tasks.start("SAY a"), tasks.start("SAY b", "claude")
    tasks.call("logout", agent="codex")
    assert [tasks.latest(task)["status"] for task in (running, queued)] == ["cancelled"] * 2
    assert tasks.ended(others)["status"] == "completed"


def test_the_command_line_needs_no_server(app):
    app.set_options(codex_mcp=False)
    done = app.cli("task", "start", "--wait", "-", stdin=saying("Red \x1b[31m"))
    task, outcome = done.stdout.splitlines()
    assert (done.returncode, outcome) == (0, r"[completed] Red \x1b[31m")
    assert app.cli("task", "list").stdout.startswith(f"{task}  completed")
    assert "not queued or running" in app.cli("task", "cancel", task).stderr
    assert app.cli("task", "start", " ").stderr == "Error: The prompt is empty.\n"
    app.cli("task", "delete", task)
    assert "There is no task" in app.cli("task", "get", task).stderr


@both
def test_a_signed_out_agent_says_so_at_once(app, name):
    del app.env["ANTHROPIC_API_KEY"]
    (app.home / ".codex/config.toml").unlink()
    app.set_options(codex_mcp=False, claude_mcp=False)
    done = app.cli("task", "start", "--wait", "--agent", name, "Hello")
    assert done.returncode == 1
    assert "is not signed in. Sign in in Settings." in done.stdout
