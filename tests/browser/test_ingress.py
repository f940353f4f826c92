"""Core's own frontend opens our panel through Core's own ingress."""

import io
import json
import os
from contextlib import suppress

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from helpers.base.paths import Paths
from helpers.changes.history import open_history
from tests.browser.tab import DESKTOP, PHONE, PLAIN_HTTP_HOST, Tab
from tests.browser.test_uploads import pick
from tests.fakes.container import SLUG
from tests.fakes.core import PASSWORD, USERNAME
from tests.fakes.ingress import PREFIX, SupervisedCore
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("supervised")

PASTE = """bytes => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", {type: "image/png"}));
    const paste = Object.assign(new Event("paste", {bubbles: true}), {clipboardData});
    document.activeElement.dispatchEvent(paste);
}"""
OPEN_INGRESS = """async prefix => {
    const {conn} = await hassConnection;
    const {session} = await conn.sendMessagePromise(
        {type: "supervisor/api", endpoint: "/ingress/session", method: "post"});
    document.cookie = `ingress_session=${session};path=/api/hassio_ingress/`;
    const frame = Object.assign(document.createElement("iframe"), {src: `${prefix}/`});
    frame.style = "position:fixed;inset:0;width:100%;height:100%;z-index:99";
    document.body.append(frame);
}"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with SupervisedCore(tmp_path_factory.mktemp("supervised") / "config") as core:
        yield core


@pytest.fixture
def addon(container, home):
    home.addon_port = container.port
    container.env |= home.supervisor.environment()
    container.use_mock_account()
    yield container
    home.supervisor.core_is_down = False


def add_user(home, group):
    name = f"user{os.urandom(3).hex()}"
    with home.client() as core:
        user = core.ws("config/auth/create", name=name, group_ids=[group])["user"]["id"]
        login = {"user_id": user, "username": name, "password": PASSWORD}
        core.ws("config/auth_provider/homeassistant/create", **login)
    return user, name


@pytest.fixture
def sign_in(home, browser):
    contexts = []

    def open_page(username=USERNAME, device=DESKTOP, path=SLUG, port=home.port):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.goto(f"http://{PLAIN_HTTP_HOST}:{port}/{path}")
        page.locator("input[name=username]").fill(username)
        page.locator("input[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.locator("home-assistant-main").wait_for(state="attached")
        return page

    yield open_page
    for context in contexts:
        context.close()


def our_frame(page):
    return page.wait_for_selector("iframe[src*=hassio_ingress]").content_frame()


def terminal_in(page):
    frame = our_frame(page)
    frame.locator(".xterm-screen").wait_for()
    return Tab(page, frame).connected()


def paste_picture(tab):
    picture = io.BytesIO()
    Image.effect_noise((321, 123), 50).save(picture, "PNG")
    tab.frame.evaluate(PASTE, list(picture.getvalue()))


def test_an_admin_types_pastes_and_reconnects_with_no_login(addon, home, model, sign_in):
    addon.start()
    page = sign_in()
    tab = terminal_in(page)
    tab.in_state("idle")
    tab.frame.locator(".xterm-screen").click()
    paste_picture(tab)
    tab.wait_for("[Image #1]")
    tab.run("SAY through ingress")
    tab.wait_for("ssergni hguorht")
    assert [found.size for found in model.pictures()] == [(321, 123)]

    home.cut_sockets()
    tab.type("typed in the gap")
    tab.wait_for("typed in the gap")
    tab.matches(addon)

    addon.kill()  # the grant outlives the add-on, and the conversation comes back
    tab.disconnected()
    addon.start()
    tab.connected().in_state("idle")
    tab.wait_for("ssergni hguorht")
    home.requests.clear()
    page.reload()
    terminal_in(page).wait_for("ssergni hguorht")
    assert (home.requests.count(""), "grant" in home.requests) == (1, False)


def test_a_phone_wakes_with_an_expired_session_and_uploads_files_of_any_name(addon, home, sign_in):
    addon.set_options(auto_launch=False)
    addon.start()
    page = sign_in(device=PHONE)
    # The panel's own renewal, which comes once a minute, is left out.
    page.add_init_script("""{
        const every = setInterval;
        window.setInterval = (job, ms) => (ms === 60000 ? 0 : every(job, ms));
    }""")
    page.reload()
    tab = terminal_in(page)
    home.expire_sessions()
    home.cut_sockets()
    tab.send("echo $((6 * 7))")
    tab.wait_for("42")
    expect(tab.notices).to_be_empty()

    def stored():
        return [file.name for file in addon.data.glob("images/[!.]*")]

    names = {"concat(1).txt": "concat_1_", "<script>é.txt": "script", "union all select.txt": "all"}
    for name, part in names.items():  # Core refuses an address with any of these
        home.expire_sessions()
        pick(tab, {name: b"text"})
        expect(tab.button(f"Remove {name}")).to_be_visible()
        expect(tab.frame.get_by_role("progressbar")).to_have_count(0)
        assert [part in one for one in stored()] == [True]
        home.expire_sessions()
        tab.button(f"Remove {name}").click()
        tab.until(lambda: not stored())


def test_a_non_admin_who_claims_the_owners_id_gets_nothing(addon, home, sign_in):
    addon.start()
    addon.wait_for("Codex")
    with home.client() as core:
        owner = next(user["id"] for user in core.ws("config/auth/list") if user["is_owner"])
    page = sign_in(add_user(home, "system-users")[1], path="profile")
    page.set_extra_http_headers({"x-remote-user-id": owner})
    page.evaluate(OPEN_INGRESS, PREFIX)
    frame = our_frame(page)
    expect(frame.get_by_role("status")).to_contain_text("only for Home Assistant administrators")
    assert "Codex" not in frame.content()

    ticket = json.loads(frame.locator("#first").text_content())["ticket"]
    attempts = """async ticket => {
        const socket = new WebSocket(new URL("socket?page=a&cols=80&rows=24", location));
        const heard = new Promise(done => socket.onclose = socket.onmessage = e => done(e.type));
        const init = {method: "POST", headers: {"X-Agent-Terminal": "page"}};
        const post = body => fetch("grant", {...init, body: JSON.stringify(body)});
        const keys = fetch("api/settings/ssh-keys", init);
        const tries = [post({ticket}), post({code: ""}), fetch("api/state"), keys];
        return [await heard, ...(await Promise.all(tries)).map(({status}) => status)];
    }"""
    assert frame.evaluate(attempts, ticket) == ["close", 503, 403, 403, 403]
    direct = addon.request("/", headers={"X-Remote-User-Id": owner}, token=False)
    assert (direct[0], direct[2]) == (403, b"Open Agent Terminal from Home Assistant's sidebar.")
    assert addon.request("/grant", "POST", "{}", token=False)[0] == 403
    assert addon.request("/health", token=False)[0] == 200


def test_the_theme_is_followed_and_a_demoted_admin_is_cut_off(addon, home, sign_in):
    addon.set_options(auto_launch=False)
    addon.start()
    user, name = add_user(home, "system-admin")
    page = sign_in(name, PHONE)
    tab = terminal_in(page)
    tab.send("echo $((6 * 7))")
    tab.wait_for("42")

    choose = """dark => document.querySelector("home-assistant").dispatchEvent(
        new CustomEvent("settheme", {detail: {dark}}))"""
    for dark, colour in ((True, "rgb(17, 17, 17)"), (False, "rgb(250, 250, 250)")):
        page.evaluate(choose, dark)
        tab.until(lambda: tab.frame.evaluate("term.options.theme.background") == colour)
    page.evaluate("document.documentElement.style.setProperty('--safe-area-inset-bottom', '34px')")

    def gap_below():
        box = tab.frame.locator("#bar").bounding_box()
        return round(PHONE["viewport"]["height"] - box["y"] - box["height"])

    tab.until(lambda: gap_below() == 34, explain=gap_below)

    tab.menu("Change Desk")
    desk = tab.frame.get_by_role("dialog", name="Change Desk")
    tab.button("Checkpoint").click()
    expect(desk.locator(".turn")).to_have_count(1)
    (addon.config / "before.txt").touch()
    expect(desk).to_contain_text("before.txt")
    expect(desk.locator(".file")).to_have_count(1)
    server = psutil.Process(addon.process.pid)

    def runs(name):
        lines = []
        for child in server.children():
            with suppress(psutil.Error):
                lines += child.cmdline()
        return name in lines

    with open_history(Paths(addon.config, addon.data)):  # holds up a request that was admitted
        slow = {"method": "POST", "headers": {"X-Agent-Terminal": "page"}, "body": '{"id": 0}'}
        tab.frame.evaluate("init => { window.slow = fetch('api/desk/detail', init) }", slow)
        until(lambda: runs("desk/detail"))
        with home.client() as core:
            core.ws("config/auth/update", user_id=user, group_ids=["system-users"])
        expect(tab.notices).to_contain_text("did not confirm")
        (addon.config / "after.txt").touch()
    assert tab.frame.evaluate("async () => (await slow).status") == 403
    until(lambda: addon.status()["viewers"] == 0 and not runs("helpers.monitor.watch"))
    expect(desk).to_contain_text("Not connected")
    expect(desk).not_to_contain_text("after.txt")
    assert tab.frame.evaluate("async () => (await fetch('api/state')).status") == 403


def test_when_core_cannot_be_asked_the_logs_code_lets_the_owner_in(addon, home, sign_in):
    home.supervisor.core_is_down = True
    addon.set_options(auto_launch=False)
    addon.start()
    page = sign_in()
    frame = our_frame(page)
    for code in ("AAAA-AAAA-AAAA", None):
        frame.get_by_label("One-time code").fill(code or addon.log_code("the page"))
        frame.get_by_role("button", name="Continue").click()
        if code:
            expect(frame.get_by_role("status")).to_contain_text("wrong")
    terminal_in(page).wait_for("$")

    page.context.clear_cookies(name="agent_terminal_grant")
    frame.evaluate("location.reload()")
    expect(frame.get_by_label("One-time code")).to_be_visible()
    home.supervisor.core_is_down = False  # once Core answers, no code is needed
    terminal_in(page)
