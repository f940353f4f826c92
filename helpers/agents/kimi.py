"""Moonshot's Kimi Code. It is a consultant only, and never runs in the terminal."""

import os
from collections.abc import Mapping
from pathlib import Path

from helpers.agents.adapter import Cli, SignIn

REGIONS = {"global": "Sign in at kimi.ai", "mainland-cn": "Sign in at kimi.com (China)"}


class Kimi(Cli):
    name = "kimi"
    label = "Kimi Code"
    package = "@moonshot-ai/kimi-code"
    version = "2.11.1"
    binary_glob = "@moonshot-ai/kimi-code/dist/main.mjs"
    home_variable = "KIMI_CODE_HOME"
    credentials_file = ""  # a sign-in is spread over two files, so none can be imported
    credential_keys = key_variables = status_arguments = sign_out_arguments = ()
    sign_ins: Mapping[str, SignIn] = {
        region: SignIn(label, ("login", "--region", region), "device")
        for region, label in REGIONS.items()
    }

    def home(self) -> Path:
        return Path(os.environ.get(self.home_variable) or Path.home() / ".kimi-code")

    def credentials(self) -> Path:
        """Return the newest of the regions' files, which is the one in use."""
        folder = self.home() / "credentials"
        files = folder.glob("kimi-code*.json")
        return max(files, key=os.path.getmtime, default=folder / "kimi-code.json")

    def command(self, program: str) -> list[str]:
        """Return a command that uses our own Node: the machine's may be missing or too old."""
        from helpers.agents.node import node_folder  # the guard imports this module

        return [str(node_folder() / "bin/node"), program]
