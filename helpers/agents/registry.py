"""The agents that can run in the terminal."""

from helpers.agents.adapter import Adapter, Cli
from helpers.agents.claude import Claude
from helpers.agents.codex import Codex
from helpers.agents.kimi import Kimi

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in (Codex(), Claude())}
CLIS: dict[str, Cli] = {**ADAPTERS, Kimi.name: Kimi()}  # all that can be installed and signed in
