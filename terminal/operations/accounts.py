"""The operations that install agents and sign them in and out.

An attempt lives in the server, since a phone drops the page while the user is away.
"""

import asyncio
import math
import time
from asyncio import to_thread
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Literal

import segno
from msgspec import Struct

from helpers.agents import install as installing
from helpers.agents import sign_in
from helpers.agents.adapter import Cli
from helpers.agents.callback import forward_callback
from helpers.agents.registry import CLIS
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from terminal.publisher import Publisher
from terminal.services.children import in_daemon_thread
from terminal.session.accounts import adopt_account
from terminal.session.chats import usual_agent
from terminal.session.tmux import Tmux

FRESH_S = 10  # for Settings, which should see a sign-in that left the credentials file as it was


class AgentName(Struct, forbid_unknown_fields=True):
    agent: str = ""  # by default, the terminal's


class SignInStart(AgentName):
    method: str = ""  # by default, the agent's first


class SignInText(AgentName):
    text: str = ""  # what was pasted, or the file's content
    allow_key: bool = False


class SignInMethod(Struct):
    method: str
    label: str
    needs: Literal["device", "code", "callback"]
    first: str  # what the user must do beforehand


class SignInSteps(Struct):
    method: SignInMethod
    address: str
    code: str
    qr: str  # a data address


class AccountState(Struct):
    status: str
    installed: bool
    signed_in: bool
    provider: str  # one that it uses in place of a sign-in, but not as a consultant
    file: str  # the name of a credentials file that can be imported
    methods: list[SignInMethod]
    failure: str  # of the last attempt
    attempt: SignInSteps | None


class LoginStatus(Struct):
    agent: str
    status: str
    installed: bool
    signed_in: bool
    failure: str
    address: str | None = None
    code: str | None = None
    first: str | None = None


class _Progress:
    """What the server knows of one agent's sign-in."""

    def __init__(self, cli: Cli) -> None:
        self.cli, self.lock = cli, asyncio.Lock()
        self.attempt: sign_in.Attempt | None = None
        self.watcher: asyncio.Task[None] | None = None
        self.failure = ""
        self.cached: tuple[object, float, sign_in.Account] | None = None


_progress = {name: _Progress(cli) for name, cli in CLIS.items()}


def get(paths: Paths, request: AgentName) -> AccountState:
    """Return whether an agent is signed in, and how far an attempt has got."""
    progress = _find(paths, request.agent)
    cli, attempt, failure, steps = progress.cli, progress.attempt, progress.failure, None
    found = cached_account(paths, cli.name, FRESH_S)
    methods = {
        name: SignInMethod(name, way.label, way.needs, way.first)
        for name, way in cli.sign_ins.items()
    }
    if attempt:
        qr = segno.make(attempt.address, error="L").svg_data_uri(light="#fff", omitsize=True)
        steps = SignInSteps(methods[attempt.method], attempt.address, attempt.code, qr)
    file, offered = cli.credentials_file, list(methods.values())
    state = (found.sign_in_status, found.installed, found.signed_in, found.provider)
    return AccountState(*state, file, offered, failure, steps)


async def install(paths: Paths, request: AgentName) -> None:
    """Install an agent."""
    async with _starting_over(paths, request.agent) as progress:
        await to_thread(installing.install, paths, progress.cli)


async def start(tmux: Tmux, publisher: Publisher, request: SignInStart) -> None:
    """Begin a sign-in. Its end is published."""
    async with _starting_over(tmux.paths, request.agent) as progress:
        method = request.method or next(iter(progress.cli.sign_ins))
        attempt = await to_thread(sign_in.Attempt, tmux.paths, progress.cli, method)
        progress.attempt = attempt
        progress.watcher = asyncio.create_task(_finish(tmux, publisher, progress, attempt))


async def paste(paths: Paths, request: SignInText) -> None:
    """Pass on the code or the address that a sign-in page ended on."""
    progress = await to_thread(_find, paths, request.agent)
    progress.failure = ""
    if (attempt := progress.attempt) and not attempt.code:
        await to_thread(attempt.submit, request.text)
    else:  # it was begun in the agent's own screen, which goes on by itself
        await to_thread(forward_callback, progress.cli, request.text)


