"""The terminal stays usable when the disk does not."""

from terminal.protocol import Opcode
from tests.client import Client
from tests.fakes.disk import fill, mounted
from tests.waiting import until


def test_a_full_disk_is_named_and_typing_goes_on_even_after_a_restart(app):
    with mounted(app.data, "size=2m"):
        app.run()
        token = app.token
        fill(app.data)
        app.kill()
        app.start()
        assert app.token == token
        client = Client(app)
        client.frame(Opcode.KEYS, 1, b"seq 5000; echo typed$?\r")
        client.wait_for(b"typed0")
        assert client.deliver("echo sent$?")["outcome"] == "delivered"
        assert "No space left" in client.deliver(",,true")["reason"]
        until(lambda: b"No space left" in app.request("/api/state")[2])
        client.deliver("rm $AGENT_TERMINAL_DATA_DIR/filler")
        until(lambda: "\nsent0\n" in app.transcript())
        app.close()


def test_a_read_only_config_folder(app):
    with mounted(app.config, "ro"):
        app.run()
        assert "Read-only file system" in app.cli("send", ",,touch file").stdout
        assert app.cli("send", "echo fine$?").returncode == 0
        app.wait_for("fine0")
