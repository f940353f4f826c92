"""Keeps the transcript current, viewer or not."""

import asyncio

from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.secrets.redactor import Redactor
from terminal.protocol import State
from terminal.session.hub import Hub
from terminal.session.tmux import Pane
from terminal.session.transcript.conversation import log_conversation, log_warnings
from terminal.session.transcript.log import TranscriptLog, mask_again
from terminal.session.transcript.panes import catch_up, log_pane
from terminal.session.transcript.rendered import FarBehindError, PaneFollower, has_ended
from terminal.session.waiting import wait_at_most
from terminal.session.watch import FolderWatch

NEW_SECRETS_S = 60  # between looks at rest, for a secret that the owner has added elsewhere
PAUSE_S = 0.6  # between looks at busy panes
# Fires on a pane's next byte of output and then lets go, so a quiet session costs nothing.
SIGNAL_OUTPUT = 'head -c 1 >/dev/null; touch "$AGENT_TERMINAL_DATA_DIR/run/output/#{pane_id}"'


class Recorder:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._tmux = hub, hub.tmux
        self._log = TranscriptLog(hub.tmux.paths, hub.options)
        self._followers: dict[tuple[str, str], PaneFollower] = {}
        self._output_signals = hub.tmux.paths.run / "output"
        self._folders = {self._output_signals}
        self._due = asyncio.Event()
        self._recording = asyncio.Lock()
        self._seen: object = None
        self._is_behind = False
        hub.listeners.append(self._on_state)

    async def run(self) -> None:
        if not self._hub.options.transcript:
            return
        self._output_signals.mkdir(exist_ok=True)
        with FolderWatch(self._due.set) as watch:
            while True:
                await wait_at_most(self._due, NEW_SECRETS_S)
                self._due.clear()
                await self.record()
                is_waiting = self._is_behind or any(f.waiting for f in self._followers.values())
                if watch.follow(self._folders) or is_waiting:
                    self._due.set()
                await asyncio.sleep(PAUSE_S)

    async def record(self) -> bool:
        """Log what the panes have shown until now. Return False if it must be tried again."""
        async with self._recording:
            problem = self._hub.problems.get("transcript")
            try:
                await asyncio.to_thread(self._record_or_report)
            except UserError:  # tmux or a window went away in the middle
                self._followers = {}
                self._due.set()
                return False
            if self._hub.problems.get("transcript") != problem:
                self._hub.refresh()
            return True

    def _on_state(self, state: State) -> None:
        panes = [(pane.id, pane.dead, pane.launch) for pane in self._hub.layout.panes]
        if self._seen != (seen := (state.agent.state, panes)):
            self._seen = seen
            self._due.set()

    def _record_or_report(self) -> None:
        active = self._take_active_panes()
        try:
            self._record_panes(self._tmux.layout().panes, active)
            self._hub.problems.pop("transcript", None)
        except OSError as error:
            self._followers = {}  # they start again from what was logged
            self._hub.problems["transcript"] = f"The transcript is not being written: {error}."

    def _take_active_panes(self) -> set[str]:
        """Watch for new output again, and return the ids of the panes that may have had some."""
        signalled = {file.name: file for file in self._output_signals.iterdir()}
        for file in signalled.values():
            file.unlink()
        watched = [p for p in self._tmux.layout().panes if p.agent not in ADAPTERS and not p.dead]
        active = {pane.id for pane in watched if pane.id in signalled or not pane.piped}
        for pane_id in active:
            self._tmux.run(["pipe-pane", "-t", pane_id, SIGNAL_OUTPUT])
        return active

    def _record_panes(self, panes: list[Pane], active: set[str]) -> None:
        redactor = Redactor.for_home(self._tmux.paths)
        followers, self._is_behind = {}, False
        for pane in panes:
            if pane.agent in ADAPTERS:
                self._record_agent(pane, redactor)
                continue
            key = (pane.id, pane.launch or pane.dispatch)
            follower = followers[key] = self._followers.get(key) or PaneFollower(self._tmux, pane)
            if follower.waiting or pane.id in active or has_ended(pane) != follower.ended:
                try:
                    log_pane(self._tmux, pane, follower, self._log, redactor)
                except FarBehindError:
                    catch_up(self._tmux, pane)
                    del followers[key]  # the next one finds its place in the pane
                    self._log.forget_source()
                    self._is_behind = True
        self._followers = followers
        mask_again(self._tmux.paths, redactor)

    def _record_agent(self, pane: Pane, redactor: Redactor) -> None:
        def write(source: str, text: str) -> None:
            self._log.append(source, text, redactor)

        adapter = ADAPTERS[pane.agent]
        folder = log_conversation(self._tmux, adapter, write, redactor.mask)
        self._folders = {self._output_signals, *([folder] if folder else [])}
        log_warnings(self._tmux, adapter, pane, write)
