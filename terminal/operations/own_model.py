"""The operations that test a model server of the user's own, and move Claude Code to it."""

import re
from asyncio import to_thread
from contextlib import suppress

from msgspec import Struct

from helpers.agents.model_server import ModelFinding, list_models, try_model
from helpers.agents.own_model import AGENT, OwnModel, clean_address, load_own_model, save_own_model
from helpers.agents.permissions import in_our_image
from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from terminal.services.children import in_daemon_thread
from terminal.session.accounts import start_afresh
from terminal.session.tmux import Tmux


class ModelServer(Struct, forbid_unknown_fields=True):
    address: str
    key: str | None = None  # by default the saved one, if that is for this address
    model: str = ""


class OwnModelState(Struct):
    address: str = ""
    has_key: bool = False
    model: str = ""


def get(paths: Paths) -> OwnModelState:
    """Return the model that is in use, if any. Its key never goes back to the page."""
    own = load_own_model(paths)
    return OwnModelState(own.address, bool(own.api_key), own.model) if own else OwnModelState()


async def models(paths: Paths, request: ModelServer) -> list[str]:
    """Return the models that a server offers."""
    return await in_daemon_thread(lambda: list_models(_checked(paths, request)))


async def test(paths: Paths, request: ModelServer) -> list[ModelFinding]:
    """Say whether the server answers, the model calls a tool, and its context is large enough."""
    return (await in_daemon_thread(lambda: try_model(_checked(paths, request))))[0]


async def use(tmux: Tmux, request: ModelServer) -> list[ModelFinding]:
    """Test a model and, unless that fails, run the terminal and tasks on it."""
    own = await to_thread(_checked, tmux.paths, request)
    findings, context = await in_daemon_thread(lambda: try_model(own))
    if all(finding.level != "fail" for finding in findings):
        own.context = context or own.context
        await to_thread(_switch, tmux, own)
    return findings


def forget(tmux: Tmux) -> None:
    """Remove the server and its key, and return Claude Code to its sign-in."""
    _switch(tmux, None)


def _switch(tmux: Tmux, own: OwnModel | None) -> None:
    with start_afresh(tmux, AGENT, take_over=bool(own)):
        save_own_model(tmux.paths, own)
        if in_our_image():
            ADAPTERS[AGENT].skip_first_run(tmux.paths, signed_out=not own)


def _checked(paths: Paths, request: ModelServer) -> OwnModel:
    own = OwnModel(clean_address(request.address), (request.key or "").strip(), request.model)
    if not re.fullmatch(r"[!-~]{0,2000}", own.api_key):
        raise UserError("That is not a key: it holds a space or an unusual character.")
    with suppress(UserError):  # a damaged file is about to be replaced
        saved = load_own_model(paths)
        if saved and request.key is None and saved.address == own.address:
            own.api_key = saved.api_key
    return own
