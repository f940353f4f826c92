"""The only code that speaks Modbus. It knows the four read functions, and no others."""

import logging
import socket
from typing import Literal, Self

import msgspec
from pymodbus import FramerType
from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ConnectionException, ModbusException

from helpers.base.errors import UnreachableError, UserError

Table = Literal["holding", "input", "coil", "discrete"]
BIT_TABLES = ("coil", "discrete")
ADDRESSES = 65_536
MAX_REGISTERS = 124  # the protocol allows 125; a multiple of four never splits a value
MAX_BITS = 2_000
GATEWAY_CODES = (10, 11)
EXCEPTIONS = {
    1: "it does not offer this kind of read. Try the other register type.",
    2: "there is nothing at part of that range. Check the address base, the type and the count.",
    3: "it does not accept this request. It may allow fewer registers at once: try --chunk 32.",
    4: "it failed while reading. It may be asleep, as inverters are at night.",
    5: "it has accepted the request but needs more time. Try again shortly.",
    6: "it is busy. Try again shortly, or stop whatever else is polling it.",
    8: "it found a parity error in its memory.",
    10: "the gateway has no route to that unit. Check the unit id and the gateway's settings.",
    11: "the gateway is there, but the unit behind it is silent. Check id, baud rate and wiring.",
}

logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # we explain failures ourselves


class Target(msgspec.Struct, frozen=True):
    host: str
    port: int = 502
    unit: int = 1
    framing: Literal["tcp", "rtu"] = "tcp"
    timeout: float = 3
    chunk: int = MAX_REGISTERS

    def __str__(self) -> str:
        return f"unit {self.unit} at {self.host}:{self.port}"


class DeviceRefusedError(UserError):
    """A Modbus exception: the device is there, and said no."""

    def __init__(self, what: str, code: int) -> None:
        reason = EXCEPTIONS.get(code, "its maker has given this code a meaning of their own.")
        super().__init__(f"{what} was refused with exception {code}: {reason}")
        self.code = code


def connect(host: str, port: int, timeout: float) -> socket.socket:
    try:
        return socket.create_connection((host, port), timeout)
    except (socket.gaierror, UnicodeError) as error:
        raise UnreachableError(f"The name {host} is not known.") from error
    except TimeoutError as error:
        reason = f"no answer within {timeout:g} s. Check the address, the power and any firewall"
        raise UnreachableError(f"Cannot reach {host}:{port}: {reason}.") from error
    except OSError as error:
        raise UnreachableError(f"Cannot reach {host}:{port}: {error.strerror}.") from error


class Device:
    def __init__(self, target: Target) -> None:
        self.target = target
        framer = FramerType.RTU if target.framing == "rtu" else FramerType.SOCKET
        # No retries: RTU has no request numbers, so a late answer would pass for the next one.
        self._client = ModbusTcpClient(
            target.host, port=target.port, framer=framer, timeout=target.timeout, retries=0
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._disconnect()

    def _disconnect(self) -> None:
        self._client.close()  # type: ignore[no-untyped-call]

    def read(self, table: Table, address: int, count: int) -> list[int]:
        """Read from a wire address, in as many requests as it takes."""
        if address + count > ADDRESSES:
            raise UserError(f"{count} from wire address {address} goes past the last, 65535.")
        step = MAX_BITS if table in BIT_TABLES else self.target.chunk
        values: list[int] = []
        for start in range(address, address + count, step):
            values += self._request(table, start, min(step, address + count - start))
        return values

    def _request(self, table: Table, address: int, count: int) -> list[int]:
        target, client = self.target, self._client
        client.socket = client.socket or connect(target.host, target.port, target.timeout)
        function = {
            "holding": client.read_holding_registers,
            "input": client.read_input_registers,
            "coil": client.read_coils,
            "discrete": client.read_discrete_inputs,
        }[table]
        what = f"Reading {count} from {table} wire address {address} of {target}"
        try:
            answer = function(address, count=count, device_id=target.unit)
        except (ModbusException, OSError) as error:
            self._disconnect()
            raise UnreachableError(f"{what} failed: {self._explain(error)}") from error
        if answer.isError():
            raise DeviceRefusedError(what, answer.exception_code)
        bits = table in BIT_TABLES
        values = [int(bit) for bit in answer.bits[:count]] if bits else list(answer.registers)
        if len(values) != count:
            raise UserError(f"{what} gave {len(values)} values, so none can be trusted.")
        return values

    def _explain(self, error: Exception) -> str:
        if isinstance(error, ConnectionException | OSError):
            return "it hung up. Many devices serve one client at a time, often Home Assistant."
        other = "tcp" if self.target.framing == "rtu" else "rtu"
        return (
            f"it connected, but gave no whole answer within {self.target.timeout:g} s."
            f" Check the unit id, or try --framing {other} or a longer --timeout."
        )
