"""The model server that Claude Code uses in place of Anthropic's, kept in `own-model.json`."""

import re
from pathlib import Path
from typing import Literal

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.paths import OWN_MODEL_FILE, Paths
from helpers.base.stored import read_record, write_record

AGENT = "claude"  # Codex loses our tools on these servers
MIN_CONTEXT = 64_000  # tokens. The instructions take 20,000, and as much again is kept in reserve.
ADDRESS = r"(?i:https?)://([A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*|\[[0-9A-Fa-f:]+\])"
ADDRESS += r"(:\d{1,5})?(/[A-Za-z0-9._~/-]*)?"
PUBLIC_NAME = r"[^/:]+\.(?!(?:local|lan|home|internal|arpa)\b)[A-Za-z]{2,}(/.*)?"
ENDPOINT = r"(/v1(/messages|/models|/responses|/chat/completions)?)?/*$"


class OwnModel(Struct, forbid_unknown_fields=True):
    address: str
    api_key: str = ""
    model: str = ""
    context: int = MIN_CONTEXT
    format: Literal[1] = 1


def load_own_model(paths: Paths) -> OwnModel | None:
    return read_record(_file(paths), OwnModel)


def save_own_model(paths: Paths, own: OwnModel | None) -> None:
    if own:
        write_record(_file(paths), own)
    else:
        _file(paths).unlink(missing_ok=True)
    for copy in paths.run.glob("own-model-*.json"):  # the agent's settings hold the former key
        copy.unlink()


def clean_address(typed: str) -> str:
    """Return a server's address with a scheme, and without `/v1`."""
    address = typed.strip()
    if "://" not in address:
        address = f"{'https' if re.fullmatch(PUBLIC_NAME, address) else 'http'}://{address}"
    if len(address) > 500 or not re.fullmatch(ADDRESS, address):
        raise UserError(
            "Give an address such as http://192.168.1.20:11434. A key goes in its own field."
        )
    address = re.sub(ENDPOINT, "", address, count=1)
    return f"{address}/api" if address == "https://openrouter.ai" else address


def host_of(address: str) -> str:
    """Return the part of an address that can be shown: the rest may hold a key."""
    return re.split("[/?#]", address.split("://")[-1])[0].rpartition("@")[2]


def _file(paths: Paths) -> Path:
    return paths.data / OWN_MODEL_FILE
