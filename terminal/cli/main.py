"""The `agent-terminal` entry point. Each subcommand is imported only when it is wanted."""

from importlib import import_module

import click

from helpers.cli.common import Group

SUBCOMMANDS = {  # name: the module that holds a click command of that name
    "serve": "terminal.cli.serve",
    "status": "terminal.cli.session",
    "attach": "terminal.cli.session",
    "shell": "terminal.cli.session",
    "send": "terminal.cli.session",
    "capture": "terminal.cli.session",
    "restart": "terminal.cli.session",
    "stop": "terminal.cli.session",
    "transcript": "terminal.cli.transcript",
    "briefing": "helpers.cli.briefing",
    "mcp": "helpers.cli.mcp",
    "changes": "helpers.cli.changes",
    "task": "terminal.cli.task",
    "login": "terminal.cli.login",
    "doctor": "helpers.cli.doctor",
    "install-agent": "helpers.cli.agents",
    "update-agent": "helpers.cli.agents",
    "start-container": "terminal.cli.container",
}


class LazyGroup(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module = import_module(SUBCOMMANDS[cmd_name])
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(cls=LazyGroup)
@click.version_option(package_name="agent-terminal")
def main() -> None:
    """Keep an AI coding agent running in tmux, and reach it from a browser or over SSH.

    AGENT_TERMINAL_CONFIG_DIR is the folder that the agent works on (default: the session's).
    AGENT_TERMINAL_DATA_DIR holds our own state (default: ~/.local/share/agent-terminal).
    """
