"""Drives tasks through a server's API, and writes the prompts that make each agent act."""

import json
from contextlib import suppress

import psutil

from helpers.base.paths import Paths
from helpers.tasks.settings import TaskSettings, save_settings
from tests.fakes.model import writing_prompt
from tests.waiting import until


class Tasks:
    def __init__(self, app):
        self.app, self.paths = app, Paths(app.config, app.data)

    def set(self, **settings):
        save_settings(self.paths, TaskSettings(**settings))

    def call(self, operation, **body):
        status, _, answer = self.app.request(f"/api/tasks/{operation}", "POST", json.dumps(body))
        assert status == 200, answer
        return json.loads(answer)

    def refusal(self, operation, **body):
        status, _, answer = self.app.request(f"/api/tasks/{operation}", "POST", json.dumps(body))
        assert status == 400, answer
        return answer.decode()

    def start(self, prompt, agent="codex"):
        return self.call("start", prompt=prompt, agent=agent)["task_id"]

    def latest(self, task):
        return self.call("get", task_id=task)["exchanges"][-1]

    def ended(self, task, timeout=60):
        until(lambda: self.latest(task)["finished"], timeout, explain=lambda: self.latest(task))
        return self.latest(task)

    def request(self, task):
        def asked():
            exchange = self.latest(task)
            assert not exchange["finished"], exchange
            return exchange["request"]

        return until(asked, 60, explain=lambda: self.latest(task))

    def answer(self, task, approve=True, **more):
        request = self.request(task)
        self.call("answer", request=request["id"], approve=approve, **more)
        return request

    def workers(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if "helpers.tasks.worker" in process.cmdline():
                    ours = process.environ().get("AGENT_TERMINAL_DATA_DIR") == str(self.app.data)
                    found += [process] if ours else []
        return found

    def kill_worker(self):
        for worker in self.workers():
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def writing(agent, file, line):
    """A prompt that makes the agent write `file` with its own editing tool."""
    return writing_prompt(agent, file, f"{line}\n")


def saying(text):
    """A prompt that makes the mock model answer with `text`, which may have several lines."""
    return f"QUOTE {json.dumps(text)}"
