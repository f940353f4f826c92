"""A new user of the add-on signs the real agents in, from a phone."""

import json
import socket
import subprocess
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.tab import PHONE, Tab
from tests.fakes.issuer import REFRESH_TOKEN, USER_CODE, Issuer, tokens


@pytest.fixture
def issuer(container, tmp_path):
    with Issuer(tmp_path) as server:
        container.env |= server.environment()
        del container.env["ANTHROPIC_API_KEY"]
        (container.home / ".codex/config.toml").unlink()
        (container.home / ".claude.json").unlink()
        yield server
        server.shutdown()


def follow_the_notice(container, new_page, agent, label):
    container.set_options(agent=agent)
    page = new_page(PHONE)
    page.goto(container.start().url)
    tab = Tab(page).connected()
    expect(tab.notices).to_contain_text(f"{label} is not signed in.")
    tab.button("Sign in").click()
    return tab, page.get_by_role("group", name=label, exact=True)


def state_in(card):
    address = card.get_by_role("link", name="Open the sign-in page").get_attribute("href")
    return parse_qs(urlsplit(address).query)["state"][0]


def paste(card, text):
    card.get_by_role("textbox").fill(text)
    card.get_by_role("button", name="Finish").click()


def test_a_device_code_leads_to_the_prompt_and_signing_out_leaves_nothing(
    container, issuer, new_page, tmp_path
):
    tab, card = follow_the_notice(container, new_page, "codex", "Codex")
    expect(card).to_contain_text("First allow device codes")
    issuer.allows_devices = False
    tab.button("Sign in with a device code").click()
    expect(card.get_by_role("alert")).to_contain_text("Security")
    issuer.allows_devices = True
    tab.button("Sign in with a device code").click()
    tab.button("Copy code").click()
    tab.until(lambda: tab.clipboard() == USER_CODE)
    card.get_by_role("img").screenshot(path=tmp_path / "qr.png")
    scanned = subprocess.check_output(
        ["zbarimg", "--quiet", "--raw", "--nodbus", tmp_path / "qr.png"]
    )
    assert scanned.decode().strip() == card.get_by_role("link").get_attribute("href")

    tab.page.reload()  # as a phone does while the user is away
    tab.connected().menu("Settings")
    expect(card).to_contain_text(USER_CODE)
    issuer.approved.set()
    expect(card.get_by_role("status")).to_have_text("Signed in")
    tab.in_state("idle")
    credentials = container.home / ".codex/auth.json"
    assert credentials.stat().st_mode & 0o777 == 0o600

    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.button("Sign out").click()
    expect(card.get_by_role("status")).to_have_text("Signed out")
    tab.in_state("setup")
    assert not credentials.exists()
    assert REFRESH_TOKEN not in container.said()


def test_a_pasted_callback_goes_only_to_codex(container, issuer, new_page):
    tab, card = follow_the_notice(container, new_page, "codex", "Codex")
    tab.button("Sign in with a link").click()
    query = f"/auth/callback?code=made-up-code&state={state_in(card)}"
    with socket.create_server(("127.0.0.1", 1457)) as stranger:
        stranger.setblocking(False)
        for address, complaint in (
            (f"http://localhost:1457{query}", "not waiting on port 1457"),
            (f"http://localhost:{container.port}{query}", "whole address"),
            (f"http://localhost:1455@example.com{query}", "whole address"),
            (f"http://localhost:1455{query}x", "refused that address"),
        ):
            paste(card, address)
            expect(card.get_by_role("alert")).to_contain_text(complaint)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    paste(card, f" localhost:1455{query} ")
    expect(card.get_by_role("status")).to_have_text("Signed in")
    tab.in_state("idle")


def test_claude_takes_a_pasted_code_and_no_dialog_follows(container, issuer, new_page):
    tab, card = follow_the_notice(container, new_page, "claude", "Claude Code")
    card.get_by_role("button", name="Sign in", exact=True).click()
    paste(card, "half")
    expect(card.get_by_role("alert")).to_contain_text("not the whole code")
    paste(card, "made-up-code#made-up-state")
    expect(card.get_by_role("status")).to_have_text("Signed in")
    tab.in_state("idle")
    assert REFRESH_TOKEN in (container.home / ".claude/.credentials.json").read_text()
    assert container.inside("agent-terminal", "login", "claude", "--sign-out").stdout == (
        "Claude Code: Signed out\n"
    )
    assert not (container.home / ".claude/.credentials.json").exists()
    tab.in_state("setup")


def test_an_import_is_checked_and_an_api_key_needs_consent(app, issuer):
    def offer(text, *flags):
        done = app.cli("login", "codex", "--import", "-", *flags, stdin=text)
        return done.stdout + done.stderr

    good, file = json.dumps({"tokens": tokens()}), app.home / ".codex/auth.json"
    assert offer(f"\ufeff{good}\r\n") == "Codex: Signed in\n"
    assert file.stat().st_mode & 0o777 == 0o600
    key = json.dumps({"OPENAI_API_KEY": "sk-made-up"})
    for bad in ("", "[]", "{}", good[:-9], '{"tokens": {"id_token": "x"}}', " " * 70_000, key):
        assert offer(bad).startswith("Error: ")
        assert file.read_text().strip() == good
    assert "billed by use" in offer(key, "--allow-api-key")


def test_the_command_signs_in_by_device_code(app, issuer):
    app.env |= issuer.environment()
    issuer.approved.set()
    said = app.cli("login", "codex").stdout
    assert said.index("First allow") < said.index("https://") < said.index(USER_CODE)
    assert said.endswith("Codex: Signed in\n")
