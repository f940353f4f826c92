"""`agent-terminal serve`."""

from pathlib import Path

import click

from helpers.agents.registry import ADAPTERS
from helpers.base.paths import CONFIG_DIR_VARIABLE, DATA_DIR_VARIABLE, Paths
from terminal.cli.startup import start


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8099,
    show_default=True,
    help="0 picks a free one.",
)
@click.option(
    "--config-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar=CONFIG_DIR_VARIABLE,
    help="The folder that the agent works on.  [default: the current one]",
)
@click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    envvar=DATA_DIR_VARIABLE,
    help="Where our own state is kept.  [default: ~/.local/share/agent-terminal]",
)
@click.option("--agent", type=click.Choice(list(ADAPTERS)), help="[default: codex]")
@click.option("--agent-command", metavar="CMD", help="Run this shell command as the agent instead.")
@click.option("--attach-helper", is_flag=True, help="Put the SSH helper into the config folder.")
def serve(
    host: str,
    port: int,
    config_dir: Path | None,
    data_dir: Path | None,
    agent: str | None,
    agent_command: str | None,
    attach_helper: bool,
) -> None:
    """Start the agent in tmux, unless it is running, and serve the page."""
    if agent and agent_command:
        raise click.UsageError("Give --agent or --agent-command, not both.")
    paths = Paths.find(config_dir or Path.cwd(), data_dir)
    start(paths, host, port, agent, agent_command, attach_helper=attach_helper)
    stopped = "The server has stopped. An agent in tmux goes on until `agent-terminal stop`."
    click.echo(stopped, err=True)
