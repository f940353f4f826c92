"""The Desktop tab, with Chromium in the app's place."""

import json
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.desktop.install import check_room
from helpers.desktop.user import AS_USER, ID
from tests.browser.tab import PLAIN_HTTP_HOST, Tab
from tests.fakes.desktop import DesktopContainer, Repository
from tests.waiting import until

ACCENTS = "éèñüßøçłЖ€灯🙂"


@pytest.fixture
def repository():
    folder = Path(tempfile.mkdtemp())  # gpg's sockets need a short path
    with Repository(folder) as server:
        yield server
        server.shutdown()
    shutil.rmtree(folder)


@pytest.fixture
def addon(tmp_path, repository, real_core):
    if int(Path("/proc/self/uid_map").read_text().split()[2]) <= ID:
        pytest.skip("it takes real root to run the app as another user")
    instance = DesktopContainer(tmp_path, repository, real_core.config)
    instance.env |= real_core.environment()
    instance.set_options(auto_launch=False, claude_desktop=True)
    yield instance
    instance.kill(gently=False)
    assert "Traceback" not in instance.said(), instance.said()


def apps_processes(addon):
    found = [one.as_dict(["uids", "environ", "status"]) for one in addon.processes()]
    return [one for one in found if one["uids"] and one["uids"].real == ID]


def test_while_it_is_off_there_is_no_tab_and_nothing_starts(app, visit):
    app.run()
    expect(visit().button("Desktop")).to_have_count(0)
    assert b"Claude Desktop is off" in app.request("/api/desktop/start", "POST")[2]
    assert app.request("/desktop")[0] == 404


def test_too_little_disk_is_refused(paths, monkeypatch):
    monkeypatch.setattr("helpers.desktop.install.MEMORY_MIB", 0)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=700 << 20))
    with pytest.raises(UserError, match="3,000 MB of free disk space, and has 700"):
        check_room(paths)


def test_from_the_first_tap_to_a_restart(addon, repository, new_page):
    def shows(**facts):
        until(
            lambda: page.evaluate("1") and facts.items() <= repository.window.items(),
            timeout=90,
            explain=lambda: repository.window,
        )

    def connected():
        expect(panel.get_by_role("status")).to_contain_text("untried", timeout=120_000)
        shows(hasFocus=True, width=page.viewport_size["width"])

    def takes_keys():
        tab.type("a")
        return repository.window["text"]

    addon.set_free_memory(900)
    page = new_page()
    page.goto(addon.start().url.replace("127.0.0.1", PLAIN_HTTP_HOST))
    tab, panel = Tab(page).connected(), page.get_by_role("dialog", name="Claude Desktop")
    tab.button("Desktop").click()
    expect(panel.get_by_role("alert")).to_contain_text("1,500 MB of free memory, and has 900")
    addon.set_free_memory(4_000)
    repository.offer_key(repository.key + repository.stranger)
    tab.button("Start").click()
    expect(panel.get_by_role("alert")).to_contain_text("not Anthropic's")
    assert addon.inside("which", "claude-desktop").returncode
    repository.offer_key(repository.key)
    with locked(addon.data / "run/packages.lock"):
        tab.button("Start").click()
        expect(panel.get_by_role("progressbar")).to_be_visible()
    connected()

    assert not repository.window["wasSignedIn"]
    # A Chromium that has just started has the focus a moment before it takes keys.
    until(takes_keys, timeout=90)
    tab.press("Control+a")
    tab.press("Backspace")
    shows(text="")
    tab.type(f"Hi @ {ACCENTS}x")
    tab.press("Backspace")
    shows(text=f"Hi @ {ACCENTS}")
    tab.press("Control+a")
    tab.press("Control+x")
    shows(text="")
    other = page.context.new_page()  # unlike ours, a secure context, which may use the clipboard
    other.goto(f"{repository.url}/package/")
    tab.until(lambda: other.evaluate("navigator.clipboard.readText()") == f"Hi @ {ACCENTS}")
    other.evaluate("navigator.clipboard.writeText('Küche\\n灯')")
    other.close()
    tab.press("Control+v")
    shows(text="Küche\n灯")
    page.set_viewport_size({"width": 820, "height": 600})
    shows(width=820)
    page.reload()
    connected()
    shows(text="Küche\n灯")

    assert addon.env["HA_TOKEN"] not in str(apps_processes(addon))
    for file in ("config/configuration.yaml", "data/options.json", "data/token"):
        assert "Permission denied" in addon.inside(*AS_USER, "cat", f"/mnt/{file}").stderr
    settings = addon.data / "desktop/.config/Claude/claude_desktop_config.json"
    server = json.loads(settings.read_text())["mcpServers"]["agent-terminal"]

    def save_script(action):
        given = {"id": "from_desktop", "config": {"sequence": [{"action": action}]}}
        call = {"id": 1, "method": "tools/call"}
        call["params"] = {"name": "set_script", "arguments": given}
        command = (*AS_USER, server["command"], *server["args"])
        return json.loads(addon.inside(*command, stdin=f"{json.dumps(call)}\n").stdout)["result"]

    assert save_script("light.no_such_action")["isError"]
    assert not save_script("homeassistant.check_config")["isError"]
    assert "from_desktop" in (addon.config / "scripts.yaml").read_text()
    variables = [f"{name}={value}" for name, value in addon.env.items()]
    undone = addon.inside("env", *variables, "agent-terminal", "changes", "undo", "--yes")
    assert "from_desktop" not in (addon.config / "scripts.yaml").read_text(), undone

    cookies = addon.data / "desktop/.config/Claude/Default/Cookies"
    until(lambda: b"v11" in cookies.read_bytes(), 90)  # the mark of the keyring's encryption
    repository.is_down = True
    addon.restart()
    assert addon.inside("which", "claude-desktop").returncode
    repository.window = {}
    page.reload()
    connected()
    assert repository.window["wasSignedIn"]
    tab.button("Quit").click()
    expect(tab.button("Start")).to_be_visible()
    until(lambda: not apps_processes(addon), explain=lambda: apps_processes(addon))
