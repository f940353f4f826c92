"""The approval card, with the real agents."""

from playwright.sync_api import expect

from tests.browser.tab import DESKTOP, PHONE
from tests.fakes.model import asking_prompt, question_prompt, writing_prompt

LONG = "\n".join(["rm -f first", *(f"echo 'line {n}'" for n in range(60)), "touch last"])
# Whether a tap on the element's middle would reach it.
REACHABLE = """element => {
    const {x, y, width, height, bottom} = element.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    return element.contains(hit) && bottom <= innerHeight;
}"""
NESTED_SCROLLERS = """() => {
    const scrolls = one => one.scrollHeight > one.clientHeight + 1
        && /auto|scroll/.test(getComputedStyle(one).overflowY);
    const all = [...document.querySelectorAll("*")].filter(scrolls);
    return all.filter(inner => all.some(outer => outer !== inner && outer.contains(inner))).length;
}"""


def phone(width, height):
    return {**PHONE, "viewport": {"width": width, "height": height}}


def test_a_long_command_is_approved_only_from_its_whole(app, agent, visit):
    tab = visit(phone(320, 568))
    tab.send(asking_prompt(agent, LONG))
    expect(tab.card.get_by_text("rm -f first")).to_be_in_viewport()
    expect(tab.button("Approve")).to_be_hidden()
    tab.button("Enter").tap()
    tab.button("Close").tap()
    tab.button("Show all").tap()
    whole = tab.frame.get_by_role("dialog")
    assert whole.locator("pre").text_content() == f"{LONG}\n"
    assert whole.bounding_box()["height"] == 568
    expect(tab.button("Read on")).to_be_visible()
    expect(tab.button("Approve")).to_be_disabled()
    whole.get_by_text("touch last").scroll_into_view_if_needed()
    whole.locator(".body").evaluate("body => body.scrollBy(0, 100)")
    tab.button("Approve").tap()
    tab.until((app.config / "last").exists)
    expect(whole).to_have_count(0)


def test_deny_carries_a_message(app, agent, model, visit):
    tab = visit(PHONE)
    (app.config / "a.yaml").write_text("a: 1\n")
    tab.send(writing_prompt(agent, app.config / "a.yaml", "a: 2\n"))
    expect(tab.card.locator(".removed")).to_have_text("-a: 1")
    expect(tab.card.locator(".added")).to_have_text("+a: 2")
    tab.button("Deny and say why").tap()
    tab.run("use b.yaml instead")
    tab.until(lambda: model.prompts()[-1].strip() == "use b.yaml instead")
    assert (app.config / "a.yaml").read_text() == "a: 1\n"


def test_a_smaller_viewer_gets_the_card_and_its_enter_approves_nothing_unseen(app, agent, visit):
    small = visit({"viewport": {"width": 500, "height": 300}})
    large = visit({**DESKTOP, "viewport": {"width": 1200, "height": 900}})
    large.run("SAY hello")
    large.wait_for("olleh")
    app.cli("send", asking_prompt(agent, "touch approved"))
    expect(small.card).to_contain_text("touch approved")
    small.press("Enter")
    small.until(lambda: app.size() == small.size())
    assert app.agent()["state"] == "approval"
    small.button("Approve").click()
    small.until((app.config / "approved").exists)
    expect(large.card).to_have_count(0)


def test_a_question_is_answered_by_a_tap(app, agent, model, visit):
    tab = visit(PHONE)
    if agent == "codex":
        app.plan_mode()
    tab.send(question_prompt(agent, "Which room?", "Kitchen", "Hall"))
    expect(tab.card.get_by_role("heading")).to_have_text("Which room?")
    tab.card.get_by_role("button", name="Hall").tap()
    tab.wait_for("tool finished")
    assert "Hall" in tab.screen().rpartition("Which room?")[2]
    tab.send("/model")
    expect(tab.card.get_by_role("heading")).to_contain_text("Select")
    tab.button("Cancel").tap()
    tab.in_state("idle")


def test_the_request_and_its_buttons_stay_in_reach(app, visit):
    app.run_agent("codex")
    tab = visit(phone(320, 568))
    tab.send(asking_prompt("codex", "touch one\ntouch two"))
    expect(tab.card).to_be_visible()
    tab.send(",,seq 200")
    expect(tab.frame.locator("#result")).to_contain_text("Exit code 0")
    tab.send(",,seq 300")
    tab.message.fill("a draft")
    for width, height in [(320, 568), (320, 290), (844, 340), (844, 150)]:  # keyboard down and up
        tab.page.set_viewport_size({"width": width, "height": height})
        controls = [
            tab.card.get_by_role("heading"),
            tab.card.locator(".primary:visible"),
            tab.button("Deny"),
            tab.button("Deny and say why"),
            tab.button("Send"),
        ]
        tab.until(lambda: all(one.evaluate(REACHABLE) for one in controls), lambda: (width, height))
        assert not tab.frame.evaluate(NESTED_SCROLLERS)
