"""The real agents, started with the adapters' flags, against a real Core."""

import json
import subprocess

import pytest

from helpers.agents.install import find_program
from helpers.agents.registry import ADAPTERS
from helpers.house.agents_file import install_block
from tests.fakes.agent_home import agent_environment

BOTH = pytest.mark.parametrize("agent", ["codex", "claude"])


@pytest.fixture
def ask(agent, paths, tmp_path, model, real_core, monkeypatch):
    """Runs one headless turn, in which nobody is there to approve anything."""
    environment = agent_environment(tmp_path / "home", paths.config, model.url)
    environment |= real_core.environment() | paths.environment()
    monkeypatch.setenv("AGENT_TERMINAL_AGENTS_DIR", environment["AGENT_TERMINAL_AGENTS_DIR"])

    def run(prompt):
        adapter = ADAPTERS[agent]
        flags = adapter.arguments(paths, {"Stop": "true"}, None)
        assert real_core.token not in " ".join(flags)
        codex = ["--config=analytics.enabled=false", "exec", "--skip-git-repo-check"]
        headless = codex if agent == "codex" else ["-p"]
        done = subprocess.run(
            [find_program(paths, adapter), *flags, *headless, prompt],
            env=environment,
            cwd=paths.config,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.dumps(model.turns()[-1], ensure_ascii=False)

    return run


def call(agent, tool, **arguments):
    prefix = "mcp__agent_terminal." if agent == "codex" else "mcp__agent-terminal__"
    return f"CALL {prefix}{tool} {json.dumps(arguments)}"


@BOTH
def test_it_reads_agents_md_and_the_house_unasked(agent, ask, paths):
    (paths.config / "configuration.yaml").touch()
    (paths.config / "AGENTS.md").write_text("The cat is called Mirabel.\n")
    (paths.config / "CLAUDE.md").write_text("With this file, Claude would skip the other.\n")
    install_block(paths)
    seen = ask(call(agent, "get_state", entity_id="light.bed_light"))
    assert "Bed Light" in seen
    assert seen.count("Mirabel") == seen.count("Never guess an entity id") == 1


@BOTH
def test_a_change_needs_approval(agent, ask, paths):
    seen = ask(call(agent, "call_service", domain="light", service="reload"))
    assert "approval" in seen or "permissions to use" in seen
    assert not (paths.logs / "actions.jsonl").exists()


@BOTH
def test_it_can_be_turned_off_for_one_agent(agent, paths):
    paths.data.mkdir()
    (paths.data / "options.json").write_text(json.dumps({f"{agent}_mcp": False}))
    for name, adapter in ADAPTERS.items():
        registered = "helpers.mcp_server" in " ".join(
            adapter.arguments(paths, {"Stop": "true"}, None)
        )
        assert registered == (name != agent)
