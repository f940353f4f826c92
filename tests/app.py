"""A real server with its own tmux, started as a user would start it."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from helpers.base.paths import Paths
from terminal.session.dialogs import UNSURE
from terminal.session.ledger import RECORD
from terminal.session.tmux import Tmux
from tests.fakes.agent_home import ROOT, agent_environment
from tests.waiting import free_port, is_listening, until

BASH = "env PS1='$ ' bash --norc --noprofile"
# Writes each byte that it is sent to the file `received`. It asks for bracketed pastes.
RECORDER = r"stty raw -echo; printf '\033[?2004hready'; cat >received"


class App:
    program = ("agent-terminal",)  # what the server is started with

    def __init__(self, folder, model_url="http://127.0.0.1:9"):
        self.config, self.data, self.home = folder / "config", folder / "data", folder / "home"
        self.config.mkdir(parents=True, exist_ok=True)
        self.data.mkdir(exist_ok=True)
        self.log = folder / "server.log"
        self.port = free_port()
        self.env = {
            **agent_environment(self.home, self.config, model_url),
            "SHELL": "/bin/bash",
            "AGENT_TERMINAL_CONFIG_DIR": str(self.config),
            "AGENT_TERMINAL_DATA_DIR": str(self.data),
        }
        (self.home / ".bashrc").write_text("PS1='$ '\n")
        self.socket = Tmux(Paths(self.config, self.data)).socket
        self.process = None
        self.arguments = ()
        self.launcher = ()  # a command to run the server under

    def start(self, *arguments):
        """With no arguments, starts as it did last time."""
        self.arguments = arguments or self.arguments
        command = [*self.launcher, *self.program, "serve", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*command, *self.arguments],
                env=self.env,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.url = next((line.strip() for line in self.process.stdout if "://" in line), None)
        assert self.url, self.log.read_text()
        self.token = self.url.rpartition("=")[2]
        return self

    def run(self, command=BASH):
        return self.start("--agent-command", command)

    def run_agent(self, name):
        self.start("--agent", name)
        self.wait_for_state("idle")
        return self

    def set_options(self, **options):
        (self.data / "options.json").write_text(json.dumps(options))

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def close(self):
        """Ends the server, tmux, and whatever the panes started."""
        if not self.process:
            return
        panes = self.tmux("list-panes", "-a", "-F", "#{pane_pid}").split()
        self.kill()
        processes = []
        for pid in set(panes):
            with suppress(psutil.NoSuchProcess):
                processes += psutil.Process(int(pid)).children(recursive=True)
        self.tmux("kill-server")
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def cli(self, *arguments, stdin=None):
        command = ["agent-terminal", *arguments]
        return subprocess.run(
            command, env=self.env, input=stdin or "", capture_output=True, text=True
        )

    def status(self):
        return json.loads(self.cli("status", "--json").stdout)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def screen(self, window="agent"):
        lines = self.tmux("capture-pane", "-p", "-t", f"=agent-terminal:{window}").split("\n")
        return "\n".join(line.rstrip() for line in lines).rstrip()

    def size(self):
        size = self.tmux(
            "display", "-p", "-t", "=agent-terminal:agent", "#{window_width} #{window_height}"
        )
        return [int(number) for number in size.split()]

    def wait_for(self, text, window="agent"):
        until(lambda: text in self.screen(window), explain=lambda: self.screen(window))

    def request(self, path, method="GET", body=None, headers=None, token=True):
        """(status, headers, body). An iterator as `body` goes chunked, as through ingress."""
        if token:
            path += f"{'&' if '?' in path else '?'}token={self.token}"
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            with suppress(ConnectionError):  # a refusal may come before all of the body has gone
                connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def agent(self):
        return json.loads(self.request("/api/state")[2])["agent"]

    def wait_for_state(self, state):
        until(
            lambda: self.agent()["state"] == state,
            explain=lambda: f"{self.agent()}\n{self.screen()}",
        )

    def prompt(self):
        return ["", "", *re.split("─{10,}", self.screen())][-2]

    def dialog(self, certain=True):
        """Claude Code opens a dialog before its hook has run, so one may be uncertain at first."""

        def fitting():
            dialog = self.agent()["dialog"]
            return dialog and (dialog["request"]["problem"] != UNSURE) == certain and dialog

        return until(fitting, explain=lambda: f"{self.agent()}\n{self.screen()}")

    def keys(self, *keys):
        self.tmux("send-keys", "-t", "=agent-terminal:agent", *keys)

    def paste(self, text):
        self.tmux(
            "set-buffer", "--", text, ";", "paste-buffer", "-p", "-t", "=agent-terminal:agent"
        )

    def resize(self, cols, rows):
        self.tmux("resize-window", "-t", "=agent-terminal:agent", "-x", str(cols), "-y", str(rows))

    def plan_mode(self):
        """Codex refuses this until our tools have started."""
        until(lambda: self.cli("send", "/plan").returncode == 0, explain=self.screen)

    def propose_plan(self, agent, model, plan):
        """Has the agent ask whether to carry out `plan`."""
        if agent == "codex":
            self.plan_mode()
            answer = json.dumps(f"<proposed_plan>\n{plan}\n</proposed_plan>")
            self.cli("send", f"QUOTE {answer}")
            return
        self.cli("send", "CALL EnterPlanMode {}")
        file = Path(until(lambda: re.search(r"/[\w/.-]+/plans/[\w-]+\.md", model.seen()))[0])
        file.parent.mkdir(exist_ok=True)
        file.write_text(plan)
        self.wait_for_state("idle")
        self.cli("send", "CALL ExitPlanMode {}")

    def wait_for_settled_input(self):
        """A kill any sooner leaves the last keys in doubt, and the page holds back what follows."""

        def is_settled(ledger):
            written, settled, _ = RECORD.unpack(ledger.read_bytes())
            return written == settled

        until(lambda: all(map(is_settled, (self.data / "run/input").iterdir())))

    def received(self):
        file = self.config / "received"
        return file.read_bytes() if file.exists() else b""

    def transcript(self):
        return self.request("/api/transcript")[2].decode()


class SlowLink:
    """bench/slowlink.py in front of a port."""

    def __init__(self, target, *arguments):
        self.port = free_port()
        self.command = [
            sys.executable,
            ROOT / "bench/slowlink.py",
            str(self.port),
            str(target),
            *arguments,
        ]
        self.up()

    def up(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)
        until(lambda: is_listening(self.port))

    def down(self):
        self.process.kill()
        self.process.wait()

    def cut(self):
        os.kill(self.process.pid, signal.SIGUSR1)

    def silence(self):
        os.kill(self.process.pid, signal.SIGUSR2)
