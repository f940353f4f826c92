"""The config folder's AGENTS.md: our small block, and the user's own text, kept byte for byte."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.files import locked, write_in_config
from helpers.base.paths import Paths

NAME = "AGENTS.md"
BLOCK_TEXT = Path(__file__).with_name("texts") / "block.md"
BEGIN = "<!-- agent-terminal:begin v1 (rewritten at each start; write outside this block) -->"
END = "<!-- agent-terminal:end -->"
MARKER = re.compile(r"^<!-- agent-terminal:(begin|end)\b.*(?:\n|\Z)", re.M)
BOM = "\ufeff"
MAX_BYTES = 256 << 10


class Instructions(Struct):
    text: str  # the user's own, with plain newlines
    revision: str
    block: str  # ours, or nothing where it is not installed


class _Parts(NamedTuple):
    bom: str
    before: str
    block: str
    after: str

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in "".join(self) else "\n"


def install_block(paths: Paths) -> None:
    """Write our block into AGENTS.md, unless the folder is no Home Assistant configuration."""
    if paths.has_configuration():
        with locked(paths.run / "agents-file.lock"):
            parts = _read(paths)
            block = f"{BEGIN}\n{BLOCK_TEXT.read_text(encoding='utf-8')}{END}\n"
            _write(paths, parts, parts._replace(block=block.replace("\n", parts.newline)))


def read_instructions(paths: Paths) -> Instructions:
    parts = _read(paths)
    own = parts.before + parts.after
    revision = hashlib.sha256(own.encode()).hexdigest()
    return Instructions(own.replace("\r\n", "\n"), revision, MARKER.sub("", parts.block))


def save_instructions(paths: Paths, text: str, revision: str) -> Instructions:
    """Save the user's text, unless the file has changed since `revision` was read."""
    if MARKER.search(text):
        raise UserError("Leave out the agent-terminal markers: that block is added for you.")
    with locked(paths.run / "agents-file.lock"):
        current, parts = read_instructions(paths), _read(paths)
        if revision != current.revision:
            raise UserError(f"{NAME} has changed since you opened it. Copy your text, then revert.")
        if text != current.text:
            text = text.replace("\r\n", "\n").replace("\n", parts.newline)
            before = parts.before if text.startswith(parts.before) else ""
            _write(paths, parts, parts._replace(before=before, after=text[len(before) :]))
        return read_instructions(paths)


def _read(paths: Paths) -> _Parts:
    path = paths.config / NAME
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise UserError(f"{path} is a symlink or not a regular file, so it is left alone.")
    if not path.exists():
        return _Parts("", "", "", "")
    _check_size(path.stat().st_size)
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8, so it is left alone. Save it as UTF-8.") from error
    bom, text = BOM if text.startswith(BOM) else "", text.removeprefix(BOM)
    markers = list(MARKER.finditer(text))
    if not markers:
        return _Parts(bom, "", "", text)  # at the top, since Codex reads only the first 32 KiB
    if [marker[1] for marker in markers] != ["begin", "end"]:
        raise UserError(f"The agent-terminal markers in {path} do not pair up; remove them.")
    start, end = markers[0].start(), markers[1].end()
    return _Parts(bom, text[:start], text[start:end], text[end:])


def _write(paths: Paths, old: _Parts, new: _Parts) -> None:
    if new != old:
        content = "".join(new).encode()
        _check_size(len(content))
        write_in_config(paths.config, paths.config / NAME, content)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise UserError(f"{NAME} may have at most {MAX_BYTES >> 10} KiB.")
