"""The live agent reaches a phone. This needs no integration, but shares its Core."""

import pytest
from ptyprocess import PtyProcess

from helpers.secrets.redactor import MASK
from helpers.tasks.phone import MAX_BYTES, Notice, show
from tests.client import Client
from tests.fakes.model import asking_prompt
from tests.fakes.phone import Phone
from tests.tasks import Tasks
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("driven")
SECRET = "made-up-wifi-password"


@pytest.fixture
def linked(app, home):
    """A server beside Home Assistant Container."""
    app.env |= home.environment()
    app.set_options(codex_mcp=False, claude_mcp=False, monitor=False)
    (app.config / "secrets.yaml").write_text(f"wifi_password: {SECRET}\n")
    return app


def test_an_agent_asks_the_phone_only_when_unwatched(linked, home):
    app, tasks = linked, Tasks(linked)
    with Phone(home, home.token) as phone:
        tasks.set(phone=phone.action, approval_seconds=2)
        page = Client(app.run_agent("codex"))
        page.send(type="seen", visible=True)
        page.deliver(asking_prompt("codex", f"touch first-{SECRET}"))
        dialog = app.dialog()
        # Meanwhile a task asks, which always goes to the phone, and its request runs out.
        assert tasks.ended(tasks.start(asking_prompt("codex", "touch never")))["denied"] == 1
        assert {one["data"]["tag"] for one in phone.received} == {"agent_terminal_task"}
        assert app.agent()["dialog"] == dialog

        tasks.set(phone=phone.action)
        page.send(type="seen", visible=False)
        first = phone.notice("terminal")
        assert f"touch first-{MASK}" in first["message"]
        page.send(type="seen", visible=True)
        page.send(type="answer", dialog=dialog["id"], approve=False)
        until(lambda: not phone.showing)
        app.wait_for_state("idle")

        phone.received.clear()
        page.deliver(asking_prompt("codex", "touch second"))
        page.send(type="seen", visible=False)
        second = phone.notice("terminal")
        phone.tap(first, "Deny")  # late: it must not answer this dialog
        phone.tap(second, "Approve")
        until((app.config / "second").exists, explain=app.screen)
        until(lambda: "has finished" in phone.notice("terminal")["title"])
        terminal = PtyProcess.spawn(["agent-terminal", "attach"], env={**app.env, "TERM": "xterm"})
        until(lambda: not phone.showing)  # someone is looking, as over SSH
        terminal.close()
        assert len(phone.received) == 2


def test_claudes_dialog_is_approved_from_the_phone(linked, home):
    with Phone(home, home.token) as phone:
        Tasks(linked).set(phone=phone.action)
        linked.run_agent("claude").cli("send", "RUN touch approved")
        phone.tap(phone.notice("terminal"), "Approve")
        until((linked.config / "approved").exists, explain=linked.screen)


def test_with_no_phone_everyone_sees_only_a_link(addon, ha):
    def shown():
        everyones = ha.ws("persistent_notification/get")
        return [one["message"] for one in everyones if one["notification_id"].endswith("_task")]

    addon.start()
    task = addon.inside("agent-terminal", "task", "start", "RUN touch private").stdout.strip()
    assert until(shown) == ["[Open Agent Terminal](/app/local_agent_terminal)"]
    addon.kill()
    addon.cli("task", "cancel", task)
    addon.start()  # and clears what the last server left
    until(lambda: not shown())


def test_a_request_too_long_to_show_can_only_be_denied(linked, home):
    with Phone(home, home.token) as phone:
        tasks = Tasks(linked.run())
        tasks.set(phone=phone.action)
        task = tasks.start(asking_prompt("codex", f"echo {'x' * 700}; touch hidden"))
        notice = phone.notice("task")
        (deny,) = notice["data"]["actions"]
        forged = {"title": "Approve", "action": deny["action"].replace("DENY", "APPROVE")}
        phone.tap({"data": {"actions": [forged]}}, "Approve")
        phone.tap(notice, "Deny")
        assert tasks.ended(task)["denied"] == 1


@pytest.fixture
def shown(home, monkeypatch):
    """Sends a request to a phone, and returns it as the phone shows it."""
    for name, value in home.environment().items():
        monkeypatch.setenv(name, value)

    def send(phone, text):
        phone.showing.clear()
        show(phone.action, Notice("task", "Run <b> & c", text, "0" * 32))
        notice = phone.notice("task")
        return notice | {"buttons": [one["title"] for one in notice["data"]["actions"]]}

    return send


@pytest.mark.parametrize("maker", ["Google", "Apple"])
def test_a_request_pops_up_unaltered_and_needs_an_unlocked_phone(home, shown, maker):
    texts = [
        "printf 'a\\nb\\r' <in >out &amp; :x: &#65;",
        " a:\n    - b  c\n\n\td",
        ":" * MAX_BYTES,
    ]
    with Phone(home, home.token, maker) as phone:
        for text in texts:
            notice = shown(phone, text)
            assert (notice["title"], notice["message"]) == ("Run <b> & c", text)
            assert (notice["pops_up"], notice["needs_unlock"]) == (True, True)
            assert notice["buttons"] == ["Approve", "Deny"]
        assert shown(phone, "clear_notification")["message"].strip() == "clear_notification"


def test_a_name_that_both_kinds_of_phone_have_gets_no_approve(home, shown):
    with Phone(home, home.token, "Apple", "twin"), Phone(home, home.token, name="twin") as phone:
        assert shown(phone, "ls")["buttons"] == ["Deny"]
