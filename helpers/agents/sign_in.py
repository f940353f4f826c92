"""Signs agents in and out by their own commands. Every call here blocks."""

import os
import re
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from helpers.agents.adapter import Cli
from helpers.agents.callback import forward_callback
from helpers.agents.install import find_program
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths

COMMAND_S = 30
ATTEMPT_S = 15 * 60  # as long as a device code lasts
MAX_CREDENTIALS_BYTES = 64 << 10
ESCAPES = re.compile(r"\x1b(\[[0-9;?]*[A-Za-z]|\][^\x07\x1b]*(\x07|\x1b\\))")
ADDRESS = re.compile(r"https://\S+(?=\s)")
DEVICE_CODE = re.compile(r"(?:^|enter code:)\s*([A-Z0-9]{4,}-[A-Z0-9]{4,})\s*\n", re.M)


class Account(msgspec.Struct):
    installed: bool
    signed_in: bool = False
    uses_key: bool = False
    provider: str = ""  # one that it uses in place of a sign-in

    @property
    def is_ready(self) -> bool:
        return self.signed_in or bool(self.provider)

    def __str__(self) -> str:
        return f"Uses {self.provider}" if self.provider else self.sign_in_status

    @property
    def sign_in_status(self) -> str:
        if not self.signed_in:
            return "Signed out" if self.installed else "Not installed"
        return "Signed in with an API key, billed by use" if self.uses_key else "Signed in"


def account(paths: Paths, adapter: Cli, home: Path | None = None) -> Account:
    if not find_program(paths, adapter):
        return Account(installed=False)
    if not adapter.status_arguments:
        return Account(True, adapter.credentials().exists())
    done = _run(paths, adapter, adapter.status_arguments, home)
    signed_in = done.returncode == 0
    uses_key = signed_in and bool(adapter.uses_key.search(done.stdout))
    provider = adapter.provider(paths)
    name = provider.name if provider and not provider.needs_sign_in else ""
    return Account(True, signed_in, uses_key, name)


def sign_out(paths: Paths, adapter: Cli) -> None:
    with suppress(UserError):  # the maker may be out of reach; the file goes all the same
        if adapter.sign_out_arguments:
            _run(paths, adapter, adapter.sign_out_arguments)
    while (file := adapter.credentials()).exists():  # there may be one for each region
        file.unlink()
    if in_our_image():
        adapter.skip_first_run(paths, signed_out=True)


def import_credentials(paths: Paths, adapter: Cli, text: str, *, allow_key: bool) -> None:
    """Install a credentials file, once the agent has accepted it in a scratch home."""
    name, content = adapter.credentials_file, text.removeprefix("\ufeff").encode()
    if not name:
        raise UserError(f"{adapter.label} cannot take over a sign-in from a file.")
    if len(content) > MAX_CREDENTIALS_BYTES:
        raise UserError(f"That is no {name}: it is over {MAX_CREDENTIALS_BYTES >> 10} kB.")
    try:
        if not any(msgspec.json.decode(content, type=dict).get(k) for k in adapter.credential_keys):
            raise UserError(f"That is no {name} of {adapter.label}: it holds no sign-in.")
    except msgspec.DecodeError as error:
        raise UserError(f"That is no {name}: {error}") from error
    paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.run) as scratch:
        write_atomic(Path(scratch, name), content, durable=False)
        found = account(paths, adapter, Path(scratch))
    if not found.signed_in:
        raise UserError(f"{adapter.label} finds no sign-in in that file.")
    if found.uses_key and not allow_key:
        raise UserError("That file holds an API key, which is billed by use. Allow that first.")
    write_atomic(adapter.home() / name, content)
    _after_sign_in(paths, adapter)


class Attempt:
    """One run of the agent's sign-in command. Making it waits for the address to open."""

    def __init__(self, paths: Paths, adapter: Cli, method: str) -> None:
        if method not in adapter.sign_ins:
            raise UserError(f"{adapter.label} signs in by: {', '.join(adapter.sign_ins)}.")
        self._paths, self._adapter = paths, adapter
        self.method, self.way = method, adapter.sign_ins[method]
        self.address = self.code = self._output = ""
        self._ready, self._ended = threading.Event(), threading.Event()
        adapter.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        self._process = subprocess.Popen(
            ["timeout", str(ATTEMPT_S), *_command(paths, adapter), *self.way.arguments],
            env={**os.environ, "BROWSER": "true"},  # the user's browser is elsewhere
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        threading.Thread(target=self._read, daemon=True).start()
        if not self._ready.wait(COMMAND_S):
            self.cancel()
            raise UserError(f"{adapter.label} gave no address within {COMMAND_S} s.")
        self.wait(0)

    def submit(self, pasted: str) -> None:
        """Pass on what the browser ended on: a code, or an address that did not load."""
        if self.way.needs == "callback":
            forward_callback(self._adapter, pasted)
            return
        if not re.fullmatch(r"[\w-]{1,500}#[\w-]{1,500}", code := "".join(pasted.split())):
            raise UserError("That is not the whole code, which has a # in the middle.")
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, and `wait` says why
            self._process.stdin.write(f"{code}\n".encode())

    def wait(self, seconds: float | None = None) -> bool:
        """Return whether it has succeeded by then. Raise if it has failed."""
        if not self._ended.wait(seconds):
            return False
        if self._process.returncode == 124:
            raise UserError(f"The sign-in was not finished within {ATTEMPT_S // 60} minutes.")
        if self._process.returncode:
            said = self._output.strip().rpartition("\n")[2].rpartition("prompted > ")[2]
            raise UserError(f"The sign-in failed: {said[:300]} {self.way.first}".strip())
        return True

    def terminate(self) -> None:
        self._process.terminate()

    def cancel(self) -> None:
        """End it, and wait until its port is free for the next attempt."""
        self.terminate()
        self._ended.wait(COMMAND_S)

    def _read(self) -> None:
        raw = b""
        with self._process as process:
            assert process.stdout
            while chunk := process.stdout.read(65_536):
                raw = (raw + chunk)[-65_536:]
                self._output = ESCAPES.sub("", raw.decode(errors="replace"))
                address, code = ADDRESS.search(self._output), DEVICE_CODE.search(self._output)
                if address and not self.address and (code or self.way.needs != "device"):
                    self.address, self.code = address[0], code[1] if code else ""
                    self._ready.set()
        try:
            if process.returncode == 0:
                _after_sign_in(self._paths, self._adapter)
        finally:
            self._ended.set()
            self._ready.set()


def _after_sign_in(paths: Paths, adapter: Cli) -> None:
    if in_our_image():
        adapter.skip_first_run(paths)


def _command(paths: Paths, adapter: Cli) -> list[str]:
    if program := find_program(paths, adapter):
        return adapter.command(program)
    raise UserError(
        f"{adapter.label} is not installed: agent-terminal install-agent {adapter.name}"
    )


def _run(
    paths: Paths, adapter: Cli, arguments: tuple[str, ...], home: Path | None = None
) -> subprocess.CompletedProcess[str]:
    environment = dict(os.environ)
    if home:
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            adapter.home_variable: str(home),
        }
    try:
        return subprocess.run(
            [*_command(paths, adapter), *arguments],
            env=environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            timeout=COMMAND_S,
        )
    except subprocess.TimeoutExpired as error:
        raise UserError(f"{adapter.label} did not answer within {COMMAND_S} s.") from error
