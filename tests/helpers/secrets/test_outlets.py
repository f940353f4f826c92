"""One untidy home, through everything that shows its files to a model or a person."""

import subprocess

import msgspec
import pytest

from helpers.agents.events import ToolCall
from helpers.base.options import Options
from helpers.changes import diffs
from helpers.changes.checkpoints import checkpoint
from helpers.consult.snapshot import take_snapshot
from helpers.guards.call import GuardedCall
from helpers.guards.masking import masked_output
from helpers.house.report import format_result
from helpers.secrets.redactor import MASK, Redactor
from terminal.session.transcript.log import TranscriptLog, read_all
from tests.fakes.untidy_home import FILES, READABLE, damaged, leaks, plant
from tests.helpers.guards.test_with_agents import Driver

NAMES = " ".join(READABLE)


@pytest.fixture
def home(paths):
    plant(paths.config)
    return paths


def shown_to_model(home, command):
    output = subprocess.check_output(["bash", "-c", command], cwd=home.config, text=True)
    return masked_output(
        GuardedCall(home, ToolCall("shell", command, folder=str(home.config))), output
    )


def in_the_diff(paths):
    for name in FILES:
        (paths.config / name).unlink()
    checkpoint(paths, "")
    plant(paths.config)
    return msgspec.json.encode(diffs.detail(paths, None)).decode()


def in_the_snapshot(paths):
    (target := paths.data / "snapshot").mkdir(parents=True)
    take_snapshot(paths, target)
    return "".join(file.read_text() for file in target.rglob("*") if file.is_file())


def in_the_transcript(paths):
    paths.data.mkdir(exist_ok=True)
    log = TranscriptLog(paths, Options())
    for text in FILES.values():
        log.append("shell", text, Redactor())  # before any of it was known
    return read_all(paths).decode()


OUTLETS = {
    "cat": lambda home: shown_to_model(home, f"cat {NAMES}"),
    "each file": lambda home: "".join(shown_to_model(home, f"cat -n {name}") for name in FILES),
    "rg": lambda home: shown_to_model(home, "rg -n -A2 -e ."),
    "grep": lambda home: shown_to_model(home, "grep -rh -e . ."),
    "a script": lambda home: shown_to_model(home, "find . -type f | xargs tail -n 99"),
    "git": lambda home: shown_to_model(home, "git init -q; git add -A; git diff --cached"),
    "diff": in_the_diff,
    "consultant": in_the_snapshot,
    "transcript": in_the_transcript,
    # Phone notifications, tasks, the monitor and the doctor all call this.
    "any text": lambda home: Redactor.for_home(home).mask("".join(FILES.values())),
    "helpers and MCP": lambda home: format_result(
        [text for name, text in FILES.items() if "secrets" not in name],
        Redactor.for_home(home),
        as_json=True,
    ),
}


@pytest.mark.parametrize("outlet", OUTLETS)
def test_no_secret_shows_and_no_ordinary_text_is_damaged(home, outlet):
    shown = OUTLETS[outlet](home)
    assert leaks(shown) == []
    assert damaged(shown) == []


@pytest.mark.parametrize(
    "command",
    [
        "grep -rhE 'password|code|[Kk]ey|_ip|ssid' . | cut -d: -f2",
        "awk '{print $NF}' secrets.yaml",
        "grep '#' secrets.yaml",
        "tail -n 5 zigbee2mqtt/configuration.yaml",
        "mv secrets.yaml ..; cat ../secrets.yaml",
        "git init -q; git add -A; : >secrets.yaml; git diff -- secrets.yaml",
    ],
)
def test_values_stay_hidden_when_they_are_cut_from_their_files(home, command):
    shown = shown_to_model(home, command)
    assert MASK in shown
    assert leaks(shown) == []
    assert not {"1000", "192.168.1.1", "Kitchen"} & set(map(str.strip, shown.split("\n")))


def test_a_listing_and_a_shared_comment_are_left_alone(home):
    (home.config / "notes.yaml").write_text("# Rotated in May, it was sunflower meadow\n")
    assert MASK not in shown_to_model(home, "ls; cat notes.yaml")


@pytest.mark.parametrize("name", ["codex", "claude"])
def test_a_real_agent_reads_and_mends_the_home_and_learns_no_secret(container, model, name):
    agent, config = Driver(container, model, name, permission_mode="full"), container.config
    plant(config)
    assert damaged(agent.unasked(f"RUN cat {NAMES}")) == []
    assert f"wifi_password:{MASK}" in agent.unasked(agent.read("secrets.yaml"))
    agent.unasked("RUN sed -i 's/^wifi_password:/wifi_password: /' secrets.yaml")
    agent.unasked(agent.read("packages/alarm.yaml"))
    old, new = "  - alias: Kitchen lights on", "  - alias: Kitchen lights off"
    agent.unasked(agent.replace("packages/alarm.yaml", old, new))

    assert (config / "packages/alarm.yaml").read_text() == FILES["packages/alarm.yaml"].replace(
        old, new
    )
    assert "\nwifi_password: Fakewifi7781\n" in (config / "secrets.yaml").read_text()
    assert leaks(model.seen()) == []
    assert leaks(container.transcript()) == []
