"""Finds open TCP ports in one named range. It connects and hangs up, and sends nothing."""

import asyncio
import ipaddress
from collections.abc import Callable, Sequence
from typing import NamedTuple

from helpers.base.errors import UserError

MAX_HOSTS = 1_024
AT_ONCE = 64  # hosts; each gets one connection at a time, since small devices have few
PACE_S = 0.004  # between first contacts, so that there is no burst of ARP requests

Progress = Callable[[int, int], None]  # done, of how many


class Port(NamedTuple):
    host: str
    port: int
    state: str  # open, closed, silent or unreachable


def hosts_in(cidr: str) -> list[str]:
    try:
        network = ipaddress.ip_network(cidr.strip(), strict=False)
    except ValueError as error:
        raise UserError(f"{cidr!r} is not a range. Write it as 192.168.1.0/24.") from error
    if network.num_addresses > MAX_HOSTS:
        raise UserError(
            f"{network} has {network.num_addresses:,} addresses; the limit is {MAX_HOSTS:,}."
            " Name a smaller range."
        )
    return [str(host) for host in network.hosts()]


def scan(cidr: str, ports: Sequence[int], timeout: float, progress: Progress) -> list[Port]:
    return asyncio.run(_scan(hosts_in(cidr), ports, timeout, progress))


async def _scan(
    hosts: list[str], ports: Sequence[int], seconds: float, progress: Progress
) -> list[Port]:
    slots, done = asyncio.Semaphore(AT_ONCE), 0

    async def visit(index: int, host: str) -> list[Port]:
        nonlocal done
        await asyncio.sleep(index * PACE_S)
        async with slots:
            found = [Port(host, port, await _state(host, port, seconds)) for port in ports]
        done += 1
        progress(done, len(hosts))
        return found

    visits = await asyncio.gather(*(visit(index, host) for index, host in enumerate(hosts)))
    return [port for found in visits for port in found]


async def _state(host: str, port: int, seconds: float) -> str:
    try:
        async with asyncio.timeout(seconds):
            _, writer = await asyncio.open_connection(host, port)
    except TimeoutError:
        return "silent"
    except ConnectionRefusedError:
        return "closed"
    except OSError:
        return "unreachable"
    writer.close()
    return "open"
