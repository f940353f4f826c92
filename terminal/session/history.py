"""Reads what a pane has shown, from tmux's history."""

from terminal.session.tmux import Pane, Tmux

EVERYTHING = 1_000_000  # rows; more than any history holds
FACTS = "#{history_size} #{pane_width} #{alternate_on} #{cursor_x}"


def styled_history(tmux: Tmux, target: str, rows: int) -> bytes:
    """Return a line of facts, then the screen and `rows` before it, coloured and unwrapped.

    The facts are the history's size in rows, the width, 1 for a full-screen program, and the
    cursor's column.
    """
    return tmux.capture(
        ["display", "-p", "-t", target, FACTS],
        ["capture-pane", "-p", "-e", "-J", "-t", target, "-S", str(-rows)],
    ).encode()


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
