"""A phone with the Companion app, as Core sees one: a registration, a push service, a webhook."""

import html
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from helpers.ha.core import Core
from tests.fakes.core import PASSWORD
from tests.waiting import until


def user_token(home, group):
    """Signs a new user of that group in."""
    name, client = f"user{os.urandom(3).hex()}", {"client_id": f"{home.url}/"}
    with home.client() as core:
        user = core.ws("config/auth/create", name=name, group_ids=[group])["user"]["id"]
        login = {"username": name, "password": PASSWORD}
        core.ws("config/auth_provider/homeassistant/create", user_id=user, **login)
        begin = {"handler": ["homeassistant", None], "redirect_uri": home.url, **client}
        flow = core.post("/auth/login_flow", begin)["flow_id"]
        code = core.post(f"/auth/login_flow/{flow}", login | client)["result"]
    grant = urlencode({**client, "grant_type": "authorization_code", "code": code})
    with urlopen(f"{home.url}/auth/token", grant.encode()) as answer:
        return json.load(answer)["access_token"]


class Phone(ThreadingHTTPServer):
    def __init__(self, home, token, maker="Google", name=None):
        super().__init__(("127.0.0.1", 0), Push)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        self.home, self.showing, self.received = home, {}, []
        self.is_android, serial = maker != "Apple", name or os.urandom(3).hex()
        self.action = f"mobile_app_zoes_phone_{serial}"
        texts = (
            "app_id",
            "app_name",
            "app_version",
            "model",
            "os_name",
            "os_version",
        )
        push = {"push_token": "made-up", "push_url": f"http://127.0.0.1:{self.server_port}/"}
        device = {"device_id": os.urandom(4).hex(), "device_name": f"Zoë’s Phone {serial}"}
        device |= {"manufacturer": maker, "supports_encryption": False}
        with Core(home.url, token) as core:
            registration = {**dict.fromkeys(texts, "x"), **device, "app_data": push}
            self.webhook = core.post("/api/mobile_app/registrations", registration)["webhook_id"]
            until(lambda: f"notify.{self.action}" in core.action_names())

    def notice(self, tag):
        return until(lambda: self.showing.get(f"agent_terminal_{tag}"), 60)

    def tap(self, notice, title):
        (action,) = (one["action"] for one in notice["data"]["actions"] if one["title"] == title)
        event = {"event_type": "mobile_app_notification_action", "event_data": {"action": action}}
        body = json.dumps({"type": "fire_event", "data": event}).encode()
        url = f"{self.home.url}/api/webhook/{self.webhook}"
        urlopen(Request(url, body, {"Content-Type": "application/json"})).close()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def relay_takes(notice):
    """The relay copies the actions' fields into FCM's `data`, which holds 4 kB of strings."""
    fields = [value for one in notice["data"].get("actions", ()) for value in one.values() if value]
    fields += [notice["message"], notice.get("title", ""), *map(str, notice["data"].values())]
    return all(isinstance(one, str) for one in fields) and len("".join(fields).encode()) < 4096


def as_on_android(notice):
    def shown(text):
        text = re.sub(r":\w+:", "😀", re.sub(r"\r?\n|\\[rn]", "<br>", text))
        lines = (re.sub(" +", " ", re.sub("<[^>]*>?", "", line)) for line in text.split("<br>"))
        return html.unescape("\n".join(line.lstrip(" ") for line in lines)).replace("\xa0", " ")

    locks = [one["authenticationRequired"] == "true" for one in notice["data"].get("actions", ())]
    texts = {name: shown(notice[name]) for name in ("title", "message")}
    pops_up = notice["data"].get("importance") in ("high", "max")
    return notice | texts | {"needs_unlock": all(locks), "pops_up": pops_up}


def as_on_ios(notice):
    locks = [one["authenticationRequired"] is True for one in notice["data"].get("actions", ())]
    return notice | {"needs_unlock": all(locks), "pops_up": True}


class Push(BaseHTTPRequestHandler):
    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.is_android and not relay_takes(notice):
            self.answer(500, b'{"errorMessage": "data must only contain string values"}')
            return
        if notice["message"] == "clear_notification":
            self.server.showing.pop(notice["data"]["tag"], None)
        else:
            notice = (as_on_android if self.server.is_android else as_on_ios)(notice)
            self.server.received.append(notice)
            self.server.showing[notice["data"]["tag"]] = notice
        self.answer(201, b"{}")

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
