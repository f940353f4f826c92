"""The agents that we support. This is the one place in which an agent is registered.

The guard imports this on every tool call, so what only tasks and consultations need loads lazily.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from helpers.agents.adapter import Adapter, Cli
from helpers.agents.claude import Claude
from helpers.agents.codex import Codex
from helpers.agents.kimi import Kimi

if TYPE_CHECKING:
    from helpers.agents.consultant import Consultant
    from helpers.agents.headless import Driver


class Roles(NamedTuple):
    """What an agent can do outside the terminal."""

    consultant: "Consultant"
    driver: "type[Driver] | None" = None  # runs tasks


class Descriptor(NamedTuple):
    cli: Cli  # an `Adapter` if it can run in the terminal
    load_roles: Callable[[], Roles]


def _codex_roles() -> Roles:
    from helpers.agents import codex_headless, consultants

    return Roles(consultants.CodexConsultant(), codex_headless.CodexDriver)


def _claude_roles() -> Roles:
    from helpers.agents import claude_headless, consultants

    return Roles(consultants.ClaudeConsultant(), claude_headless.ClaudeDriver)


def _kimi_roles() -> Roles:
    from helpers.agents import consultants

    return Roles(consultants.KimiConsultant())


AGENTS = (
    Descriptor(Codex(), _codex_roles),
    Descriptor(Claude(), _claude_roles),
    Descriptor(Kimi(), _kimi_roles),
)
CLIS = {agent.cli.name: agent.cli for agent in AGENTS}
ADAPTERS = {name: cli for name, cli in CLIS.items() if isinstance(cli, Adapter)}


def drivers() -> "dict[str, type[Driver]]":
    """Return the headless drivers, by their agents' names."""
    return {agent.cli.name: driver for agent in AGENTS if (driver := agent.load_roles().driver)}


def consultants() -> "dict[str, Consultant]":
    """Return the consultants by name, in the order of their vendors' names."""
    found = (agent.load_roles().consultant for agent in AGENTS)
    return {one.cli.name: one for one in sorted(found, key=lambda one: one.vendor)}
