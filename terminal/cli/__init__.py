"""The `agent-terminal` command."""
