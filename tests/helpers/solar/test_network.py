import re
import subprocess
from contextlib import ExitStack

from pymodbus.simulator import DataType, SimData, SimDevice

from helpers.solar.texts import text
from tests.fakes.field import answering, device, tapped
from tests.waiting import free_port, is_listening, until

PAGE = b"HTTP/1.0 200 OK\r\nServer: lighttpd\r\n\r\n<TITLE>Fronius \x1b[2J&amp; co</TITLE>"


def test_a_scan_stays_in_its_range_and_refuses_a_large_one(run):
    port, visitors = free_port(), []
    with (
        tapped(device(), address=("127.0.1.2", port)),
        answering(visitors.append, ("127.0.1.9", port)),
    ):
        report = run(f"modbus-scan 127.0.1.0/29 --port {port} --json")
        assert [row["host"][-1] + row["state"] for row in report["items"]][:3] == [
            "1closed",
            "2open",
            "3closed",
        ]
        assert (report["scanned"], report["open"]) == (6, 1)
        assert run(f"modbus-scan 127.0.1.0/29 --port {port} --open-only").count("127.0.1.") == 1
    assert "Scanned 2 of 2 hosts" in run("modbus-scan 127.0.1.0/30")
    assert "the limit is 1,024" in run("modbus-scan 127.0.0.0/21", 1)
    assert "not a range" in run("modbus-scan 127.0.0.*", 1)


def test_discovery_tells_devices_gateways_and_silence_apart(run):
    port = free_port()
    plain = SimDevice(1, simdata=[SimData(0, count=9, values=1, datatype=DataType.REGISTERS)])
    with ExitStack() as stack:
        for server in (
            tapped(device(0), address=("127.0.2.1", port)),
            tapped(plain, address=("127.0.2.2", port)),
            answering(lambda request: [request[:4] + b"\0\x03\x01\x83\x0b"], ("127.0.2.3", port)),
            answering(lambda request: [], ("127.0.2.4", port)),
            answering(lambda request: [PAGE, None], ("127.0.2.5", 80)),
        ):
            stack.enter_context(server)
        rows = run(
            f"solar-toolbox discover 127.0.2.0/29 --ports {port},80 --units 1 --open-only --json"
        )["items"]
        assert "\x1b" not in run("solar-toolbox discover 127.0.2.5 --ports 80")
    kinds = ["SunSpec device", "Modbus device", "Modbus gateway", "no answer", "Fronius"]
    assert [row["kind"][: len(kind)] for row, kind in zip(rows, kinds, strict=True)] == kinds
    assert (rows[0]["maker"], rows[0]["serial"], rows[0]["models"][:2]) == (
        "Sunny Works",
        "SN42",
        [1, 103],
    )


def test_reach_with_a_real_broker(run, tmp_path, monkeypatch):
    port, closed = free_port(), free_port()
    subprocess.run(
        ["mosquitto_passwd", "-c", "-b", tmp_path / "users", "me", "made-up-word"], check=True
    )
    settings = f"user root\nlistener {port} 127.0.0.1\npassword_file {tmp_path / 'users'}\n"
    (tmp_path / "broker.conf").write_text(settings)
    with subprocess.Popen(["mosquitto", "-c", tmp_path / "broker.conf"]) as broker:
        try:
            until(lambda: is_listening(port))
            rows = run(
                f"solar-toolbox check localhost --ports {port},{closed} --mqtt {port} --json", 1
            )["items"]
            assert [row["ok"] for row in rows] == [True, True, False, False]
            assert "Not authorized" in rows[-1]["detail"]
            monkeypatch.setenv("MQTT_USERNAME", "me")
            monkeypatch.setenv("MQTT_PASSWORD", "made-up-word")
            assert "accepts this user" in run(f"solar-toolbox check 127.0.0.1 --mqtt {port}")
        finally:
            broker.kill()
    with answering(lambda request: []) as silent:
        assert "no MQTT answer" in run(
            f"solar-toolbox check 127.0.0.1 --mqtt {silent} --timeout 0.2", 1
        )
    assert "is not known" in run("solar-toolbox check inverter.invalid --ports 502", 1)


def test_every_example_works_once_it_is_pointed_at_loopback(run, paths):
    (paths.config / ".storage").mkdir()
    examples = re.findall(r"^    (.+)", run("modbus-toolbox"), re.M)
    assert len(examples) == 12
    with tapped(device(), address=("127.0.3.50", 502)):
        for example in examples:
            local = example.replace("192.168.1.", "127.0.3.").replace("/24", "/26")
            assert not re.search(r"\b(?!127\.)\d+\.\d+\.\d+\.\d+", local)
            assert run(f"{local} --json", 1 if "--mqtt" in local else 0)
    assert "pymodbus 3." in run("solar-toolbox")
    assert run("solar-toolbox brief").strip() == text("brief").strip()
