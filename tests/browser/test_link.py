"""Loading, losing the link, and coming back."""

import pytest
from playwright.sync_api import expect

from terminal.web.assets import Assets
from terminal.web.page import CACHED_COOKIE
from tests.app import RECORDER
from tests.browser.tab import PLAIN_HTTP_HOST, Tab
from tests.fakes.model import asking_prompt
from tests.fakes.prefix_proxy import prefix_proxy

LATER = "() => { const now = Date.now; Date.now = () => now() + 60_000 }"


def as_if_cached(app, page):
    """The script is then a request of its own."""
    cookie = {"name": CACHED_COOKIE, "value": Assets().build, "url": f"http://127.0.0.1:{app.port}"}
    page.context.add_cookies([cookie])
    return page


def test_the_first_response_shows_the_screen_as_text(app, new_page):
    app.run("echo '</script><img src=x onerror=alert(1)>'; cat")
    app.wait_for("alert")
    page = new_page()
    as_if_cached(app, page).route("**/assets/*", lambda route: route.abort())
    page.goto(app.url)
    expect(page.locator("#snapshot")).to_have_text("</script><img src=x onerror=alert(1)>")
    Tab(page).until(lambda: app.status()["viewers"] == 1, app.screen)


def test_only_a_first_visit_carries_the_script(app, visit):
    app.run()
    tab = visit()
    size = "performance.getEntriesByType('navigation')[0].encodedBodySize"
    assert tab.page.evaluate(size) > 100_000
    tab.until(lambda: CACHED_COOKIE in tab.page.evaluate("document.cookie"))
    tab.page.reload()
    tab.connected().menu("Settings")
    expect(tab.page.get_by_role("dialog", name="Settings")).to_be_visible()
    assert tab.page.evaluate(size) < 10_000


def test_it_works_under_a_prefix_in_a_frame_on_plain_http(app, new_page):
    app.run()
    page, requests = new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    with prefix_proxy(app.port) as port:
        base = f"http://{PLAIN_HTTP_HOST}:{port}/some/prefix/"
        page.goto(f"{base}?token={app.token}")
        Tab(page).connected()
        assert page.url == base
        assert not page.evaluate("isSecureContext")
        readable = {one["name"] for one in page.context.cookies() if not one["httpOnly"]}
        assert readable <= {CACHED_COOKIE}
        assert all(url.startswith(base) for url in requests)
        for site, source in [(PLAIN_HTTP_HOST, base), ("other.test", f"{base}?token={app.token}")]:
            page.goto(f"http://{site}:{port}/frame?{source}")
            tab = Tab(page, page.frames[1]).connected()
            tab.frame.locator("#terminal").click()
            tab.run(f"echo {site}-$((6*7))")
            tab.wait_for(f"{site}-42")
        page.goto(f"http://{PLAIN_HTTP_HOST}:{port}/frame?{base}")
        page.goto(f"http://other.test:{port}/frame?{base}")
        assert not page.frames[1].evaluate("'term' in window")


@pytest.mark.parametrize("fault", ["cut", "silence"])
def test_keys_typed_in_a_short_gap_arrive_once_and_in_order(app, visit, link, fault):
    app.run(RECORDER)
    tab = visit(via=link)
    tab.wait_for("ready")
    typed = ""
    for round_ in range(3 if fault == "cut" else 1):
        tab.type(before := f"before{round_} ")
        getattr(link, fault)()
        tab.type(after := f"after{round_} ")
        typed += before + after
        tab.until(lambda: app.received() == typed.encode(), app.received)
    tab.connected().matches(app)
    expect(tab.notices).to_be_empty()


def test_a_killed_server_loses_nothing(app, visit):
    app.run()
    tab = visit()
    pid = app.agent()["pid"]
    app.kill()
    tab.disconnected()
    tab.run("echo $((6*7)) >>typed; cat typed")
    app.start()
    tab.wait_for("42")
    tab.matches(app)
    assert ((app.config / "typed").read_text(), app.agent()["pid"]) == ("42\n", pid)

    app.wait_for_settled_input()
    app.tmux("kill-server")
    tab.until(lambda: app.agent()["pid"] not in (pid, None))
    tab.until(lambda: tab.screen() == "$")
    tab.run("echo again$?")
    tab.wait_for("again0")


