"""Passes on the `localhost` address where a browser sign-in ends, which a phone cannot reach."""

import http.client
import os
import re
from contextlib import closing, suppress
from pathlib import Path

from helpers.agents.adapter import Cli
from helpers.base.errors import UserError

LOCAL = r"(?:http://)?(?:localhost|127\.0\.0\.1):(?P<port>1455|1457)"
CALLBACK = re.compile(rf"{LOCAL}(?P<target>/auth/callback\?[!-\"$-~]{{1,8000}})(#.*)?")
SUCCESS = re.compile(rf"{LOCAL}(?P<target>/success\b[!-~]*)")
LISTENING = "0A"
TIMEOUT_S = 60


def forward_callback(adapter: Cli, pasted: str) -> None:
    """Fetch the address from the agent, and from nobody else: it holds a sign-in code."""
    if not (callback := CALLBACK.fullmatch("".join(pasted.split()))):
        raise UserError("Paste the whole address, which starts like localhost:1455/auth/callback?")
    port = int(callback["port"])
    if _programs_on(port) != {adapter.name}:
        raise UserError(f"{adapter.label} is not waiting on port {port}. Start the sign-in again.")
    status, location, text = _get(port, callback["target"])
    if not 300 <= status < 400:
        reason = " ".join(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", text).split())
        raise UserError(f"{adapter.label} refused that address: {reason[:300]}")
    if success := SUCCESS.fullmatch(location):  # it finishes only once this page is fetched
        with suppress(UserError):
            _get(port, success["target"])


def _get(port: int, target: str) -> tuple[int, str, str]:
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)) as link:
            link.request("GET", target)
            answer = link.getresponse()
            text = answer.read(1 << 20).decode(errors="replace")
            return answer.status, answer.getheader("Location", ""), text
    except (OSError, http.client.HTTPException) as error:
        raise UserError(f"The sign-in on port {port} did not answer: {error}") from error


def _programs_on(port: int) -> set[str]:
    """Return the names of the programs that hold a socket listening on this IPv4 port."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    sockets = {
        f"socket:[{row[9]}]"
        for row in rows
        if row[1] in (f"0100007F:{port:04X}", f"00000000:{port:04X}") and row[3] == LISTENING
    }
    programs = set()
    for pid in filter(str.isdigit, os.listdir("/proc") if sockets else ()):
        with suppress(OSError):  # another user's, or gone
            for descriptor in Path("/proc", pid, "fd").iterdir():
                with suppress(FileNotFoundError):
                    if str(descriptor.readlink()) in sockets:
                        programs.add(Path("/proc", pid, "exe").readlink().name)
    return programs
