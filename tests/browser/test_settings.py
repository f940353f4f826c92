"""Settings, with two pages open and with the link down."""

import json

from playwright.sync_api import expect

from helpers.tasks.integration import FOLDER
from helpers.tasks.settings import ModelChoice, load_settings
from tests.browser.tab import PHONE
from tests.fakes.consultants import enable, sign_in_all
from tests.tasks import Tasks

NO_PUSHES = """const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (data) {
        if (!`${data}`.includes("subscribe")) send.call(this, data);
    }"""


def open_tasks(tab):
    tab.menu("Settings")
    return tab.page.get_by_role("region", name="Notifications and tasks")


def test_a_page_that_is_behind_undoes_nothing_and_the_others_follow(app, visit):
    tasks = Tasks(app.run())
    tasks.set(phone="mobile_app_old")
    behind, tab = visit(script=NO_PUSHES), visit(PHONE)
    stale, section = open_tasks(behind), open_tasks(tab)
    expect(stale.get_by_label("Notify")).to_have_value("mobile_app_old")
    section.get_by_label("Notify").select_option("")
    tab.until(lambda: not load_settings(tasks.paths).phone)
    stale.get_by_label("Codex effort for chats").select_option("high")
    expect(section.get_by_label("Codex effort for chats")).to_have_value("high")
    saved = load_settings(tasks.paths)
    assert (saved.phone, saved.agents) == ("", {"codex": ModelChoice("", "high")})

    tab.button("Install the integration").click()
    expect(section).to_contain_text("Restart Home Assistant")
    assert json.loads((app.config / FOLDER / "manifest.json").read_text())["config_flow"]


def test_a_bad_model_holds_up_no_other_field(app, visit, real_core, core):
    app.env |= real_core.environment()
    tasks, tab = Tasks(app.run()), visit(PHONE)
    tasks.set(phone="mobile_app_gone")
    section = open_tasks(tab)
    model = section.get_by_label("Codex model for chats")
    model.fill("two words")
    tab.press("Enter")
    refusal = "Not saved. 'two words' is not a model's id, which has no spaces."
    expect(section.get_by_role("alert")).to_have_text(refusal)
    section.get_by_label("Notify").select_option("")
    tab.button("Send a test").click()
    expect(section).to_contain_text("Sent to Home Assistant's notifications.")
    assert load_settings(tasks.paths).phone == ""
    core.call("persistent_notification.dismiss", {"notification_id": "agent_terminal_test"})
    expect(model).to_have_value("two words")
    model.fill("one-word")
    tab.press("Enter")
    tab.until(lambda: load_settings(tasks.paths).agents == {"codex": ModelChoice("one-word")})
    expect(section.get_by_role("alert")).to_have_count(0)


def test_a_sign_out_shows_on_the_consultants_card_too(app, visit, model):
    del app.env["ANTHROPIC_API_KEY"]
    sign_in_all(app.home, model.url)
    enable(Tasks(app).paths, "claude")
    app.run()
    tab = visit()
    tab.menu("Settings")
    cards = tab.page.get_by_role("group", name="Claude Code", exact=True)
    expect(cards.get_by_role("status")).to_have_text(["Signed in"] * 2)
    tab.page.once("dialog", lambda dialog: dialog.accept())
    cards.first.get_by_role("button", name="Sign out").click()
    expect(cards.get_by_role("status")).to_have_text(["Signed out"] * 2)


def test_a_dead_link_is_named_plainly_and_forgotten_once_it_is_back(app, visit, link):
    app.run()
    tab = visit(via=link)
    link.down()
    tab.disconnected()
    tab.menu("Settings")
    expect(tab.notices).to_contain_text("Agent Terminal cannot be reached.")
    link.up()
    expect(tab.notices).to_be_empty()

    section = open_tasks(tab)
    expect(section.get_by_label("Notify")).to_be_visible()
    tab.page.route("**/api/**", lambda route: route.fulfill(status=502, body="502: Bad Gateway"))
    link.down()
    tab.button("Send a test").click()
    expect(section.get_by_role("alert")).to_contain_text("Agent Terminal cannot be reached.")
    tab.page.unroute("**/api/**")
    link.up()
    expect(tab.page.get_by_role("dialog").get_by_role("alert")).to_have_count(0)
