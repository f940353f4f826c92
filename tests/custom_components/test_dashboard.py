"""`ha-screenshot` on Core's real frontend. This needs no integration, but shares its Core."""

import json
import subprocess

import pytest
from PIL import Image

from helpers.dashboard.temporary_user import NAME
from tests.tasks import Tasks
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("driven")


@pytest.fixture
def screenshot(app, home):
    app.env |= home.supervisor.environment()
    app.set_options(dashboard_check=True, permission_mode="full", claude_mcp=False, monitor=False)
    return lambda *arguments: subprocess.run(
        ["ha-screenshot", *arguments], env=app.env, capture_output=True, text=True
    )


def temporary_users(ha):
    return [user for user in ha.ws("config/auth/list") if user["name"].startswith(NAME)]


def test_a_task_finds_a_broken_card_and_its_chat_shows_the_pictures(screenshot, app, ha, model):
    tasks = Tasks(app.run())
    task = tasks.start("RUN ha-screenshot test-board/broken --json >found.json", "claude")
    ended = tasks.ended(task, timeout=90)
    found = json.loads((app.config / "found.json").read_text() or pytest.fail(model.seen()[-900:]))
    broken = "\n".join(found["broken_cards"])
    assert "Custom element doesn't exist: no-such-card" in broken, found
    assert "light.no_such_lamp" in broken, found
    assert any(one.endswith("/local/gone.js: 404") for one in found["failed_resources"]), found
    pictures = [Image.open(app.data / "images" / name) for name in ended["attachments"]]
    assert [picture.width for picture in pictures] == [1280, 390]
    assert not temporary_users(ha)


def test_the_user_is_read_only_and_goes_even_if_the_check_is_killed(screenshot, app, ha):
    with subprocess.Popen(["ha-screenshot", "test-board"], env=app.env) as check:
        (user,) = until(lambda: temporary_users(ha))
        check.kill()
    assert user["group_ids"] == ["system-read-only"]
    until(lambda: not temporary_users(ha))


def test_it_says_why_it_cannot_look(screenshot, app):
    assert "There are: " in screenshot("no-board").stderr
    assert "path from the address bar" in screenshot("../config").stderr
    app.set_options()
    assert "is off" in screenshot("test-board").stderr


def test_in_the_add_on_chromium_is_installed_on_demand(screenshot, app, tmp_path):
    for name, script in {
        "dpkg-query": "exit 1",
        "apt-get": 'echo "offline: $*" >&2; exit 9',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    app.env |= {"AGENT_TERMINAL_IMAGE": "1", "PATH": f"{tmp_path}:{app.env['PATH']}"}
    assert "Chromium could not be installed: offline: update" in screenshot("test-board").stderr
