"""A stand-in for the makers' sign-in servers. The agents reach it as their HTTPS proxy."""

import base64
import json
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOSTS = ("auth.openai.com", "chatgpt.com", "platform.claude.com", "api.anthropic.com")
HOSTS += ("auth.kimi.com", "auth.kimi.ai", "api.kimi.ai")
USER_CODE, REFRESH_TOKEN = "ABCD-12345", "made-up-refresh-token"


def jwt():
    account = {"chatgpt_account_id": "made-up", "chatgpt_plan_type": "plus"}
    claims = {"email": "owner@example.com", "exp": int(time.time()) + 86_400 * 9}
    parts = ({"alg": "none"}, claims | {"https://api.openai.com/auth": account}, "x")
    return ".".join(
        base64.urlsafe_b64encode(json.dumps(p).encode()).decode().rstrip("=") for p in parts
    )


def tokens():
    return {"id_token": jwt(), "access_token": jwt(), "refresh_token": REFRESH_TOKEN}


class Issuer(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.approved, self.allows_devices, self.bodies = threading.Event(), True, []
        self.authority = folder / "authority.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        names = ",".join(f"DNS:{host}" for host in HOSTS)
        for arguments in (
            "-subj /CN=made-up-authority -keyout authority.key -out authority.pem",
            "-subj /CN=issuer -keyout issuer.key -out issuer.pem -CA authority.pem -CAkey "
            f"authority.key -addext subjectAltName={names} -addext basicConstraints=CA:FALSE",
        ):
            subprocess.run(
                f"{make} {arguments}".split(), cwd=folder, check=True, capture_output=True
            )
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(folder / "issuer.pem", folder / "issuer.key")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def environment(self):
        trust = dict.fromkeys(("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(self.authority))
        proxy = f"http://127.0.0.1:{self.server_port}"
        return {**trust, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost"}

    def answer(self, path):
        if path.endswith("/deviceauth/usercode") and self.allows_devices:
            return 200, {"device_auth_id": "made-up", "user_code": USER_CODE, "interval": "1"}
        if path.endswith("/deviceauth/token"):
            grant = dict.fromkeys(("authorization_code", "code_challenge", "code_verifier"), "x")
            return (200, grant) if self.approved.is_set() else (403, {})
        if path.endswith("/oauth/device_authorization"):  # Kimi
            address = f"https://www.kimi.ai/code/authorize_device?user_code={USER_CODE}"
            device = {"user_code": USER_CODE, "device_code": "made-up", "interval": 1}
            return 200, device | {"verification_uri_complete": address}
        if path == "/api/oauth/token" and not self.approved.is_set():
            return 400, {"error": "authorization_pending"}
        if path.endswith("/coding/v1/models"):
            return 200, {"data": [{"id": "kimi-made-up", "limit": {"context": 262_144}}]}
        if path.endswith("/oauth/token"):
            return 200, tokens() | {"expires_in": 86_400, "scope": "user:inference user:profile"}
        if path.endswith("/accounts/check"):
            place = {"workspace_backend_origin": "https://chatgpt.com"}
            account = {"id": "made-up", "account_routing_override": "NO_CONSTRAINT", **place}
            return 200, {"accounts": [account]}
        if path.endswith("/oauth/profile"):
            organization = {"uuid": "made-up", "organization_type": "claude_max"}
            return 200, {"account": {"uuid": "a", "email": "a@b.c"}, "organization": organization}
        return (200, {}) if path.endswith(("/roles", "/hello")) else (404, {})

    def handle_error(self, *_):
        pass  # agents hang up when they please


class Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as inner,
        ):
            Handler(inner, self.client_address, self.server)

    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        status, answer = self.server.answer(self.path.partition("?")[0])
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(content))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass
