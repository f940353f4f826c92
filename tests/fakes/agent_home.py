"""A fresh HOME in which the project's own agent CLIs talk to the mock model."""

import json
import os
from pathlib import Path

ROOT = Path(__file__).parents[2]
MADE_UP_KEY = "sk-ant-made-up-key-for-the-mock-model"


def agent_environment(home, config, model_url):
    """Prepares `home`, and returns the whole environment for a process that starts an agent."""
    assert os.environ.get("AGENT_TERMINAL_ISOLATED"), "run this through script/isolated"
    (home / ".codex").mkdir(parents=True, exist_ok=True)
    (home / ".codex/config.toml").write_text(f"""
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "{model_url}/v1"
wire_api = "responses"
[projects.{json.dumps(str(config))}]
trust_level = "trusted"
""")
    claude = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [MADE_UP_KEY[-20:]]},
        "projects": {str(config): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(claude))
    return {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "LANG": "C.UTF-8",
        "AGENT_TERMINAL_AGENTS_DIR": str(ROOT / ".tools/agents"),
        "ANTHROPIC_BASE_URL": model_url,
        "ANTHROPIC_API_KEY": MADE_UP_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
