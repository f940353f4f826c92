"""Whether a name resolves, ports answer and an MQTT broker lets us in."""

import os
import socket
import time
from collections.abc import Callable, Sequence
from functools import partial

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from helpers.base.errors import UserError
from helpers.house.report import Report
from helpers.solar.device import connect

MQTT_TLS_PORT = 8883


def check(host: str, ports: Sequence[int], mqtt_port: int | None, timeout: float) -> Report:
    steps: dict[str, Callable[[], str]] = {"dns": partial(_resolve, host)}
    steps |= {f"tcp {port}": partial(_tcp, host, port, timeout) for port in ports}
    if mqtt_port:
        steps[f"mqtt {mqtt_port}"] = partial(_mqtt, host, mqtt_port, timeout)
    rows = []
    for name, step in steps.items():
        began = time.monotonic()
        try:
            ok, detail = True, step()
        except UserError as error:
            ok, detail = False, str(error)
        rows.append(
            {
                "check": name,
                "ok": ok,
                "ms": round((time.monotonic() - began) * 1000),
                "detail": detail,
            }
        )
        if name == "dns" and not ok:
            break
    return Report(rows, {"host": host}, failed=not all(row["ok"] for row in rows))


def _resolve(host: str) -> str:
    try:
        return ", ".join(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None)))
    except (OSError, UnicodeError) as error:
        raise UserError(f"The name {host} is not known.") from error


def _tcp(host: str, port: int, timeout: float) -> str:
    connect(host, port, timeout).close()
    return "open"


def _mqtt(host: str, port: int, timeout: float) -> str:
    """Sign in to the broker and leave, without publishing or subscribing."""
    verdicts: list[ReasonCode] = []
    client = Client(CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
    client.on_connect = lambda _client, _data, _flags, verdict, _more: verdicts.append(verdict)
    client.connect_timeout = timeout
    if user := os.environ.get("MQTT_USERNAME"):
        client.username_pw_set(user, os.environ.get("MQTT_PASSWORD"))
    if port == MQTT_TLS_PORT:
        client.tls_set()
    deadline = time.monotonic() + timeout
    try:
        client.connect(host, port, keepalive=max(1, round(timeout)))  # which bounds TLS too
        while not verdicts and time.monotonic() < deadline and not client.loop(0.1):
            pass
        client.disconnect()
    except OSError as error:
        raise UserError(f"Cannot reach a broker: {error.strerror or error}.") from error
    if not verdicts:
        raise UserError(f"The port is open, but gave no MQTT answer within {timeout:g} s.")
    if verdicts[0].is_failure:
        raise UserError(
            f"The broker answers, but says: {verdicts[0]}. Check MQTT_USERNAME and MQTT_PASSWORD."
        )
    return f"the broker accepts {'this user' if user else 'anonymous clients'}"
