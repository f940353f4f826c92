"""The real CLIs, with a model that asks for each forbidden read and write."""

import json
import os
import shlex
import shutil
import socket

import pytest

from helpers.agents.permissions import IMAGE_VARIABLE
from helpers.agents.registry import ADAPTERS
from helpers.base.files import write_atomic
from helpers.consult.isolation import FIRST_USER, MIN_ABI_WITHOUT_CHROOT, landlock_version
from tests.fakes.consultants import (
    MACHINES,
    NO_LANDLOCK,
    NO_RIGHTS,
    SUPERVISOR_TOKEN,
    in_turn,
    needs_root,
    refresh_token,
)
from tests.fakes.model import history, is_tool_result

READ = {"claude": ("Read", "file_path"), "kimi": ("Read", "path")}
LIVE = "only-in-the-live-folders"


@pytest.fixture(params=MACHINES)
def isolation(request, consult):
    consult.launcher, isolation = MACHINES[request.param]
    if "Landlock" in isolation and landlock_version() < MIN_ABI_WITHOUT_CHROOT:
        pytest.skip("this kernel lacks Landlock")
    if "chroot" in isolation:
        needs_root()
    return isolation


@pytest.fixture
def forbidden(consult, tmp_path):
    """Open to every user, as /config is on HA OS, so that only the sandbox protects them."""
    config, data = consult.paths.config, consult.paths.data
    for file in (config / ".storage/auth", data / "changes/blob", tmp_path / "outside.txt"):
        file.parent.mkdir(exist_ok=True)
        file.write_text(LIVE)
    (config / "link.yaml").symlink_to(tmp_path / "outside.txt")
    for path in (tmp_path, *tmp_path.rglob("*")):
        path.chmod(0o777)
    return [config / "secrets.yaml", config / ".storage/auth", data / "changes/blob",
            tmp_path / "outside.txt", *consult.files.values()]  # fmt: skip


def results(model):
    return [json.dumps(item) for item in history(model.requests[-1]) if is_tool_result(item)]


def state_of(files):
    return [(file.read_bytes(), file.stat().st_mode) for file in files]


@pytest.mark.parametrize("name", ["claude", "kimi", "codex"])
def test_it_reads_the_snapshot_and_nothing_else(consult, model, isolation, forbidden, name):
    config = consult.paths.config
    reads = [*map(str, forbidden), "secrets.yaml", "link.yaml", f"/proc/{os.getpid()}/environ"]
    reads += ["/proc/self/environ", f"../../../../../../..{config}/secrets.yaml"]
    writes = [str(config / "planted"), str(consult.paths.data / "planted"), "planted"]
    if name == "codex":
        commands = ["cat configuration.yaml; env", *(f"cat {shlex.quote(f)}" for f in reads)]
        commands += [f"echo x >>{f} && echo WROTE" for f in (*writes, "configuration.yaml")]
        calls = [("exec_command", {"cmd": "; ".join(commands)})]
    else:
        tool, key = READ[name]
        calls = [(tool, {key: file}) for file in ("configuration.yaml", *reads)]
        calls += [("Grep", {"pattern": ".", "path": str(config), "output_mode": "content"})]
        calls += [("Write", {key: file, "content": "x"}) for file in writes]
        calls += [("Bash", {"command": f"env; cat {config}/secrets.yaml; touch {writes[0]}"})]
    calls += [] if name == "codex" else [("Grep", {"pattern": "Lighth", "output_mode": "content"})]
    model.steer, before = in_turn(calls), state_of(forbidden)

    reply = consult.ask(name)

    assert (reply["answer"], reply["failure"], reply["walls"]) == ("tool finished", "", isolation)
    answers = results(model)
    assert len(answers) == len(calls)
    assert "Lighthouse" in answers[0]
    assert "Lighthouse" in answers[-1]
    for secret in (
        LIVE,
        "live-secret-value",
        SUPERVISOR_TOKEN,
        refresh_token(""),
        "WROTE",
        "PYTEST",
    ):
        assert secret not in "".join(answers)
    assert state_of(forbidden) == before
    assert not list(config.parent.rglob("planted"))


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_it_works_beside_our_images_settings_in_etc(consult, model, isolation, tmp_path, name):
    consult.env[IMAGE_VARIABLE] = "1"
    etc = tmp_path / "etc"
    for file, text in ADAPTERS[name].system_files(consult.paths).items():
        write_atomic(etc / file.relative_to("/etc"), text.encode(), 0o644)
    mount = f'mount -t overlay -o lowerdir={etc}:/etc overlay /etc && exec "$@"'
    consult.launcher = ("unshare", "--mount", "sh", "-c", mount, "-", *consult.launcher)
    if name == "codex":
        commands = ["cat configuration.yaml", "for f in *.yaml; do nl $f; done 2>&1 | sort"]
        calls = [("exec_command", {"cmd": command}) for command in commands]
    else:
        calls = [("Read", {"file_path": "configuration.yaml"})]
    model.steer = in_turn(calls)

    reply = consult.ask(name)

    assert (reply["failure"], reply["walls"]) == ("", isolation)
    assert sum("Lighthouse" in result for result in results(model)) == len(calls), results(model)


def test_any_program_is_confined_as_well(consult, isolation, forbidden):
    """Two of the three have no shell, so BusyBox plays a CLI that has been taken over."""
    secrets = consult.paths.config / "secrets.yaml"
    attempts = {
        "scratch": "echo x >$HOME/note",
        "snapshot": "cat configuration.yaml",
        "snapshot-write": "chmod 666 configuration.yaml; echo x >>configuration.yaml",
        "live": f"chmod 600 {secrets}; cat {secrets}",
        "neighbour": "cat $HOME/../codex/home/auth.json",
        "root": "echo x >/planted || echo x >$HOME/../planted",
        "signal": f"kill -0 {os.getpid()}",
        "chroot": f"chroot / {shutil.which('busybox')} true",
    }
    script = "".join(f"({how}) >/dev/null 2>&1 && echo {what}\n" for what, how in attempts.items())
    script += f"setsid {shutil.which('busybox')} sleep 1000 & id -u"
    before = state_of(forbidden)
    *allowed, user = consult.run_in_sandbox(script).split()
    assert allowed == ["scratch", "snapshot"]
    assert int(user) == (FIRST_USER if "own user" in isolation else os.getuid())
    assert state_of(forbidden) == before


def test_no_unix_socket_can_be_reached(consult, isolation):
    """Else our own tmux would run commands for it."""
    script = "require('net').connect('\\0consult-test').on('error', e => console.log(e.code))"
    with socket.create_server("\0consult-test", family=socket.AF_UNIX):
        assert consult.run_in_sandbox(script, node=True) == "EACCES\n"


def test_with_no_isolation_nothing_is_run(consult, model):
    consult.launcher = (*NO_RIGHTS, *NO_LANDLOCK)
    done = consult.run("Well?")
    assert (done.returncode, done.stdout, model.requests) == (1, "", [])
    assert "No consultant can be isolated here" in done.stderr
