"""Reads what a pane has shown, from tmux's history."""

from helpers.agents.screen import STYLE
from terminal.session import earlier
from terminal.session.tmux import Pane, Tmux

EVERYTHING = 1_000_000  # rows; more than any history holds
FACTS = "#{e|+:#{history_size},0#{@earlier}} #{pane_width} #{alternate_on} #{cursor_x} #{pane_id}"


def styled_history(tmux: Tmux, target: str, rows: int) -> bytes:
    """Return a line of facts, then the screen and `rows` before it, coloured and unwrapped.

    The facts are the most rows that the history has, the width, 1 for a full-screen program, the
    cursor's column, and the pane.
    """
    facts, _, text = tmux.capture(
        ["display", "-p", "-t", target, FACTS],
        ["capture-pane", "-p", "-e", "-J", "-t", target, "-S", str(-rows)],
    ).partition("\n")
    size, *_, pane_id = facts.split()
    panes = tmux.layout().panes if rows >= int(size) else []
    before = "".join(earlier.text_before(tmux, one, text) for one in panes if one.id == pane_id)
    return f"{facts}\n{before}{text}".encode()


def all_lines(tmux: Tmux, pane: Pane, count: int) -> list[str]:
    """Return `plain_lines`, going back past the agent's last start if need be."""
    lines = plain_lines(tmux, pane, count)
    if len(lines) < count:
        before = STYLE.sub("", earlier.text_before(tmux, pane, "\n".join(lines)))
        lines[:0] = map(str.rstrip, before.splitlines())
    return lines[-count:]


def plain_lines(tmux: Tmux, pane: Pane, count: int) -> list[str]:
    """Return the last `count` lines, without colours or the blank rest of the screen."""
    for rows in (min(count, EVERYTHING), EVERYTHING):  # wrapped lines take more rows than one
        captured = tmux.run(["capture-pane", "-p", "-J", "-t", pane.id, "-S", str(-rows)])
        lines = "\n".join(line.rstrip() for line in captured).rstrip().splitlines()
        if len(lines) > count or rows >= pane.history_size:
            break
    return lines[-count:]


def visible_rows(tmux: Tmux, pane: Pane, earlier: int = 0) -> list[str]:
    """Return the screen's rows, after that many `earlier` ones from the history."""
    return tmux.run(["capture-pane", "-p", "-t", pane.id, "-S", str(-earlier)])


def styled_screen(tmux: Tmux, pane: Pane) -> str:
    return tmux.capture(["capture-pane", "-p", "-e", "-t", pane.id])
