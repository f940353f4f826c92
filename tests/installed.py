"""Run by script/test-install, on a copy that is installed outside the checkout."""

import os
import re

import psutil

from tests.client import Client


def test_an_installed_copy_serves_the_terminal(app):
    folder = os.environ["INSTALLED_BIN"]
    app.env["PATH"] = f"{folder}:/usr/bin:/bin"
    app.launcher, app.program = ("env", "--chdir", app.config), ("agent-terminal",)
    app.run()
    assert folder in " ".join(psutil.Process(app.process.pid).cmdline())
    scripts = re.findall(r'(?:src|href)="(assets/[^"]+)"', app.request("/")[2].decode())
    assert {app.request(f"/{script}")[0] for script in scripts} == {200}
    client = Client(app)
    client.deliver("echo $((6*7))")
    client.wait_for(b"42")
    assert "Solar field guide" in app.cli("send", ",,solar-toolbox brief | head -1").stdout
    assert app.cli("briefing").returncode == 0
