"""The command bar, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.app import RECORDER
from tests.browser.tab import PHONE, Tab
from tests.fakes.model import asking_prompt
from tests.fakes.prefix_proxy import prefix_proxy

KEYS = {
    "Esc": b"\x1b",
    "Tab": b"\t",
    "Shift+Tab": b"\x1b[Z",
    "Enter": b"\r",
    "Space": b" ",
    "Up": b"\x1b[A",
    "Down": b"\x1b[B",
    "Left": b"\x1b[D",
    "Right": b"\x1b[C",
    "Ctrl-C": b"\x03",
    "Ctrl-D": b"\x04",
    "Ctrl-Z": b"\x1a",
    "Clear": b"\x0c",
}


def submitted(text):
    return b"\x1b[200~" + text.encode() + b"\x1b[201~\r"


@pytest.fixture
def recorder(app):
    app.run(RECORDER)
    app.wait_for("ready")


def test_keys_leave_the_keyboard_open(app, recorder, visit):
    tab = visit(PHONE)
    tab.message.fill("draft")
    expected = b""
    for name, keys in KEYS.items():
        tab.button(name).tap()
        expected += keys
        tab.until(lambda: app.received() == expected, app.received)
        expect(tab.message).to_be_focused()
    tab.button("Ctrl").tap()
    tab.page.keyboard.insert_text("w")
    tab.page.keyboard.insert_text("s")
    tab.until(lambda: app.received() == expected + b"\x17", app.received)
    tab.button("Key: press a letter or digit").tap()
    tab.page.keyboard.insert_text("y")
    tab.until(lambda: app.received() == expected + b"\x17y", app.received)
    expect(tab.message).to_have_value("drafts")


def test_composition_and_autocorrect_arrive_once(app, recorder, visit):
    tab = visit(PHONE)
    tab.message.tap()
    devtools = tab.page.context.new_cdp_session(tab.page)

    def compose(*stages):
        for text in stages:
            where = {"selectionStart": len(text), "selectionEnd": len(text)}
            devtools.send("Input.imeSetComposition", {"text": text, **where})

    compose("t", "te", "teh")
    devtools.send("Input.insertText", {"text": "the x"})
    tab.press("Backspace")
    compose("l", "lam", "la", "lamp")  # still underlined when Send is tapped
    tab.button("Send").tap()
    expect(tab.message).to_have_value("")
    expect(tab.message).to_be_focused()
    tab.until(lambda: app.received() == submitted("the lamp"), app.received)
    tab.button("Sent message history").tap()
    tab.button("the lamp").tap()
    expect(tab.message).to_have_value("the lamp")


def test_a_message_is_neither_lost_nor_doubled(app, recorder, visit, link):
    tab = visit(PHONE, via=link)
    expected = b""
    for text, arrived in [
        ("cut on the way", False),
        ("cut on the way back", True),
        ("y" * 100_000, False),
    ]:
        tab.connected().message.fill(text)
        tab.button("Send").tap()
        expected += submitted(text)
        tab.until(lambda: not arrived or app.received() == expected)
        link.cut()
        expect(tab.message).to_have_value("")
        tab.until(lambda: app.received() == expected)

    tab.message.fill("a draft")
    tab.page.reload()
    expect(tab.connected().message).to_have_value("a draft")
    link.silence()
    tab.button("Send").tap()
    tab.button("Send").tap()
    expect(tab.message).to_have_value("a draft")
    link.cut()
    tab.page.reload()
    expect(tab.connected().message).to_have_value("")
    tab.send("last")
    tab.until(lambda: app.received() == expected + submitted("a draft") + submitted("last"))


def test_send_never_approves_and_the_message_waits(app, agent, model, visit):
    tab = visit(PHONE)
    for name, choice in [("denied", "Deny"), ("approved", "Approve")]:
        tab.in_state("idle")
        tab.send(asking_prompt(agent, f"touch {name}"))
        expect(tab.card).to_contain_text(f"touch {name}")
        tab.message.fill(f"yes, SAY {name}")
        tab.button("Send").tap()
        expect(tab.notices).to_contain_text("Your message is held")
        assert not (app.config / name).exists()
        tab.button(choice).tap()
        expect(tab.message).to_have_value("")
        tab.until(lambda: any(f"yes, SAY {name}" in prompt for prompt in model.prompts()))
    tab.until((app.config / "approved").exists)
    assert not (app.config / "denied").exists()


def test_it_serves_the_shell_and_the_desktop(app, visit):
    app.run("cat")
    tab = visit()
    expect(tab.message).to_be_hidden()
    tab.button("Shell").click()
    tab.button("Command bar").click()
    tab.wait_for("$")
    tab.type("for n in 6 7; do")
    tab.press("Shift+Enter")
    tab.run("echo got$n; done")
    tab.wait_for("got6\ngot7")


@pytest.mark.parametrize(("width", "height"), [(320, 568), (667, 320)])
def test_everything_fits_and_is_large_enough_to_tap(app, visit, width, height):
    app.run()
    tab = visit({**PHONE, "viewport": {"width": width, "height": height}})
    insets = {"top": 10, "left": 12, "right": 12, "bottom": 20}
    tab.page.context.new_cdp_session(tab.page).send(
        "Emulation.setSafeAreaInsetsOverride", {"insets": insets}
    )
    tab.page.reload()
    tab.connected()
    for control in tab.frame.locator(
        "#bar button:visible, #message, #tabs button, #tools button:visible"
    ).all():
        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 44, control.inner_text()
        assert 9.5 <= box["y"] <= height - 20 - box["height"]
    send = tab.button("Send").bounding_box()
    assert send["x"] + send["width"] <= width - 12
    screen, bar = (tab.frame.locator(name).bounding_box() for name in (".xterm-screen", "#bar"))
    assert screen["y"] + screen["height"] <= bar["y"]


def test_the_keyboard_neither_hides_the_bar_nor_resizes_the_pty(app, new_page):
    app.run("trap 'echo >>resized' WINCH; seq 100; printf prompt; while :; do sleep .1; done")
    page = new_page(PHONE)
    with prefix_proxy(app.port) as port:
        framed = f"http://127.0.0.1:{port}/frame?/some/prefix/?token={app.token}"
        page.goto(framed)
        tab = Tab(page, page.frames[1]).connected()
        tab.until((app.config / "resized").exists)
        size = tab.size()
        page.clock.install()

        def all_in_sight(height):
            page.clock.run_for(1000)  # past any wait before a resize
            bar = tab.frame.locator("#bar").bounding_box()
            prompt = tab.frame.locator(".xterm-rows").get_by_text("prompt").bounding_box()
            return (
                prompt  # None while its row is being redrawn
                and height - 1 <= bar["y"] + bar["height"] <= height
                and 40 < prompt["y"] < bar["y"] - 10
            )

        tab.message.fill("a\ngrowing\ndraft")
        for height in (380, 667):  # iOS and Chrome shrink only the top window's visual viewport
            page.evaluate(
                """height => {
                    const shrunk = { value: height, configurable: true };
                    Object.defineProperty(visualViewport, "height", shrunk);
                    visualViewport.dispatchEvent(new Event("resize"));
                }""",
                height,
            )
            tab.until(lambda: all_in_sight(height))
        page.evaluate("delete visualViewport.height")
        for height in (380, 667):  # Android's web view shrinks the page
            page.set_viewport_size({"width": 375, "height": height})
            tab.until(lambda: all_in_sight(height))
            assert tab.size() == size == app.size()
        assert (app.config / "resized").read_text() == "\n"

        page.goto(framed)  # as Home Assistant does to a panel that was out of sight
        expect(Tab(page, page.frames[1]).connected().message).to_have_value("a\ngrowing\ndraft")


def test_a_message_sent_offline_is_queued_and_an_edit_withdraws_it(app, recorder, visit, link):
    tab, expected = visit(PHONE, via=link), b""
    for correction in ("turn it off", ""):
        link.down()
        tab.disconnected()
        tab.message.fill("turn it on")
        tab.button("Send").tap()
        expect(tab.notices).to_contain_text("Queued")
        tab.message.fill(correction)
        expect(tab.notices).to_be_empty()
        tab.button("Send").tap()
        link.up()
        expect(tab.connected().message).to_have_value("")
        tab.send("end")
        expected += (submitted(correction) if correction else b"") + submitted("end")
        tab.until(lambda: app.received() == expected, app.received)


def test_a_waiting_command_gets_the_field_at_once_and_its_answer_is_kept_nowhere(
    app, recorder, visit
):
    tab = visit(PHONE)
    tab.send(',,read -s -p "Password: " x; echo "$x" >answer; sleep 60')
    assert tab.destination.inner_text() == "To ,,read"
    tab.message.fill("hunter2")
    assert "hunter2" not in tab.frame.evaluate("JSON.stringify(localStorage)")
    tab.button("Send").tap()
    tab.until((app.config / "answer").exists)
    tab.button("Ctrl-C").tap()
    expect(tab.frame.locator("#result")).to_contain_text("Exit code 130")
    assert "hunter2" not in tab.frame.evaluate("JSON.stringify(localStorage)")
    assert (app.config / "answer").read_text() == "hunter2\n"
    assert app.received() == b""


def test_the_destination_never_changes_under_a_draft(app, recorder, visit):
    tab = visit(PHONE)
    agent = tab.destination.inner_text()
    tab.send(",,until [ -e go ]; do sleep .05; done")
    tab.message.fill("for the command")
    (app.config / "go").touch()
    expect(tab.frame.locator("#result")).to_contain_text("Exit code 0")
    tab.button("Send").tap()
    expect(tab.notices).to_contain_text("has ended")
    expect(tab.destination).to_have_text("To ,,until")

    tab.message.fill("")
    tab.send(",,sleep 60")
    tab.frame.get_by_role("button", name="Write to").tap()
    tab.message.fill("for the agent")
    tab.button("Shell").tap()
    tab.wait_for("$")
    tab.page.reload()
    expect(tab.connected().destination).to_have_text(agent)
    tab.button("Send").tap()
    tab.until(lambda: app.received() == submitted("for the agent"), app.received)
    expect(tab.destination).to_have_text("To the shell")
