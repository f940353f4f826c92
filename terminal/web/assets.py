"""The built page: an HTML shell with its first script inline, and files named by their content."""

import gzip
import json
import struct
import zlib
from pathlib import Path

from helpers.base.errors import UserError

DIST = Path(__file__).parents[1] / "static" / "dist"
DATA_SLOT = b"{{first}}"
GZIP = 31  # as zlib names the format
BLOCKS = slice(10, -8)  # of a gzip file: without its header, checksum and length


class Assets:
    def __init__(self) -> None:
        try:
            manifest = json.loads((DIST / "manifest.json").read_bytes())
        except FileNotFoundError as error:
            raise UserError("The page has not been built. Run script/setup.") from error
        self.build: str = manifest["build"]
        self.page_script_hashes: list[str] = manifest["pageScriptHashes"]
        self.gate_script_hash: str = manifest["gateScriptHash"]
        # In memory, so that an update on disk cannot pull files from under a running server.
        self.gzipped = {name: (DIST / f"{name}.gz").read_bytes() for name in manifest["files"]}
        self._page = (DIST / "index.html").read_bytes()
        self._first_visit = (DIST / "first-visit.html").read_bytes()
        script = (DIST / "first-visit-end.html.gz").read_bytes()
        self._script, self._script_blocks = gzip.decompress(script), script[BLOCKS]

    def page(self, data: bytes) -> bytes:
        return self._page.replace(DATA_SLOT, data, 1)

    def gzipped_page_with_script(self, data: bytes) -> bytes:
        """Browsers read only one gzip member, so the script's ready blocks are spliced in."""
        start = self._first_visit.replace(DATA_SLOT, data, 1)
        packer = zlib.compressobj(wbits=GZIP)
        packed = packer.compress(start) + packer.flush(zlib.Z_SYNC_FLUSH)
        checksum, length = (
            zlib.crc32(self._script, zlib.crc32(start)),
            len(start) + len(self._script),
        )
        return packed + self._script_blocks + struct.pack("<II", checksum, length)
