import os
import signal
import subprocess

import psutil
import pytest
from ptyprocess import PtyProcess

from tests.app import BASH, App
from tests.client import Client
from tests.waiting import until


def test_send_capture_status_and_stop_work_without_the_server(app):
    app.run()
    assert app.status()["server_pid"] == app.process.pid
    app.kill()
    app.wait_for("$")
    assert app.cli("send", "-", stdin="seq 500; printf '%0300d\\n' 7").returncode == 0
    app.wait_for("007")
    until(lambda: app.cli("capture", "3").stdout == f"500\n{'7'.zfill(300)}\n$\n")
    assert app.cli("send", ",, echo $((6*7)); exit 3").stdout == "42\n[exit code 3]\n"
    report = app.status()
    assert (report["running"], report["server_pid"]) == (True, None)

    app.start()
    assert app.cli("stop").returncode == 0
    assert app.process.wait() == 0
    until(lambda: not psutil.pid_exists(report["agent"]["pid"]))
    assert app.cli("status").returncode == 3
    for command in (["send", "x"], ["capture"], ["attach"]):
        assert "is not running" in app.cli(*command).stderr


def test_attach_and_shell_join_the_session_with_tmuxs_own_mouse(app):
    app.run("echo the-agent; cat")
    browser = Client(app)
    browser.wait_for(b"the-agent")
    assert "ssh -t" in app.cli("attach").stderr
    environment = {**app.env, "TERM": "xterm-256color", "TMUX": "/the/users/own,1,0"}
    for verb, keys, expected in [
        ("attach", b"", b"the-agent"),
        ("shell", b"pwd\r", bytes(app.config)),
    ]:
        terminal = PtyProcess.spawn(["agent-terminal", verb], env=environment, dimensions=(30, 200))
        output = terminal.read()
        terminal.write(keys)
        while expected not in output or b"\x1b[?1006h" not in output:
            output += terminal.read()
        terminal.write(b"\x02d")
        while b"[detached" not in output:
            output += terminal.read()
        assert terminal.wait() == 0
    assert b"\x1b[?1006h" not in browser.output
    assert app.tmux("list-clients", "-F", "#W").split() == ["agent"]


def test_tmux_survives_a_slow_detach_and_drops_only_the_leavers_session(app):
    app.run("echo the-agent; cat")
    app.wait_for("the-agent")
    app.tmux("new-session", "-d", "-s", "the-users-own")
    agent = app.status()["agent"]["pid"]
    terminal = PtyProcess.spawn(["agent-terminal", "attach"], env={**app.env, "TERM": "xterm"})
    client = until(lambda: app.tmux("list-clients", "-F", "#{client_name}").strip())
    terminal.kill(signal.SIGSTOP)  # told to leave, it stays while other clients come and go
    app.tmux("detach-client", "-t", client)
    assert app.status()["agent"]["pid"] == agent
    terminal.kill(signal.SIGCONT)
    assert terminal.wait() == 0
    remaining = ["agent-terminal", "the-users-own"]
    until(lambda: app.tmux("list-sessions", "-F", "#S").split() == remaining)
    assert app.status()["agent"]["pid"] == agent


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "is already using"),
        (["--data-dir", "other"], "Address already in use"),
        (["--config-dir", "absent"], "does not exist"),
        (["--data-dir", "/proc/no"], "/proc/no"),
    ],
)
def test_serve_says_why_it_cannot_start(app, tmp_path, arguments, cause):
    app.run()
    command = ["agent-terminal", "serve", "--port", str(app.port), *arguments]
    result = subprocess.run(command, env=app.env, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode
    assert cause in result.stderr
    assert "Traceback" not in result.stderr


def test_serve_refuses_an_old_tmux(app, tmp_path):
    (tmp_path / "tmux").write_text("#!/bin/sh\necho tmux 3.2a\n")
    (tmp_path / "tmux").chmod(0o755)
    app.env["PATH"] = f"{tmp_path}:{app.env['PATH']}"
    assert "Install tmux 3.3 or newer" in app.cli("serve", "--port", str(app.port)).stderr


def test_odd_folders_and_corrupt_state_do_not_stop_it(tmp_path):
    app = App(tmp_path / ("it's #{odd} 100% ü;" + "x" * 80))
    (app.config / "helpers.py").write_text("raise SystemExit('shadowed')")
    (app.data / "options.json").write_text('{"history_limit": "many"}')
    (app.data / "session").mkdir()
    (app.data / "session/choice.json").write_text('{"format": 1, "val')
    try:
        app.run(f"pwd -P; {BASH}")
        until(lambda: str(app.config) in app.cli("capture").stdout)
        assert "history_limit" in Client(app).expect("hello")["state"]["problem"]
        assert app.cli("send", ",,ls").stdout == "helpers.py\n[exit code 0]\n"
        app.cli("send", "agent-terminal status | head -1")
        until(lambda: "Agent: " in app.transcript(), explain=app.screen)
    finally:
        app.close()
        os.unlink(app.socket)


def test_a_session_keeps_to_its_folder(app, tmp_path):
    app.run()
    app.kill()
    del app.env["AGENT_TERMINAL_CONFIG_DIR"]
    assert app.cli("send", ",,pwd").stdout.startswith(f"{app.config}\n")
    elsewhere = app.cli("serve", "--port", "0", "--config-dir", tmp_path)
    assert f"still working on {app.config}" in elsewhere.stderr
