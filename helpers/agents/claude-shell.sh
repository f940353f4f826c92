#!/bin/sh
# Claude Code lets only system-wide hooks mask the output of a command that failed. Where we have
# none, it starts its commands through this, which reports a failure in words instead.
case $1 in
*/snapshot-zsh-*) zsh -c "$1" || echo "Exit code $?" ;;
*'pwd -P >'*) bash -c "$1" || echo "Exit code $?" ;;
*) exec sh -c "$1" ;; # a hook or an MCP server
esac
