"""Real Modbus servers, misbehaving ones, and a tap that watches the wire."""

import asyncio
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from pymodbus import FramerType
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from tests.waiting import free_port

NOT_SET, NOT_SET_SIGNED = 0xFFFF, 0x8000


def words(data):
    return list(struct.unpack(f">{len(data) // 2}H", data))


def text(value, registers):
    return words(value.encode().ljust(2 * registers, b"\0"))


def model(number, body):
    return [number, len(body), *body]


def sunspec_map(limit=1000):
    """Written out from the standard's tables, so that it owes nothing to the library under test."""
    common = [
        *text("Sunny Works", 16),
        *text("SW-8K", 16),
        *text("", 8),
        *text("1.2", 8),
        *text("SN42", 16),
        1,
    ]
    inverter = [NOT_SET] * 50
    inverter[0], inverter[4] = 1234, 0xFFFE  # A, and its factor of -2
    inverter[8], inverter[11] = 2301, NOT_SET_SIGNED  # PhVphA, whose factor is not implemented
    inverter[12], inverter[13] = 0xFF9C, 1  # W is -100, times ten
    inverter[22:25] = [1, 0, 0]  # WH
    inverter[36] = 4  # St
    inverter[38:40] = [0, 0b10]  # Evt1
    controls = [0] * 24
    controls[3], controls[21] = limit, 0xFFFF  # WMaxLimPct, and its factor of -1
    string = [1, *text("east", 8), 55, 4000, 2200, *[0] * 8]
    strings = [0xFFFF, 0xFFFF, 0, 0, 0, 0, 7, NOT_SET, *string * 7]  # longer than one request
    blocks = [model(1, common), model(103, inverter), model(123, controls), model(160, strings)]
    return [*text("SunS", 2), *sum(blocks, []), *model(64999, [7, 8]), NOT_SET]  # noqa: RUF017


def device(unit=1, limit=1000):
    def registers(address, values):
        return SimData(address, values=values, datatype=DataType.REGISTERS)

    bits = [SimData(0, values=[n % 3 == 0 for n in range(4000)], datatype=DataType.BITS)]
    holding = [registers(0, list(range(1000))), registers(40_000, sunspec_map(limit))]
    inputs = [registers(10, words(b"\0\0\0\0" + struct.pack(">fi", 230.1, -1234) + b"Meter\0"))]
    return SimDevice(unit, simdata=(bits, bits, holding, inputs))


@contextmanager
def modbus_server(devices, framing="tcp", address=None):
    address = address or ("127.0.0.1", free_port())
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()

    async def start():
        framer = FramerType.RTU if framing == "rtu" else FramerType.SOCKET
        server = ModbusTcpServer(devices, framer=framer, address=address)
        await server.serve_forever(background=True)
        return server

    server = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield address[1]
    finally:
        asyncio.run_coroutine_threadsafe(server.shutdown(), loop).result()
        loop.call_soon_threadsafe(loop.stop)


@contextmanager
def answering(answer, address=("127.0.0.1", 0)):
    """`answer(request)` yields the pieces to send back; None among them hangs up."""

    class Handler(BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                while request := self.request.recv(4096):
                    for piece in answer(request):
                        if piece is None:
                            return
                        self.request.sendall(piece)

    ThreadingTCPServer.allow_reuse_address = ThreadingTCPServer.daemon_threads = True
    with ThreadingTCPServer(address, Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def ask(port, request):
    with socket.create_connection(("127.0.0.1", port), timeout=10) as connection:
        connection.sendall(request)
        return connection.recv(4096)


@contextmanager
def tapped(devices, framing="tcp", address=("127.0.0.1", 0)):
    """A real server behind a tap. Any request that is not a plain read fails the test."""
    requests = []

    def relay(request):
        requests.append(request[7:] if framing == "tcp" else request[1:-2])
        yield ask(real, request)

    with modbus_server(devices, framing) as real, answering(relay, address) as port:
        yield port, requests
    assert all(len(request) == 5 and request[0] in (1, 2, 3, 4) for request in requests), requests
