from contextlib import suppress

import psutil

from terminal.protocol import MAX_FRAME_BYTES, Opcode
from terminal.session.pacer import RESERVE_BYTES, WINDOW_BYTES
from tests.app import RECORDER
from tests.client import Client
from tests.tasks import Tasks
from tests.waiting import until


def test_bad_frames_get_a_clean_refusal(app):
    app.run(RECORDER)
    bystander = Client(app)
    resize = '{"type":"resize","cols":99999,"rows":1}'
    for bad in (
        b"",
        b"\x00\x00",
        b"\x09\0\0\0\1",
        "{",
        "[]",
        '{"type":"hello"}',
        resize,
        "[" * 9999,
    ):
        client = Client(app)
        client.expect("hello")
        client.socket.send(bad, 2 if isinstance(bad, bytes) else 1)
        assert client.expect("problem")["message"].startswith("Malformed message")
        client.wait_closed()
    assert "cols" in Client(app, query="cols=x&rows=1").expect("problem")["message"]

    client = Client(app)
    with suppress(OSError):
        client.frame(Opcode.KEYS, 1, b"x" * MAX_FRAME_BYTES)
    client.wait_closed()
    bystander.frame(Opcode.KEYS, 1, b"alive")
    until(lambda: app.received() == b"alive", explain=app.received)


def test_input_is_applied_once_across_sockets_and_a_killed_server(app):
    app.run(RECORDER)
    app.wait_for("ready")
    first = Client(app)
    first.frame(Opcode.KEYS, 1, b"a")
    first.expect("settled")
    second = Client(app, first.page)  # the first socket is still open, as a half-open one is
    assert second.expect("hello")["settled"] == 1
    second.frame(Opcode.KEYS, 1, b"a")
    second.frame(Opcode.KEYS, 2, b"b")
    assert second.expect("settled")["number"] == 2
    app.kill()
    app.start()
    third = Client(app, first.page)
    assert third.expect("hello")["written"] == 2
    third.frame(Opcode.KEYS, 2, b"b")
    third.frame(Opcode.PASTE, 3, b"c\x1b[201~\r\nd")
    third.frame(Opcode.KEYS, 4, b"e")
    until(lambda: app.received() == b"ab\x1b[200~c[201~\rd\x1b[201~e", explain=app.received)


def test_a_message_is_delivered_once_even_if_the_server_is_killed(app):
    app.run(RECORDER)
    app.wait_for("ready")
    assert Client(app).deliver("-n once;", "same")["outcome"] == "delivered"
    app.kill()
    app.start()
    client = Client(app)
    assert client.deliver("-n once;", "same")["outcome"] == "delivered"
    client.deliver("#{pid} \\")
    expected = b"\x1b[200~-n once;\x1b[201~\r\x1b[200~#{pid} \\\x1b[201~\r"
    until(lambda: app.received() == expected, explain=app.received)


def test_a_stalled_viewer_gets_one_window_and_holds_nobody_up(app):
    app.run()
    stalled, lively = Client(app), Client(app)
    lively.wait_for(b"$")
    lively.frame(Opcode.KEYS, 1, b"head -c 6000000 /dev/urandom | base64; echo fini$?\r")
    lively.wait_for(b"fini0")
    stalled.send(type="send", id="mark", view="@999", text="x")
    while stalled.read(acknowledge=False).get("type") != "receipt":
        pass
    assert len(stalled.output) <= WINDOW_BYTES + RESERVE_BYTES
    stalled.frame(Opcode.DRAWN, len(stalled.output))
    stalled.wait_for(b"fini0")


def test_viewers_that_leave_leave_nothing_behind(app):
    app.run()
    server = psutil.Process(app.process.pid)
    hasty = Client(app)
    hasty.expect("hello")
    hasty.close()
    clients = [Client(app) for _ in range(10)]
    for client in clients:
        client.wait_for(b"$")
        client.close()
    until(lambda: app.tmux("list-sessions", "-F", "#S").split() == ["agent-terminal"])
    until(lambda: not server.children())
    assert not [file for file in server.open_files() if "/run/input/" in file.path]


def test_a_change_is_pushed_to_those_who_subscribe(app):
    app.run(RECORDER)
    client = Client(app)
    client.send(type="subscribe", topics=["tasks"])
    assert client.expect("changed")["topic"] == "tasks"  # at once, so that nothing is missed
    Tasks(app).start("Hello")
    assert client.expect("changed")["topic"] == "tasks"
