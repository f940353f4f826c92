"""Headless Chromium, driven over a pipe, so that no port lets anyone else drive it."""

import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

from helpers.base.errors import UserError

ANSWER_S = 90
FLAGS = (
    *("--headless", "--remote-debugging-pipe", "--no-first-run", "--hide-scrollbars"),
    *("--disable-background-networking", "--disable-dev-shm-usage", "--lang=en"),
)
PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'  # where Chromium expects them


class Chromium:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._buffer, self._last_id = b"", 0
        self.events: list[dict[str, Any]] = []
        self._session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)

    def call(self, method: str, **params: object) -> Any:
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params, **self._session}
        with suppress(BrokenPipeError):  # reading says so
            self._input.write(json.dumps(request).encode() + b"\0")
            self._input.flush()
        deadline = time.monotonic() + ANSWER_S
        while (message := self._read(deadline)).get("id") != self._last_id:
            self.events.append(message)
        if "error" in message:
            raise UserError(f"Chromium refused {method}: {message['error']['message']}")
        return message["result"]

    def run(self, function: str, *arguments: object) -> Any:
        """Call a JavaScript function in the page, and return its result."""
        expression = f"({function})(...{json.dumps(arguments)})"
        done = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        if failure := done.get("exceptionDetails"):
            raise UserError(exception_text(failure))
        return done["result"].get("value")

    def visit(self, url: str) -> None:
        if error := self.call("Page.navigate", url=url).get("errorText"):
            raise UserError(f"Chromium could not open {url}: {error}")

    def _read(self, deadline: float) -> dict[str, Any]:
        while b"\0" not in self._buffer:
            if not select.select([self._output], [], [], max(0, deadline - time.monotonic()))[0]:
                raise UserError(f"Chromium did not answer within {ANSWER_S} s.")
            if not (chunk := os.read(self._output.fileno(), 1 << 20)):
                raise UserError("Chromium ended early. Memory may have run out.")
            self._buffer += chunk
        line, _, self._buffer = self._buffer.partition(b"\0")
        message: dict[str, Any] = json.loads(line)
        return message


def exception_text(details: dict[str, Any]) -> str:
    return str(details.get("exception", {}).get("description") or details["text"]).split("\n")[0]


@contextmanager
def open_chromium(program: str, *flags: str) -> Iterator[Chromium]:
    """Start Chromium with none of our environment, and a profile that is thrown away."""
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # it refuses root otherwise
    with (
        TemporaryDirectory(prefix="chromium-", ignore_cleanup_errors=True) as home,
        subprocess.Popen(
            ["sh", "-c", PIPES, "-", program, *FLAGS, *sandbox, *flags, f"--user-data-dir={home}"],
            env={"PATH": os.environ["PATH"], "HOME": home},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Chromium(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
