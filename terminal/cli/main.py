"""The `agent-terminal` entry point. Each subcommand is imported only when it is wanted."""

from importlib import import_module

import click

from helpers.cli.common import Group

SUBCOMMANDS = {  # name: the module that holds a click command of that name, and its line in --help
    "serve": ("terminal.cli.serve", "Start the agent in tmux, and serve the page."),
    "status": ("terminal.cli.session", "Say what is running."),
    "attach": ("terminal.cli.session", "Show the agent in this terminal."),
    "shell": ("terminal.cli.session", "Show the session's shell in this terminal."),
    "send": ("terminal.cli.session", "Submit a prompt to the agent."),
    "capture": ("terminal.cli.session", "Print what the agent has shown."),
    "restart": ("terminal.cli.session", "End the agent and start it again."),
    "stop": ("terminal.cli.session", "Stop the server, the agent and the shells."),
    "transcript": ("terminal.cli.transcript", "Print the transcript, with secrets masked."),
    "briefing": ("helpers.cli.briefing", "Print the agent's map of its tools and this house."),
    "savings": ("helpers.cli.savings", "Say how much shorter our commands' output has been."),
    "mcp": ("helpers.cli.mcp", "Offer Home Assistant's tools as an MCP server."),
    "changes": ("helpers.cli.changes", "See, check and undo changes to the config folder."),
    "task": ("terminal.cli.task", "Run the agent in the background."),
    "login": ("terminal.cli.login", "Sign an agent in or out."),
    "doctor": ("helpers.cli.doctor", "Check the machine, the agents and their protection."),
    "install-agent": ("helpers.cli.agents", "Install the tested version of an agent."),
    "update-agent": ("helpers.cli.agents", "Move an agent to another version."),
    "start-container": ("terminal.cli.container", ""),  # not listed
}


class LazyGroup(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module = import_module(SUBCOMMANDS[cmd_name][0])
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in SUBCOMMANDS.items() if line])


@click.group(cls=LazyGroup)
@click.version_option(package_name="agent-terminal")
def main() -> None:
    """Keep an AI coding agent running in tmux, and reach it from a browser or over SSH.

    AGENT_TERMINAL_CONFIG_DIR is the folder that the agent works on (default: the session's).
    AGENT_TERMINAL_DATA_DIR holds our own state (default: ~/.local/share/agent-terminal).
    """
