import json
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from helpers.agents.events import TurnBegan, TurnEnded
from helpers.base.paths import Paths
from helpers.changes import hooks
from tests.app import App
from tests.browser.tab import PHONE, Tab
from tests.fakes.agent_home import agent_environment
from tests.fakes.model import asking_prompt
from tests.helpers.changes.folder import Folder
from tests.waiting import until

WIDE = {"viewport": {"width": 1280, "height": 800}}
PORCH = """\
- id: desk_porch
  alias: Desk porch
  triggers: [{trigger: event, event_type: dusk}]
  actions: [{action: light.turn_on, target: {entity_id: light.bed_light}}]
"""
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def home_app(house, real_core, model, tmp_path):
    """A server on the real Core's config folder."""
    (tmp_path / "config").symlink_to(house.config)
    instance = App(tmp_path, model.url)
    instance.env |= agent_environment(instance.home, house.config, model.url)
    instance.env |= real_core.environment()
    yield instance
    instance.close()
    assert "Traceback" not in instance.log.read_text()


def open_desk(tab):
    tab.menu("Change Desk")
    return tab.page.get_by_role("dialog", name="Change Desk")


@pytest.mark.parametrize("name", ["codex", "claude"])
def test_an_agent_breaks_an_automation_is_told_and_one_tap_mends_it(
    home_app, core, model, new_page, name
):
    def porch():
        return core.get("/api/states/automation.desk_porch")["state"]

    automations = home_app.config / "automations.yaml"
    automations.write_text(PORCH)
    core.post("/api/services/automation/reload")
    assert porch() == "on"
    home_app.run_agent(name)
    page = new_page(PHONE)
    page.goto(home_app.url)
    tab = Tab(page).connected()

    tab.send(asking_prompt(name, "sed -i 's/trigger: event/trigger: evnt/' automations.yaml"))
    approve = tab.button("Approve")
    told = "automations.yaml:1: automation 'Desk porch'"
    tab.until(lambda: told in model.seen() or approve.evaluate_all("([b]) => b?.click()"))
    home_app.wait_for_state("idle")
    assert sum(told in prompt for prompt in model.prompts()) == 1
    core.post("/api/services/automation/reload")
    assert porch() == "unavailable"

    desk = open_desk(tab)
    expect(desk).to_contain_text("The check failed")
    # Core writes files of its own meanwhile, and those get entries too.
    turn = desk.locator(".turn").filter(has_text="sed -i")
    turn.evaluate("turn => turn.open = true")
    expect(turn.locator("ins")).to_contain_text("trigger: evnt")
    tab.button("Undo and reload").tap()
    expect(desk).to_contain_text("Undone and reloaded")
    expect(desk).to_contain_text("The check passed")
    assert (automations.read_text(), porch()) == (PORCH, "on")
    repairs = core.ws("repairs/list_issues")["issues"]
    assert not [issue for issue in repairs if "desk_porch" in issue["issue_id"]]


def test_beside_the_terminal_it_counts_live_and_shows_a_conflict_first(app, visit):
    folder = Folder(Paths(app.config, app.data))
    with folder.turn(MARKUP):
        folder.write("notes.md", f"{MARKUP}\n")
    app.run()
    tab = visit(WIDE)
    columns = tab.size()[0]
    desk = open_desk(tab)
    expect(desk.locator("ins")).to_have_text(MARKUP)
    expect(desk.locator("img")).to_have_count(0)
    expect(desk).to_contain_text("No files changed since")
    tab.until(lambda: tab.size()[0] < columns)

    tab.page.locator("#screen").click()
    tab.run("echo mine >> notes.md; mkdir new; touch new/file left-out.db")
    expect(desk).to_contain_text("2 files changed since")
    tab.button("Undo this turn").click()
    expect(desk.locator(".news ins")).to_have_text("mine")
    assert folder.read("notes.md").endswith("mine\n")
    tab.button("Overwrite them").click()
    expect(tab.button("Redo")).to_be_visible()
    assert not (app.config / "notes.md").exists()
    tab.button("Redo").click()
    until((app.config / "notes.md").exists)
    expect(desk.locator(".news h3")).to_have_text("Redone")
    assert folder.read("notes.md").endswith("mine\n")

    server = psutil.Process(app.process.pid)
    tab.button("Close").click()
    tab.until(lambda: tab.size()[0] == columns)
    until(lambda: not any("python" in child.name() for child in server.children()))


def test_a_line_under_the_terminal_says_what_is_not_live_and_applies_and_undoes_it(
    home_app, core, new_page
):
    folder = Folder(Paths(home_app.config, home_app.data))
    home_app.run()
    page = new_page(PHONE)
    page.goto(home_app.url)
    tab = Tab(page).connected()
    size, line = tab.size(), page.get_by_role("region", name="Latest change")
    hooks.before_turn(folder.paths, "codex", TurnBegan("live", "Light the porch"))
    with folder.command():
        folder.write("automations.yaml", PORCH)
        folder.write("scenes.yaml", "- {name: Porch, entities: {light.bed_light: 'on'}}")
        rename = {
            "type": "config/entity_registry/update",
            "entity_id": "light.bed_light",
            "name": "Porch",
        }
        for command in (
            ["ws", json.dumps(rename)],
            ["call", "light.turn_on", "--entity", "light.bed_light"],
        ):
            environment = home_app.env | {"AGENT_TERMINAL_PYTHON": "as in the agent's commands"}
            subprocess.run(["ha-cli", *command], env=environment, check=True)
    hooks.after_turn(folder.paths, TurnEnded("live"))
    expect(line).to_contain_text("automations.yaml +3Check passed, not live")
    assert tab.size() == size

    line.get_by_role("button", name="Apply").tap()
    expect(line).not_to_contain_text("not live")
    assert core.get("/api/states/automation.desk_porch")["state"] == "on"
    line.get_by_role("button", name="Undo").tap()
    desk = page.get_by_role("dialog", name="Change Desk")
    expect(desk.locator(".news")).to_contain_text("Partly undone")
    expect(desk.locator(".news")).to_contain_text("Called light.turn_on on light.bed_light")
    expect(desk.locator(".turn").filter(has_text="Light the porch")).to_contain_text("undone")
    assert core.ws("config/entity_registry/get", entity_id="light.bed_light")["name"] is None
    expect(desk).to_contain_text("The check passed")
    tab.button("Close").tap()
    expect(line).to_contain_text("Undone: automations.yaml")
    line.get_by_role("button", name="Dismiss").tap()
    expect(line).to_have_count(0)


def test_a_finding_goes_into_the_prompt_unsent(home_app, core, new_page):
    core.post("/api/states/lock.desk_gate", {"state": "unavailable"})
    home_app.run()
    page = new_page(WIDE)
    page.goto(home_app.url)
    tab = Tab(page).connected()
    desk = open_desk(tab)
    desk.get_by_role("button", name="Health").click()
    finding = desk.get_by_role("article").filter(has_text="lock.desk_gate")
    expect(finding).to_contain_text("critical")
    core.delete("/api/states/lock.desk_gate")
    expect(desk).to_contain_text("answers in")
    finding.get_by_role("button", name="Ask the agent").click()
    tab.until(lambda: "lock.desk_gate" in home_app.screen().replace("\n", ""))
    assert "syntax error" not in home_app.screen()
