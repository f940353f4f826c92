"""What each mode makes of edits, and of the mask."""

import pytest

from helpers.agents.registry import ADAPTERS
from helpers.guards.call import GuardedCall
from helpers.guards.policy import decide
from helpers.secrets.redactor import MASK


def decision(home, agent, mode, tool, **fields):
    return decide(
        mode, GuardedCall(home, ADAPTERS[agent].read_call(tool, fields, str(home.config)))
    )[0]


def patch(*headers):
    return "\n".join(["*** Begin Patch", *headers, "+x", "*** End Patch"])


def test_auto_lets_only_ordinary_files_be_edited(home):
    closed = ["agent-terminal-attach", "agent-terminal-startup.sh", ".storage/lovelace", "../x"]
    closed += [".codex/config.toml", ".claude/settings.json", ".mcp.json", ".git/config"]
    closed += ["innocent.yaml.link", "packages/../.storage/x", "/etc/codex/config.toml"]
    for name in ("packages/new.yaml", *closed):
        found = [
            decision(home, "claude", "auto", "Write", file_path=str(home.config / name)),
            decision(home, "codex", "auto", "apply_patch", command=patch(f"*** Add File: {name}")),
            decision(
                home,
                "codex",
                "auto",
                "apply_patch",
                command=patch("*** Update File: a.yaml", f"  *** Move to: {name} "),
            ),
        ]
        assert [verdict == "allow" for verdict in found] == [name not in closed] * 3, name
    assert decision(home, "codex", "auto", "Bash", command="touch x") == "ask"


@pytest.mark.parametrize("mode", ["ask", "auto", "full"])
def test_no_mode_writes_the_mask(home, mode):
    assert decision(home, "claude", mode, "Write", file_path="a", content=MASK) == "deny"
    assert decision(home, "codex", mode, "Bash", command=f"echo '{MASK}' >a") == "deny"
    assert decision(home, "claude", mode, "mcp__x__save", config={"a": MASK}) == "deny"
    assert decision(home, "codex", mode, "Bash", command=f"rg -F '{MASK}'") == "allow"


def test_our_own_saving_tools_may_be_given_the_mask(home):
    body = f"""{{"type": "lovelace/config/save", "config": {{"a": "{MASK}"}}}}"""
    saves = [f"ha-cli ws '{body}'", f"ha-cli ws @- <<'END'\n{body}\nEND"]
    for command in saves:
        assert decision(home, "codex", "full", "Bash", command=command) == "allow"
        for more in (f"; echo '{MASK}' >a", f"\necho '{MASK}' >a\nEND", " >a"):
            assert decision(home, "codex", "full", "Bash", command=command + more) == "deny"
    assert decision(home, "claude", "ask", "mcp__agent-terminal__set_script", a=MASK) == "leave"


def test_what_cannot_be_judged_asks(home):
    assert decision(home, "claude", "auto", "Write", file_path="a\0b") == "ask"
    assert decision(home, "claude", "ask", "Grep", pattern="token") == "ask"
    assert decision(home, "claude", "ask", "Grep", pattern="token", glob="*.yaml") == "allow"
    assert decision(home, "claude", "full", "AskUserQuestion") == "leave"
