from playwright.sync_api import expect

from helpers.base.paths import Paths
from helpers.compact import savings
from tests.browser.tab import PHONE


def test_the_users_instructions_are_edited_in_settings(app, visit):
    (app.config / "configuration.yaml").touch()
    file = app.config / "AGENTS.md"
    file.write_text("Speak German.\n")
    savings.count(Paths(app.config, app.data), plain=4_000, printed=1_000)
    app.run()
    block = file.read_text().removesuffix("Speak German.\n")
    assert "agent-terminal briefing" in block

    tab = visit(PHONE)
    tab.menu("Settings")
    editor = tab.frame.get_by_role("textbox", name="Your instructions")
    outcome = tab.frame.get_by_role("region", name="Instructions for the agent")
    expect(editor).to_have_value("Speak German.\n")
    expect(tab.frame.get_by_text("saved 3,000 of 4,000 characters (75%)")).to_be_attached()
    editor.fill("Sprich <b>Küchendeutsch</b>.")
    tab.page.keyboard.press("Escape")
    tab.menu("Settings")
    tab.button("Save").click()
    expect(outcome).to_contain_text("Saved")
    assert file.read_text() == f"{block}Sprich <b>Küchendeutsch</b>."

    file.write_text(f"{block}The agent's edit.")
    editor.fill("Mine.")
    tab.button("Save").click()
    expect(outcome).to_contain_text("has changed")
    expect(editor).to_have_value("Mine.")
    tab.button("Revert").click()
    expect(editor).to_have_value("The agent's edit.")
