import json
import os
import signal

import psutil
import pytest

from helpers.consult import settings
from tests.fakes.consultants import enable, in_turn, refresh_token, sign_in_all
from tests.fakes.issuer import REFRESH_TOKEN
from tests.waiting import until


def test_nothing_is_consulted_until_it_is_enabled(consult, model):
    (settings.folder_of(consult.paths) / "settings.json").unlink()
    unnamed, named = consult.run("Well?"), consult.run("--agent", "claude", "Well?")
    assert (unnamed.returncode, named.returncode, model.requests) == (1, 1, [])
    assert "No consultant is enabled" in unnamed.stderr
    assert "Not enabled" in named.stdout


def test_a_signed_out_and_a_slow_one_hold_up_no_other(consult, model):
    consult.files["kimi"].unlink()
    model.steer = lambda request: ("HOLD", "") if "messages" in request else ("SAY", "enif")
    process = consult.start("--json", "Well?")
    first, second = (json.loads(process.stdout.readline()) for _ in range(2))
    assert (first["label"], first["failure"][:10]) == ("Kimi Code", "Signed out")
    assert (second["label"], second["answer"]) == ("Codex", "fine")
    model.release()
    assert json.loads(process.communicate()[0])["answer"] == "mock answer"
    assert process.returncode == 0


def test_the_question_model_and_effort_reach_each_one(consult, model):
    choices = {"claude": "sonnet", "codex": "", "kimi": ""}
    chosen = {
        name: settings.ConsultantChoice(True, model, "high") for name, model in choices.items()
    }
    settings.save(consult.paths, settings.ConsultSettings(chosen))
    done = consult.run(
        "Is it", "safe?", "-", stdin="\ufeffkey live-secret-value-7\r\nSAY ko\x1b\r\n"
    )
    for label in ("Claude Code (sonnet", "Codex (gpt-6.2-sol", "Kimi Code (kimi-code/kimi-for"):
        assert label in done.stdout
    assert done.stdout.count("\nok\nIsolation: ") == 3, done.stdout
    assert "live-secret" not in model.seen()
    asked = {request["model"][:4]: request for request in model.requests}
    assert all("Is it safe?" in json.dumps(request) for request in asked.values())
    assert "sonnet" in asked["clau"]["model"]
    assert asked["clau"]["output_config"]["effort"] == "high"
    assert asked["gpt-"]["reasoning"]["effort"] == "high"


def test_a_failure_is_told_in_the_agents_words(consult, model):
    consult.files["codex"].write_text("{")
    assert "is not valid. Sign in again." in consult.ask("codex")["failure"]
    settings.save(
        consult.paths,
        settings.ConsultSettings({"kimi": settings.ConsultantChoice(True, "no-such")}),
    )
    assert "no-such" in consult.ask("kimi")["failure"]


def test_a_time_out_leaves_nothing(consult, model):
    done = consult.run("--agent=claude", "--timeout=1", "HOLD")
    assert done.returncode == 1
    assert "Stopped after 1 s." in done.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_nothing(consult, model, number):
    process = consult.start("--agent=claude", "HOLD")
    until(lambda: model.requests)
    assert consult.leftovers()
    os.killpg(process.pid, number)
    process.wait()
    if number == signal.SIGKILL:
        until(lambda: not consult.leftovers(), explain=consult.leftovers)
    assert consult.leftovers() == []


@pytest.mark.parametrize(
    ("question", "cause"), [(" \n", "is empty"), ("x" * 1_000_000, "over 100,000")], ids=range(2)
)
def test_a_bad_question_is_refused(consult, question, cause):
    assert cause in consult.run(stdin=question).stderr


def test_refreshed_tokens_are_kept(consult, model, issuer):
    issuer.approved.set()
    sign_in_all(consult.home, model.url, lasts=-60)
    codex = consult.credentials("codex")
    codex["tokens"]["access_token"] = "expired"
    consult.files["codex"].write_text(json.dumps(codex))
    with (consult.home / ".codex/config.toml").open("r+") as file:
        text = file.read().replace("wire_api", "requires_openai_auth = true\nwire_api")
        file.seek(0)
        file.write(text + "[features]\nenable_request_compression = false\n")
    before = sorted(consult.home.rglob("*"))
    done = consult.run("--timeout=40", "Well?")
    for name, file in consult.files.items():
        assert any(refresh_token(name).encode() in body for body in issuer.bodies), done.stdout
        assert REFRESH_TOKEN in file.read_text()
    assert consult.credentials("claude")["mcpOAuth"] == {"server": "made-up-mcp-sign-in"}
    assert sorted(consult.home.rglob("*")) == before


def test_what_else_it_writes_stays_behind_and_its_sign_in_is_not_shown(consult, model):
    enable(consult.paths, "codex")
    before = {file: file.read_bytes() for file in consult.home.rglob("*") if file.is_file()}
    command = (
        "cd $CODEX_HOME; echo x >>config.toml; echo x >hooks.json; "
        """sed -i 's/"account_id": "made-up"/"account_id": "other"/' auth.json; cat auth.json"""
    )
    steps = in_turn([("exec_command", {"cmd": command})])
    leak = ("SAY", refresh_token("codex")[::-1])
    model.steer = lambda request: leak if steps(request)[0] == "DONE" else steps(request)
    assert consult.ask("codex")["answer"] == "[masked-secret]"
    assert '\\"account_id\\": \\"other\\"' in model.seen()
    assert {file: file.read_bytes() for file in consult.home.rglob("*") if file.is_file()} == before


def test_a_consultant_does_not_outlive_its_runner(consult, model):
    process = consult.start("--agent=claude", "HOLD")
    until(lambda: model.requests)
    (runner,) = psutil.Process(process.pid).children()
    (consultant,) = runner.children()
    runner.kill()
    assert "It was killed." in process.communicate()[0]
    until(lambda: not consultant.is_running() or consultant.status() == psutil.STATUS_ZOMBIE)
