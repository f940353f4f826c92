"""Ingress and discovery for the stand-in Supervisor, after its api/ingress.py and discovery/.

It answers only what Core's own ingress and panel ask. Core's Supervisor entry therefore stays
unloaded, so the panel is pushed to Core, as the Supervisor does when the sidebar switch is set.
"""

import asyncio
import json
import os
import subprocess
import time
import uuid

import yaml
from tornado.httpclient import AsyncHTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import WebSocketHandler, websocket_connect

from terminal.web.ingress import INGRESS_PEER
from tests.fakes import backups
from tests.fakes.agent_home import ROOT
from tests.fakes.container import SLUG
from tests.fakes.core import RealCore
from tests.fakes.supervisor import Api, Handler, StandInSupervisor

PREFIX = "/api/hassio_ingress/made-up-ingress-token"
SESSION_S = 15 * 60
HOP_HEADERS = ("Content-Length", "Content-Encoding", "Transfer-Encoding", "Connection", "Upgrade")
INFO = {
    **dict.fromkeys(("description", "long_description", "url", "version_latest"), "x"),
    **dict.fromkeys(("detached", "advanced", "build", "icon", "logo", "changelog"), False),
    **dict.fromkeys(("documentation", "update_available", "full_access", "host_network"), False),
    **dict.fromkeys(("host_pid", "host_ipc", "host_uts", "host_dbus", "auth_api", "stdin"), False),
    **dict.fromkeys(("docker_api", "gpio", "usb", "uart", "kernel_modules", "devicetree"), False),
    **dict.fromkeys(("udev", "video", "audio", "signed", "watchdog", "auto_update"), False),
    **dict.fromkeys(("available", "ingress", "ingress_panel", "protected", "hassio_api"), True),
    **dict.fromkeys(("homeassistant", "network", "network_description", "webui", "schema"), None),
    **dict.fromkeys(("audio_input", "audio_output", "system_managed_config_entry"), None),
    **{key: [] for key in ("dns", "machine", "privileged", "devices", "services", "discovery")},
    "name": "Agent Terminal",
    "slug": SLUG,
    "state": "started",
    "version": "0.1.0",
    "ingress_url": f"{PREFIX}/",
    "ingress_entry": PREFIX,
    "ingress_port": 8099,
    "rating": 7,
    "repository": "local",
    "stage": "stable",
    "arch": ["amd64"],
    "apparmor": "default",
    "hassio_role": "manager",
    "homeassistant_api": True,
    "hostname": SLUG,
    "boot": "auto",
    "boot_config": "auto",
    "startup": "application",
    "options": {},
    "translations": {},
    "ip_address": "172.30.33.1",
    "system_managed": False,
}
PANEL = {"title": "Agent Terminal", "icon": "mdi:console", "admin": True, "enable": True}


class SupervisedCore(RealCore):
    """A Core that believes in the stand-in, which passes ingress on to `addon_port`."""

    backup_location = "hassio.local"

    def __init__(self, config, more=""):
        super().__init__(config, {"configuration.yaml": f"frontend:\nconfig:\napi:\n{more}"})
        (self.config / ".storage").mkdir()  # leaves only the step that makes the owner
        done = {"done": ["core_config", "analytics", "integration"]}
        store = {"version": 4, "key": "onboarding", "data": done}
        (self.config / ".storage/onboarding").write_text(json.dumps(store))
        # A connection to an address of our own comes from that address.
        subprocess.run(["ip", "address", "replace", INGRESS_PEER, "dev", "lo"], check=True)
        self.supervisor = StandInSupervisor(self, [*ROUTES, *backups.ROUTES])
        self.supervisor.answers |= {
            f"/addons/{SLUG}/info": INFO,
            "/mounts": {"default_backup_mount": None, "mounts": []},
            "/discovery": {"discovery": [], "services": {}},
            "/ingress/panels": {"panels": {SLUG: PANEL}},
        }
        self.addon_port, self.sessions, self.sockets = None, {}, set()
        self.requests = []  # the paths that went through ingress

    def start(self, environment=None):
        host = self.supervisor.url.removeprefix("http://")
        super().start({"SUPERVISOR": host, "SUPERVISOR_TOKEN": self.supervisor.token})
        with self.client() as core:
            core.post(f"/api/hassio_push/panel/{SLUG}")

    def __exit__(self, *_):
        self.stop()
        self.supervisor.close()

    def expire_sessions(self):
        """As after a quarter of an hour in a pocket. An open socket is never checked again."""
        for session in self.sessions.values():
            session["until"] = 0

    def user_of(self, session):
        """Each use prolongs a session."""
        found = self.sessions.get(session)
        if not found or found["until"] < time.time():
            return None
        found["until"] += SESSION_S
        return found["user"]

    def forget_discovery(self):
        """As when the add-on is uninstalled."""
        for message in (messages := self.supervisor.answers["/discovery"]["discovery"]):
            del self.supervisor.answers[f"/discovery/{message['uuid']}"]
        messages.clear()

    def cut_sockets(self):
        for socket in list(self.sockets):
            socket.loop.call_soon_threadsafe(socket.close)


