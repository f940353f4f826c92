import pytest
from playwright.sync_api import sync_playwright

from tests.app import SlowLink
from tests.browser.tab import DESKTOP, Tab, launch_chromium

CLIPBOARD = ["clipboard-read", "clipboard-write"]


# Playwright's own event loop would stand in the way of asyncio.run in later tests.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def new_page(browser):
    """Makes pages, each in its own profile. A script error or a CSP violation fails the test."""
    contexts, errors = [], []

    def make(device=DESKTOP, **settings):
        contexts.append(browser.new_context(**{**device, "permissions": CLIPBOARD, **settings}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def visit(app, new_page):
    def open_tab(device=DESKTOP, via=None, host="127.0.0.1", script=None, **settings):
        page = new_page(device, **settings)
        if script:
            page.add_init_script(script)
        page.goto(f"http://{host}:{(via or app).port}/?token={app.token}")
        return Tab(page).connected()

    return open_tab


@pytest.fixture
def link(app):
    """A phone's link to the server."""
    relay = SlowLink(app.port)
    yield relay
    relay.down()
