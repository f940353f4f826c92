#!/bin/bash
# Read by bash (as BASH_ENV) and by zsh before each of Codex's commands, outside our image.
# It hands the command to helpers.guards.codex_shell.
unset BASH_ENV ZDOTDIR
exec "$AGENT_TERMINAL_PYTHON" -I -m helpers.guards.codex_shell "$AGENT_TERMINAL_MASKING" \
    "${BASH:-$ZSH_ARGZERO}" "${BASH_EXECUTION_STRING:-$ZSH_EXECUTION_STRING}"
