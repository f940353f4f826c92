"""The gate and the hooks, with the real agents."""

import io
import json

import pytest
from PIL import Image

from tests.app import App
from tests.client import Client
from tests.fakes.model import asking_prompt
from tests.waiting import until


def typed(app, *keys):
    app.tmux("send-keys", "-t", "=agent-terminal:agent", *keys)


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


def test_nothing_sent_can_approve_a_dialog(app, agent, model):
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch approved"))
    until(lambda: count(model, "touch approved"))
    # Sent as fast as they go, these cover the moment at which the dialog opens.
    while (receipt := client.deliver("yes"))["outcome"] == "delivered":
        assert not (app.config / "approved").exists()
    assert receipt["outcome"] == "held"
    dialog = until(lambda: app.agent()["dialog"], explain=app.screen)
    assert "touch approved" in dialog["text"]
    assert "waiting for approval" in app.cli("send", "y").stderr
    client.send(type="answer", dialog="an-earlier-one", approve=True)
    assert "no longer open" in client.expect("problem")["message"]
    client.send(type="answer", dialog=dialog["id"], approve=False)
    until(lambda: app.agent()["state"] != "approval")
    assert not (app.config / "approved").exists()


def test_an_answer_counts_however_soon_it_comes(app, agent, model):
    client = Client(app)
    client.deliver(asking_prompt(agent, "touch approved"))
    dialog = until(lambda: app.agent()["dialog"], explain=app.screen)
    client.send(type="answer", dialog=dialog["id"], approve=True)
    until((app.config / "approved").exists, explain=app.screen)


def test_a_menu_holds_a_message(app, agent, model):
    client = Client(app)
    client.deliver("/model")
    app.wait_for("Select")
    assert "menu" in client.deliver("SAY hello", "key")["reason"]
    typed(app, "Escape")
    until(lambda: client.deliver("SAY hello", "key")["outcome"] == "delivered")
    app.wait_for("olleh")


def test_the_hook_catches_a_command_that_the_page_never_saw(app, agent, model):
    app.kill()
    app.tmux("set-buffer", ",,echo out$((6*7)); echo x >>ran", ";", "paste-buffer", "-p")
    typed(app, "Enter")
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
