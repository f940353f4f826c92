"""Says what is behind the open ports of a scan."""

import html
import re
import socket
import ssl
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from typing import Any

from helpers.base.errors import UnreachableError, UserError
from helpers.solar import sunspec
from helpers.solar.device import GATEWAY_CODES, Device, DeviceRefusedError, Target, connect
from helpers.solar.scan import Port

HOSTS_AT_ONCE = 8
WEB_PORTS = {80: False, 8080: False, 443: True, 8443: True}  # whether it is TLS
OTHER_PORTS = {22: "SSH", 1883: "MQTT", 8883: "MQTT over TLS", 8123: "Home Assistant"}
PAGE_BYTES = 32 << 10
SIGNATURES = {  # in a page's title, its sign-in realm or its Server header
    r"enphase|envoy|iq gateway": "Enphase gateway",
    r"fronius": "Fronius inverter or Datamanager",
    r"solaredge|setapp": "SolarEdge inverter",
    r"\bsma\b|sunny ?(boy|tripower|home|webbox)": "SMA device",
    r"victron|venus|cerbo": "Victron GX",
    r"powerwall|tesla": "Tesla gateway",
    r"winet|sungrow": "Sungrow WiNet",
    r"smartlogger|sdongle": "Huawei logger",
    r"kostal|plenticore": "Kostal inverter",
    r"solarman": "Solarman logger",
    r"opendtu|ahoy": "Hoymiles DTU",
    r"shelly": "Shelly meter or relay",
    r"moxa|mgate|nport": "Moxa serial gateway",
    r"\busr-|pusr": "USR serial gateway",
    r"waveshare": "Waveshare serial gateway",
    r"elfin|\b[ep]w11|protoss": "Hi-Flying serial gateway",
}


def discover(ports: list[Port], units: Sequence[int], timeout: float) -> list[dict[str, Any]]:
    """Return a row for each port, or for each SunSpec unit behind it, saying what it is."""

    def visit(of_one_host: list[Port]) -> list[dict[str, Any]]:
        return [
            {**port._asdict(), **finding}
            for port in of_one_host
            for finding in (_recognise(port, units, timeout) if port.state == "open" else [{}])
        ]

    hosts = [list(group) for _, group in groupby(ports, key=lambda port: port.host)]
    with ThreadPoolExecutor(HOSTS_AT_ONCE) as pool:
        return [row for rows in pool.map(visit, hosts) for row in rows]


def _recognise(port: Port, units: Sequence[int], timeout: float) -> list[dict[str, Any]]:
    if port.port in OTHER_PORTS:
        return [{"kind": f"probably {OTHER_PORTS[port.port]}"}]
    if port.port in WEB_PORTS:
        return [_web(port, timeout) or {"kind": "open, but no web server"}]
    answers = [_modbus(Target(port.host, port.port, unit, timeout=timeout)) for unit in units]
    found = [answer for answer in answers if answer]
    mapped = [answer for answer in found if "models" in answer]
    return (
        mapped
        or found[:1]
        or [_web(port, timeout) or {"kind": "no answer to Modbus TCP; it may want RTU"}]
    )


def _modbus(target: Target) -> dict[str, Any] | None:
    try:
        with Device(target) as device:
            identity = sunspec.identify(device, sunspec.find_blocks(device))
    except UnreachableError:
        return None
    except UserError as error:
        if isinstance(error, DeviceRefusedError) and error.code in GATEWAY_CODES:
            return {"kind": "Modbus gateway; no device at the units tried"}
        return {"kind": "Modbus device, no SunSpec map", "unit": target.unit}
    return {"kind": "SunSpec device", "unit": target.unit, **identity}


def _web(port: Port, timeout: float) -> dict[str, Any] | None:
    page = _front_page(port, timeout)
    if not page.startswith("HTTP/"):
        return None
    patterns = (r"<title[^>]*>([^<]*)", r'realm="([^"]*)', r"^Server:(.*)")
    matches = [re.search(pattern, page, re.IGNORECASE | re.MULTILINE) for pattern in patterns]
    banner = "; ".join(
        " ".join(html.unescape(m[1]).split())[:80] for m in matches if m and m[1].strip()
    )
    names = (
        name for pattern, name in SIGNATURES.items() if re.search(pattern, banner, re.IGNORECASE)
    )
    return {"kind": next(names, "web server"), "banner": banner}


def _front_page(port: Port, timeout: float) -> str:
    """Fetch / raw and against one deadline: these servers bend HTTP, and may never finish."""
    page, deadline = b"", time.monotonic() + timeout
    with (
        suppress(OSError, UnreachableError),
        connect(port.host, port.port, timeout) as plain,
        _with_tls(plain) if WEB_PORTS.get(port.port) else plain as connection,
    ):
        connection.sendall(f"GET / HTTP/1.0\r\nHost: {port.host}\r\n\r\n".encode())
        while (
            len(page) < PAGE_BYTES
            and time.monotonic() < deadline
            and (more := connection.recv(4096))
        ):
            page += more
    return page.decode(errors="replace")


def _with_tls(plain: socket.socket) -> socket.socket:
    """Start TLS unverified: such devices sign their own certificates, and no secret is sent."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context.wrap_socket(plain)
