import struct
import time

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.solar.addresses import MODICON_DIGITS, wire_address
from helpers.solar.decoding import Decoding
from tests.fakes.core import RealCore
from tests.fakes.field import answering, ask, device, modbus_server, tapped, words
from tests.waiting import free_port, until

orders = st.sampled_from(["big", "little"])


def values(report, column="value"):
    return [row[column] for row in report["items"]]


@given(st.integers(0, 65_535), st.sampled_from(list(MODICON_DIGITS)))
def test_every_way_of_writing_an_address_gives_the_same_wire_address(wire, table):
    digit = MODICON_DIGITS[table]
    forms = [
        (f"{wire}", "zero"),
        (hex(wire), None),
        (f" {wire + 1:05}", "one"),
        (f"{digit}{wire + 1:05}", "modicon"),
    ]
    forms += [(f"{digit}{wire + 1:04}", "modicon")] * (wire < 9999)
    assert {wire_address(text, base, table) for text, base in forms} == {wire}


@pytest.mark.parametrize(
    ("text", "base", "cause"),
    [
        ("40001", None, "may be a Modicon number"),
        ("30001", "modicon", "check --type"),
        ("40000", "modicon", "outside"),
        ("0", "one", "outside"),
        ("65536", "zero", "outside"),
        ("4,001", "zero", "not an address"),
    ],
)
def test_a_doubtful_address_is_refused(text, base, cause):
    with pytest.raises(UserError, match=cause):
        wire_address(text, base, "holding")


@given(st.sampled_from([16, 32, 64]), st.booleans(), orders, orders, st.data())
def test_integers_decode_exactly_in_every_order(bits, signed, byte_order, word_order, data):
    number = data.draw(st.integers(0, 2**bits - 1)) - (2 ** (bits - 1) if signed else 0)
    raw = number.to_bytes(bits // 8, "big", signed=signed)
    registers = [int.from_bytes(raw[at : at + 2], byte_order) for at in range(0, len(raw), 2)]
    decoding = Decoding(f"{'' if signed else 'u'}int{bits}", byte_order, word_order)
    assert decoding.decode(registers[:: -1 if word_order == "little" else 1]) == number


def test_floats_keep_their_digits_and_stay_valid_json():
    assert Decoding("float64").decode(words(struct.pack(">d", 0.1))) == 0.1
    assert Decoding("float32").decode([0x7FC0, 0]) == "nan"


@pytest.mark.parametrize("framing", ["tcp", "rtu"])
def test_reads_are_split_and_decoded(run, framing):
    with tapped(device(7), framing) as (port, requests):
        read = f"modbus-read --json --host 127.0.0.1 --port {port} --unit 7 --framing {framing}"
        long = run(f"{read} --address 40101 --address-base modicon --count 300")
        assert (long["wire_address"], values(long, "uint16")) == (100, list(range(100, 400)))
        assert len(requests) == 3
        for table in ("coil", "discrete"):
            bits = run(f"{read} --type {table} --address 2 --address-base one --count 2500")
            assert values(bits) == [n % 3 == 0 for n in range(1, 2501)]
        meter = f"{read} --type input --address"
        assert values(run(f"{meter} 12 --decode float32")) == [230.1]
        assert values(run(f"{meter} 14 --decode int32 --scale 0.1")) == [-123.4]
        assert values(run(f"{meter} 16 --decode string --count 3")) == ["Meter"]
        guesses = run(f"{meter} 12 --count 4")
        assert values(guesses, "wire_address") == [12, 13, 14, 15]
        assert (guesses["items"][0]["float32"], guesses["items"][2]["int32"]) == (230.1, -1234)


def test_refusals_are_explained(run, inverter):
    assert "exception 2: there is nothing" in run(
        f"modbus-read {inverter} --address 999 --count 2", 1
    )
    assert "no multiple" in run(f"modbus-read {inverter} --address 0 --count 3 --decode int32", 1)
    assert "goes past" in run(f"modbus-read {inverter} --address 65535 --count 2", 1)
    assert "need --decode" in run(f"modbus-read {inverter} --address 0 --scale 0.1", 2)
    assert "decimal point" in run(f"modbus-read {inverter} --address 0 --scale 0,1", 2)
    assert "refused" in run(f"modbus-read --host 127.0.0.1 --port {free_port()} --address 0", 3)


def dribbled(request, answer):
    for byte in answer:
        time.sleep(0.005)  # the device's own slowness
        yield bytes([byte])


@pytest.mark.parametrize(
    ("behaviour", "code", "expected"),
    [
        (dribbled, 0, "0x0006"),
        (lambda request, answer: [], 3, "no whole answer"),
        (lambda request, answer: [answer[:-2]], 3, "no whole answer"),
        (lambda request, answer: [answer[:-2], None], 3, "hung up"),
        (lambda request, answer: [b"HTTP/1.0 400 Bad Request\r\n\r\n"], 3, "no whole answer"),
        (lambda request, answer: [request[:4] + b"\0\x05\x01\x03\x02\0\x05"], 1, "gave 1 values"),
        (
            lambda request, answer: [request[:4] + b"\0\x03\x01\x83\x0b"],
            1,
            "the unit behind it is silent",
        ),
    ],
)
def test_slow_silent_and_half_answering_devices(run, behaviour, code, expected):
    with modbus_server(device()) as real, answering(lambda r: behaviour(r, ask(real, r))) as port:
        timeout = 0.3 if expected == "no whole answer" else 20
        command = (
            f"modbus-read --host 127.0.0.1 --port {port} --address 5 --count 2 --timeout {timeout}"
        )
        assert expected in run(command, code)


def test_home_assistant_reads_the_same_values_from_our_snippets(run, tmp_path):
    readings = [
        "--type input --address 12 --decode float32",
        "--type input --address 14 --decode int32 --scale 0.01",
        "--type input --address 16 --decode string --count 3",
        "--address 300 --decode uint32 --word-order little --byte-order little",
        "--address 301 --decode int16 --word-order little --byte-order little",
        "--type coil --address 3",
    ]
    with modbus_server(device()) as port:
        reports = [
            run(f"modbus-read --json --snippet --host 127.0.0.1 --port {port} {how}")
            for how in readings
        ]
        hubs = [yaml.safe_load(report["snippet"])["modbus"][0] for report in reports]
        hub = {**hubs[-1], "sensors": [each["sensors"][0] for each in hubs[:-1]]}
        with RealCore(
            tmp_path / "home", {"packages/field.yaml": yaml.dump({"modbus": [hub]})}
        ) as real:

            def states():
                ours = [s for s in real.client().states() if ".modbus_" in s["entity_id"]]
                found = {int(s["entity_id"].rpartition("_")[2]): s["state"] for s in ours}
                return (
                    len(found) == len(readings)
                    and not {"unknown", "unavailable"} & {*found.values()}
                    and found
                )

            seen = until(states, explain=real.log.read_text)
    assert (seen.pop(3), seen.pop(16).rstrip("\0")) == ("on", "Meter")
    ours = {report["wire_address"]: values(report)[0] for report in reports}
    assert {address: float(state) for address, state in seen.items()} == {a: ours[a] for a in seen}
