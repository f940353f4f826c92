"""Notifies the phone when the terminal's agent needs someone, and nobody is watching."""

import asyncio
import time
from functools import partial

from terminal.protocol import State
from terminal.services.change_signal import ChangeSignal
from terminal.services.phone_notifier import Notification, PhoneNotifier
from terminal.session import dialogs
from terminal.session.hub import Hub
from terminal.session.tmux import Tmux
from terminal.session.waiting import wait_at_most

TAG = "terminal"
SETTLE_S = 1.5  # an agent is idle for a moment between steps, and a page away while it reloads
ENDINGS = {"idle": "has finished", "question": "has a question", "exited": "has stopped"}


class LiveAgentWatcher:
    def __init__(self, hub: Hub, tmux: Tmux, phone: PhoneNotifier, sensors: ChangeSignal) -> None:
        self._hub, self._tmux, self._phone, self._sensors = hub, tmux, phone, sensors
        self._wake = asyncio.Event()
        self._last: tuple[object, ...] = ()
        self._since, self._was_busy, self._has_finished = 0.0, False, False
        hub.listeners.append(self._on_state)

    async def run(self) -> None:
        while True:
            self._wake.clear()
            wanted, showing, unsettled = self._notification(), self._phone.showing(TAG), 0.0
            if wanted and not (showing and showing.id == wanted.id):
                unsettled = max(0, self._since + SETTLE_S - time.monotonic())
            self._phone.set(TAG, None if unsettled else wanted)
            await wait_at_most(self._wake, unsettled or None)

    def _on_state(self, state: State) -> None:
        agent, is_watched = state.agent, self._hub.is_watched()
        now = (agent.launch, agent.state, agent.dialog, is_watched)
        if now == self._last:
            return
        goes_unseen = agent.state in ENDINGS and self._last[:1] == now[:1] and not is_watched
        self._has_finished = goes_unseen and (self._was_busy or self._has_finished)
        self._was_busy = agent.state in ("working", "approval")
        self._last, self._since = now, time.monotonic()
        self._sensors.notify()
        self._wake.set()

    def _notification(self) -> Notification | None:
        agent, showing = self._hub.state.agent, self._phone.showing(TAG)
        if agent.state == "approval":
            # Once sent it stays until it is answered, so looking away twice does not send it twice.
            if showing and showing.answer and (not agent.dialog or agent.dialog.id == showing.id):
                return showing
            if not agent.dialog or self._hub.is_watched():
                return None
            key, request = agent.dialog.id, agent.dialog.request
            title = f"{agent.label} asks for approval"
            if request.problem:
                return Notification(key, title, "Open Agent Terminal to answer it.")
            answer = partial(dialogs.answer, self._tmux, key)
            return Notification(key, title, request.as_text(), answer)
        if not self._has_finished or agent.state not in ENDINGS:
            return None
        title = f"{agent.label} {ENDINGS[agent.state]}"
        return Notification(title, title, "Open Agent Terminal to see it.")
