"""One browser tab on the terminal."""

import os
import shutil

from playwright.sync_api import expect

from tests.waiting import until

DESKTOP = {"viewport": {"width": 1000, "height": 640}}
PHONE = {
    "viewport": {"width": 375, "height": 667},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
PLAIN_HTTP_HOST = "homeassistant.test"  # unlike 127.0.0.1, not a secure context
SCREEN = """() => Array.from({length: term.rows}, (_, row) =>
    term.buffer.active.getLine(row).translateToString(true).trimEnd()).join("\\n").trimEnd()"""
DISABLED_FEATURES = [
    # The address bar's hidden pages: half a second of work per window, while our page loads.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # Our list replaces Playwright's, whose navigation and input rely on these being off.
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "PaintHolding",
]

expect.set_options(timeout=30_000)


def launch_chromium(playwright, graphics="--enable-unsafe-swiftshader"):
    return playwright.chromium.launch(
        executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
        args=[
            "--host-resolver-rules=MAP *.test 127.0.0.1",
            f"--disable-features={','.join(DISABLED_FEATURES)}",
            graphics,
        ],
    )


class Tab:
    def __init__(self, page, frame=None):
        self.page = page
        self.frame = frame or page.main_frame
        self.message = self.frame.get_by_role("textbox", name="Message")
        self.status = self.frame.locator("#status")
        self.notices = self.frame.locator("#notices")
        self.card = self.frame.locator("#card")
        self.destination = self.frame.locator("#destination")
        self.history = self.frame.get_by_role("region", name="History")

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def menu(self, entry):
        self.button("Menu").click()
        self.frame.locator("#menu").get_by_role("button", name=entry).click()

    def connected(self):
        expect(self.status).not_to_have_attribute("data-state", "offline")
        expect(self.frame.locator("#snapshot")).to_have_count(0)
        return self

    def disconnected(self):
        expect(self.status).to_have_text("Reconnecting…")

    def in_state(self, state):
        expect(self.status).to_have_attribute("data-state", state)

    def screen(self):
        return self.frame.evaluate(SCREEN)

    def size(self):
        return self.frame.evaluate("[term.cols, term.rows]")

    def scrolled(self):
        """How far up the history is, in pixels."""
        return -self.history.evaluate("scroller => scroller.scrollTop")

    def until(self, condition, explain=None):
        """Playwright delivers events only while it is being called."""
        return until(
            lambda: self.frame.evaluate("1") and condition(), explain=explain or self.screen
        )

    def wait_for(self, text):
        self.until(lambda: text in self.screen())

    def matches(self, app, window="agent"):
        self.until(
            lambda: self.screen() == app.screen(window),
            explain=lambda: f"{self.screen()}\n--- tmux:\n{app.screen(window)}",
        )

    def type(self, text):
        self.page.keyboard.type(text)

    def press(self, key):
        self.page.keyboard.press(key)

    def run(self, line):
        self.type(line)
        self.press("Enter")

    def send(self, text):
        self.message.fill(text)
        self.button("Send").click()
        expect(self.message).to_have_value("")

    def cell(self, col, row):
        box = self.frame.locator(".xterm-screen").bounding_box()
        cols, rows = self.size()
        return box["x"] + (col + 0.4) * box["width"] / cols, box["y"] + (row + 0.5) * box[
            "height"
        ] / rows

    def set_clipboard(self, text):
        self.frame.evaluate("text => navigator.clipboard.writeText(text)", text)

    def clipboard(self):
        return self.frame.evaluate("navigator.clipboard.readText()")
