import json
import os
import subprocess

import msgspec

from helpers.monitor import findings, observe, sources
from helpers.monitor.findings import Observation
from tests.helpers.changes.folder import Folder


def about(observation, words):
    (finding,) = [one for one in observation.findings if words in f"{one.title} {one.detail}"]
    return finding


def monitor(paths, *arguments, **variables):
    environment = {**os.environ, **paths.environment(), **variables}
    return subprocess.run(
        ["ha-monitor", *arguments], env=environment, capture_output=True, text=True
    )


def test_a_finding_is_new_then_persistent_then_resolved(house, core, monkeypatch):
    folder = Folder(house)
    with folder.turn("Move the lock") as turn:
        folder.write("scripts.yaml", "{}")
    core.post("/api/states/lock.shed", {"state": "unavailable"})
    with folder.turn("Something later"):
        folder.write("scenes.yaml", "[]")
    first = about(observe.observe(house), "lock.shed")
    assert (first.status, first.risk) == ("new", "critical")
    assert (first.after_change.id, first.after_change.title) == (turn, "Move the lock")

    with monkeypatch.context() as patch:  # what cannot be seen has not gone away
        patch.setenv("HA_URL", "http://127.0.0.1:9")
        blind = observe.observe(house)
    assert about(blind, "lock.shed").status == "persistent"
    assert about(blind, "cannot be reached").status == "new"

    core.delete("/api/states/lock.shed")
    last = observe.observe(house)
    assert about(last, "lock.shed").status == about(last, "cannot be reached").status == "resolved"
    assert about(last, "lock.shed").after_change.id == turn
    assert not [one for one in last.findings if one.detail.startswith(("button.", "scene."))]
    assert not last.unread


def test_logs_are_fingerprinted_and_masked_and_repairs_are_found(house, core):
    for seconds in (3, 12):
        message = f"Modbus timed out after {seconds} s with made-up-door-code-4711"
        core.post("/api/services/system_log/write", {"message": message, "logger": "desk.test"})
    (house.config / "automations.yaml").write_text("- {id: a, alias: Faulty, triggers: []}")
    core.post("/api/services/automation/reload")
    observation = observe.observe(house)
    noise = about(observation, "Modbus timed out")
    assert (noise.count, noise.category, noise.risk) == (2, "connectivity", "low")
    repair = about(observation, "Repair for automation")
    assert (repair.category, "Faulty" in repair.detail) == ("configuration", True)
    assert "4711" not in (house.data / "monitor/latest.json").read_text()
    assert observation.facts["MCP"].startswith(("not set up", "answers"))


def test_it_only_reads_from_the_supervisor(house, supervisor):
    supervisor.answers["/resolution/info"] = {"unhealthy": ["docker"], "issues": []}
    done = monitor(house, "once", HA_URL="", **supervisor.environment())
    assert "[critical, new, system] The system is unhealthy: docker" in done.stdout
    assert (done.returncode, {method for method, *_ in supervisor.requests}) == (0, {"GET"})


def test_once_succeeds_when_the_observation_is_saved(paths):
    assert "Nothing yet" in monitor(paths, "status").stdout
    assert monitor(paths, "once").returncode == 0
    assert monitor(paths, "once", "--fail-on-problems").returncode == 1
    (finding,) = json.loads(monitor(paths, "status", "--json").stdout)["findings"]
    assert (finding["source"], finding["status"]) == ("api", "persistent")
    (paths.data / "monitor/latest.json").unlink()
    (paths.data / "monitor/latest.json").mkdir()
    failed = monitor(paths, "once")
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)


def test_a_flood_is_bounded_and_neither_hides_a_lock_nor_looks_new_later(paths):
    def merged(names):
        verdicts = {
            name: ("connectivity", "critical" if name == "lock" else "low") for name in names
        }
        found = [
            sources.make_finding("entities", name, name, "", v) for name, v in verdicts.items()
        ]
        observation = Observation(1e9, [], [], {}, {})
        observe.merge(observation, {one.key: one for one in found}, findings.latest(paths))
        findings.save(paths, observation)
        return observation

    lamps = [f"lamp {number}" for number in range(10_000)]
    flood = merged(["lock", *lamps])
    assert (flood.findings[0].title, len(flood.findings)) == ("lock", observe.MAX_FINDINGS)
    assert len(msgspec.json.encode(flood)) < 250_000
    assert about(merged(["lamp 0"]), "lamp 0").status == "persistent"