async def cancel(paths: Paths, request: AgentName) -> None:
    """End a sign-in that is under way."""
    async with _starting_over(paths, request.agent):
        pass


async def import_(tmux: Tmux, request: SignInText) -> None:
    """Sign an agent in with a credentials file."""
    async with _starting_over(tmux.paths, request.agent) as progress:
        cli, text, allow_key = progress.cli, request.text, request.allow_key
        await to_thread(sign_in.import_credentials, tmux.paths, cli, text, allow_key=allow_key)
        await to_thread(adopt_account, tmux, cli.name, signed_in=True)


async def sign_out(tmux: Tmux, request: AgentName) -> None:
    """Sign an agent out, and end its work in the terminal and in tasks."""
    async with _starting_over(tmux.paths, request.agent) as progress:
        await to_thread(sign_in.sign_out, tmux.paths, progress.cli)
        await to_thread(adopt_account, tmux, progress.cli.name, signed_in=False)


async def login_status(paths: Paths, request: AgentName) -> LoginStatus:
    """Return `get`'s reply in the form of the integration's actions."""
    agent = request.agent or await to_thread(usual_agent, paths)
    state = await to_thread(get, paths, AgentName(agent))
    found = await to_thread(cached_account, paths, agent)
    status = LoginStatus(agent, str(found), found.installed, found.is_ready, state.failure)
    if steps := state.attempt:
        status.address, status.code, status.first = steps.address, steps.code, steps.method.first
    return status


async def start_login(tmux: Tmux, publisher: Publisher, request: AgentName) -> LoginStatus:
    """Begin a sign-in for the integration. Settings shows it too, and takes its code."""
    await start(tmux, publisher, SignInStart(request.agent))
    return await login_status(tmux.paths, request)


async def logout(tmux: Tmux, request: AgentName) -> LoginStatus:
    """Sign an agent out for the integration."""
    await sign_out(tmux, request)
    return await login_status(tmux.paths, request)


def signing_in() -> list[str]:
    return [name for name, progress in _progress.items() if progress.attempt]


def cached_account(paths: Paths, agent: str, max_age: float = math.inf) -> sign_in.Account:
    """Return the account. Starting the agent is costly, so ask it only after a change."""
    progress = _progress[agent]
    file, cached = progress.cli.credentials(), progress.cached
    program = installing.find_program(paths, progress.cli)
    key = program, file.exists() and file.stat().st_mtime, progress.cli.provider(paths)
    if not cached or cached[0] != key or time.monotonic() - cached[1] > max_age:
        cached = progress.cached = key, time.monotonic(), sign_in.account(paths, progress.cli)
    return cached[2]


def _find(paths: Paths, agent: str) -> _Progress:
    if progress := _progress.get(agent or usual_agent(paths)):
        return progress
    raise UserError(f"There is no agent called {agent[:40]!r}.")


@asynccontextmanager
async def _starting_over(paths: Paths, agent: str) -> AsyncIterator[_Progress]:
    """Hold the agent's lock, with its last attempt ended and forgotten."""
    progress = await to_thread(_find, paths, agent)
    async with progress.lock:
        attempt, progress.attempt, progress.failure = progress.attempt, None, ""
        if attempt:
            await to_thread(attempt.cancel)
        yield progress
        progress.cached = None


async def _finish(
    tmux: Tmux, publisher: Publisher, progress: _Progress, attempt: sign_in.Attempt
) -> None:
    try:
        await in_daemon_thread(attempt.wait)
        await to_thread(adopt_account, tmux, progress.cli.name, signed_in=True)
    except UserError as error:
        if progress.attempt is attempt:
            progress.failure = str(error)
    finally:
        attempt.terminate()
        if progress.attempt is attempt:
            progress.attempt = progress.cached = None
        publisher.publish("accounts")
