"""Claude Code on the user's own model server, from Settings to the wire."""

import json

import pytest
from playwright.sync_api import expect

from helpers.secrets.redactor import MASK
from helpers.tasks.settings import ModelChoice
from tests.browser.tab import PHONE, Tab
from tests.fakes.consultants import sign_in_all
from tests.fakes.model_server import MODEL, ModelServer, documents
from tests.tasks import Tasks, writing
from tests.waiting import until

KEY = "made-up-key-4-the-server"


@pytest.fixture
def server():
    instance = ModelServer()
    yield instance
    instance.close()


@pytest.fixture
def elsewhere(container):
    """Hears what is meant for any other host, as the proxy."""
    proxy = ModelServer()
    container.env |= {"HTTPS_PROXY": proxy.url, "HTTP_PROXY": proxy.url, "NO_PROXY": "127.0.0.1"}
    for name in ("BASE_URL", "API_KEY"):
        del container.env[f"ANTHROPIC_{name}"]
    del container.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
    yield proxy
    proxy.close()


def call(app, operation, **body):
    status, _, answer = app.request(f"/api/own-model/{operation}", "POST", json.dumps(body))
    return json.loads(answer) if status == 200 else answer.decode()


def test_a_new_user_gets_from_an_address_to_a_guarded_turn(container, new_page, server, elsewhere):
    server.key, server.documents = KEY, documents("ollama", 4_096)
    container.set_options(auto_launch=False)
    page = new_page(PHONE)
    page.goto(container.start().url)
    tab = Tab(page).connected()
    tab.menu("Settings")
    card = page.get_by_role("group", name="Your own model")
    card.get_by_text("Set up").click()
    card.get_by_label("Server address").fill(f"{server.url}/v1")
    tab.button("List models").click()
    expect(card.get_by_role("alert")).to_contain_text("It wants a key.")
    card.get_by_label("Key").fill(KEY)
    tab.button("List models").click()
    card.get_by_label("Model").select_option(MODEL)
    tab.button("Use this model").click()
    expect(card).to_contain_text("4,096 tokens is too small")
    assert not call(container, "get")["model"]
    server.documents = documents("ollama", 65_536)
    tab.button("Test").click()
    expect(card).to_contain_text("is large enough")
    tab.button("Use this model").click()
    expect(card.get_by_role("status")).to_have_text(f"Using {MODEL}")
    claude = page.get_by_role("group", name="Claude Code", exact=True).first
    expect(claude.get_by_role("status")).to_contain_text(f"Uses {MODEL} at 127.0.0.1")
    tab.in_state("idle")

    (container.config / "notes.txt").write_text(f"I wrote down {KEY} here\n")
    assert container.cli("send", "RUN cat notes.txt").returncode == 0
    container.wait_for("tool finished")
    assert f"I wrote down {MASK} here" in server.seen()
    tools = {tool["name"] for tool in server.turns()[-1]["tools"]}
    assert "mcp__agent-terminal__get_state" in tools
    container.wait_for_state("idle")
    assert container.cli("send", "RUN touch made").returncode == 0
    assert "touch made" in str(container.dialog())
    assert KEY not in server.seen() + container.said() + str(call(container, "get"))
    assert not [one for one in container.processes() if KEY in str(one.as_dict(["cmdline"]))]
    assert {request["model"] for request in server.requests} == {MODEL}
    assert call(container, "models", address=server.url) == ["a-small-one", MODEL]
    assert elsewhere.heard == []
    call(container, "models", address=elsewhere.url)
    assert KEY not in elsewhere.heard[0]

    page.once("dialog", lambda dialog: dialog.accept())
    tab.button("Stop using it").click()
    expect(claude.get_by_role("status")).to_have_text("Signed out")
    files = [file for file in container.data.rglob("*.json") if "cache" not in file.parts]
    assert not [file for file in files if KEY in file.read_text()]


def test_a_subscription_and_the_users_settings_stay_out_of_it(container, server, elsewhere, model):
    sign_in_all(container.home, model.url)
    theirs = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "made-up-billed-key"}
    (container.home / ".claude/settings.json").write_text(json.dumps({"env": theirs}))
    container.env["CLAUDE_CODE_OAUTH_TOKEN"] = "made-up-long-lived"
    container.set_options(auto_launch=False)
    tasks = Tasks(container.start())
    tasks.set(agents={"claude": ModelChoice("claude-opus-4-1")})
    call(container, "use", address=server.url, model=MODEL)
    container.wait_for_state("idle")
    assert container.cli("send", "SAY olleh").returncode == 0
    container.wait_for("hello")

    file = container.config / "notes.md"
    task = tasks.call("start", prompt=writing("claude", file, "by the task"))["task_id"]
    tasks.answer(task)
    assert tasks.ended(task)["status"] == "completed"
    assert file.read_text() == "by the task\n"
    assert container.cli("changes", "undo", "--yes").returncode == 0
    assert not file.exists()
    assert container.request("/api/accounts/get", "POST")[0] == 200
    assert "made-up" not in "".join(server.heard)
    assert {request["model"] for request in server.requests} == {MODEL}
    assert (elsewhere.heard, model.requests) == ([], [])

    (container.data / "own-model.json").write_text("{")  # it must not fall back on the vendor
    container.set_options(agent="claude")
    container.restart()
    until(lambda: "own-model.json is not valid" in container.cli("capture").stdout)
