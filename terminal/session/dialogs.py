"""The dialog that the live agent shows: which request it is about, and how it is answered.

What a request says comes from its tool call. The screen only tells which request is open.
"""

import hashlib
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from helpers.agents.adapter import Adapter
from helpers.agents.events import ToolCall
from helpers.agents.registry import ADAPTERS
from helpers.agents.screen import Menu, read_menu
from helpers.approvals.build import build_request
from helpers.approvals.request import ApprovalRequest, RequestPart, fit_to_show, reveal
from helpers.base.errors import UserError
from terminal.protocol import Choice, Dialog
from terminal.session import marks, saved, tool_calls
from terminal.session.gate_lock import gate_lock
from terminal.session.history import visible_rows
from terminal.session.pane_input import ALWAYS, CURSOR_HIDDEN, enter
from terminal.session.polling import poll
from terminal.session.receipts import Receipts
from terminal.session.tmux import Pane, Tmux
from terminal.session.windows import require_pane

DEAF_S = 0.5  # Claude Code ignores keys for a dialog's first 150 ms
CLOSE_S = 3
SCROLLED_OFF_ROWS = 60  # a question may be taller than the screen
UNSURE = "It is not certain which request this is."
NO_PLAIN_YES = "The terminal shows no choice that approves just this once."
GONE = "That request is no longer open."

_requests: dict[str, ApprovalRequest] = {}  # the last one that was built, by its dialog's id


class Showing(NamedTuple):
    """A dialog on the screen."""

    id: str
    menu: Menu
    is_approval: bool
    request: tool_calls.OpenRequest | None = None  # None unless we are sure


def read_dialog(tmux: Tmux, pane: Pane) -> Dialog | None:
    """Return the agent's open dialog as the page shows it."""
    if not (showing := _read_screen(tmux, pane)):
        return None
    adapter = ADAPTERS[pane.agent]
    age = time.monotonic() - _first_seen(showing.id)
    if showing.is_approval and not showing.request and age < marks.DIALOG_DELAY_S:
        return None  # its hook may yet say what it is
    choices = [] if showing.is_approval else _choices(adapter, showing.menu)
    return Dialog(showing.id, _request(tmux, adapter, showing), choices)


def answer(tmux: Tmux, dialog: str, *, approve: bool) -> None:
    """Approve this once, or deny. Refuses unless this very request is the one that shows."""
    _wait_until_heard(dialog)
    with gate_lock(tmux.paths):
        pane, showing = _require(tmux, dialog)
        adapter, receipts = ADAPTERS[pane.agent], Receipts(tmux)
        if dialog in receipts or (approve and not showing.is_approval):
            raise UserError(GONE)
        if approve and (problem := _request(tmux, adapter, showing).problem):
            raise UserError(f"{problem} Answer it in the terminal.")
        key = adapter.tui().approve_key(showing.menu) if approve else adapter.tui().deny_key
        _press(tmux, pane, key, receipts.add(dialog) if showing.request else None)
        if showing.request:
            tool_calls.close_request(tmux.paths, showing.request)


def choose(tmux: Tmux, dialog: str, key: str) -> None:
    """Pick one choice of a question or a menu."""
    _wait_until_heard(dialog)
    with gate_lock(tmux.paths):
        pane, showing = _require(tmux, dialog)
        offered = (choice.key for choice in _choices(ADAPTERS[pane.agent], showing.menu))
        if showing.is_approval or key not in offered:
            raise UserError(GONE)
        for one in key.split():
            _press(tmux, pane, one)


def _read_screen(tmux: Tmux, pane: Pane) -> Showing | None:
    adapter = ADAPTERS.get(pane.agent)
    if not adapter or not pane.pid:
        return None
    rows = visible_rows(tmux, pane)
    if adapter.activity(Path(pane.signals), pane.launch, int(pane.pid)) != "approval":
        if not (menu := read_menu(rows)):
            return None
        menu = read_menu(visible_rows(tmux, pane, SCROLLED_OFF_ROWS)) or menu
        menu = adapter.tui().complete(menu, tool_calls.latest_input(tmux.paths, adapter))
        words = "".join([adapter.tui().menu_title(menu), *(item.label for item in menu.items)])
        return Showing(_hash(pane.launch, "".join(words.split())), menu, False)
    menu = read_menu(rows, is_signalled=True) or Menu(rows, [], "")
    asked = tool_calls.open_requests(tmux.paths, adapter) if menu.items else []
    fitting = [one for one in asked if adapter.tui().could_show(menu, one.call)]
    if fitting and all(one.call == fitting[0].call for one in fitting):
        request = fitting[0]
        return Showing(
            _hash(pane.launch, request.key, _versions(request.call)), menu, True, request
        )
    return Showing(_hash(pane.launch, marks.time_of(tmux.paths, "tool-starts")), menu, True)


def _request(tmux: Tmux, adapter: Adapter, showing: Showing) -> ApprovalRequest:
    if not showing.is_approval:
        last = saved.last_conversation(tmux.paths, adapter.name)
        plan = adapter.tui().plan_in_question(showing.menu, Path(last.file)) if last else ""
        parts = [RequestPart("text", plan)] if plan else []
        return fit_to_show(ApprovalRequest(adapter.tui().menu_title(showing.menu), parts))
    if not showing.request:
        return ApprovalRequest("A request is waiting", problem=UNSURE)
    if not (request := _requests.get(showing.id)):
        request = build_request(tmux.paths, showing.request.call)
        _requests.clear()
        _requests[showing.id] = request
    is_settled = request.problem or adapter.tui().approve_key(showing.menu)
    return request if is_settled else replace(request, problem=NO_PLAIN_YES)


def _choices(adapter: Adapter, menu: Menu) -> list[Choice]:
    return [
        Choice(key, reveal(label), reveal(more)) for key, label, more in adapter.tui().choices(menu)
    ]


def _require(tmux: Tmux, dialog: str) -> tuple[Pane, Showing]:
    pane = require_pane(tmux, "agent")
    showing = _read_screen(tmux, pane)
    if not showing or showing.id != dialog:
        raise UserError(GONE)
    return pane, showing


def _press(tmux: Tmux, pane: Pane, key: str, then: list[str] | None = None) -> None:
    """Press a key, and wait for the dialog to go, so that no second answer can hit the next one."""
    before = read_menu(visible_rows(tmux, pane), is_signalled=True)
    only_if = ALWAYS if key == ADAPTERS[pane.agent].tui().deny_key else CURSOR_HIDDEN
    if not enter(tmux, pane.id, key=key, only_if=only_if, then=then):
        raise UserError("A text field of that dialog is in use. Answer it in the terminal.")
    poll(lambda: read_menu(visible_rows(tmux, pane), is_signalled=True) != before, CLOSE_S)


def _versions(call: ToolCall) -> list[int]:
    """Return the edited files' times: when one changes, so does the diff that must be shown."""
    times = []
    for edit in call.edits:
        with suppress(OSError):
            times.append(Path(call.folder, edit.path).stat().st_mtime_ns)
    return times


def _hash(*identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


@lru_cache(maxsize=16)
def _first_seen(dialog: str) -> float:
    return time.monotonic()


def _wait_until_heard(dialog: str) -> None:
    time.sleep(max(0, _first_seen(dialog) + DEAF_S - time.monotonic()))
