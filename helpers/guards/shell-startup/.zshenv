#!/bin/bash
# Read by bash (as BASH_ENV) and by zsh before each of Codex's commands.
# Codex starts a login shell, whose profile may have set a PATH without our commands.
command -v ha-cli >/dev/null || PATH=$PATH:${AGENT_TERMINAL_PYTHON%/*}
agent_command=${BASH_EXECUTION_STRING:-$ZSH_EXECUTION_STRING}
# shellcheck source=helpers/guards/shell-startup/command-starts.sh
. "${BASH_ENV%/*}/command-starts.sh"
unset BASH_ENV ZDOTDIR
if [ -n "$AGENT_TERMINAL_MASKING" ]; then # outside our image
    exec "$AGENT_TERMINAL_PYTHON" -I -m helpers.guards.codex_shell "$AGENT_TERMINAL_MASKING" \
        "${BASH:-$ZSH_ARGZERO}" "$agent_command"
fi
