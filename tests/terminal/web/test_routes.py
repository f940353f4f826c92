"""Walks every route as each kind of caller who must not get in. A new open route fails this."""

import re
import socket
import subprocess
from contextlib import chdir, closing
from http.client import HTTPConnection

from attach.install import SOCKET
from helpers.base.paths import Paths
from helpers.tasks import integration
from terminal.web.app import ROUTES
from terminal.web.ingress import INGRESS_PEER
from terminal.web.ssh import handlers as ssh

PUBLIC = {"/health", "/assets/([^/]+)"}
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE")


def open_routes(routes, connect, headers):
    """Those that answer some method with anything but a refusal."""
    found = set()
    for pattern, _ in routes:
        path = re.sub(r"\((\w+)\|.*?\)", r"\1", re.sub(r"\(\[.*?\]\+\)", "list", pattern))
        assert re.fullmatch(pattern, path), f"teach this test an address for {pattern}"
        for method in METHODS:
            with closing(connect()) as connection:
                connection.request(method, path, "{}" if method[0] == "P" else None, headers)
                if connection.getresponse().status not in (401, 403):
                    found.add(pattern)
    return found


def via_tcp(app, source="127.0.0.1"):
    return lambda: HTTPConnection("127.0.0.1", app.port, timeout=30, source_address=(source, 0))


def test_a_stranger_and_the_integrations_token(app):
    app.run()
    assert open_routes(ROUTES, via_tcp(app), {}) == PUBLIC
    bearer = {"Authorization": f"Bearer {integration.token(Paths(app.config, app.data))}"}
    assert open_routes(ROUTES, via_tcp(app), bearer) == {*PUBLIC, "/integration/([a-z-]+)"}
    assert app.request("/integration/settings", "POST", "{}", bearer, token=False)[0] == 403


def test_a_neighbour_a_non_admin_and_an_unpaired_ssh_user_of_the_add_on(
    container, core, supervisor
):
    subprocess.run(["ip", "address", "replace", INGRESS_PEER, "dev", "lo"], check=True)
    container.env |= supervisor.environment()
    container.set_options(auto_launch=False)
    container.start()
    owner = {
        "X-Remote-User-Id": next(u["id"] for u in core.ws("config/auth/list") if u["is_owner"])
    }
    assert open_routes(ROUTES, via_tcp(container), owner) == PUBLIC
    through_ingress = via_tcp(container, INGRESS_PEER)
    assert open_routes(ROUTES, through_ingress, owner) - {"/"} == PUBLIC
    with closing(through_ingress()) as connection:  # the page that asks for proof
        connection.request("GET", "/", headers=owner)
        assert b'"screen"' not in connection.getresponse().read()

    def via_socket():
        connection = HTTPConnection("helper")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(SOCKET)
        return connection

    with chdir(container.config):  # the whole path is too long for a socket
        unpaired = open_routes(ssh.ROUTES, via_socket, {"Authorization": f"Bearer {'0' * 64}"})
    assert unpaired == {"/status", "/pair", "/pair/wait"}
