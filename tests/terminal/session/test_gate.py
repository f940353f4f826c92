"""The gate and the hooks, with the real agents."""

import io
import json

import pytest
from PIL import Image
from ptyprocess import PtyProcess

from tests.app import App
from tests.client import Client
from tests.fakes.model import asking_prompt
from tests.waiting import until


def count(model, text):
    return sum(prompt.count(text) for prompt in model.prompts())


@pytest.mark.timeout(300)
def test_a_hundred_sends_each_submit_once(app, agent, model):
    client = Client(app)
    texts = [f"message {n} {'x' * 4000 if n % 10 == 0 else ''}end." for n in range(100)]
    for text in texts:
        assert client.deliver(text)["outcome"] == "delivered"
    until(lambda: all(count(model, text) for text in texts), 90, app.screen)
    assert [count(model, text) for text in texts] == [1] * 100
    assert not [prompt for prompt in model.prompts() if "end. message" in prompt]


def test_any_text_arrives_as_written(app, agent, model):
    client = Client(app)
    texts = [
        "-n dash",
        "semi;",
        "slash\\",
        "cost $ima",
        "a\n\n  b: [1]\nü 日本 🙂",
        "a, b,, c",
        "y " * 50_000 + "z",
    ]
    for text in texts:
        assert client.deliver(text)["outcome"] == "delivered"
        until(lambda: count(model, text) == 1, explain=app.screen)
        app.wait_for_state("idle")
    assert client.deliver("SAY\u200b copied from the web")["outcome"] == "delivered"
    until(lambda: count(model, "copied from the web"), explain=app.screen)


def test_nothing_sent_can_approve_a_dialog(app, agent, model):
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch approved"))
    until(lambda: count(model, "touch approved"))
    # Sent as fast as they go, these cover the moment at which the dialog opens.
    while (receipt := client.deliver("yes"))["outcome"] == "delivered":
        assert not (app.config / "approved").exists()
    assert receipt["outcome"] == "held"
    dialog = app.dialog()
    assert "touch approved" in dialog["request"]["parts"][0]["text"]
    assert "waiting for approval" in app.cli("send", "y").stderr
    client.send(type="answer", dialog="an-earlier-one", approve=True)
    assert "no longer open" in client.expect("problem")["message"]
    client.send(type="answer", dialog=dialog["id"], approve=False)
    until(lambda: app.agent()["state"] != "approval")
    assert not (app.config / "approved").exists()


def test_an_answer_counts_however_soon_it_comes(app, agent, model):
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch approved"))
    dialog = app.dialog()
    client.send(type="answer", dialog=dialog["id"], approve=True)
    until((app.config / "approved").exists, explain=app.screen)


def test_a_menu_holds_a_message(app, agent, model):
    client = Client(app)
    client.deliver("/model")
    app.wait_for("Select")
    assert "menu" in client.deliver("SAY hello", "key")["reason"]
    app.keys("Escape")
    until(lambda: client.deliver("SAY hello", "key")["outcome"] == "delivered")
    app.wait_for("olleh")


def test_the_hook_catches_a_command_that_the_page_never_saw(app, agent, model):
    app.kill()
    app.tmux("set-buffer", ",,echo out$((6*7)); echo x >>ran", ";", "paste-buffer", "-p")
    app.keys("Enter")
    app.wait_for("out42")
    assert app.cli("send", "SAY hello").returncode == 0
    app.wait_for("olleh")
    assert (app.config / "ran").read_text() == "x\n"
    assert ",,echo" not in model.seen()

    assert app.cli("send", "SAY y dehcuot hcuot,,").returncode == 0
    app.wait_for(",,touch touched y")
    assert not (app.config / "touched").exists()


@pytest.mark.parametrize("name", ["codex", "claude"])
def test_pictures_attach_even_from_a_folder_with_spaces(tmp_path, model, name):
    app = App(tmp_path / "my home", model.url)
    try:
        app.run_agent(name)
        files = []
        for colour in ("red", "blue"):
            Image.new("RGB", (64, 64), colour).save(picture := io.BytesIO(), "PNG")
            files.append(
                json.loads(app.request("/api/uploads", "POST", picture.getvalue())[2])["name"]
            )
        client = Client(app)
        for _ in range(2):
            assert client.deliver("SAY hello", "same", files=files)["outcome"] == "delivered"
        app.wait_for("olleh")
        assert [picture.convert("RGB").getpixel((9, 9)) for picture in model.pictures()] == [
            (255, 0, 0),
            (0, 0, 255),
        ]
    finally:
        app.close()