def test_after_a_long_gap_keys_are_shown_and_not_sent(app, visit, link):
    app.run(RECORDER)
    tab = visit(via=link)
    link.down()
    tab.disconnected()
    tab.run("rm -r <b>old</b>")
    tab.frame.evaluate(LATER)
    link.up()
    expect(tab.notices).to_contain_text("rm -r <b>old</b>↵")
    tab.type("new")
    tab.until(lambda: app.received() == b"new", app.received)


def test_a_tab_that_wakes_doubts_its_link_at_once(app, visit):
    app.run()
    tab = visit()
    wake = "document.dispatchEvent(new Event('visibilitychange'))"
    state = tab.frame.evaluate(
        f"() => {{ ({LATER})(); {wake}; return document.getElementById('status').textContent }}"
    )
    assert state == "Reconnecting…"
    tab.connected()


def test_keys_from_a_gap_never_answer_a_dialog_that_opened_meanwhile(app, visit, link):
    app.run_agent("codex")
    tab = visit(via=link)
    link.down()
    tab.disconnected()
    tab.frame.evaluate("() => { const now = Date.now(); Date.now = () => now }")  # a short gap
    tab.run("y")
    app.cli("send", asking_prompt("codex", "touch approved"))
    app.wait_for_state("approval")
    link.up()
    expect(tab.notices).to_contain_text("asked for approval meanwhile")
    tab.run("es")  # typed without a pause
    expect(tab.notices).to_contain_text("es↵")
    assert app.agent()["state"] == "approval"


def test_an_open_page_picks_up_an_update(app, visit):
    app.run()
    tab = visit()
    assert app.request("/")[1]["Cache-Control"] == "no-store"
    with tab.page.expect_navigation():
        tab.frame.evaluate("boot.build = 'old'")
        app.kill()
        app.start()
    tab.page.wait_for_function("() => window.boot && window.boot.build !== 'old'")
    tab.connected().wait_for("$")


def test_a_refused_page_says_why(app, visit):
    app.run()
    tab = visit()
    app.kill()
    (app.data / "token").unlink()
    app.start()
    expect(tab.notices).to_contain_text("Open the address")


def test_keys_typed_before_the_script_has_loaded_arrive(app, new_page):
    app.run(RECORDER)
    app.wait_for("ready")
    page, held = new_page(), []
    as_if_cached(app, page).route("**/assets/main*", lambda route: held.append(route))
    page.goto(app.url, wait_until="commit")
    expect(page.locator("#snapshot")).to_have_text("ready")
    page.keyboard.type("early\n")
    tab = Tab(page)
    tab.until(lambda: held, app.screen)[0].continue_()
    tab.connected().type("late")
    tab.until(lambda: app.received() == b"early\rlate", app.received)


def test_an_enter_from_a_gap_submits_the_prompt(app, agent, visit, link):
    tab = visit(via=link)
    link.down()
    tab.disconnected()
    tab.frame.evaluate("() => { const now = Date.now(); Date.now = () => now }")  # a short gap
    tab.run("SAY " + "typed in a gap, " * 10 + "pink 🩷 heart")
    link.up()
    tab.wait_for("knip")


def test_unsent_keys_outlive_the_page_until_they_are_dismissed(app, visit, link):
    app.run(RECORDER)
    tab = visit(via=link)
    tab.wait_for("ready")
    tab.type("sent")
    tab.until(lambda: app.received() == b"sent")
    link.down()
    tab.disconnected()
    tab.run("kept")
    address = tab.page.url
    tab.page.goto("about:blank")
    link.up()
    for _ in range(2):
        tab.page.goto(address)
        expect(tab.connected().notices.locator("pre")).to_contain_text("kept↵")
    tab.button("Dismiss").click()
    tab.type("more")
    tab.until(lambda: app.received() == b"sentmore", app.received)
    tab.page.reload()
    expect(tab.connected().notices).to_be_empty()
