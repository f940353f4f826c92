from tests.fakes.field import device, tapped
from tests.waiting import free_port


def test_points_are_scaled_and_unimplemented_ones_are_absent(run, inverter):
    report = run(f"solar-toolbox sunspec {inverter} --json")
    assert [report[key] for key in ("maker", "model", "serial")] == ["Sunny Works", "SW-8K", "SN42"]
    assert report["models"] == [1, 103, 123, 160, 64999]
    points = {(row["model"], row["point"]): row["value"] for row in report["items"]}
    expected = {
        "A": 12.34,
        "AphA": None,
        "PhVphA": None,
        "W": -1000,
        "WH": 65536,
        "St": "MPPT",
        "Evt1": ["DC_OVER_VOLT"],
    }
    assert {name: points[103, name] for name in expected} == expected
    assert (points[160, "module[7].DCA"], points[160, "module[7].IDStr"]) == (5.5, "east")
    assert "| PhVphA | absent |" in run(f"solar-toolbox sunspec {inverter} --model 103")
    assert "no model 802" in run(f"solar-toolbox sunspec {inverter} --model 802", 1)


def test_a_snapshot_is_compared_with_another_or_with_the_device(run, paths):
    address = ("127.0.0.1", free_port())
    snapshot = f"solar-toolbox snapshot --host 127.0.0.1 --port {address[1]} --output"
    with tapped(device(), address=address):
        run(f"{snapshot} before.json")
        assert "it stays" in run(f"{snapshot} before.json", 1)
        assert run("solar-toolbox diff before.json --json")["items"] == []
        assert "exception 2" in run(
            f"{snapshot} part.json --range holding:5:2 --range input:900:1", 1
        )
        run(f"{snapshot} other.json --range holding:6:2")
    with tapped(device(limit=600), address=address):
        (change,) = run("solar-toolbox diff before.json --json", 1)["items"]
    assert [change[key] for key in ("point", "before", "after", "setting")] == [
        "WMaxLimPct",
        100,
        60,
        True,
    ]

    part = paths.config / "part.json"
    part.write_bytes(b"\xef\xbb\xbf" + part.read_bytes().replace(b"\n", b"\r\n"))
    rows = run("solar-toolbox diff part.json other.json --json", 1)["items"]
    assert [(row["before"], row["after"]) for row in rows] == [(5, "not read"), ("not read", 7)]
    part.write_text('{"format": 2}')
    assert "not a snapshot" in run("solar-toolbox diff part.json other.json", 1)
    assert "Connection refused" in run(f"{snapshot} none.json", 3)
    assert not (paths.config / "none.json").exists()
