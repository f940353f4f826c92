"""A stand-in Supervisor in front of a real Core, written from the Supervisor's API and source.

The config check is Core's real one and, as in a real Supervisor, sees no /media. Restarts and
backups are only recorded, in `requests`, unless `on_restart` is set.
"""

import asyncio
import json
import subprocess
import threading

from tornado.httpclient import AsyncHTTPClient, HTTPClientError
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, Finish, RequestHandler
from tornado.websocket import WebSocketHandler, websocket_connect

from tests.fakes.core import PYTHON

TOKEN = "made-up-supervisor-token-0123456789"
ANSWERS = {
    "/info": {"supervisor": "2026.08.0", "homeassistant": "2026.11.0", "state": "running"},
    "/core/info": {"version": "2026.11.0", "update_available": False},
    "/supervisor/ping": {},
    "/addons": {"addons": [{"slug": "local_agent_terminal", "state": "started"}]},
    "/backups": {"backups": []},
    "/resolution/info": {"unsupported": [], "unhealthy": [], "issues": [], "suggestions": []},
}


class StandInSupervisor:
    """`routes` are further Tornado routes. Their handlers find it at `settings["supervisor"]`."""

    def __init__(self, core, routes=()):
        self.core = core
        self.token = TOKEN
        self.answers = dict(ANSWERS)  # by path, for GET
        self.requests = []  # (method, path, JSON body) of all but the Core proxy
        self.core_is_down = False
        self.check_error = None  # a failure of the Supervisor's own, such as Docker's
        self.turned_away = 0  # REST requests that found it so
        self.on_restart = lambda: None
        sockets = bind_sockets(0, "127.0.0.1")
        self.url = f"http://127.0.0.1:{sockets[0].getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        serving = self._serve(sockets, [*routes, *ROUTES])
        self._thread = threading.Thread(target=self._run, args=(serving,), daemon=True)
        self._thread.start()

    def environment(self):
        return {"SUPERVISOR_URL": self.url, "SUPERVISOR_TOKEN": self.token}

    def close(self):
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def _run(self, serving):
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serving)

    async def _serve(self, sockets, routes):
        server = HTTPServer(Application(routes, supervisor=self, log_function=lambda _: None))
        server.add_sockets(sockets)
        await self._stopping.wait()
        server.stop()
        await server.close_all_connections()


class Handler(RequestHandler):
    @property
    def supervisor(self):
        return self.settings["supervisor"]

    def prepare(self):
        if self.request.headers.get("Authorization") != f"Bearer {self.supervisor.token}":
            self.plain(401, "401: Unauthorized")

    def plain(self, status, text):
        self.set_status(status)
        self.set_header("Content-Type", "text/plain")
        raise Finish(text)


class Api(Handler):
    def prepare(self):
        super().prepare()
        body = json.loads(self.request.body or "null")
        self.supervisor.requests.append((self.request.method, self.request.path, body))

    def ok(self, data):
        self.finish({"result": "ok", "data": data})

    def fail(self, message):
        self.set_status(400)
        self.finish({"result": "error", "message": message})

    def get(self):
        if self.request.path not in self.supervisor.answers:
            self.plain(404, "404: Not Found")
        self.ok(self.supervisor.answers[self.request.path])

    def post(self):
        self.ok({"slug": "a1b2c3d4"} if self.request.path.startswith("/backups/new/") else {})

    delete = post


class Logs(Api):
    def get(self):
        if self.request.headers.get("Accept", "*/*") not in ("*/*", "text/plain", "text/x-log"):
            self.fail("Invalid content type requested. Only text/plain and text/x-log are allowed.")
            return
        lines = self.supervisor.core.log.read_text().splitlines(keepends=True)
        self.plain(200, "".join(lines[-int(self.get_argument("lines", "100")) :]))


class Check(Api):
    async def post(self):
        if self.supervisor.check_error:
            self.fail(self.supervisor.check_error)
            return
        no_media = 'mount -t tmpfs none /media && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", no_media, "-"]
        command += [PYTHON, "-P", "-m", "homeassistant", "--script", "check_config"]
        done = await asyncio.to_thread(
            subprocess.run,
            [*command, "-c", self.supervisor.core.config],
            capture_output=True,
            text=True,
        )
        if done.returncode:
            self.fail(done.stdout + done.stderr)
        else:
            self.ok({})


class Restart(Api):
    async def post(self):
        await asyncio.to_thread(self.supervisor.on_restart)
        self.ok({})


class CoreProxy(Handler):
    async def get(self):
        core = self.supervisor.core
        if self.request.path == "/core/api/error_log":  # a supervised Core writes no log file
            self.plain(404, "404: Not Found")
        if self.supervisor.core_is_down:
            self.supervisor.turned_away += 1
            self.plain(502, "502: Bad Gateway")
        passed = ("Accept", "Content-Type", "Mcp-Session-Id", "Mcp-Protocol-Version")
        headers = {name: value for name, value in self.request.headers.items() if name in passed}
        try:
            answer = await AsyncHTTPClient().fetch(
                core.url + self.request.uri.removeprefix("/core"),
                method=self.request.method,
                headers={**headers, "Authorization": f"Bearer {core.token}"},
                body=self.request.body if self.request.method == "POST" else None,
                raise_error=False,
                request_timeout=300,
            )
        except (OSError, HTTPClientError):
            self.plain(502, "502: Bad Gateway")
        self.set_status(answer.code)
        self.set_header("Content-Type", answer.headers.get("Content-Type", "text/plain"))
        self.finish(answer.body or None)

    post = delete = get


class CoreSocketProxy(WebSocketHandler, Handler):
    upstream = None

    async def prepare(self):
        if self.supervisor.core_is_down:
            self.plain(502, "502: Bad Gateway")
        url = f"ws{self.supervisor.core.url.removeprefix('http')}/api/websocket"
        try:
            self.upstream = await websocket_connect(url, max_message_size=64 << 20)
        except (OSError, HTTPClientError):
            self.plain(502, "502: Bad Gateway")

    def open(self):
        self.relaying = asyncio.create_task(self.relay())

    async def relay(self):
        while (message := await self.upstream.read_message()) and self.ws_connection:
            self.write_message(message)
        self.close()

    def on_message(self, text):
        message = json.loads(text)
        if message["type"] == "auth":
            if message["access_token"] != self.supervisor.token:
                self.write_message({"type": "auth_invalid", "message": "Invalid access"})
                self.close()
                return
            message["access_token"] = self.supervisor.core.token
        elif message["type"].startswith(("supervisor/", "hassio/")):
            error = {"code": "unauthorized", "message": "Unauthorized"}
            refusal = {"id": message["id"], "type": "result", "success": False, "error": error}
            self.write_message(refusal)
            return
        self.upstream.write_message(json.dumps(message))

    def on_close(self):
        if self.upstream:
            self.upstream.close()


ROUTES = [
    (r"/core/(?:api/)?websocket", CoreSocketProxy),
    (r"/core/api/.*", CoreProxy),
    (r"/core/check", Check),
    (r"/core/restart", Restart),
    (r"/(?:core|supervisor|addons/[^/]+)/logs", Logs),
    (r"/.*", Api),
]
