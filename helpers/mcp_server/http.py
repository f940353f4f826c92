"""Streamable HTTP at /mcp, for those who hold the bridge token."""

import hmac
import socket

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.mcp_server.server import build_server

MIN_TOKEN_CHARACTERS = 16


def serve_http(paths: Paths, host: str, port: int, token: str) -> None:
    if len(token := token.strip()) < MIN_TOKEN_CHARACTERS:
        raise UserError(
            f"Set BRIDGE_TOKEN to a secret of at least {MIN_TOKEN_CHARACTERS} characters, "
            "such as the output of `openssl rand -hex 32`."
        )
    # A tunnel brings its own Host header, and a rebinding page would not have the token.
    any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app = build_server(paths).streamable_http_app(
        stateless_http=True, json_response=True, transport_security=any_host
    )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family)
    shown_host = f"[{host}]" if ":" in host else host
    print(f"Serving MCP at http://{shown_host}:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(_guarded(app, token), log_level="warning", ws="none")
    uvicorn.Server(config).run([listener])


def _guarded(app: ASGIApp, token: str) -> ASGIApp:
    refusal = PlainTextResponse("Send the bridge token.", 401, {"WWW-Authenticate": "Bearer"})

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        header = dict(scope.get("headers", ())).get(b"authorization", b"")
        scheme, _, offered = header.partition(b" ")
        allowed = scheme.lower() == b"bearer" and hmac.compare_digest(offered, token.encode())
        await (app if allowed or scope["type"] == "lifespan" else refusal)(scope, receive, send)

    return guard
