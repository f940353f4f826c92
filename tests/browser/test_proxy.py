"""Through a real nginx: in front of Home Assistant, and of the server alone."""

import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE, PLAIN_HTTP_HOST, Tab
from tests.browser.test_ingress import (  # noqa: F401
    addon,
    home,
    paste_picture,
    sign_in,
    terminal_in,
)
from tests.browser.test_uploads import pick
from tests.fakes.nginx import DROPS_PORT, REPLACES_HOST, WEBSOCKETS, nginx

pytestmark = pytest.mark.xdist_group("proxied")
HOSTS = pytest.mark.parametrize("host", [DROPS_PORT, REPLACES_HOST], ids=["no-port", "replaced"])
# What a page on another port can do. Its browser sends our cookies along.
ATTEMPTS = """async base => {
    const post = init => fetch(`${base}api/uploads`,
        {method: "POST", body: "text", credentials: "include", ...init}).catch(() => {});
    await post({mode: "no-cors"});
    await post({headers: {"X-Agent-Terminal": "page"}});
    const dial = offered => new Promise(done => {
        const address = `${base.replace("http", "ws")}socket?page=a&cols=80&rows=24`;
        const socket = new WebSocket(address, offered);
        socket.onclose = socket.onmessage = ({type}) => done(type);
    });
    return [await dial([]), await dial(["0".repeat(64)])];
}"""


@HOSTS
def test_the_panel_works_and_other_sites_stay_out(addon, home, model, sign_in, tmp_path, host):  # noqa: F811
    addon.start()
    with nginx(tmp_path / "nginx", home.port, host + WEBSOCKETS) as port:
        page = sign_in(port=port)
        tab = terminal_in(page)
        other = page.context.new_page()
        # Its origin is just what is left of Host without the port.
        with nginx(tmp_path / "other", 9, "default_type text/html; return 200 Hello;", 80):
            other.goto(f"http://{PLAIN_HTTP_HOST}/")
        assert other.evaluate(ATTEMPTS, tab.frame.url) == ["close", "close"]
        assert addon.said().count("403 GET '/socket'") == 2
        assert "403 POST '/api/uploads'" in addon.said()
        assert not list(addon.data.glob("images/*"))
        other.close()

        tab.in_state("idle")
        tab.frame.locator(".xterm-screen").click()
        paste_picture(tab)
        tab.wait_for("[Image #1]")
        tab.run("SAY proxied")
        tab.wait_for("deixorp")
        assert len(model.pictures()) == 1
        home.cut_sockets()
        tab.type("typed in the gap")
        tab.wait_for("typed in the gap")
        tab.menu("Change Desk")
        tab.button("Checkpoint").click()
        expect(tab.frame.locator(".turn").first).to_be_visible()


@HOSTS
def test_the_page_says_what_the_proxy_refuses(app, new_page, tmp_path, host):
    app.run()
    page = new_page(PHONE)
    with nginx(tmp_path / "nginx", app.port, host) as port:
        page.goto(f"http://{PLAIN_HTTP_HOST}:{port}/?token={app.token}")
        tab = Tab(page)
        expect(tab.notices).to_contain_text("turn on its WebSocket support")
    with nginx(tmp_path / "nginx", app.port, host + WEBSOCKETS, port):
        expect(tab.connected().notices).to_be_empty()
        tab.send("echo $((6 * 7))")
        tab.wait_for("42")
        pick(tab, {"large.txt": b"x" * (2 << 20)})
        expect(tab.notices).to_contain_text("too large for the reverse proxy")
