"""The checks of one agent."""

import subprocess
from collections.abc import Iterator
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from helpers.agents.adapter import Adapter
from helpers.agents.install import find_program
from helpers.agents.own_model import host_of
from helpers.agents.permissions import in_our_image
from helpers.agents.rehearsal import rehearse
from helpers.agents.sign_in import COMMAND_S, account
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.doctor.machine import CheckResult

REACH_S = 8


def agent(adapter: Adapter, paths: Paths) -> Iterator[CheckResult]:
    label, is_chosen = adapter.label, adapter.name == options_or_defaults(paths).agent
    if not (program := find_program(paths, adapter)):
        advice = f"Not installed. `agent-terminal install-agent {adapter.name}` fetches it."
        yield CheckResult("fail" if is_chosen else "ok", label, advice)
        return
    started = _run(program, "--version")
    if started.returncode:
        raise UserError(f"{program} does not start: exit code {started.returncode}.")
    yield CheckResult("ok", label, f"{started.stdout.strip()} (tested: {adapter.version})")
    found = account(paths, adapter)
    yield CheckResult("ok" if found.is_ready else "warn", f"{label} sign-in", str(found))
    credentials = adapter.credentials()
    if credentials.exists() and credentials.stat().st_mode & 0o077:
        yield CheckResult(
            "warn", f"{label} sign-in", f"Others may read it: chmod 600 {credentials}"
        )
    yield _sandbox(adapter, program)
    try:
        rehearse(paths, adapter, program)
    except UserError as error:
        yield CheckResult("fail", f"{label} hooks", f"In a rehearsal, {error}")
    else:
        yield CheckResult("ok", f"{label} hooks", "Approvals and masking held in a rehearsal.")
    yield _reach(adapter, paths)


def _sandbox(adapter: Adapter, program: str) -> CheckResult:
    subject = f"{adapter.label} sandbox"
    if in_our_image() or not adapter.sandbox_arguments:
        return CheckResult("ok", subject, "Not used. Approvals stand in for it.")
    if _run(program, *adapter.sandbox_arguments).returncode:
        return CheckResult("fail", subject, "It cannot start here: namespaces are denied.")
    return CheckResult("ok", subject, "It starts.")


def _reach(adapter: Adapter, paths: Paths) -> CheckResult:
    subject, provider = f"{adapter.label} API", adapter.provider(paths)
    if provider and not provider.address:
        return CheckResult("ok", subject, f"Not tried: it finds {provider.name} by itself.")
    address = provider.address if provider else f"https://{adapter.api_host}"
    host, scheme = host_of(address), address.partition(":")[0]
    try:
        urlopen(Request(f"{scheme}://{host}/", method="HEAD"), timeout=REACH_S).close()
    except HTTPError as answer:  # any answer will do
        answer.close()
    except (OSError, HTTPException, ValueError) as error:
        return CheckResult("warn", subject, f"{host}: {getattr(error, 'reason', error)}")
    return CheckResult("ok", subject, f"{host} answers.")


def _run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input="", capture_output=True, text=True, timeout=COMMAND_S)
