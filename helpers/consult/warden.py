"""The process that puts the question to one consultant, and clears up after it.

It reads an `Errand` as one line and prints a `Reply`. It stops when its standard input closes,
so it cleans up even if the process that started it is killed.
"""

import fcntl
import json
import os
import select
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from helpers.agents.consultant import Manner, Record
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.consult import kit, settings, stage
from helpers.consult.cell import Cell
from helpers.consult.loan import Loan
from helpers.consult.settings import CONSULTANTS
from helpers.consult.walls import FIRST_USER, Walls
from helpers.secrets.redactor import Redactor

MAX_OUTPUT_BYTES = 4 << 20  # of the end of its output, where the answer is
MAX_ANSWER_CHARACTERS = 50_000
MAX_FAILURE_CHARACTERS = 400


class Errand(Struct):
    name: str
    program: str
    prompt: str
    manner: Manner
    root: str
    hold: int
    walls: Walls
    timeout: float


class Reply(Struct):
    name: str
    label: str
    model: str = ""
    answer: str = ""
    failure: str = ""
    walls: str = ""
    seconds: float = 0


class Warden:
    def __init__(self, paths: Paths, errand: Errand) -> None:
        self.paths, self.errand, self.consultant = paths, errand, CONSULTANTS[errand.name]
        self.started = time.monotonic()
        self.is_dismissed = False
        self.redactor = Redactor()
        self.cache = paths.cache / "consult" / errand.name

    def reply(self) -> Reply:
        errand = self.errand
        reply = Reply(errand.name, self.consultant.cli.label, errand.manner.model)
        try:
            self.cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.cache.with_suffix(".lock").open("ab") as lock:
                self._wait_for(lock)
                reply.answer = self._clean(self._ask(reply), MAX_ANSWER_CHARACTERS)
        except (UserError, OSError) as error:
            reply.failure = self._clean(" ".join(str(error).split()), MAX_FAILURE_CHARACTERS)
        reply.seconds = round(time.monotonic() - self.started, 1)
        return reply

    def dismiss(self, *_: object) -> None:
        self.is_dismissed = True

    def _should_go_on(self) -> bool:
        if select.select([sys.stdin], [], [], 0)[0]:
            self.dismiss()
        return not self.is_dismissed and time.monotonic() < self.started + self.errand.timeout

    def _wait_for(self, lock: IO[bytes]) -> None:
        """One question at a time: two copies of a sign-in would spoil each other's refresh."""
        while self._should_go_on():
            with suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.1)
        raise UserError(f"Still busy with another question after {self.errand.timeout:g} s.")

    def _ask(self, reply: Reply) -> str:
        errand, consultant = self.errand, self.consultant
        cell, launch = self._furnish(), consultant.launch(errand.manner)
        home = cell.scratch / "home"
        for name, content in launch.settings.items():
            write_atomic(home / name, content, durable=False)
        loan, sign_in = Loan(consultant, home), settings.sign_in_variables(self.paths, consultant)
        secrets = [*loan.secrets(), *sign_in.items()]
        environment = {
            **kit.network_variables(),
            **sign_in,
            **launch.environment,
            "PATH": kit.TOOL_PATH,
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "HOME": str(cell.inside(cell.scratch)),
            "TMPDIR": str(cell.inside(cell.scratch / "tmp")),
            consultant.cli.home_variable: str(cell.inside(home)),
        }

        def tick() -> bool:
            loan.take_back()  # at once: the agent in the terminal may share this sign-in
            return self._should_go_on()

        with self._file() as question, self._file() as output, self._file() as errors:
            question.write(errand.prompt.encode(errors="replace"))
            question.seek(0)
            command = [*consultant.cli.command(errand.program), *launch.arguments]
            try:
                code = cell.run(command, environment, (question, output, errors), tick)
            finally:
                loan.take_back()
                self.redactor = Redactor([*secrets, *loan.secrets()])
            reply.walls = str(cell.walls)
            answer, failure = consultant.outcome(_records(_end_of(output)))
            if code is None:
                raise UserError(f"Stopped after {errand.timeout:g} s. {failure}")
            if code or not answer.strip():
                said = self.redactor.mask(_end_of(errors)).strip()[-MAX_FAILURE_CHARACTERS:]
                raise UserError(failure or said or f"It ended with code {code} and no answer.")
            return answer

    def _furnish(self) -> Cell:
        errand, consultant, root = self.errand, self.consultant, Path(self.errand.root)
        own = [*map(Path, consultant.cli.command(errand.program))]
        own += consultant.companions(Path(errand.program))
        visible = () if errand.walls.jail else consultant.insists_on
        programs = kit.with_libraries(own, (*consultant.shell_tools, *visible))
        if errand.walls.jail:
            kit.furnish(root, programs, self.cache)
        scratch = root / "scratch" / errand.name
        for folder in (scratch, scratch / "home", scratch / "tmp"):
            folder.mkdir(mode=0o700)
        user = FIRST_USER + list(CONSULTANTS).index(errand.name)
        return Cell(root, errand.walls, user, scratch, programs)

    def _file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.errand.root)

    def _clean(self, text: str, most: int) -> str:
        """Without its own sign-in, and with nothing that could steer a terminal."""
        plain = "".join(sign for sign in text if sign.isprintable() or sign in "\n\t\xa0")
        masked = self.redactor.mask(plain).strip()
        return masked if len(masked) <= most else f"{masked[:most]} [cut]"


def _end_of(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
    return file.read().decode(errors="replace")


def _records(output: str) -> Iterator[Record]:
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(line), dict):
                yield record


def main() -> None:
    paths, errand = Paths.find(), msgspec.json.decode(sys.stdin.buffer.readline(), type=Errand)
    warden = Warden(paths, errand)
    signal.signal(signal.SIGTERM, warden.dismiss)
    try:
        reply = warden.reply()
    finally:
        os.close(errand.hold)
        stage.sweep(paths)
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb") as output:
        output.write(msgspec.json.encode(reply))


if __name__ == "__main__":
    main()
