"""The agents that can run a task. Apart from `registry`, which every hook has to import."""

from helpers.agents.claude_headless import ClaudeDriver
from helpers.agents.codex_headless import CodexDriver
from helpers.agents.headless import Driver

DRIVERS: dict[str, type[Driver]] = {"codex": CodexDriver, "claude": ClaudeDriver}
