import json

SECRET = "made-up-token-that-must-not-show"


def findings(done):
    return {(each["level"], each["subject"]): each["text"] for each in json.loads(done.stdout)}


def test_it_rehearses_the_guard_and_notices_when_that_is_gone(container):
    container.set_options(auto_launch=False)
    container.env |= {"HA_URL": f"http://127.0.0.1:9/{SECRET}", "HA_TOKEN": SECRET}
    container.start()
    container.inside("rm", "/etc/claude-code/managed-settings.json")
    done = container.inside("agent-terminal", "doctor", "--json")
    found = findings(done)
    assert ("ok", "Codex hooks") in found
    assert "secret" in found["fail", "Claude Code hooks"]
    assert "Cannot reach" in found["fail", "Home Assistant"]
    assert (done.returncode, SECRET in done.stdout) == (1, False)


def test_outside_the_addon_it_names_what_is_missing(container, model):
    container.set_options(auto_launch=False)
    container.start()
    agents = container.data / "only-codex"
    agents.mkdir()
    (agents / "codex").symlink_to(f"{container.env['AGENT_TERMINAL_AGENTS_DIR']}/codex")
    outside = ["env", "-u", "AGENT_TERMINAL_IMAGE", f"AGENT_TERMINAL_AGENTS_DIR={agents}"]
    container.inside("rm", "-r", "/etc/codex")
    found = findings(container.inside(*outside, "agent-terminal", "doctor", "--json"))
    assert "namespaces are denied" in found["fail", "Codex sandbox"]
    assert ("warn", "Guard") in found
    host = model.url.removeprefix("http://")  # the provider in Codex's own settings
    assert found["ok", "Codex sign-in"] == f"Uses {host}"
    assert found["ok", "Codex API"] == f"{host} answers."
