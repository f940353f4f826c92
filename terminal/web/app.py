"""The routes, and the server's life."""

import asyncio
import logging
import signal
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tornado.httpserver import HTTPServer
from tornado.web import Application, RequestHandler

from helpers.uploads.store import prune
from terminal.protocol import MAX_FRAME_BYTES
from terminal.session.transcript.recorder import Recorder
from terminal.web import accounts, consult, desk, house, page, texts, uploads
from terminal.web.access.admins import Admins
from terminal.web.access.pairing import KeysHandler, Pairing
from terminal.web.base import Site
from terminal.web.socket import SocketHandler
from terminal.web.tasks.handlers import IntegrationHandler, TasksHandler
from terminal.web.tasks.notifier import Notifier

log = logging.getLogger(__name__)

ROUTES: list[tuple[str, type[RequestHandler]]] = [
    ("/", page.PageHandler),
    ("/assets/([^/]+)", page.AssetHandler),
    ("/health", page.HealthHandler),
    ("/socket", SocketHandler),
    ("/api/state", page.StateHandler),
    ("/api/accounts/([a-z]+)", accounts.AccountHandler),
    ("/api/ssh-keys", KeysHandler),
    ("/api/briefing", house.BriefingHandler),
    ("/api/desk/([a-z]+)", desk.DeskHandler),
    ("/api/tasks/([a-z-]+)", TasksHandler),
    ("/integration/([a-z-]+)", IntegrationHandler),
    ("/api/consultants/(describe|change)", consult.ConsultantsHandler),
    ("/api/mall-cop/(look|ask|daily|wait)", consult.MallCopHandler),
    ("/api/history", texts.HistoryHandler),
    ("/api/transcript", texts.TranscriptHandler),
    ("/api/uploads", uploads.UploadHandler),
    ("/api/uploads/([^/]+)", uploads.StoredUploadHandler),
]
MAX_BODY_BYTES = 1 << 20  # uploads raise their own
PING_S = 30  # long enough for the largest paste to precede the answer on a slow link
THREADS = 16  # they wait on tmux and other processes, so the number of cores is no guide
RESTART_JOB_S = 5


@dataclass
class Extras:
    """What ingress and the attach helper add to the server."""

    routes: list[tuple[str, type[RequestHandler]]] = field(default_factory=list)
    jobs: list[Callable[[], Awaitable[None]]] = field(default_factory=list)
    pairing: Pairing | None = None
    admins: Admins | None = None


async def run(site: Site, sockets: list[socket.socket], extras: Extras) -> None:
    """Serves until SIGTERM or SIGINT. tmux and the agent go on."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    notifier = Notifier(site, extras.admins)
    application = Application(
        [*ROUTES, *extras.routes],
        site=site,
        pairing=extras.pairing,
        notifier=notifier,
        default_handler_class=page.NotFoundHandler,
        log_function=_log_request,
        cross_origin_protection=True,
        websocket_max_message_size=MAX_FRAME_BYTES,
        websocket_ping_interval=PING_S,
    )
    server = HTTPServer(application, max_body_size=MAX_BODY_BYTES)
    server.add_sockets(sockets)
    jobs = [site.hub.run, Recorder(site.hub).run, lambda: _prune_daily(site)]
    jobs.append(lambda: house.map_house(site.paths))
    jobs += [lambda: desk.monitor(site), lambda: desk.close_interrupted_turns(site)]
    jobs.append(notifier.run)
    if extras.admins:  # only an add-on can be discovered
        jobs.append(lambda: notifier.offer_to_integration(sockets[0].getsockname()[1]))
    tasks = [asyncio.create_task(_keep_running(job)) for job in [*jobs, *extras.jobs]]
    await stopping.wait()
    server.stop()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*(viewer.leave() for viewer in list(site.hub.viewers.values())))


async def _keep_running(job: Callable[[], Awaitable[None]]) -> None:
    """A job's fault is logged, and never takes the terminal down."""
    while True:
        try:
            return await job()
        except Exception:
            log.exception("A background job failed and will be restarted")
            await asyncio.sleep(RESTART_JOB_S)


async def _prune_daily(site: Site) -> None:
    while True:
        await asyncio.to_thread(prune, site.paths, site.hub.options)
        await asyncio.sleep(86_400)


def _log_request(handler: RequestHandler) -> None:
    """Refusals only, and never the query string: it may hold the token."""
    if (status := handler.get_status()) >= 400:
        log.info("%d %s %r", status, handler.request.method, handler.request.path[:100])
