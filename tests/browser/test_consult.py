"""From a phone: enabling and signing in a consultant, and Mall Cop."""

import json

from playwright.sync_api import expect

from helpers.base.paths import Paths
from helpers.consult import settings
from tests.browser.tab import PHONE
from tests.fakes.consultants import REVIEW, enable, finding, observed, sign_in_all
from tests.fakes.issuer import REFRESH_TOKEN, USER_CODE, Issuer
from tests.waiting import until


def test_kimi_is_enabled_signed_in_tuned_and_signed_out(app, visit, tmp_path):
    paths = Paths(app.config, app.data)
    with Issuer(tmp_path) as issuer:
        app.env |= issuer.environment()
        app.run()
        assert "No consultant is enabled" in app.cli("briefing").stdout
        tab = visit(PHONE)
        tab.menu("Settings")
        card = tab.page.get_by_role("group", name="Consult Kimi Code")
        card.get_by_label("send data to Moonshot AI").click()
        card.get_by_role("button", name="Sign in at kimi.ai").click()
        expect(card).to_contain_text(USER_CODE)
        issuer.approved.set()
        expect(card).to_contain_text("Signed in")
        issuer.shutdown()
    (credentials,) = app.home.glob(".kimi-code/credentials/*.json")
    assert REFRESH_TOKEN in credentials.read_text()
    assert "allows these consultants: kimi." in app.cli("briefing").stdout

    expect(card).to_contain_text("Blank means kimi-code/kimi-made-up.")
    for typed, said in (("two words", "is not a model's id"), (" kimi-code/k9 ", "")):
        card.get_by_role("textbox", name="Model").fill(typed)
        card.get_by_role("textbox", name="Model").blur()
        expect(card).to_contain_text(said)
    card.get_by_label("Reasoning effort").select_option("high")
    wanted = settings.ConsultantChoice(True, "kimi-code/k9", "high")
    until(lambda: settings.load(paths).consultants == {"kimi": wanted})
    expect(card).not_to_contain_text("Not saved")

    tab.page.once("dialog", lambda dialog: dialog.accept())
    card.get_by_role("button", name="Sign out").click()
    expect(card).to_contain_text("Signed out")
    assert not credentials.exists()


def test_mall_cop_by_rules_then_daily_by_a_consultant(app, visit, model):
    def open_card():
        tab.menu("Change Desk")
        tab.page.get_by_role("button", name="Health").click()
        return tab.page.get_by_role("region", name="Mall Cop")

    paths = Paths(app.config, app.data)
    app.run()
    observed(paths, finding("Front door lock is unavailable", "connectivity", "critical"))
    tab = visit(PHONE)
    card = open_card()
    card.get_by_role("button", name="Ask Mall Cop").click()
    expect(card).to_contain_text("Plain rules, no model")
    expect(card.get_by_role("heading", level=4)).to_have_count(6)
    expect(card).to_contain_text("Front door lock is unavailable")

    (settings.folder_of(paths) / "review.json").unlink()
    sign_in_all(app.home, model.url)
    enable(paths, "claude", daily_review=True)
    model.steer = lambda request: ("SAY", json.dumps(REVIEW)[::-1])
    for _ in range(2):
        tab.button("Close").click()
        card = open_card()
        expect(card).to_contain_text("By Claude Code (opus)")
        expect(card).to_contain_text(REVIEW["summary"])
        expect(card.locator("img")).to_have_count(0)
    assert len(model.requests) == 1
