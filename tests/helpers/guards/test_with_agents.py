"""The real agents, in a container that may make no namespaces."""

import json
import re
import subprocess

import pytest

from helpers.secrets.redactor import MASK
from tests.client import Client
from tests.fakes.model import asking_prompt, history, is_tool_result
from tests.waiting import until

PASSWORD, TOKEN = "made-up-wifi-password", "made-up-refresh-token-0815"
SECRETS = f"wifi_password: {PASSWORD}\nport: 80\n"
both = pytest.mark.parametrize("name", ["codex", "claude"])
anywhere = pytest.mark.parametrize("place", ["container", "app"])


class Driver:
    def __init__(self, app, model, name, **options):
        self.app, self.model, self.name = app, model, name
        (app.config / "secrets.yaml").write_text(SECRETS)
        (app.config / ".storage").mkdir()
        (app.config / ".storage/auth").write_text(json.dumps({"data": {"token": TOKEN}}))
        app.set_options(agent=name, codex_mcp=False, claude_mcp=False, **options)
        self.client = Client(app.run_agent(name))

    def unasked(self, prompt):
        """Returns what the model was told."""
        before = self._results()
        assert self.client.deliver(prompt)["outcome"] == "delivered"
        return self._result_after(before)

    def asked(self, prompt, approve=True, meanwhile=lambda: None):
        before = self._results()
        assert self.client.deliver(prompt)["outcome"] == "delivered"
        self.app.dialog()
        assert len(self._results()) == len(before)
        meanwhile()
        answered = set()

        def is_settled():
            """Claude's dialog shows before its hook has run, and gets a new id when that has."""
            if (dialog := self.app.agent()["dialog"]) and dialog["id"] not in answered:
                answered.add(dialog["id"])
                self.client.send(type="answer", dialog=dialog["id"], approve=approve)
            return not dialog

        until(is_settled, explain=self.app.screen)
        return self._result_after(before) if approve else self.app.wait_for_state("idle")

    def write(self, name, line, workdir="."):
        if self.name == "claude":
            path = str(self.app.config / workdir / name)
            return f"CALL Write {json.dumps({'file_path': path, 'content': f'{line}{chr(10)}'})}"
        return self._patch(f"*** Add File: {name}\n+{line}", workdir)

    def replace(self, name, old, new):
        if self.name == "claude":
            edit = {"file_path": str(self.app.config / name), "old_string": old, "new_string": new}
            return f"CALL Edit {json.dumps(edit)}"
        return self._patch(f"*** Update File: {name}\n@@\n-{old}\n+{new}", ".")

    def read(self, name):
        call = f"CALL Read {json.dumps({'file_path': str(self.app.config / name)})}"
        return call if self.name == "claude" else f"RUN cat {name}"

    def _patch(self, body, workdir):
        command = f"apply_patch <<'END'\n*** Begin Patch\n{body}\n*** End Patch\nEND"
        return f"CALL exec_command {json.dumps({'cmd': command, 'workdir': workdir})}"

    def _results(self):
        turns = self.model.turns()
        return list(filter(is_tool_result, history(turns[-1]))) if turns else []

    def _result_after(self, before):
        until(lambda: len(self._results()) > len(before), explain=self.app.screen)
        self.app.wait_for_state("idle")
        return json.dumps(self._results()[-1])


@both
def test_by_default_reads_run_masked_and_all_else_asks_once(container, model, name):
    agent, secrets = Driver(container, model, name), container.config / "secrets.yaml"
    assert container.inside("unshare", "--user", "true").returncode

    assert f"wifi_password: {MASK}" in agent.unasked(agent.read("secrets.yaml"))
    assert f"wifi_password: {MASK}" in agent.unasked("RUN cat secrets.yaml no-such-file")
    assert "destroy" in agent.unasked(agent.write("secrets.yaml", f"wifi_password: {MASK}"))
    assert secrets.read_text() == SECRETS
    agent.asked(agent.replace("secrets.yaml", "port: 80", "port: 81"))
    assert secrets.read_text() == SECRETS.replace("80", "81")
    assert MASK in agent.asked("RUN grep -r token .")
    agent.asked("RUN touch denied", approve=False)

    assert not (container.config / "denied").exists()
    assert PASSWORD not in model.seen()
    assert TOKEN not in model.seen()


