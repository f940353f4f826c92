"""Opens one view of a dashboard at a desktop's and a phone's size, and reports what is wrong."""

import base64
import os
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.files import locked, write_atomic
from helpers.base.paths import Paths
from helpers.dashboard.chromium import Chromium, exception_text, open_chromium
from helpers.dashboard.temporary_user import temporary_user
from helpers.ha.core import Core
from helpers.ha.supervisor import Supervisor
from helpers.secrets.redactor import Redactor
from helpers.uploads.attachments import attach

SIZES = {"desktop": (1280, 800), "phone": (390, 844)}
MAX_HEIGHT = 2_000  # a model is shown no more than that
DRAW_S = 60
QUIET_S = 1.0  # with no change, the view counts as finished
MAX_SETTLE_S = 15  # for a view that never comes to rest
MAX_FINDINGS, MAX_FINDING = 50, 300
SIGN_IN, INSPECT = (Path(__file__).with_name(name) for name in ("sign-in.js", "inspect.js"))


class DashboardReport(Struct):
    pictures: list[str] = []
    cards: int = 0
    broken_cards: list[str] = []
    failed_resources: list[str] = []
    console_errors: list[str] = []


def check_dashboard(
    paths: Paths, dashboard: str, find_chromium: Callable[[], str]
) -> DashboardReport:
    """Photograph and inspect a dashboard, given its path in the address bar."""
    path = _known_path(dashboard)
    (url, flags), program, found = _frontend(), find_chromium(), DashboardReport()
    with (
        locked(paths.run / "dashboard.lock"),
        temporary_user() as credentials,
        open_chromium(program, *flags) as browser,
    ):
        browser.visit(f"{url}/robots.txt")
        browser.run(SIGN_IN.read_text(), *credentials)
        for domain in ("Runtime", "Network"):
            browser.call(f"{domain}.enable")
        for name, size in SIZES.items():
            picture = paths.images / f"dashboard-{os.urandom(4).hex()}-{name}.png"
            view, content = _photograph(browser, f"{url}/{path}", *size)
            if not f"{view['path']}/".startswith(f"/{path}/"):
                raise UserError(f"There is no view /{path}: it led to {view['path']}.")
            write_atomic(picture, content)
            attach(picture)
            found.pictures.append(str(picture))
            found.cards = max(found.cards, view["cards"])
            found.broken_cards += view["problems"]
        _read_events(browser.events, found)
    mask = Redactor.for_home(paths).mask
    for texts in (found.broken_cards, found.failed_resources, found.console_errors):
        texts[:] = [mask(text)[:MAX_FINDING] for text in dict.fromkeys(texts)][:MAX_FINDINGS]
    return found


def _known_path(dashboard: str) -> str:
    path = dashboard.strip("/")
    if not re.fullmatch(r"[\w-]+(/[\w-]+)?", path, re.ASCII):
        raise UserError("Give the dashboard's path from the address bar, such as my-home/kitchen.")
    with Core.from_environment() as core:
        panels = core.ws("get_panels")
    dashboards = {name for name, panel in panels.items() if panel["component_name"] == "lovelace"}
    if (name := path.partition("/")[0]) not in dashboards:
        raise UserError(
            f"There is no dashboard {name}. There are: {', '.join(sorted(dashboards))}."
        )
    if panels[name]["require_admin"]:
        raise UserError(f"Only administrators may see {name}, and the check is a read-only user.")
    return path


def _frontend() -> tuple[str, list[str]]:
    """Return the frontend's address and Chromium's flags. The Supervisor proxies only the API."""
    if os.environ.get("HA_URL"):
        return Core.from_environment().endpoint.url, []
    core = Supervisor.from_environment().get("/core/info")
    address = f"{core['ip_address']}:{core['port']}"
    if core["ssl"]:  # its certificate is for its public name
        return f"https://{address}", ["--ignore-certificate-errors"]
    return f"http://{address}", []


def _photograph(browser: Chromium, url: str, width: int, height: int) -> tuple[Any, bytes]:
    is_phone = width < height

    def resize(height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": is_phone}
        browser.call("Emulation.setDeviceMetricsOverride", **size)

    resize(height)
    browser.visit(url)
    view = _wait_until_settled(browser)
    if view["height"] > height:
        resize(min(view["height"], MAX_HEIGHT))
        view = _wait_until_settled(browser)
    return view, base64.b64decode(browser.call("Page.captureScreenshot")["data"])


def _wait_until_settled(browser: Chromium) -> Any:
    """Wait until the view stops changing, and return what inspect.js says of it."""
    script, last = INSPECT.read_text(), None
    began = changed = drawn = time.monotonic()
    while True:
        view, now = browser.run(script), time.monotonic()
        if (state := (view, len(_requests(browser.events)))) != last:
            last, changed = state, now
        if not view["drawn"]:
            drawn = now
            if now - began > DRAW_S:
                raise UserError(f"The dashboard was not drawn within {DRAW_S} s.")
        elif (now - changed > QUIET_S and not view["waiting"]) or now - drawn > MAX_SETTLE_S:
            return view
        time.sleep(0.2)


def _requests(events: list[dict[str, Any]]) -> dict[str, str]:
    sent = (one["params"] for one in events if one.get("method") == "Network.requestWillBeSent")
    return {one["requestId"]: one["request"]["url"].partition("?")[0] for one in sent}


def _read_events(events: list[dict[str, Any]], found: DashboardReport) -> None:
    urls = _requests(events)
    for event in events:
        match event.get("method"), event.get("params", {}):
            case "Network.responseReceived", {"requestId": key, "response": {"status": status}}:
                if status >= 400:
                    found.failed_resources.append(f"{urls.get(key)}: {status}")
            case "Network.loadingFailed", {"requestId": key, "errorText": why} as failure:
                if not failure.get("canceled"):
                    found.failed_resources.append(f"{urls.get(key)}: {why}")
            case "Runtime.exceptionThrown", {"exceptionDetails": details}:
                found.console_errors.append(exception_text(details))
            case "Runtime.consoleAPICalled", {"type": "error", "args": parts}:
                words = (str(part.get("value", part.get("description", ""))) for part in parts)
                found.console_errors.append(" ".join(word.split("\n")[0] for word in words))
