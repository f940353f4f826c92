#!/bin/bash
# Read by bash (as BASH_ENV) and by zsh before each of the agent's commands.
unset BASH_ENV ZDOTDIR
agent_command=${BASH_EXECUTION_STRING:-$ZSH_EXECUTION_STRING}
# No hook says when an approved command begins. What was saved until now is not its doing.
if [ -e "$AGENT_TERMINAL_DATA_DIR/run/command-waits" ]; then
    "$AGENT_TERMINAL_PYTHON" -I -m helpers.changes.tool_calls "$agent_command" </dev/null
fi
if [ -n "$AGENT_TERMINAL_MASKING" ]; then # for Codex, outside our image
    exec "$AGENT_TERMINAL_PYTHON" -I -m helpers.guards.codex_shell "$AGENT_TERMINAL_MASKING" \
        "${BASH:-$ZSH_ARGZERO}" "$agent_command"
fi
unset agent_command
