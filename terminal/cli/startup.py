"""Puts the server together."""

import asyncio
import logging
import socket
from functools import partial

import click
from tornado.netutil import bind_sockets

from helpers.base.errors import UserError
from helpers.base.options import Options, read_options
from helpers.base.paths import Paths
from helpers.house.agents_file import install_block
from helpers.uploads.store import prune
from terminal.cli.instance import only_server, tie_to_config
from terminal.jobs import desk
from terminal.jobs.disk_space import report_full_disk
from terminal.jobs.ended_shells import close_ended_shells
from terminal.jobs.hooks import serve_hooks
from terminal.jobs.live_agent import LiveAgentWatcher
from terminal.jobs.task_queue import QueueSupervisor, offer_discovery
from terminal.operations.runner import OperationRunner
from terminal.publisher import Publisher
from terminal.services.admins import Admins
from terminal.services.change_signal import ChangeSignal
from terminal.services.core_events import CoreEvents
from terminal.services.pairing import Pairing
from terminal.services.phone_notifier import PhoneNotifier
from terminal.session.hub import Hub
from terminal.session.launch import choose_agent
from terminal.session.memory import tune_malloc
from terminal.session.tmux import Tmux
from terminal.session.transcript.recorder import Recorder
from terminal.web.app import BackgroundJob, serve
from terminal.web.assets import Assets
from terminal.web.base import Site
from terminal.web.ingress import IngressAccess
from terminal.web.ssh.server import AttachServer
from terminal.web.tokens import Access, TokenAccess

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
        assets, sockets, tmux = Assets(), _listen(host, port), Tmux(paths)
        port = sockets[0].getsockname()[1]
        hub = _open_session(tmux, agent, command)
        publisher, sensors, events = Publisher(), ChangeSignal(), CoreEvents()
        admins, pairing = Admins(events), Pairing(paths)
        phone = PhoneNotifier(paths, events, admins)
        publisher.listeners["accounts"].append(sensors.notify)
        publisher.listeners["settings"].append(phone.refresh)
        operations = OperationRunner(paths, publisher, tmux, hub, sensors, phone, pairing)
        recorder = Recorder(hub)
        jobs: list[BackgroundJob] = [
            hub.run,
            partial(serve_hooks, paths),
            recorder.run,
            partial(close_ended_shells, hub, recorder),
            partial(report_full_disk, hub),
            events.run,
            phone.run,
            LiveAgentWatcher(hub, tmux, phone, sensors).run,
            QueueSupervisor(paths, hub, publisher, phone, sensors).run,
            partial(desk.map_house, operations),
            partial(desk.monitor, hub.options, operations),
            partial(desk.follow_loads, paths, events, operations),
            partial(desk.publish_changes, paths, publisher),
            partial(desk.close_interrupted_turns, paths, hub, operations),
            partial(_prune_uploads_daily, paths, hub.options),
        ]
        access: Access
        if ingress:
            access = IngressAccess(paths, events, admins)
            jobs += [access.run, partial(offer_discovery, paths, port)]
            address = "Agent Terminal, in Home Assistant's sidebar."
        else:
            access = TokenAccess(paths)
            address = f"http://{_shown_host(host)}:{port}/?token={access.token}"
        site = Site(paths, hub, access, assets, publisher)
        if attach_helper:
            try:
                jobs.append(AttachServer(site, pairing).run)
            except OSError as error:
                log.warning(
                    "SSH attach is off: %s cannot hold it: %s", paths.config, error.strerror
                )
        click.echo(f"{hub.state.agent.label} is working on {paths.config}. Open:\n{address}")
        asyncio.run(serve(site, sockets, operations, jobs))


def start_logging() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # it quotes malformed requests


def _shown_host(host: str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    return f"[{host}]" if ":" in host else host


async def _prune_uploads_daily(paths: Paths, options: Options) -> None:
    while True:
        await asyncio.to_thread(prune, paths, options)
        await asyncio.sleep(86_400)


def _listen(host: str, port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, host)
    except OSError as error:
        raise UserError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error


def _open_session(tmux: Tmux, agent: str | None, command: str | None) -> Hub:
    paths, problems = tmux.paths, {}
    tie_to_config(tmux)
    options, problem = read_options(paths)
    if problem:  # the terminal is where the user would mend it
        problems["options"] = problem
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
