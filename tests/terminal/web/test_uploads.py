import io
import json
import socket

from PIL import Image

from tests.fakes.disk import mounted
from tests.waiting import until


def upload(app, content, name="file"):
    status, _, body = app.request("/api/uploads", "POST", content, {"X-File-Name": name})
    return status, json.loads(body) if status == 200 else body.decode()


def stored(app):
    return sorted(file.name for file in (app.data / "images").iterdir())


def png(size=(20, 20)):
    buffer = io.BytesIO()
    Image.effect_noise(size, 80).save(buffer, "PNG")
    return buffer.getvalue()


def test_pictures_are_served_back_and_text_never_is(app):
    app.run()
    _, picture = upload(app, png(), "notes.txt")
    status, headers, _ = app.request(f"/api/uploads/{picture['name']}")
    assert (status, headers["Content-Type"]) == (200, "image/png")
    _, page = upload(app, b"<svg onload=alert(1)>", "../../a%20b.svg")
    assert (app.data / "images" / page["name"]).read_bytes() == b"<svg onload=alert(1)>"
    assert app.request(f"/api/uploads/{page['name']}")[0] == 404
    assert app.request("/api/uploads/..%2Ftoken")[0] == 400
    assert app.request("/api/uploads/discard", "POST", json.dumps(page))[0] == 200
    assert stored(app) == [picture["name"]]


def test_refusals_name_the_cause_and_leave_nothing(app):
    app.run()
    claimed = {"Content-Length": str(60 << 20)}
    assert app.request("/api/uploads", "POST", b"x", claimed)[0] == 413
    status, reason = upload(app, (b"x" * (1 << 20) for _ in range(51)))
    assert (status, "50 MB" in reason) == (413, True)
    assert "damaged" in upload(app, png((300, 300))[:9000])[1]
    assert "is not text" in upload(app, b"PK\x03\x04\0\0")[1]
    assert "empty" in upload(app, b"")[1]
    with socket.create_connection(("127.0.0.1", app.port)) as cut_short:
        head = (
            f"POST /api/uploads?token={app.token} HTTP/1.1\r\nHost: h\r\nContent-Length: 99\r\n\r\n"
        )
        cut_short.sendall(f"{head}half".encode())
        until(lambda: stored(app))
    until(lambda: not stored(app))


def test_a_full_disk_is_named(app):
    (app.data / "images").mkdir()
    with mounted(app.data / "images", "size=64k"):
        app.run()
        for size in (200, 400):  # too large once it has been converted, and as it arrives
            assert "No space left" in upload(app, png((size, size)))[1]
            until(lambda: not stored(app))
