"""Link cuts and server kills under typing, then a long flood with viewers coming and going."""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.app import App, SlowLink
from tests.browser.tab import Tab, launch_chromium
from tests.client import Client
from tests.waiting import until

RAW = "stty raw -echo; printf ready; cat >received"
VIEWERS = 20


def round_trip(app, tab, number, fault, chance):
    """Types or sends one numbered line with the fault somewhere in it, and says how it ended."""
    before, line = app.received(), f"line {number}\r"
    if number % 2:
        tab.message.fill(line.strip())
        tab.press("Enter")
        time.sleep(chance.uniform(0, 0.04))
        fault()
        expect(tab.message).to_have_value("")
    else:
        at = chance.randrange(len(line) + 1)
        tab.frame.evaluate("term.focus()")
        tab.type(line[:at])
        fault()
        tab.type(line[at:])
    notice = tab.frame.locator("[data-notice^=unsent] pre")
    tab.until(lambda: app.received() == before + line.encode() or notice.count(), app.received)
    tab.connected()
    if not notice.count():
        return "arrived once"
    # Whatever is missing must be the end of what the page has shown, and nothing may be extra.
    shown = notice.text_content().replace("↵\n", "\r")
    tab.button("Dismiss").click()
    arrived = app.received()[len(before) :].decode()
    assert line.startswith(arrived), (line, arrived)
    assert shown.endswith(line[len(arrived) :]), (line, arrived, shown)
    return "shown to the user as doubtful"


def faults(folder, cuts, kills):
    chance, outcomes = random.Random(1), Counter()
    with closing(App(folder).run(RAW)) as app, sync_playwright() as playwright:
        app.wait_for("ready")
        link, pid = SlowLink(app.port, "--rtt-ms", "10"), app.agent()["pid"]

        def kill():
            app.kill()
            app.start()

        try:
            tab = Tab(launch_chromium(playwright, "--disable-gpu").new_page())
            tab.page.goto(f"http://127.0.0.1:{link.port}/?token={app.token}")
            tab.connected().button("Command bar").click()
            plan = [("link cuts", link.cut)] * cuts + [("server kills", kill)] * kills
            chance.shuffle(plan)
            for number, (name, fault) in enumerate(plan):
                outcomes[name, round_trip(app, tab, number, fault, chance)] += 1
        finally:
            link.down()
        assert app.agent()["pid"] == pid
    print("| Fault | The line | Times |\n|---|---|--:|")
    for (name, outcome), count in sorted(outcomes.items()):
        print(f"| {name} | {outcome} | {count:,} |")


def visitor(app, seed, end, visits):
    chance = random.Random(seed)
    while time.monotonic() < end:
        client = Client(app, query=f"cols={chance.randint(40, 200)}&rows={chance.randint(10, 60)}")
        leave, acknowledges = (
            min(end, time.monotonic() + chance.uniform(1, 10)),
            chance.random() > 0.1,
        )
        while time.monotonic() < leave:
            assert client.read(acknowledges) is not None
        client.close()
        visits.append(seed)


def census(app, label):
    server, tmux = (
        psutil.Process(app.process.pid),
        psutil.Process(int(app.tmux("display", "-p", "#{pid}"))),
    )
    states = Counter(
        p.info["status"]
        for p in psutil.process_iter(["ppid", "status"])
        if p.info["ppid"] in (server.pid, tmux.pid)
    )
    ptys = sum(
        os.path.realpath(fd).endswith("ptmx") for fd in Path(f"/proc/{server.pid}/fd").iterdir()
    )
    figures = [
        *(f"{process.memory_info().rss / 1e6:.0f}" for process in (server, tmux)),
        *(server.num_fds(), ptys, len(app.tmux("list-clients").splitlines()), states["zombie"]),
    ]
    print(f"| {label} | {' | '.join(map(str, figures))} |", flush=True)


def flood(folder, minutes):
    print("\n| When | Server, MB | tmux, MB | Descriptors | ptys | tmux clients | Zombies |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with closing(App(folder).run()) as app, ThreadPoolExecutor(VIEWERS) as pool:
        census(app, "Before")
        pid, end, visits = app.agent()["pid"], time.monotonic() + 60 * minutes, []
        app.cli("send", f"timeout {60 * minutes} base64 /dev/urandom; echo over$?")
        visitors = [pool.submit(visitor, app, seed, end, visits) for seed in range(VIEWERS)]
        for fifth in range(1, 6):
            time.sleep(60 * minutes / 5 - 0.5)
            census(app, f"Minute {minutes * fifth / 5:g}")
        for each in visitors:
            each.result()
        app.wait_for("over124")
        until(lambda: not psutil.Process(app.process.pid).children())
        census(app, f"After {len(visits):,} visits")
        time.sleep(30)
        census(app, "Half a minute later")
        assert app.agent()["pid"] == pid
        assert "Traceback" not in app.log.read_text(), app.log.read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        if args.cuts or args.kills:
            faults(Path(folder, "faults"), args.cuts, args.kills)
        if args.minutes:
            flood(Path(folder, "flood"), args.minutes)


if __name__ == "__main__":
    main()