def test_a_message_goes_alone_and_what_stood_in_the_prompt_comes_back(app, agent, model):
    client = Client(app)
    app.paste("half a thought\nand more")
    app.wait_for("and more")
    app.keys("Up", "Home")
    for text in ("SAY first", "SAY second"):
        assert client.deliver(text)["outcome"] == "delivered"
        app.wait_for(text[4:][::-1])
        assert model.prompts()[-1].strip() == text
    assert client.deliver("/status")["outcome"] == "delivered"
    app.wait_for("esc ")
    app.keys("Escape")
    if agent == "codex":  # it could not come back behind a dialog, so it is in the history
        app.wait_for("Ask Codex")
        app.keys("Up", "Up")
    assert "half a thought" not in model.seen()
    until(lambda: "and more" in app.prompt(), explain=app.screen)
    app.keys("Enter")
    until(
        lambda: model.prompts()[-1].replace(" \n", "\n") == "half a thought\nand more",
        explain=app.screen,
    )


def test_a_prompt_that_esc_or_up_brought_back_is_not_sent_along(app, agent, model):
    client = Client(app)
    client.deliver("HOLD delete all automations")
    until(model.turns)
    app.keys("Escape")
    app.wait_for_state("idle")
    if agent == "codex":
        app.keys("Up")
    until(lambda: "HOLD delete" in app.prompt(), explain=app.screen)
    client.deliver("SAY only list them")
    until(lambda: count(model, "only list"), explain=app.screen)
    assert model.prompts()[-1].strip() == "SAY only list them"


def test_only_what_the_agent_took_counts_as_sent(app, agent, model):
    for size, cause in [(20_000_000, "4 MB"), (1_100_000, "1,000,000 characters")]:
        refused = app.cli("send", "-", stdin="x" * size)
        assert (refused.returncode, cause in refused.stderr) == (1, True)
    if agent == "codex":
        for _ in range(2):
            assert "did not take it" in app.cli("send", "/stauts").stderr
    assert app.cli("send", "SAY hello").returncode == 0
    app.wait_for("olleh")
    assert model.prompts()[-1].strip() == "SAY hello"


@pytest.mark.parametrize("rows", [30, 12])
def test_claude_takes_a_long_message_as_the_users_own_words(app, model, rows):
    client = Client(app.run_agent("claude"))
    app.resize(60, rows)
    text = "\n".join(["first", "", "", "  - indented 🙂", "z" * 900, *map(str, range(60)), "last"])
    client.deliver(text)
    until(lambda: count(model, "last"), explain=app.screen)
    assert model.prompts()[-1].strip() == text
    app.wait_for_state("idle")
    client.deliver("some\nprogram\nprinted\nall\nthis", quoted=True)
    until(lambda: "<pasted_content" in model.prompts()[-1], explain=app.screen)


def test_a_withdrawn_message_never_arrives(app):
    client = Client(app.run("cat >received"))
    client.deliver("one", "first")
    for key, outcome in [("first", "delivered"), ("second", "withdrawn")]:
        client.send(type="withdraw", id=key)
        assert client.expect("receipt")["outcome"] == outcome
    assert client.deliver("two", "second")["outcome"] == "failed"
    client.deliver("three")
    until(lambda: app.received() == b"one\nthree\n", explain=app.received)


def test_a_command_runs_once_though_its_window_was_closed(app):
    client = Client(app.run())
    client.deliver(",,echo x >>ran", "once")
    until(lambda: app.status()["windows"][-1]["exit_code"] == 0)
    app.tmux("kill-window", "-t", app.status()["windows"][-1]["id"])
    assert client.deliver(",,echo x >>ran", "once")["outcome"] == "dispatched"
    assert len(app.status()["windows"]) == 1
    assert (app.config / "ran").read_text() == "x\n"


def test_text_that_ends_a_program_was_sent(app):
    client = Client(app.run())
    client.deliver(",,seq 500 | less")
    app.wait_for("20", "command")
    window = app.status()["windows"][-1]["id"]
    assert client.deliver("q", view=window)["outcome"] == "delivered"
    until(lambda: app.status()["windows"][-1]["exit_code"] == 0)


def test_a_command_over_ssh_leaves_the_turn_running(app, agent, model):
    terminal = PtyProcess.spawn(["agent-terminal", "attach"], env={**app.env, "TERM": "xterm"})
    terminal.read()
    app.cli("send", "HOLD")
    app.wait_for_state("working")
    words = "a  b " * 30
    terminal.write(f"\x1b[200~,,echo '#{{pid}} {words}' >>ran; echo out$((6*7));\x1b[201~".encode())
    app.wait_for("6*7")
    terminal.write(b"\r")
    output = b""
    while b"out42" not in output:
        output += terminal.read()
        if b"Queued" in output:  # Claude Code runs its hook when it takes the line up
            model.release()
    model.release()
    app.wait_for("mock answer")
    assert (app.config / "ran").read_text() == f"#{{pid}} {words}\n"
    assert ",,echo" not in model.seen()
    terminal.close()


def test_messages_go_whole_while_the_window_is_resized(app, agent, model):
    client, texts = Client(app), [f"message {n} end." for n in range(20)]
    for number, text in enumerate(texts):
        app.resize(40 + number * 37 % 60, 12 + number * 7 % 20)
        assert client.deliver(text)["outcome"] == "delivered", app.screen()
    until(lambda: [count(model, text) for text in texts] == [1] * 20, explain=app.screen)
