"""Hooks get the same answer from the hook server and, whatever befalls that, without it."""

import json
import shlex
import signal
import subprocess

import psutil
import pytest

from helpers.agents.permissions import guard_command
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from helpers.secrets.redactor import MASK
from terminal.session.gate_lock import gate_lock
from terminal.session.hooks import hook_commands
from tests.waiting import until

TOKEN = "only-in-the-agents-environment-81"


@pytest.fixture
def running(app):
    (app.config / "secrets.yaml").write_text("wifi_password: correct-horse-41\n")
    return app.run()


def masked(app, *, may_fall_back):
    """Return the guard's reply to a megabyte of output; empty if it would have had to fall back."""
    event = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "cwd": str(app.config)}
    output = f"correct-horse-41 {TOKEN}\n" + "é\0\0 日本\n" * 100_000
    event |= {"tool_input": {"command": "env"}, "tool_response": output}
    command = shlex.split(guard_command(Paths(app.config, app.data), "claude"))
    return subprocess.run(
        command if may_fall_back else [*command[:3], "true"],
        input=json.dumps(event, ensure_ascii=False).encode(),
        env=app.env | {"OTHER_TOKEN": TOKEN},
        stdout=subprocess.PIPE,
    ).stdout.decode()


def hook_servers(app):
    children = psutil.Process(app.process.pid).children()
    return [child for child in children if "terminal.hook_server" in child.cmdline()]


def test_output_is_masked_whether_the_server_works_hangs_or_is_dead(running):
    reply = until(lambda: masked(running, may_fall_back=False))
    assert f"{MASK} {MASK}" in reply
    (hook_server,) = hook_servers(running)
    hook_server.send_signal(signal.SIGSTOP)
    assert masked(running, may_fall_back=True) == reply
    hook_server.kill()
    assert until(lambda: masked(running, may_fall_back=False)) == reply

    (hook_server,) = hook_servers(running)
    running.kill()
    until(lambda: not hook_server.is_running() or hook_server.status() == psutil.STATUS_ZOMBIE)
    assert masked(running, may_fall_back=False) == ""
    assert masked(running, may_fall_back=True) == reply


def test_a_hook_whose_worker_is_killed_is_done_again(running):
    paths = Paths(running.config, running.data)
    until(lambda: masked(running, may_fall_back=False))
    (hook_server,) = hook_servers(running)
    until(lambda: not hook_server.children())
    command = hook_commands(paths, ADAPTERS["codex"])["Stop"]
    (paths.run / "tool-calls").touch()
    with gate_lock(paths):  # the hook waits for this
        hook = subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, env=running.env)
        hook.stdin.write(b'{"hook_event_name": "Stop"}')
        hook.stdin.close()
        until((paths.run / "tool-ends.mark").exists)
        for worker in hook_server.children():
            worker.kill()
    assert hook.wait() == 0
    assert not (paths.run / "tool-calls").exists()

    bad = subprocess.run(command, shell=True, input=b"{", env=running.env, capture_output=True)
    assert bad.returncode == 1
    assert bad.stderr.startswith(b"Agent Terminal: ")
