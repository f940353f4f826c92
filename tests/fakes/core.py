"""A real Home Assistant Core with the demo house, on loopback. script/setup-core installs it."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from helpers.base.errors import UserError
from helpers.ha.core import Core
from tests.waiting import free_port, until

PYTHON = Path(__file__).parents[2] / ".tools/core/bin/python"
USERNAME, PASSWORD = "owner", "made-up-password"

# No default_config: it would scan the network.
CONFIGURATION = """\
homeassistant:
  name: Test house
  time_zone: Europe/Berlin
  packages: !include_dir_named packages
api:
websocket_api:
config:
system_log:
recorder:
  commit_interval: 0
history:
logbook:
energy:
demo:
automation: !include automations.yaml
scene: !include scenes.yaml
script: !include scripts.yaml
"""
FILES = {
    "configuration.yaml": CONFIGURATION,
    "automations.yaml": "[]\n",
    "scenes.yaml": "",
    "scripts.yaml": "",
    "secrets.yaml": "door_code: made-up-door-code-4711\n",
}


class RealCore:
    """`files` adds to, or replaces, the default files of the config folder."""

    backup_location = "backup.local"

    def __init__(self, config, files=None):
        assert os.environ.get("AGENT_TERMINAL_ISOLATED"), "run this through script/isolated"
        assert PYTHON.exists(), "Core is not installed: run script/setup dev"
        self.config = Path(config).resolve()
        self.files = {**FILES, **(files or {})}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.config.with_name(f"{self.config.name}-core.log")
        self.token = None
        self.launcher = ()  # a command to run Core under
        (self.config / "packages").mkdir(parents=True, exist_ok=True)
        self._write_files()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self, environment=None):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.launcher, PYTHON, "-Pm", "homeassistant", "-c", self.config, "--skip-pip"],
                env={"SETUP_PORT": str(self.port), **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.token = self.token or self._onboard()
        self._wait(lambda: self.client().config()["state"] == "RUNNING")

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):  # it waits for each socket that it proxies
            self.process.wait(20)
        self.process.kill()
        self.process.wait()

    def client(self):
        return Core(self.url, self.token)

    def environment(self):
        return {"HA_URL": self.url, "HA_TOKEN": self.token}

    def set_up_backups(self):
        """As the owner does in Settings. One copy is kept."""
        with self.client() as core:
            settings = {"agent_ids": [self.backup_location], "password": "made-up-backup-key"}
            core.ws("backup/config/update", create_backup=settings, retention={"copies": 1})

    def backups(self):
        with self.client() as core:
            return [
                {
                    "encrypted": one["agents"][self.backup_location]["protected"],
                    "automatic": one["with_automatic_settings"],
                }
                for one in core.ws("backup/info")["backups"]
            ]

    def reset(self):
        """Puts the YAML back as it was at the start, and has Core load it."""
        packages = list(self.config.glob("packages/**/*.yaml"))
        for path in packages:
            path.unlink()
        if self._write_files() or packages:
            with self.client() as core:
                for domain in ("automation", "scene", "script"):
                    core.post(f"/api/services/{domain}/reload")
                for state in core.states():
                    if state["attributes"].get("restored"):  # all that is left of a removed one
                        core.ws("config/entity_registry/remove", entity_id=state["entity_id"])

    def _write_files(self):
        changed = False
        for name, text in self.files.items():
            path = self.config / name
            if path.is_symlink() or not path.exists() or path.read_bytes() != text.encode():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.write_text(text)
                changed = True
        return changed

    def _onboard(self):
        self._wait(lambda: self._fetch("/api/onboarding"))
        client = {"client_id": f"{self.url}/"}
        owner = {"name": "Owner", "username": USERNAME, "password": PASSWORD, "language": "en"}
        code = self._fetch("/api/onboarding/users", json.dumps(client | owner))["auth_code"]
        grant = urlencode({**client, "grant_type": "authorization_code", "code": code})
        with Core(self.url, self._fetch("/auth/token", grant)["access_token"]) as core:
            return core.ws("auth/long_lived_access_token", client_name="tests", lifespan=30)

    def _fetch(self, path, body=None):
        with urlopen(self.url + path, body and body.encode(), timeout=30) as response:
            return json.load(response)

    def _wait(self, question):
        def answered():
            assert self.process.poll() is None, self.log.read_text()
            try:
                return question()
            except (OSError, UserError):
                return False

        until(answered, timeout=100, explain=self.log.read_text)
