"""The process that puts the question to one consultant, and clears up after it.

It reads a `Job` as one line and prints a `Reply`. It stops when its standard input closes, so it
cleans up even if the process that started it is killed.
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

from helpers.agents.consultant import ModelOptions, Record
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.consult import settings, system_files, workdir
from helpers.consult.credentials import CredentialCopy
from helpers.consult.isolation import FIRST_USER, Isolation
from helpers.consult.sandbox import Sandbox
from helpers.consult.settings import CONSULTANTS
from helpers.secrets.redactor import Redactor

MAX_OUTPUT_BYTES = 4 << 20  # of the end of its output, where the answer is
MAX_ANSWER_CHARACTERS = 50_000
MAX_FAILURE_CHARACTERS = 400


class Job(Struct):
    name: str
    program: str
    prompt: str
    options: ModelOptions
    root: str
    lock_fd: int
    isolation: Isolation
    timeout: float


class Reply(Struct):
    name: str
    label: str
    model: str = ""
    answer: str = ""
    failure: str = ""
    walls: str = ""  # the isolation, in words
    seconds: float = 0


class ConsultantRunner:
    def __init__(self, paths: Paths, job: Job) -> None:
        self.paths, self.job, self.consultant = paths, job, CONSULTANTS[job.name]
        self.started = time.monotonic()
        self.is_stopped = False
        self.redactor = Redactor()
        self.cache = paths.cache / "consult" / job.name

    def reply(self) -> Reply:
        job = self.job
        reply = Reply(job.name, self.consultant.cli.label, job.options.model)
        try:
            self.cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.cache.with_suffix(".lock").open("ab") as lock:
                self._wait_for(lock)
                reply.answer = self._clean(self._ask(reply), MAX_ANSWER_CHARACTERS)
        except (UserError, OSError) as error:
            reply.failure = self._clean(" ".join(str(error).split()), MAX_FAILURE_CHARACTERS)
        reply.seconds = round(time.monotonic() - self.started, 1)
        return reply

    def stop(self, *_: object) -> None:
        self.is_stopped = True

    def _should_continue(self) -> bool:
        if select.select([sys.stdin], [], [], 0)[0]:
            self.stop()
        return not self.is_stopped and time.monotonic() < self.started + self.job.timeout

    def _wait_for(self, lock: IO[bytes]) -> None:
        """Wait for our turn, since two copies of a sign-in would spoil each other's refresh."""
        while self._should_continue():
            with suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.1)
        raise UserError(f"Still busy with another question after {self.job.timeout:g} s.")

    def _ask(self, reply: Reply) -> str:
        job, consultant = self.job, self.consultant
        sandbox, invocation = self._prepare_sandbox(), consultant.invocation(job.options)
        home = sandbox.scratch / "home"
        for name, content in invocation.settings.items():
            write_atomic(home / name, content, durable=False)
        credentials = CredentialCopy(consultant, home)
        sign_in = settings.sign_in_variables(self.paths, consultant)
        secrets = [*credentials.secrets(), *sign_in.items()]
        environment = {
            **system_files.network_variables(),
            **sign_in,
            **invocation.environment,
            "PATH": system_files.TOOL_PATH,
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "HOME": str(sandbox.inside(sandbox.scratch)),
            "TMPDIR": str(sandbox.inside(sandbox.scratch / "tmp")),
            consultant.cli.home_variable: str(sandbox.inside(home)),
        }

        def tick() -> bool:
            credentials.sync_refreshed_token()  # at once: the terminal's agent may share it
            return self._should_continue()

        with self._file() as question, self._file() as output, self._file() as errors:
            question.write(job.prompt.encode(errors="replace"))
            question.seek(0)
            command = [*consultant.cli.command(job.program), *invocation.arguments]
            try:
                code = sandbox.run(command, environment, (question, output, errors), tick)
            finally:
                credentials.sync_refreshed_token()
                self.redactor = Redactor([*secrets, *credentials.secrets()])
            reply.walls = str(sandbox.isolation)
            answer, failure = consultant.parse_answer(_records(_tail(output)))
            if code is None:
                raise UserError(f"Stopped after {job.timeout:g} s. {failure}")
            if code or not answer.strip():
                said = self.redactor.mask(_tail(errors)).strip()[-MAX_FAILURE_CHARACTERS:]
                raise UserError(failure or said or f"It ended with code {code} and no answer.")
            return answer

    def _prepare_sandbox(self) -> Sandbox:
        job, consultant, root = self.job, self.consultant, Path(self.job.root)
        own = [*map(Path, consultant.cli.command(job.program))]
        own += consultant.support_files(Path(job.program))
        visible = () if job.isolation.chroot else consultant.preferred_tools
        programs = system_files.with_libraries(own, (*consultant.shell_tools, *visible))
        if job.isolation.chroot:
            system_files.populate_chroot(root, programs, self.cache)
        scratch = root / "scratch" / job.name
        for folder in (scratch, scratch / "home", scratch / "tmp"):
            folder.mkdir(mode=0o700)
        user = FIRST_USER + list(CONSULTANTS).index(job.name)
        # Outside our image those settings are someone else's, and may hold secrets.
        system_settings = consultant.system_settings if in_our_image() else None
        return Sandbox(root, job.isolation, user, scratch, programs, system_settings)

    def _file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(dir=self.job.root)

    def _clean(self, text: str, most: int) -> str:
        """Return the text cut short, with the sign-in masked and no control characters."""
        plain = "".join(sign for sign in text if sign.isprintable() or sign in "\n\t\xa0")
        masked = self.redactor.mask(plain).strip()
        return masked if len(masked) <= most else f"{masked[:most]} [cut]"


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
    return file.read().decode(errors="replace")


def _records(output: str) -> Iterator[Record]:
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            if isinstance(record := json.loads(line), dict):
                yield record


def main() -> None:
    paths, job = Paths.find(), msgspec.json.decode(sys.stdin.buffer.readline(), type=Job)
    runner = ConsultantRunner(paths, job)
    signal.signal(signal.SIGTERM, runner.stop)
    try:
        reply = runner.reply()
    finally:
        os.close(job.lock_fd)
        workdir.remove_stale_workdirs(paths)
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb") as output:
        output.write(msgspec.json.encode(reply))


if __name__ == "__main__":
    main()
