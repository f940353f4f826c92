"""The routes, and the server's life."""

import asyncio
import logging
import signal
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from tornado.httpserver import HTTPServer
from tornado.web import Application, RequestHandler

from terminal.operations.runner import OperationRunner
from terminal.protocol import MAX_FRAME_BYTES
from terminal.web import page, texts, uploads
from terminal.web.base import Site, log_fault
from terminal.web.desktop import DesktopHandler
from terminal.web.ingress import GrantHandler, IngressAccess
from terminal.web.operations import IntegrationHandler, OperationHandler
from terminal.web.socket import SocketHandler

log = logging.getLogger(__name__)

BackgroundJob = Callable[[], Awaitable[None]]
ROUTES: list[tuple[str, type[RequestHandler]]] = [
    ("/", page.PageHandler),
    ("/assets/([^/]+)", page.AssetHandler),
    ("/health", page.HealthHandler),
    ("/socket", SocketHandler),
    ("/desktop", DesktopHandler),
    ("/api/state", page.StateHandler),
    ("/api/history", texts.HistoryHandler),
    ("/api/transcript", texts.TranscriptHandler),
    ("/api/uploads", uploads.UploadHandler),
    ("/api/uploads/discard", uploads.DiscardHandler),
    ("/api/uploads/([^/]+)", uploads.StoredUploadHandler),
    ("/api/([a-z/-]+)", OperationHandler),
    ("/integration/([a-z-]+)", IntegrationHandler),
]
MAX_BODY_BYTES = 1 << 20  # uploads raise their own
PING_S = 30  # long enough for the largest paste to precede the answer on a slow link
THREADS = 16  # they wait on tmux and other processes, so the number of cores is no guide
RESTART_JOB_S = 5


async def serve(
    site: Site,
    sockets: list[socket.socket],
    operations: OperationRunner,
    jobs: list[BackgroundJob],
) -> None:
    """Serve and run the jobs until SIGTERM or SIGINT. tmux and the agent go on."""
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(THREADS))
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stopping.set)
    grants = [("/grant", GrantHandler)] if isinstance(site.access, IngressAccess) else []
    application = Application(
        [*ROUTES, *grants],
        site=site,
        operations=operations,
        default_handler_class=page.NotFoundHandler,
        log_function=_log_request,
        cross_origin_protection=True,
        websocket_max_message_size=MAX_FRAME_BYTES,
        websocket_ping_interval=PING_S,
    )
    server = HTTPServer(application, max_body_size=MAX_BODY_BYTES)
    server.add_sockets(sockets)
    tasks = [asyncio.create_task(_keep_running(job)) for job in jobs]
    await stopping.wait()
    server.stop()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*(viewer.leave() for viewer in list(site.hub.viewers.values())))


async def _keep_running(job: BackgroundJob) -> None:
    """Log a job's fault and restart it, so that it never takes the terminal down."""
    while True:
        try:
            return await job()
        except Exception as error:
            log_fault("A background job failed and will be restarted", error)
            await asyncio.sleep(RESTART_JOB_S)


def _log_request(handler: RequestHandler) -> None:
    """Log refusals only, and never the query string: it may hold the token."""
    if (status := handler.get_status()) >= 400:
        log.info("%d %s %r", status, handler.request.method, handler.request.path[:100])
