"""The agents that can run in the terminal."""

from helpers.agents.adapter import Adapter
from helpers.agents.claude import Claude
from helpers.agents.codex import Codex

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in (Codex(), Claude())}
