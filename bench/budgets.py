"""The terminal's own budgets: memory, processor, echo under load, photos, commands and hooks."""

import argparse
import io
import json
import multiprocessing
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median, quantiles

import psutil
from PIL import Image, ImageChops
from playwright.sync_api import sync_playwright

from bench.race import type_sentence
from bench.sides import Ours, Ttyd, visiting
from helpers.agents.permissions import guard_command
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from terminal.protocol import Opcode
from terminal.session.hooks import hook_commands
from tests.app import App
from tests.browser.tab import Tab, launch_chromium
from tests.client import Client
from tests.fakes import untidy_home
from tests.fakes.model import MockModel
from tests.waiting import is_listening, until

RUNS = 7
PREDICTED_MS = 75  # half the link's round trip: no echo can be that quick
SENTENCES = [
    "why does the kitchen light turn off at ten",
    "add a notification for when the washing machine is done",
    "show me which sensors have been unavailable since monday",
]


def photo(width, height):
    """Detail at several scales and sensor noise, which gives a phone photo's file size."""
    bands = []
    for _ in "rgb":
        coarse, fine = (
            Image.effect_noise((width // step, height // step), depth).resize((width, height))
            for step, depth in ((60, 60), (6, 7))
        )
        bands.append(ImageChops.add(coarse, fine, offset=-128))
    grain = Image.effect_noise((width, height), 5).convert("RGB")
    ImageChops.add(Image.merge("RGB", bands), grain, offset=-128).save(
        file := io.BytesIO(), "JPEG", quality=92
    )
    return file.getvalue()


def resident(pid):
    return f"{psutil.Process(pid).memory_info().rss / 1e6:.1f} MB"


def footprint(browser, ours, folder):
    starts = []
    for run in range(RUNS):
        with closing(App(folder / f"start{run}")) as app, ThreadPoolExecutor() as pool:
            began = time.monotonic()
            started = pool.submit(app.run)
            until(lambda: is_listening(app.port) and app.request("/health", token=False))
            starts.append((time.monotonic() - began) * 1000)
            started.result()
    yield "From the command until it answers, tmux not yet running", f"{median(starts):.0f} ms"
    with closing(Ttyd(folder / "ttyd")) as ttyd, visiting(browser, ttyd, slow=False) as visit:
        visit.ready()
        yield "Resident with a viewer: ttyd", resident(ttyd.pid)
    with visiting(browser, ours, slow=False) as visit:
        visit.ready().rest(15)
        server = psutil.Process(ours.pid)
        before = sum(server.cpu_times()[:4])
        visit.rest(30)
        yield "Resident with a viewer", resident(ours.pid)
        yield (
            "Processor, idle with a viewer",
            f"{(sum(server.cpu_times()[:4]) - before) / 0.3:.2f} % of a core",
        )
        ours.app.request("/api/uploads", "POST", photo(8000, 6000))
        yield "Resident after a 48-megapixel upload", resident(ours.pid)


def echo_p99(app):
    client, waits = Client(app), []
    client.wait_for(b"bench$")
    for number in range(1, 1001):
        client.output, began = b"", time.perf_counter()
        client.frame(Opcode.KEYS, number, b"x" if number % 2 else b"\x7f")
        while not client.output:
            client.read()
        waits.append((time.perf_counter() - began) * 1000)
        time.sleep(0.01)
    client.close()
    return f"{quantiles(waits, n=100)[98]:.1f} ms"


@contextmanager
def repeating(*jobs):
    """Runs each job over and over, outside this process, whose threads would delay the probe."""

    def repeat():
        with ThreadPoolExecutor(len(jobs)) as pool:
            for job in jobs:
                pool.submit(lambda job=job: [job() for _ in iter(int, 1)])

    process = multiprocessing.get_context("fork").Process(target=repeat)
    process.start()
    try:
        yield
    finally:
        process.kill()


def echo(browser, ours, folder):
    app, large = ours.app, photo(8000, 6000)
    yield "Echo p99, idle", echo_p99(app)
    with repeating(lambda: app.request("/api/uploads?id=large", "POST", large)):
        yield "Echo p99 while 48-megapixel photos are processed", echo_p99(app)
    stalled, *others = [Client(app) for _ in range(19)]
    with repeating(*(client.read for client in others)):
        app.cli("send", "head -c 3M /dev/urandom | base64; clear; >stalled")
        until((app.config / "stalled").exists)
        time.sleep(3)
        yield "Echo p99 with 20 viewers, one of them stalled", echo_p99(app)
        yield "Resident with those viewers", resident(ours.pid)
    for client in (stalled, *others):
        client.close()


def features(browser, ours, folder):
    with visiting(browser, ours, slow=False) as visit:
        page, waits = visit.ready().page, []
        for _ in range(RUNS):
            page.keyboard.type(",,true")
            shown = "probe.text('#result:not([hidden])').includes('Exit code 0')"
            waits.append(visit.time(lambda: page.keyboard.press("Enter"), "keydown", shown))
            Tab(page).button("Close the output").click()
            visit.rest()
        yield "`,,true`, until its result shows", f"{median(waits):.0f} ms"
        for label, line in [
            ("short", "%g"),
            ("coloured, 80-column", "$'\\e[32m%09g\\e[0m'$(printf %070d)"),
        ]:
            visit.clear()
            page.keyboard.type(f"seq -f {line} 50000\n")
            visit.rest(5)
            page.mouse.move(300, 300)
            waits = []
            for _ in range(RUNS):
                whole = "document.querySelectorAll('#history .block').length >= 500"
                waits.append(visit.time(lambda: page.mouse.wheel(0, -100), "wheel", whole))
                page.keyboard.press("Escape")
                visit.rest()
            yield (
                f"50,000 {label} lines of history, until all are in the page",
                f"{median(waits):.0f} ms",
            )


def agents(browser, ours, folder):
    (picture := folder / "photo.jpg").write_bytes(photo(4000, 3000))
    for name in ("codex", "claude"):
        with closing(MockModel()) as model, closing(App(folder / name, model.url)) as app:
            app.run_agent(name)
            side = argparse.Namespace(port=app.port, query=f"token={app.token}")
            with visiting(browser, side, slow=True) as visit:
                visit.page.goto(f"http://127.0.0.1:{visit.link.port}/?{side.query}")
                tab, waits = Tab(visit.page).connected(), []
                for sentence in SENTENCES:
                    visit.rest(2)
                    waits += type_sentence(visit, sentence)
                    visit.rest()
                    tab.press("Enter")
                yield f"Keys predicted in {name}, phone link", share(waits)
                waits = [attach(visit, picture, number) for number in (1, 2, 3)]
                size = f"{picture.stat().st_size / 1e6:.1f} MB"
                yield (
                    f"A 12-megapixel photo ({size}) in {name}'s prompt, phone link",
                    f"{median(waits):,.0f} ms",
                )
    with visiting(browser, ours, slow=True) as visit:
        waits = []
        for sentence in SENTENCES:
            waits += type_sentence(visit.ready(), sentence)
        visit.clear()
        yield "Keys predicted in bash, phone link", share(waits)


def share(waits):
    return f"{100 * sum(wait < PREDICTED_MS for wait in waits) / len(waits):.0f} %"


def attach(visit, picture, number):
    visit.rest(2)
    with visit.page.expect_file_chooser() as chooser:
        Tab(visit.page).button("Attach a picture or file").click()
    attached = f"probe.rows().join().includes('[Image #{number}]')"
    return visit.time(lambda: chooser.value.set_files(picture), "change", attached)


def hooks(browser, ours, folder):
    """In a home with 200 secrets, 300 YAML files, inline passwords and 20 MB in `.storage`."""
    app = ours.app
    untidy_home.plant(app.config)
    files = {
        "secrets.yaml": "".join(f"key_{n}: value-{n:012}\n" for n in range(200)),
        **{f"packages/{n % 10}/{n}.yaml": "light: on\n" * 200 for n in range(300)},
        ".storage/core.entity_registry": json.dumps({"data": [{"translation_key": "a"}] * 600_000}),
        ".storage/core.restore_state": json.dumps({"data": [{"state": "on"}] * 200_000}),
        **{
            f".storage/other_{n}": json.dumps({"data": {"token": f"made-up-{n}"}})
            for n in range(60)
        },
    }
    for name, text in files.items():
        (app.config / name).parent.mkdir(parents=True, exist_ok=True)
        (app.config / name).write_text(text)
    call = {
        "session_id": "s",
        "cwd": str(app.config),
        "tool_name": "Bash",
        "tool_input": {"command": "cat a.yaml"},
    }
    sample = untidy_home.FILES["configuration.yaml"] + untidy_home.FILES["packages/alarm.yaml"]
    sample += "  - action: light.turn_on\n    target: {entity_id: light.hall}\n" * 150
    for event, size in [
        ("PreToolUse", 0),
        ("PermissionRequest", 0),
        *(("PostToolUse", size) for size in (10, 100, 1_000)),
    ]:
        output = (sample * size)[: size * 1_000]
        payload = json.dumps({**call, "hook_event_name": event, "tool_response": output})
        medians = []
        paths = Paths(app.config, app.data)
        for command in (
            hook_commands(paths, ADAPTERS["codex"])[event],
            guard_command(paths, "codex"),
        ):
            waits = []
            for _ in range(21):
                began = time.perf_counter()
                subprocess.run(
                    command,
                    shell=True,
                    input=payload,
                    env=app.env,
                    text=True,
                    capture_output=True,
                    check=True,
                )
                waits.append((time.perf_counter() - began) * 1000)
            medians.append(f"{median(waits):.0f}")
        output = f", {size} kB of output" if size else ""
        yield f"{event}{output}: the session's hook, the guard's", f"{', '.join(medians)} ms"


PARTS = {part.__name__: part for part in (footprint, echo, features, agents, hooks)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    print("| Measure | Figure |\n|---|--:|")
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright, "--disable-gpu")
        for name in parser.parse_args().only:
            with (
                tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
                closing(Ours(Path(folder, "ours"))) as ours,
            ):
                for row, figure in PARTS[name](browser, ours, Path(folder)):
                    print(f"| {row} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
