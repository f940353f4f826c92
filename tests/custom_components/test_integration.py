"""Home Assistant drives the real agents, through the add-on and the integration."""

import json
from importlib.metadata import version

import pytest

from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.tasks.integration import SOURCE
from tests.fakes.issuer import USER_CODE, Issuer
from tests.fakes.phone import Phone, user_token
from tests.tasks import saying, writing
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("driven")


def act(ha, action, domain="agent_terminal", **data):
    call = {"domain": domain, "service": action, "service_data": data, "return_response": True}
    return ha.ws("call_service", **call)["response"]


def becomes(ha, entity, value, **attributes):
    """A sensor lags behind the actions, so name the task: it may still show the one before."""

    def state():
        return ha.get(f"/api/states/{entity}")

    def fitting():
        now = state()
        return now["state"] == value and attributes.items() <= now["attributes"].items() and now

    return until(fitting, explain=state)["attributes"]


def run_from_an_automation(home, ha, addon, phone, name):
    file = addon.config / f"{name}.txt"
    phone.received.clear()
    ha.post("/api/events/go", {"prompt": writing(name, file, "approved"), "agent": name})
    notice = phone.notice("task")
    assert f"{file.name}, a new file\n+approved" in notice["message"]
    assert notice["data"]["url"] == "/app/local_agent_terminal"
    assert notice["needs_unlock"]
    task = becomes(ha, "binary_sensor.agent_terminal_task_running", "on")["task_id"]
    becomes(ha, "sensor.agent_terminal_active_tasks", "1")

    refusals = addon.said().count("is not an administrator")
    with Phone(home, user_token(home, "system-users")) as childs:
        childs.tap(notice, "Approve")
    until(lambda: addon.said().count("is not an administrator") > refusals)
    assert not file.exists()
    phone.tap(notice, "Approve")
    until(lambda: task in json.dumps(ha.get("/api/states/sensor.result")))
    assert becomes(ha, "sensor.result", "tool finished")["event"] == {
        "task_id": task,
        "status": "completed",
        "summary": "tool finished",
        "question": "",
        "details": "tool finished",
        "attachments": [],
    }
    assert file.read_text() == "approved\n"
    until(lambda: not phone.showing)
    assert len(phone.received) == 1
    becomes(ha, "binary_sensor.agent_terminal_task_running", "off")
    becomes(ha, "sensor.agent_terminal_last_task", "completed", task_id=task)
    return task


def test_an_automation_starts_a_task_and_a_phone_approves_it(home, ha, addon, connect, phone):
    connect()
    tasks = [run_from_an_automation(home, ha, addon, phone, name) for name in ("codex", "claude")]
    becomes(ha, "sensor.agent_terminal_short_term_usage", "unknown")

    addon.kill()
    becomes(ha, "sensor.agent_terminal_agent_state", "unavailable")
    home.supervisor.core_is_down = True
    addon.start()
    for task in tasks:
        ended = act(ha, "continue_task", task_id=task, prompt=saying(f"Still {task}"), wait=60)
        assert (ended["status"], ended["summary"]) == ("completed", f"Still {task}")
        assert len(act(ha, "get_task", task_id=task)["exchanges"]) == 2
    until(lambda: "has to wait" in addon.said())
    home.supervisor.core_is_down = False
    becomes(ha, "sensor.result", f"Still {task}")  # the events that Core missed


def test_the_actions_the_assist_script_and_who_may_use_them(home, ha, addon, connect):
    connect()
    asked = act(ha, "ask_the_agent", "script", request=saying("Two.\nQUESTION: Which?"))
    assert (asked["status"], asked["question"]) == ("needs_input", "Which?")
    task = asked["task_id"]
    assert act(ha, "reply_task", task_id=task, prompt="SAY ko", wait=60)["summary"] == "ok"
    held = act(ha, "start_task", prompt="HOLD")["task_id"]
    becomes(ha, "binary_sensor.agent_terminal_task_running", "on", task_id=held)
    page = act(ha, "list_tasks", limit=1, order="created_asc", summary=True)
    assert [one["task_id"] for one in page.pop("tasks")] == [task]
    assert page == {"total": 2, "next_offset": 1, "active_task_id": held}
    act(ha, "cancel_task", task_id=held)
    becomes(ha, "sensor.agent_terminal_last_task", "cancelled", task_id=held)
    with pytest.raises(RefusedError, match="There is no task 'nothing'"):
        act(ha, "get_task", task_id="nothing")
    with pytest.raises(RefusedError, match="at most 500"):
        act(ha, "list_tasks", limit=501)
    with Core(home.url, user_token(home, "system-users")) as child:
        for action, data in (("start_task", {"prompt": "Hello"}), ("list_tasks", {})):
            with pytest.raises(RefusedError, match="Unauthorized"):
                act(child, action, **data)

    token = (addon.data / "integration-token").read_text()
    report = ha.get(f"/api/diagnostics/config_entry/{connect.entries[0]}")["data"]
    assert report["status"]["last_task"]["task_id"] == held
    assert token not in json.dumps(report)
    addon.token, bearer = token, {"Authorization": f"Bearer {token}"}
    closed = ("/integration/answer", "/integration/save-settings", "/api/tasks/list", "/api/state")
    assert {addon.request(path, "POST", "{}", bearer)[0] for path in closed} == {403}
    assert addon.request("/integration/list", "POST", "{}")[0] == 401
    described = ha.ws("get_services")["agent_terminal"]
    worded = json.loads((SOURCE / "translations/en.json").read_text())["services"]
    assert {name: set(one["fields"]) for name, one in described.items()} == {
        name: set(one["fields"]) for name, one in worded.items()
    }


def test_signing_in_and_out(ha, addon, connect, tmp_path):
    def notifications():
        return " ".join(one["message"] for one in ha.ws("persistent_notification/get"))

    (addon.home / ".codex/config.toml").unlink()
    with Issuer(tmp_path) as issuer:
        addon.env |= issuer.environment()
        connect()
        becomes(ha, "sensor.agent_terminal_sign_in", "signed_out")
        assert act(ha, "start_login")["code"] == USER_CODE
        assert "can finish it" in notifications()
        assert not [word for word in (USER_CODE, "https://") if word in notifications()]
        issuer.approved.set()
        becomes(ha, "sensor.agent_terminal_sign_in", "signed_in")
        until(lambda: "can finish it" not in notifications())
        assert act(ha, "get_login_status")["signed_in"]
        assert not act(ha, "logout")["signed_in"]
        becomes(ha, "sensor.agent_terminal_sign_in", "signed_out")
        issuer.shutdown()


def test_its_version_is_the_add_ons():
    assert json.loads((SOURCE / "manifest.json").read_text())["version"] == version(
        "agent-terminal"
    )
