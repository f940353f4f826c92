#!/bin/sh
# Sourced with agent_command set, just before the agent's shell runs it. No hook says when an
# approved command begins, and what was saved until now is not its doing.
if [ -e "$AGENT_TERMINAL_DATA_DIR/run/command-waits" ]; then
    "$AGENT_TERMINAL_PYTHON" -I -m helpers.changes.tool_calls "${agent_command:-}" </dev/null
fi
