#!/bin/sh
# Runs a program in a pane and records its pid and exit status in tmux, where they outlive the
# server. tmux's own record of the status is unreliable before 3.6.
#
#   record-exit.sh agent PYTHON COMMAND...     Enter starts the agent again after it has ended
#   record-exit.sh dispatch COMMAND...
role=$1
shift
if [ "$role" = agent ]; then
    python=$1
    shift
fi

trap : INT QUIT
# This shell's own "Killed" would land in the middle of the program's screen.
exec 3>&2 2>/dev/null
# Out of memory, the kernel should pick this program rather than Home Assistant.
# shellcheck disable=SC2016 # $$ is the inner shell, which becomes the program
sh -c 'echo 600 >/proc/self/oom_score_adj
    [ "$0" = dispatch ] || tmux set -p -t "$TMUX_PANE" @pid $$ ";" announce
    exec "$@" 2>&3 3>&-' "$role" "$@"
tmux set -p -t "$TMUX_PANE" @exit "$? $(date +%s.%N)" ';' announce
[ "$role" = agent ] || exit 0

# A crash leaves the terminal raw, the cursor hidden and the mouse captured.
exec 2>&3
stty sane iutf8
printf '\033[0m\033[?25h\033[?1000l\033[?1002l\033[?1003l\033[?1004l\033[?2004l'
screen=$(tmux capture-pane -p -t "$TMUX_PANE")
printf '\033[r\033[%dH\n\n' "$(printf '%s\n' "$screen" | wc -l)"
# windows.py has this text too. What is typed below it goes into the next prompt.
printf '\033[2mThe agent is not running. Enter starts it.\033[0m\n› '
until read -r _; do [ -t 0 ] || exit 0; done
"$python" -I -m terminal restart
