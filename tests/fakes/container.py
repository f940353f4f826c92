"""Starts `start-container` as our image does, in a stand-in for the add-on's container.

It has an /etc and a host name of its own and, like a real one, may make no namespaces.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.app import App
from tests.waiting import is_listening, until

SLUG = "local_agent_terminal"


class Container(App):
    namespace = None

    def __init__(self, folder, model_url="http://127.0.0.1:9"):
        super().__init__(folder, model_url)
        self.env["AGENT_TERMINAL_IMAGE"] = "1"
        self.etc, work = folder / "etc", folder / "etc-work"  # `etc` holds what it wrote there
        self.bin = folder / "bin"  # first on its PATH
        self.env["PATH"] = f"{self.bin}:{self.env['PATH']}"
        self.bin.mkdir()
        self.etc.mkdir()
        work.mkdir()
        layers = shlex.quote(f"lowerdir=/etc,upperdir={self.etc},workdir={work}")
        script = f"""set -e
            mount -t overlay -o {layers} overlay /etc
            hostname {SLUG.replace("_", "-")}
            echo 0 >/proc/sys/user/max_user_namespaces
            exec setpriv --bounding-set=-sys_admin "$@" """
        self.launcher = ["unshare", "--map-root-user", "--mount", "--uts", "sh", "-c", script, "-"]
        # As a new user's home: nothing has been answered.
        (self.home / ".claude.json").write_text('{"customApiKeyResponses": {"approved": []}}')
        self.set_options()
        # Making the user's Python environment takes seconds, and few tests need it.
        self.python_mark = self.data / "python/.made-for-{}.{}".format(*sys.version_info)
        self.python_mark.parent.mkdir()
        self.python_mark.touch()

    def set_options(self, **options):
        super().set_options(**{"monitor": False, **options})

    def use_mock_account(self):
        """Claude takes a bearer token without asking; Codex's mock provider needs none."""
        self.env["ANTHROPIC_AUTH_TOKEN"] = "made-up"
        settings = self.home / ".codex/config.toml"
        settings.write_text(settings.read_text().partition("[projects.")[0])

    def start(self):
        command = [*self.launcher, *self.program, "start-container", "--port", str(self.port)]
        already = self.said().count("Open:")
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        until(lambda: self.said().count("Open:") > already, explain=self.said)
        until(lambda: is_listening(self.port))
        # Held open, so that no other namespace can get its number.
        self.namespace = os.open(f"/proc/{self.process.pid}/ns/uts", os.O_RDONLY)
        if token := re.search(r"\?token=(\w+)", self.said().rpartition("Open:")[2]):
            self.token = token[1]
            self.url = f"http://127.0.0.1:{self.port}/?token={self.token}"
        return self

    def run_agent(self, name):
        self.use_mock_account()
        self.set_options(**{**json.loads((self.data / "options.json").read_text()), "agent": name})
        self.start().wait_for_state("idle")
        return self

    def terminate(self):
        """Asks the server to stop, and leaves what it leaves."""
        self.process.terminate()
        self.process.wait(30)

    def kill(self, gently=True):
        """As the Supervisor stops an add-on: nothing outlives the container."""
        if gently:
            self.terminate()
        while left := self.processes():
            for process in left:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()
        if self.namespace is not None:
            os.close(self.namespace)
            self.namespace = None

    def restart(self, gently=True):
        """Without `gently`, as after a power cut."""
        self.kill(gently)
        return self.start()

    def processes(self):
        found = []
        for process in psutil.process_iter() if self.namespace is not None else ():
            with suppress(OSError):
                if os.path.samestat(
                    os.stat(f"/proc/{process.pid}/ns/uts"), os.stat(self.namespace)
                ):
                    found.append(process)
        return found

    def inside(self, *command):
        """As `docker exec` would."""
        enter = ["nsenter", "--target", str(self.process.pid), "--user", "--mount", "--uts"]
        enter += ["--preserve-credentials", "env", "--chdir", self.config]
        return subprocess.run(
            [*enter, *command], env=self.env, input="", capture_output=True, text=True
        )

    def said(self):
        return self.log.read_text() if self.log.exists() else ""

    def log_code(self, purpose):
        marker = f"One-time code for {purpose}: "
        until(lambda: marker in self.said(), explain=self.said)
        return self.said().rpartition(marker)[2].split()[0]
