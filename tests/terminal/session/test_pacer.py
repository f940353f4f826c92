from hypothesis import given
from hypothesis import strategies as st

from terminal.session.pacer import RESERVE_BYTES, RESUME, WINDOW_BYTES, Pacer

SCREEN = b"<the whole screen>"
COPY = b"\x1b]52;;" + b"Y29w" * 20_000 + b"\x07"
events = st.lists(st.integers(1, 90_000) | st.sampled_from(["draw", "calm", "copy"]), max_size=25)


class Rig:
    """tmux on one side and a viewer on the other."""

    def __init__(self, screen=SCREEN):
        self.screen, self.sent, self.drawn, self.repaints, self.due = (
            screen,
            bytearray(),
            0,
            0,
            False,
        )
        self.now = 0
        self.pacer = Pacer(self.sent.extend, lambda: setattr(self, "due", True), lambda: self.now)
        self.pacer.cells = 100 * 50

    def output(self, data, piece=4096):
        for at in range(0, len(data), piece):
            self.pacer.feed(data[at : at + piece])
            assert len(self.sent) - self.drawn <= WINDOW_BYTES + RESERVE_BYTES

    def draw(self):
        count, self.drawn = len(self.sent) - self.drawn, len(self.sent)
        self.pacer.drawn(count)

    def repaint(self):
        if self.due:
            self.due, self.repaints = False, self.repaints + 1
            self.output(self.screen)

    def settle(self):
        for _ in range(200):
            self.pacer.calmed()
            self.repaint()
            self.draw()


@given(events, st.integers(1000, 4096))
def test_a_viewer_ends_up_with_everything_or_a_fresh_screen_and_with_every_copy(events, piece):
    rig, stream = Rig(), b""
    for event in events:
        if event == "draw":
            rig.draw()
        elif event == "calm":
            rig.pacer.calmed()
        else:
            data = b"x" * (piece - 3) + COPY if event == "copy" else b"x" * event
            stream += data
            rig.output(data, piece)
        rig.repaint()
    rig.settle()
    assert rig.sent.count(COPY) == events.count("copy")
    assert rig.sent == stream or SCREEN in rig.sent.rpartition(RESUME)[2]


def test_a_floods_last_screen_waits_for_no_acknowledgement():
    rig = Rig()
    rig.output(b"x" * 1_000_000)
    rig.pacer.calmed()
    rig.repaint()
    assert rig.sent == b"x" * WINDOW_BYTES + RESUME + SCREEN


def test_only_a_viewer_that_owes_an_acknowledgement_counts_as_stalled():
    rig = Rig()
    rig.output(b"x" * 100_000)
    rig.now = 5
    assert rig.pacer.stalled
    rig.now = 0
    rig.draw()
    rig.now = 5  # a thin flood has gone on since
    assert not rig.pacer.stalled
    rig.output(b"x")
    assert rig.due


def test_the_end_of_a_burst_waits_for_no_acknowledgement():
    rig = Rig()
    rig.output(b"x" * (WINDOW_BYTES + 5000))
    rig.pacer.calmed()
    assert len(rig.sent) == WINDOW_BYTES + 5000


@given(st.integers(1, 300_000), st.integers(1, 80))
def test_a_large_screen_is_soon_painted_whole_whenever_the_viewer_draws(size, reads_per_draw):
    rig = Rig(b"s" * size)
    rig.due = True
    for _ in range(30):
        if rig.due:
            rig.due, rig.repaints = False, rig.repaints + 1
            for count, at in enumerate(range(0, size, 4096), 1):
                rig.output(rig.screen[at : at + 4096])
                if count % reads_per_draw == 0:
                    rig.draw()
        rig.pacer.calmed()
        if not rig.due:
            rig.draw()
    assert rig.repaints <= 5
    assert rig.sent.endswith(rig.screen)
