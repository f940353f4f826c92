"""What a new user does first, following only DOCS.md, through Core's frontend and ingress."""

import json
import re

from playwright.sync_api import expect

from tests.attach.test_helper import Ssh
from tests.browser.tab import Tab
from tests.browser.test_ingress import paste_picture
from tests.fakes.agent_home import ROOT
from tests.fakes.issuer import USER_CODE
from tests.fakes.model import is_side_request, latest_order

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text()
# The agent picks the terminal's colours.
VIOLATIONS = """axe.run({exclude: ".xterm-rows"}, {iframes: false})
    .then(result => result.violations.map(found => [found.id, found.nodes[0].html]))"""
HOUSE = "input_boolean: {hall: }\nautomation: !include automations.yaml\n"
WISH = "Turn on the hall light at sunset"
PATCH = """apply_patch <<'END'
*** Begin Patch
*** Update File: automations.yaml
@@
-[]
+- id: hall
+  alias: Hall at sunset
+  triggers: [{trigger: sun, event: sunset}]
+  actions: [{action: input_boolean.turn_on, entity_id: input_boolean.hall}]
*** End Patch
END"""


def require_sign_in(home_folder):
    settings = home_folder / ".codex/config.toml"
    provider = settings.read_text().partition("[projects.")[0]
    settings.write_text(f"{provider}requires_openai_auth = true\n")


def is_wish(request):
    is_open = not is_side_request(request) and latest_order(request) == ("", "")
    return is_open and WISH in json.dumps(request)


class Journey:
    def __init__(self, tab, home, model):
        self.tab, self.home, self.model = tab, home, model
        self.desk = tab.frame.get_by_role("dialog", name="Change Desk")
        self.automations = home.config / "automations.yaml"
        usual = model.steer
        model.steer = lambda request: ("RUN", PATCH) if is_wish(request) else usual(request)
        tab.page.on("dialog", lambda dialog: dialog.accept())

    def look(self, screen):
        self.tab.frame.evaluate(f"if (!window.axe) {{{AXE}}};0")
        assert not (found := self.tab.frame.evaluate(VIOLATIONS)), (screen, found)

    def sign_in(self, issuer):
        tab = self.tab
        expect(tab.notices).to_contain_text("Codex is not signed in.")
        self.look("signed out")
        tab.button("Sign in").click()
        card = tab.frame.get_by_role("group", name="Codex", exact=True)
        tab.button("Sign in with a device code").click()
        expect(card).to_contain_text(USER_CODE)
        self.look("device code")
        issuer.approved.set()
        expect(card.get_by_role("status")).to_have_text("Signed in")
        self.look("signed in")
        tab.button("Close").click()
        tab.in_state("idle")

    def ask_with_a_screenshot(self):
        tab, has_bar = self.tab, self.tab.message.is_visible()
        paste_picture(tab)
        if has_bar:
            expect(tab.frame.locator("#tray img")).to_be_visible()
            tab.message.fill(WISH)
            self.look("message")
            tab.send(WISH)
        else:
            tab.wait_for("[Image #1]")
            self.look("message")
            tab.run(WISH)
        tab.in_state("approval")
        tab.wait_for("1. Yes")
        expect(tab.button("Approve")).to_be_enabled()  # until then it is drawn faint
        self.look("approval")
        assert self.automations.read_text() == "[]\n"
        tab.button("Approve").click() if has_bar else tab.press("y")
        tab.wait_for("tool finished")
        tab.in_state("idle")
        assert len(self.model.pictures()) == 1
        self.look("answer")

    def review_and_apply(self):
        self.tab.menu("Change Desk")
        expect(self.desk).to_contain_text("The check passed")
        expect(self._turn().locator("ins").nth(1)).to_contain_text("Hall at sunset")
        self.home.set_up_backups()
        self.desk.get_by_label("Make a backup first").check()
        self.look("review")
        self.tab.button("Reload automations").click()
        expect(self.desk).to_contain_text("Reloaded automations.")
        assert self.home.backups() == [{"encrypted": True, "automatic": True}]
        assert self._automation_runs()
        self.look("applied")

    def undo(self):
        self._turn().get_by_role("button", name="Undo this turn").click()
        expect(self.desk).to_contain_text("Undone")
        assert self.automations.read_text() == "[]\n"
        assert not self._automation_runs()
        self.look("undone")

    def restart_core(self):
        """The page is served through Core, so it loses its link and must find it again."""
        with (self.home.config / "configuration.yaml").open("a") as file:
            file.write("counter:\n")
        expect(self.desk).to_contain_text("Changes to counter need a restart.")
        self.desk.get_by_label("Make a backup first").uncheck()
        self.tab.button("Restart").click()
        expect(self.desk).to_contain_text("Home Assistant has restarted.")
        assert "/core/restart" in str(self.home.supervisor.requests)
        # Core's frontend leaves a panel that is gone, and the stand-in puts ours back too late.
        self.tab.page.goto(self.tab.frame.url)
        self.tab = Tab(self.tab.page).connected()
        self.home.stop()
        self.tab.disconnected()
        self.tab.frame.evaluate("term.focus()")
        self.tab.type("typed meanwhile")
        self.look("core down")
        self.home.start()
        tab = self.tab.connected()  # after a long gap, keys are handed back instead of sent
        tab.until(lambda: "typed meanwhile" in tab.screen() + tab.notices.inner_text())
        assert not self._automation_runs()

    def attach_over_ssh(self, folder):
        ssh = Ssh(folder, self.home.config, "busybox")
        try:
            ssh.log_in()
            ssh.enter(f"sh {ssh.helper} pair")
            ssh.wait_for("Waiting")
            code = re.search(r"under SSH: (\S+)", ssh.screen())[1]
            self.tab.menu("Settings")
            self.tab.frame.get_by_role("textbox", name="Pairing code").fill(code)
            self.tab.button("Approve").click()
            ssh.wait_for("Paired")
            self.look("paired")
            ssh.enter(f"sh {ssh.helper}")
            ssh.wait_for("tool finished")
        finally:
            ssh.close()

    def from_start_to_end(self, issuer, folder):
        self.sign_in(issuer)
        self.ask_with_a_screenshot()
        self.review_and_apply()
        self.undo()
        self.restart_core()
        self.attach_over_ssh(folder)

    def _turn(self):
        turn = self.desk.locator(".turn").filter(has_text=WISH)
        turn.evaluate("turn => turn.open = true")  # Core's own entries may have come since
        return turn

    def _automation_runs(self):
        with self.home.client() as core:
            return any(
                one["state"] == "on" for one in core.states() if "hall_at" in one["entity_id"]
            )
