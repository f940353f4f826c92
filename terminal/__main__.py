"""`python -m terminal` is `agent-terminal`, wherever the environment's scripts are."""

from terminal.cli.main import main

main(prog_name="agent-terminal")