class Session(Api):
    def post(self):
        session = os.urandom(16).hex()
        user = json.loads(self.request.body)["user_id"]
        self.supervisor.core.sessions[session] = {"user": user, "until": time.time() + SESSION_S}
        self.ok({"session": session})


class ValidateSession(Api):
    def post(self):
        if not self.supervisor.core.user_of(json.loads(self.request.body)["session"]):
            self.plain(401, "401: Unauthorized")
        self.ok({})


class Discovery(Api):
    """Keeps one message for each service. Core is told of a change, and fetches it."""

    async def post(self):
        body, answers = json.loads(self.request.body), self.supervisor.answers
        if body["service"] not in yaml.safe_load((ROOT / "config.yaml").read_text())["discovery"]:
            self.plain(403, "Apps must list services they provide via discovery in their config!")
        messages = answers["/discovery"]["discovery"]
        message = next((one for one in messages if one["service"] == body["service"]), None)
        if not message:
            message = {"addon": SLUG, "service": body["service"], "uuid": uuid.uuid4().hex}
            messages.append(message)
            answers[f"/discovery/{message['uuid']}"] = message
        is_news, message["config"] = message.get("config") != body["config"], body["config"]
        self.ok({"uuid": message["uuid"]})
        if is_news and not self.supervisor.core_is_down:
            push = f"/api/hassio_push/discovery/{message['uuid']}"
            await asyncio.to_thread(self.supervisor.core.client().post, push)


class Ingress(WebSocketHandler, Handler):
    upstream = None

    def prepare(self):
        self.core = self.supervisor.core
        if not (user := self.core.user_of(self.get_cookie("ingress_session"))):
            self.plain(401, "401: Unauthorized")
        self.core.requests.append(self.path_args[0])
        dropped = (*HOP_HEADERS, "Sec-Websocket", "Expect")
        passed = {k: v for k, v in self.request.headers.items() if not k.startswith(dropped)}
        self.headers = {"X-Remote-User-Id": user, **passed}  # a client's own header wins
        self.target = f"{INGRESS_PEER}:{self.core.addon_port}/{self.request.uri.split('/', 3)[3]}"

    def check_origin(self, origin):
        return True

    def check_trusted_origin(self, origin):
        return True

    def select_subprotocol(self, subprotocols):
        self.subprotocols = subprotocols
        return subprotocols[0] if subprotocols else None

    async def get(self, path):
        if self.request.headers.get("Upgrade", "").lower() == "websocket":
            return await super().get(path)
        request = HTTPRequest(
            f"http://{self.target}", self.request.method, self.headers, request_timeout=0
        )
        if self.request.method == "POST":  # with ingress_stream it has no Content-Length
            request.body_producer = lambda write: write(self.request.body)
        try:
            answer = await AsyncHTTPClient().fetch(request, raise_error=False)
        except (OSError, HTTPClientError):
            self.plain(502, "502: Bad Gateway")
        self.set_status(answer.code)
        self.set_header("Content-Type", answer.headers["Content-Type"].partition(";")[0])
        for name, value in answer.headers.get_all():
            if name not in (*HOP_HEADERS, "Content-Type", "Date", "Server"):
                self.add_header(name, value)
        return self.finish(answer.body)

    post = delete = get

    async def open(self, path):
        """The browser's socket is open before the add-on has been asked."""
        self.loop = asyncio.get_running_loop()
        self.set_nodelay(True)
        try:
            request = HTTPRequest(f"ws://{self.target}", headers=self.headers)
            self.upstream = await websocket_connect(request, subprotocols=self.subprotocols or None)
        except (OSError, HTTPClientError):
            self.close()
            return
        self.core.sockets.add(self)
        self.relaying = asyncio.create_task(self.relay())

    async def relay(self):
        while (message := await self.upstream.read_message()) and self.ws_connection:
            self.write_message(message, binary=isinstance(message, bytes))
        self.close()

    def on_message(self, message):
        if self.upstream and self.upstream.protocol and not self.upstream.protocol.is_closing():
            self.upstream.write_message(message, binary=isinstance(message, bytes))

    def on_close(self):
        self.core.sockets.discard(self)
        if self.upstream:
            self.upstream.close()


ROUTES = [
    (r"/discovery", Discovery),
    (r"/ingress/session", Session),
    (r"/ingress/validate_session", ValidateSession),
    (r"/ingress/made-up-ingress-token/(.*)", Ingress),
]
