"""Puts the server together."""

import asyncio
import logging
import socket

import click
from tornado.netutil import bind_sockets

from helpers.base.errors import UserError
from helpers.base.options import Options, load_options
from helpers.base.paths import Paths
from helpers.house.agents_file import install_block
from terminal.cli.instance import only_server, tie_to_config
from terminal.session.hub import Hub
from terminal.session.launch import choose_agent
from terminal.session.memory import tune_malloc
from terminal.session.tmux import Tmux
from terminal.web.access.pairing import Pairing
from terminal.web.access.tokens import Access, TokenAccess
from terminal.web.app import Extras, run
from terminal.web.assets import Assets
from terminal.web.base import Site

log = logging.getLogger(__name__)


def start(
    paths: Paths,
    host: str,
    port: int,
    agent: str | None,
    command: str | None,
    *,
    attach_helper: bool = False,
    ingress: bool = False,
) -> None:
    start_logging()
    tune_malloc()
    with only_server(paths):
        assets, extras, sockets = Assets(), Extras(), _listen(host, port)
        access = _admit_by_ingress(paths, extras) if ingress else TokenAccess(paths)
        site = Site(paths, _open_session(paths, agent, command), access, assets)
        if attach_helper:
            _offer_attach(site, extras)
        click.echo(f"{site.hub.state.agent.label} is working on {paths.config}. Open:")
        if isinstance(access, TokenAccess):
            shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
            shown_host = f"[{shown_host}]" if ":" in shown_host else shown_host
            click.echo(f"http://{shown_host}:{sockets[0].getsockname()[1]}/?token={access.token}")
        else:
            click.echo("Agent Terminal, in Home Assistant's sidebar.")
        asyncio.run(run(site, sockets, extras))


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # it quotes malformed requests


def _admit_by_ingress(paths: Paths, extras: Extras) -> Access:
    from terminal.web.access.ingress import GrantHandler, IngressAccess

    access = IngressAccess(paths)
    extras.routes.append(("/grant", GrantHandler))
    extras.jobs.append(access.run)
    extras.admins = access.admins
    return access


def _offer_attach(site: Site, extras: Extras) -> None:
    from terminal.web.ssh.server import AttachServer

    try:
        server = AttachServer(site, Pairing(site.paths))
    except OSError as error:
        log.warning("SSH attach is off: %s cannot hold it: %s", site.paths.config, error.strerror)
    else:
        extras.pairing = server.pairing
        extras.jobs.append(server.run)


def _listen(host: str, port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, host)
    except OSError as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error


def _open_session(paths: Paths, agent: str | None, command: str | None) -> Hub:
    tmux, problems = Tmux(paths), {}
    tie_to_config(tmux)
    try:
        options = load_options(paths)
    except UserError as error:  # the terminal is where the user would mend it
        options, problems["options"] = Options(), f"{error} The defaults are in use."
    try:
        install_block(paths)  # before the agent starts and reads it
    except (UserError, OSError) as error:
        log.warning("The agent's briefing was not installed: %s", error)
    chosen = choose_agent(paths, agent or options.agent, command)
    hub = Hub(tmux, options)
    if hub.state.agent.name != chosen:
        log.warning(
            "%s was still running, and is kept. Switch in the page's menu.", hub.state.agent.label
        )
    for problem in problems.values():
        log.warning(problem)
    hub.problems.update(problems)
    return hub
