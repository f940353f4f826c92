"""Agent Terminal against ttyd in Chromium, direct and over a phone's link."""

import argparse
import math
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from bench.sides import Ours, Ttyd, visiting
from tests.browser.tab import launch_chromium

SENTENCE = "turn the hall light on when the front door opens after sunset"
KEY_GAP_MS = 120  # 100 words a minute
AT_PROMPT = "probe.rows().at(-1) === probe.PROMPT"


def loads(visit):
    readable, live = visit.load()
    yield "Cold load, until the screen is readable", readable
    yield "Cold load, until the terminal is live", live
    visit.rest(2)  # until all is in the cache
    warm = []
    for _ in range(4):
        visit.page.goto("about:blank")
        if visit.link:
            visit.link.cut()  # a warm cache, but no connection left open
        visit.rest(0.3)
        warm.append(visit.load()[1])
        visit.rest(0.3)
    yield "Warm load, until live: the second visit", warm[0]
    yield "The same, the fifth visit", warm[-1]  # the browser has kept the compiled script by now


def type_sentence(visit, sentence=SENTENCE):
    visit.page.evaluate("sentence => probe.watchTyping(sentence)", sentence)
    visit.page.keyboard.type(sentence, delay=KEY_GAP_MS)
    return visit.page.evaluate("probe.result")


def typing(visit):
    yield "Key press to character on screen", median(type_sentence(visit.ready()))
    visit.clear()


def interrupting(visit):
    keyboard = visit.ready().page.keyboard
    keyboard.type("base64 /dev/urandom\n")
    visit.rest(3)
    took = visit.time(
        lambda: keyboard.press("Control+c"), "keydown", AT_PROMPT, "event.key === 'c'"
    )
    yield "Ctrl-C after 3 s of `base64 /dev/urandom`, median", took
    yield "The same, worst run", took


def output(visit):
    page = visit.ready().page
    for count in (300_000, 3_000_000):
        page.keyboard.type(f"seq {count}")
        visit.rest()
        at_end = f"probe.rows().at(-2) === '{count}' && {AT_PROMPT}"
        yield (
            f"`seq {count}`, until its end shows",
            visit.time(lambda: page.keyboard.press("Enter"), "keydown", at_end),
        )
    page.mouse.move(300, 300)
    visit.rest(3)
    # tmux spends the first step on entering copy mode, and says so in the corner.
    moved = (
        "document.querySelector('#history:not([hidden]) .block') || probe.rows()[0].includes('[')"
    )
    yield "Scrolling back one step", visit.time(lambda: page.mouse.wheel(0, -100), "wheel", moved)
    page.keyboard.press("Escape")
    visit.rest()


def faults(visit):
    if not visit.link:
        return
    for label, fault, limit_s in [
        ("cut", visit.link.cut, 5),
        ("silently dead", visit.link.silence, 20),
    ]:
        proof = visit.ready().side.config / "ran"
        fault()
        began = time.monotonic()
        visit.page.keyboard.type(">ran\n")
        while not proof.exists() and time.monotonic() < began + limit_s:
            visit.rest(0.01)
        took = (time.monotonic() - began) * 1000 if proof.exists() else math.inf
        yield f"Link {label}, until a line typed meanwhile has run", took
        proof.unlink(missing_ok=True)
        visit.page.goto("about:blank")
        visit.link.cut()


TRIALS = {trial.__name__: trial for trial in (loads, typing, interrupting, output, faults)}
SLOW_TRIALS, SLOW_RUNS = (typing, output, faults), 3


def race(browser, sides, slow, trials, runs):
    figures = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        for run in range(min(runs, SLOW_RUNS) if trial in SLOW_TRIALS else runs):
            for side in sides[:: -1 if run % 2 else 1]:
                with visiting(browser, side, slow) as visit:
                    for row, took in trial(visit):
                        figures[row][side.name].append(took)
    print(f"\n| {'Phone link' if slow else 'Direct'}, ms | ttyd | Agent Terminal | Times faster |")
    print("|---|--:|--:|--:|")
    for row, samples in figures.items():
        theirs, ours = ((max if "worst" in row else median)(samples[side.name]) for side in sides)
        cells = [f"{took:,.0f}" if math.isfinite(took) else "never" for took in (theirs, ours)]
        ratio = f"{theirs / ours:.1f}" if math.isfinite(theirs + ours) else ""
        print(f"| {row} | {' | '.join(cells)} | {ratio} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument(
        "--link", nargs="+", choices=["phone", "direct"], default=["phone", "direct"]
    )
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(Ttyd(Path(folder, "ttyd"))) as ttyd,
        closing(Ours(Path(folder, "ours"))) as ours,
        sync_playwright() as playwright,
    ):
        browser = launch_chromium(playwright, "--disable-gpu")
        for link in args.link:
            race(
                browser,
                [ttyd, ours],
                link == "phone",
                [TRIALS[name] for name in args.only],
                args.runs,
            )


if __name__ == "__main__":
    main()
