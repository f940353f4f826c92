import os
import signal
from pathlib import Path

import pytest

from helpers.agents.events import Conversation
from helpers.base.paths import Paths
from terminal.session.saved import remember_conversation
from tests.waiting import until


def kill_tmux(app):
    os.kill(int(app.tmux("display", "-p", "#{pid}")), signal.SIGKILL)


def test_the_agent_comes_back_on_its_last_conversation(app, agent, model):
    app.cli("send", "SAY remember")
    app.wait_for("rebmemer")
    app.wait_for_state("idle")
    first = app.agent()
    assert int(Path(f"/proc/{first['pid']}/oom_score_adj").read_text()) > 500

    kill_tmux(app)
    until(lambda: app.agent()["launch"] != first["launch"])
    app.wait_for("rebmemer")

    app.kill()  # as a reboot does
    kill_tmux(app)
    app.start()
    app.wait_for_state("idle")
    assert app.cli("send", "SAY again").returncode == 0
    app.wait_for("niaga")
    assert any("SAY remember" in prompt for prompt in model.prompts())

    assert app.cli("restart", "--new").returncode == 0
    assert app.cli("send", "SAY afresh").returncode == 0
    app.wait_for("hserfa")
    assert not any("SAY remember" in prompt for prompt in model.prompts())

    app.wait_for_state("idle")
    emptied = app.home / "emptied.jsonl"  # as a full disk leaves it
    emptied.touch()
    remember_conversation(Paths(app.config, app.data), agent, Conversation("lost", str(emptied)))
    assert app.cli("restart").returncode == 0
    assert app.cli("send", "SAY anew").returncode == 0
    app.wait_for("wena")


@pytest.mark.parametrize(
    ("ending", "state", "reason"),
    [
        ("exit 7", "exited", "exit code 7"),
        ("kill -KILL $$", "exited", "memory"),
        ("kill -ILL $$", "exited", "illegal instruction"),
        ("kill -SEGV $$", "exited", "Segmentation fault"),
        ("no-such-program", "missing", "not installed"),
    ],
)
def test_an_ending_is_explained_and_last_words_stay(app, ending, state, reason):
    app.run(f"echo last words; {ending}")
    app.wait_for_state(state)
    assert reason in app.agent()["detail"]
    assert "last words" in app.screen()
    assert reason in app.cli("send", "anyone there?").stderr


def test_a_closed_agent_window_is_opened_again(app):
    app.run()
    app.cli("send", ",,true")
    first = app.agent()["launch"]
    app.tmux("kill-window", "-t", "=agent-terminal:agent")
    until(lambda: app.agent()["launch"] != first)
    app.wait_for("$")
