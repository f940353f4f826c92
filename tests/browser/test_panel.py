"""The page as Home Assistant's panel: its title bar, its frame's end, and the add-on's restart."""

# ruff: noqa: F811
import pytest
from playwright.sync_api import expect

from tests.browser.tab import DESKTOP, PHONE
from tests.browser.test_ingress import addon, home, sign_in, terminal_in  # noqa: F401

pytestmark = pytest.mark.xdist_group("supervised")


def test_a_phone_has_one_title_row_with_the_way_to_the_sidebar(addon, sign_in):
    addon.set_options(auto_launch=False)
    addon.start()
    page = sign_in(device=PHONE)
    tab = terminal_in(page)
    toggle, sidebar = tab.button("Home Assistant sidebar"), page.locator("ha-sidebar")
    tab.until(lambda: toggle.is_visible() and toggle.bounding_box()["y"] < 2)
    sizes = []
    page.on("websocket", lambda socket: sizes.append(socket.url))
    page.reload()
    tab = terminal_in(page)
    toggle = tab.button("Home Assistant sidebar")
    assert "cols={}&rows={}".format(*tab.size()) in sizes[-1]  # so the agent is not resized

    page.set_viewport_size(DESKTOP["viewport"])
    expect(toggle).to_be_hidden()
    expect(sidebar).to_be_in_viewport()
    page.set_viewport_size(PHONE["viewport"])
    expect(sidebar).not_to_be_in_viewport()
    toggle.click()
    sidebar.get_by_text("Settings").click()
    expect(page.get_by_role("button", name="Sidebar toggle").last).to_be_visible()


def test_a_restart_says_what_was_lost_and_a_shell_user_stays_in_a_shell(addon, model, sign_in):
    addon.start()
    page = sign_in()
    tab = terminal_in(page)
    tab.button("Shell").click()
    tab.button("New shell").click()
    expect(tab.button("Close Shell 2")).to_be_visible()
    page.reload()
    tab = terminal_in(page)
    expect(tab.button("Shell 2")).to_have_attribute("aria-current", "true")
    expect(tab.notices).to_be_empty()
    addon.cli("send", "HOLD")
    tab.in_state("working")

    addon.kill(gently=False)
    tab.disconnected()
    tab.frame.evaluate("term.focus()")
    tab.run("echo unsent")
    page.locator("ha-sidebar").get_by_text("Settings").click()  # which removes our frame
    expect(page.locator("iframe[src*=hassio_ingress]")).to_have_count(0)
    addon.start()
    page.go_back()
    tab = terminal_in(page)
    expect(tab.notices).to_contain_text("Codex did not finish its turn. 2 shells were closed.")
    expect(tab.notices).to_contain_text("echo unsent↵")
    expect(tab.button("Shell")).to_have_attribute("aria-current", "true")

    tab.in_state("idle")
    addon.restart()  # now under an open page
    expect(tab.notices).to_contain_text("restarted. The shell was closed. Text that stood")
    tab.frame.evaluate("term.focus()")
    tab.run("echo in-a-shell-$((6*7))")
    tab.wait_for("in-a-shell-42")
    assert "in-a-shell" not in model.seen()
