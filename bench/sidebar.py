"""From the tap in Home Assistant's sidebar, on a phone's link, against ttyd behind that ingress."""

import argparse
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from bench.sides import PROBE, Ttyd
from terminal.web.ingress import INGRESS_PEER
from tests.app import SlowLink
from tests.browser.tab import DESKTOP, PLAIN_HTTP_HOST, launch_chromium
from tests.fakes.container import SLUG, Container
from tests.fakes.core import PASSWORD, USERNAME
from tests.fakes.ingress import SupervisedCore

# The panel hides its frame until that has loaded, so nothing counts before then.
TAP = """async item => {
    const find = (root) => root.querySelector("iframe") ?? [...root.querySelectorAll("*")]
        .map((element) => element.shadowRoot && find(element.shadowRoot)).find(Boolean);
    let frame;
    const shown = () => {
        frame ??= find(document);
        return frame && getComputedStyle(frame).opacity > 0 && frame.contentWindow.probe;
    };
    const began = performance.now();
    item.click();
    const ends = ["isReadable", "isLive"].map((test) => probe.when(() => shown()?.[test]?.()));
    return (await Promise.all(ends)).map((end) => end - began);
}"""


def tap(page):
    """Return the times until the screen is readable and live, and leave the panel again."""
    page.wait_for_timeout(2000)  # until the link is quiet
    times = page.locator(f"ha-sidebar a[href$='{SLUG}']").evaluate(TAP)
    page.wait_for_timeout(2500)  # until all is in the cache
    page.go_back()
    return times


def race(browser, home, ports, runs):
    figures = defaultdict(lambda: defaultdict(list))
    link, context = SlowLink(home.port), browser.new_context(**DESKTOP)
    context.add_init_script(path=PROBE)
    context.set_default_timeout(120_000)
    page = context.new_page()
    page.goto(f"http://{PLAIN_HTTP_HOST}:{link.port}/profile")
    page.locator("input[name=username]").fill(USERNAME)
    page.locator("input[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    home.addon_port = ports[0]
    tap(page)  # Home Assistant loads its own panel once
    for run in range(runs):
        for port in ports[:: -1 if run % 2 else 1]:
            home.addon_port = port
            context.clear_cookies()
            context.new_cdp_session(page).send("Network.clearBrowserCache")
            figures["A first visit, live"][port].append(tap(page)[1])
            readable, live = tap(page)
            figures["A return, readable"][port].append(readable)
            figures["A return, live"][port].append(live)
    link.down()
    print("| From the tap, ms | ttyd | Agent Terminal | Times faster |\n|---|--:|--:|--:|")
    for row, samples in figures.items():
        theirs, ours = (median(samples[port]) for port in ports)
        print(f"| {row} | {theirs:,.0f} | {ours:,.0f} | {theirs / ours:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        SupervisedCore(Path(folder, "core")) as home,
        closing(Ttyd(Path(folder, "ttyd"), INGRESS_PEER)) as ttyd,
        closing(Container(Path(folder, "addon"))) as addon,
        sync_playwright() as playwright,
    ):
        addon.program = ("agent-terminal",)
        addon.env |= home.supervisor.environment()
        addon.set_options(auto_launch=False)
        (addon.home / ".bashrc").write_text("PS1='bench$ '\n")
        addon.start()
        race(launch_chromium(playwright, "--disable-gpu"), home, [ttyd.port, addon.port], runs)


if __name__ == "__main__":
    main()
