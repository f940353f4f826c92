"""The two products, each in front of the same tmux and the same bash prompt."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.app import App, SlowLink
from tests.browser.tab import DESKTOP
from tests.fakes.agent_home import ROOT
from tests.waiting import free_port, is_listening, until

SHELL = "env PS1='bench$ ' bash --norc --noprofile"
PROBE = Path(__file__).with_name("probe.js")


class Ours:
    name = "Agent Terminal"

    def __init__(self, folder):
        self.app = App(folder).run(SHELL)
        self.port, self.config, self.pid = self.app.port, self.app.config, self.app.process.pid
        self.query = f"token={self.app.token}"

    def close(self):
        self.app.close()


class Ttyd:
    name = "ttyd"
    query = ""

    def __init__(self, folder, host="127.0.0.1"):
        self.port, self.config = free_port(), folder
        folder.mkdir()
        (folder / "conf").write_text(
            "set -g status off\nset -g mouse on\nset -g history-limit 50000\n"
        )
        self.tmux = ["tmux", "-u", "-S", folder / "socket", "-f", folder / "conf"]
        subprocess.run([*self.tmux, "new-session", "-d", "-c", folder, SHELL], check=True)
        program = shutil.which("ttyd", path=f"{ROOT / '.tools/ttyd/bin'}:{os.environ['PATH']}")
        options = ["-t", "rendererType=dom", "-t", "disableLeaveAlert=true"]
        command = [program, "-W", *options, "-i", host, "-p", str(self.port), *self.tmux, "attach"]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.pid = self.process.pid
        until(lambda: is_listening(self.port, host))

    def close(self):
        self.process.kill()
        self.process.wait()
        subprocess.run([*self.tmux, "kill-server"], check=True)


class Visit:
    """A page with an empty cache, and the link that it uses."""

    def __init__(self, page, side, link):
        self.page, self.side, self.link = page, side, link

    def load(self):
        self.page.goto(
            f"http://127.0.0.1:{(self.link or self.side).port}/?{self.side.query}",
            wait_until="commit",
        )
        return self.page.evaluate("Promise.all([probe.readable, probe.live])")

    def ready(self):
        self.load()
        self.clear()
        return self

    def clear(self):
        self.page.keyboard.press("Control+u")
        self.page.keyboard.type("clear\n")
        self.page.evaluate("probe.when(() => probe.rows().join() === probe.PROMPT)")
        self.rest()

    def rest(self, seconds=0.7):
        """As a person does between two things."""
        self.page.wait_for_timeout(seconds * 1000)

    def time(self, act, event, condition, starts="true"):
        self.page.evaluate(f"probe.arm('{event}', event => {starts}, () => {condition})")
        act()
        return self.page.evaluate("probe.result")


@contextmanager
def visiting(browser, side, slow, device=DESKTOP):
    link = SlowLink(side.port) if slow else None
    context = browser.new_context(**device)
    context.add_init_script(path=PROBE)
    try:
        yield Visit(context.new_page(), side, link)
    finally:
        context.close()
        if link:
            link.down()
