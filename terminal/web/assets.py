"""The built page: an HTML shell with its first script inline, and files named by their content."""

import json
from pathlib import Path

from helpers.base.errors import UserError

DIST = Path(__file__).parents[1] / "static" / "dist"


class Assets:
    def __init__(self) -> None:
        try:
            manifest = json.loads((DIST / "manifest.json").read_bytes())
        except FileNotFoundError as error:
            raise UserError("The page has not been built. Run script/setup.") from error
        self.build: str = manifest["build"]
        self.inline_script_hash: str = manifest["inlineScriptHash"]
        self.gate_script_hash: str = manifest["gateScriptHash"]
        self.shell = (DIST / "index.html").read_bytes()
        # In memory, so that an update on disk cannot pull files from under a running server.
        self.gzipped = {name: (DIST / f"{name}.gz").read_bytes() for name in manifest["files"]}