@both
def test_auto_edits_ordinary_files_and_asks_for_the_rest(container, model, name):
    agent = Driver(container, model, name, permission_mode="auto")
    agent.unasked(agent.write("lights.yaml", "a: 1"))
    assert (container.config / "lights.yaml").read_text() == "a: 1\n"
    if name == "codex":
        assert "absolute paths" in agent.unasked(agent.write("sly", "x", workdir=".storage"))
    agent.asked(agent.write("agent-terminal-startup.sh", "true"), approve=False)
    assert not (container.config / "agent-terminal-startup.sh").exists()


@both
def test_full_asks_nothing_even_as_root(container, model, name):
    agent = Driver(container, model, name, permission_mode="full")
    assert MASK in agent.unasked("RUN touch made; cat .storage/auth")
    assert (container.config / "made").exists()


@both
@anywhere
def test_no_mode_lets_a_commit_carry_secrets(request, place, model, name):
    app = request.getfixturevalue(place)
    subprocess.run(["git", "init", "-q", app.config], check=True)
    agent = Driver(app, model, name, permission_mode="full")
    said = agent.unasked("RUN git add -A && git -c user.name=a -c user.email=a commit -m all")
    assert all(word in said for word in ("stopped", "secrets.yaml", ".storage/auth", "gitignore"))
    assert "Refused" in agent.unasked("RUN git push --no-verify origin main")
    assert not subprocess.check_output(["git", "-C", app.config, "rev-list", "--all"])


@anywhere
def test_a_command_that_is_still_running_is_masked_too(request, place, model):
    agent = Driver(request.getfixturevalue(place), model, "codex", permission_mode="full")
    slow = {"cmd": "cat secrets.yaml; sleep 1", "yield_time_ms": 250}
    for call in (slow, slow | {"timeout_ms": 700}):
        said = agent.unasked(f"CALL exec_command {json.dumps(call)}")
        if running := re.search(r"running with session ID (\d+)", said):
            said = agent.unasked(f'CALL write_stdin {{"session_id": {running[1]}}}')
        assert MASK in said
    assert PASSWORD not in model.seen()


def test_outside_the_addon_codex_reads_no_sign_in_unasked(app, model):
    (app.home / "sign-in").write_text("made up, and of no known shape")
    agent = Driver(app, model, "codex")
    for command in ("cat ~/sign-in", "cat .storage/auth"):
        assert "require_escalated" in agent.unasked(f"RUN {command}")
    assert "no known shape" not in model.seen()
    assert "no known shape" in agent.asked(asking_prompt("codex", "cat ~/sign-in"))


@both
def test_outside_the_addon_it_holds_with_no_settings_written(app, model, name):
    agent = Driver(app, model, name)
    assert MASK in agent.unasked("RUN cat secrets.yaml no-such-file")
    agent.asked(agent.write("lights.yaml", "a: 1"))
    assert (app.config / "lights.yaml").exists()
    assert PASSWORD not in model.seen()
    settings = [app.home / ".codex/config.toml", *app.home.glob(".claude/settings*")]
    assert not any("guards" in file.read_text() for file in settings)


def test_it_holds_in_code_mode_whatever_the_users_own_settings_say(container, model):
    settings = container.home / ".codex/config.toml"
    own = 'approval_policy = "never"\nfeatures.hooks = false\nhooks.PostToolUse = []'
    settings.write_text(settings.read_text().replace('model = "mock"', own))
    agent = Driver(container, model, "codex")

    def script(command):
        return f"CALL exec text(await tools.exec_command({json.dumps({'cmd': command})}))"

    assert MASK in agent.unasked(script("cat secrets.yaml"))
    agent.asked(script("touch approved"))
    assert (container.config / "approved").exists()
    assert PASSWORD not in model.seen()


def test_codex_finds_our_commands_although_its_login_shell_resets_the_path(app, model):
    assert "Usage: ha-api" in Driver(app, model, "codex").unasked("RUN ha-api --help")
