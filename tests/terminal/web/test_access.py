import gzip

import pytest
import websocket

from terminal.web.tokens import Signer
from tests.client import Client


def cookie_for(app, **headers):
    return app.request("/", headers=headers)[1]["Set-Cookie"].split(";")[0]


def test_a_first_visit_is_one_valid_gzip_stream(app):
    page = gzip.decompress(app.run().request("/", headers={"Accept-Encoding": "gzip"})[2])
    assert page.startswith(b"<!doctype html>")
    assert page.endswith(b"</script>")
    assert b'"screen":' in page


def test_only_the_token_or_its_cookie_opens_anything(app):
    app.run("echo on-the-screen; cat")
    app.wait_for("on-the-screen")
    assert app.request("/", token=False)[::2] == (
        401,
        b"Open the address that `agent-terminal serve` printed, with its token.",
    )
    for wrong in ("", "0" * 48, app.token[:-1], "%ff"):
        assert app.request(f"/?token={wrong}", token=False)[0] == 401
    assert app.request("/api/uploads", "POST", b"text", token=False)[0] == 401
    assert not (app.data / "images").exists()

    _, headers, body = app.request("/")
    assert b"on-the-screen" in body
    assert app.token.encode() not in body
    assert "HttpOnly" in headers["Set-Cookie"]
    assert "Path" not in headers["Set-Cookie"]
    cookie = {"Cookie": cookie_for(app)}
    app.kill()
    app.start()
    status, headers, _ = app.request("/", headers=cookie, token=False)
    assert status == 200
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], policy["frame-ancestors"]) == ("'none'", "'self'")
    assert "unsafe" not in policy["script-src"]
    assert (app.data / "token").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "damaged", [b"\0" * 48, b"\xff" * 48, b"0123456789ab" * 2 + b"\0" * 24, b""]
)
def test_a_damaged_key_is_replaced(tmp_path, damaged):
    (tmp_path / "token").write_bytes(damaged)
    secret = Signer(tmp_path / "token").secret
    assert len(bytes.fromhex(secret)) == 24
    assert Signer(tmp_path / "token").secret == secret


def test_other_sites_cannot_drive_it(app):
    app.run()
    cookie = cookie_for(app)
    for origin in ("http://evil.test", "null", "http://127.0.0.1", ""):
        headers = {"Cookie": cookie, "Origin": origin, "Host": "127.0.0.1"}  # with no port
        assert app.request("/api/uploads", "POST", b"text", headers, token=False)[0] == 403
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            Client(app, origin=origin or "http://evil.test", host="127.0.0.1", subprotocols=["a"])
    rebound = {"Cookie": cookie, "Host": f"evil.test:{app.port}"}
    assert app.request("/", headers=rebound, token=False)[0] == 401
    proxied = {"Origin": "https://home.test", "X-Agent-Terminal": "page"}
    assert app.request("/api/uploads", "POST", b"text", proxied)[0] == 200


def test_the_token_never_reaches_the_log(app):
    app.run()
    assert app.request("/nothing")[0] == 404
    assert app.request("/api/history?window=bad")[0] == 400
    assert app.request("/?view=%ff")[0] == 400
    assert app.request("/", "PUT")[0] == 405
    Client(app, query="cols=0").wait_closed()
    app.process.terminate()
    app.process.wait()
    assert "/nothing" in app.log.read_text()
    assert app.token not in app.log.read_text()
