#!/bin/sh
# Claude Code starts its commands, hooks and MCP servers through this.
case $1 in
*/snapshot-zsh-*) shell=zsh ;;
*'pwd -P >'*) shell=bash ;;
*) exec sh -c "$1" ;; # a hook or an MCP server
esac
agent_command=$1
# shellcheck source=helpers/guards/shell-startup/command-starts.sh
. "${0%/*}/command-starts.sh"
[ -z "$AGENT_TERMINAL_IMAGE" ] || exec "$shell" -c "$1"
# Only system-wide hooks may mask the output of a command that failed. So it does not fail.
"$shell" -c "$1" || echo "Exit code $?"
