"""Carries out one exchange: the prompt, its approvals, and Change Desk's checkpoint and check."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

from helpers.agents.events import ToolCall, TurnBegan, TurnEnded
from helpers.agents.headless import Ask, Finished, Ready, Setup, Step, Usage
from helpers.agents.install import find_program
from helpers.agents.registry import drivers
from helpers.approvals.build import build_request
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.text import cut
from helpers.changes.hooks import after_turn, before_turn
from helpers.secrets.redactor import Redactor
from helpers.tasks.answers import DASHBOARD_HINT, INSTRUCTIONS
from helpers.tasks.process import AgentProcess
from helpers.tasks.records import Activity, Exchange, Request, Task
from helpers.tasks.settings import ModelChoice, load_settings
from helpers.tasks.store import changing, open_store
from helpers.tasks.usage import note_usage
from helpers.uploads.attachments import LIST_VARIABLE, list_file

LIMIT_S = 3_600  # not counting the wait for approvals
START_S = 120
LOOK_S = 0.2  # how often it looks for an answer, or a wish to cancel
MAX_STEPS, MAX_STEP = 100, 500


class CancelledError(UserError):
    pass


class Run:
    def __init__(self, paths: Paths, task: Task, exchange: Exchange) -> None:
        self.paths, self.task, self.number = paths, task, exchange.number
        self.was_sent_back = False
        self._settings = load_settings(paths)
        self._deadline = time.monotonic() + START_S
        self._looked = 0.0
        choice = self._settings.agents.get(task.agent, ModelChoice())
        hint = DASHBOARD_HINT if options_or_defaults(paths).dashboard_check else ""
        setup = Setup(task.session, INSTRUCTIONS + hint, choice.model, choice.effort)
        self._driver = drivers()[task.agent](setup, lambda message: self._process.write(message))

    def converse(self, prompt: str) -> str:
        """Carry out the prompt, and return the agent's last message."""
        paths, driver, agent = self.paths, self._driver, self.task.agent
        if not (program := find_program(paths, driver.adapter)):
            raise UserError(f"{driver.adapter.label} is not installed.")
        variables = {
            **driver.adapter.environment,
            LIST_VARIABLE: str(list_file(paths, self.number)),
        }
        with AgentProcess(paths, [program, *driver.arguments(paths)], variables) as self._process:
            driver.greet()
            session = self._follow()
            if self.task.session not in ("", session):
                raise UserError(f"{driver.adapter.label} did not resume the task's conversation.")
            with open_store(paths, write=True) as store:
                store.set_session(self.task.task_id, session)
            self._deadline = time.monotonic() + LIMIT_S
            # Called here and not as hooks: an agent would go on past a checkpoint that failed.
            before_turn(paths, agent, TurnBegan(session, prompt))
            driver.prompt(prompt)
            said = self._follow()
            if complaint := after_turn(paths, TurnEnded(session)):
                self.was_sent_back = True
                self._record(Step("note", "The check found new problems. The agent was told."))
                driver.prompt(complaint)
                said = self._follow()
                after_turn(paths, TurnEnded(session, was_sent_back=True))
            return said

    def _follow(self) -> str:
        """Follow the agent. Return its session's id once it is ready, or its last message."""
        while True:
            if time.monotonic() > self._deadline:
                raise UserError("The agent took too long, and was stopped.")
            if time.monotonic() - self._looked > LOOK_S:
                self._look()
            message = self._process.read(LOOK_S)
            for event in self._driver.read(message) if message else ():
                match event:
                    case Finished(text, True):
                        raise UserError(text or "The agent failed, and did not say why.")
                    case Ready(text) | Finished(text):
                        return text
                    case Step():
                        self._record(event)
                    case Usage():
                        with suppress(OSError):
                            note_usage(self.paths, self.task.agent, event)
                    case Ask(call, answer):
                        answer(*self._ask(call))

    def _look(self) -> Exchange:
        self._looked = time.monotonic()
        with open_store(self.paths) as store:
            exchange = store.exchange(self.number)
        if exchange.stopping:
            raise CancelledError("Cancelled.")
        return exchange

    def _ask(self, call: ToolCall) -> tuple[bool, str]:
        """Wait for someone to answer. Return whether they approved, and their message."""
        content = build_request(self.paths, call, masker(self.paths))
        if content.problem:
            return self._close_request(False, f"Denied. {content.problem}"), ""
        began, expires = time.monotonic(), time.time() + self._settings.approval_seconds
        with changing(self.paths, self.number) as exchange:
            key = os.urandom(8).hex()
            exchange.request = Request(key, content.as_text(), expires, content=content)
        while True:
            is_over = time.time() >= expires or self._process.has_ended()
            request = self._look().request
            approved = request.approved if request else None
            if approved is not None or is_over:
                break
            time.sleep(LOOK_S)
        self._deadline += time.monotonic() - began
        notes = {True: "Approved.", False: "Denied.", None: "Denied: nobody answered in time."}
        return self._close_request(
            bool(approved), notes[approved]
        ), request.message if request else ""

    def _close_request(self, approved: bool, note: str) -> bool:
        with changing(self.paths, self.number) as exchange:
            exchange.request = None
            exchange.denied += not approved
        self._record(Step("note", note))
        return approved

    def _record(self, step: Step) -> None:
        text = mask(self.paths, step.text).strip()
        if step.kind == "thought":
            text = text.partition("\n")[0].strip("*# ")  # its headline
        with changing(self.paths, self.number) as exchange:
            steps = [*exchange.activity, Activity(step.kind, cut(text, MAX_STEP))]
            exchange.activity = steps[-MAX_STEPS:]


def masker(paths: Paths) -> Callable[[str], str]:
    """Return what masks the secrets as they are now: the task itself may have added one."""
    redactor = Redactor.for_home(paths)
    return lambda text: redactor.mask(text.encode(errors="replace").decode())


def mask(paths: Paths, text: str) -> str:
    return masker(paths)(text)
