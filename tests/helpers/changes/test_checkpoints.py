import json
import os
import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers.agents.events import TurnBegan, TurnEnded
from helpers.base import clock
from helpers.base.errors import UserError
from helpers.base.options import read_options
from helpers.base.paths import Paths
from helpers.changes import checkpoints, coverage, hooks, tool_calls, working_tree
from helpers.changes.history import folder_of, open_history
from helpers.changes.overview import overview
from helpers.changes.prune import prune
from tests.fakes.clock import run_for_days
from tests.helpers.changes.folder import Folder
from tests.waiting import until


def set_options(folder, **options):
    (folder.paths.data / "options.json").write_text(json.dumps(options))


def packs(folder):
    return list(folder_of(folder.paths).glob("contents.git/objects/pack/*.pack"))


def test_a_turn_holds_only_what_changed_during_it(folder):
    folder.write("mine.yaml", "by hand")
    with folder.turn("Add a\nlight"):
        folder.write("light.yaml", "1")
        folder.checkpoint("half way")
        folder.write("more.yaml", "1")
    with folder.turn("Only a question"):
        pass
    assert [(entry.title, entry.names) for entry in folder.entries()] == [
        ("half way", ["light.yaml"]),
        ("Add a light", ["light.yaml", "more.yaml"]),
        ("Changed outside a turn", ["mine.yaml"]),
        ("start", []),
    ]


def test_looking_takes_no_checkpoint(folder):
    folder.write("a.yaml", "1")
    assert overview(folder.paths, 9).changed_now == 1
    assert list(folder.files()) == list(folder.preview().steps) == ["a.yaml"]
    assert list(folder.files(folder.checkpoint())) == ["a.yaml"]


def test_a_turn_with_no_end_is_closed_by_the_next_prompt(folder):
    checkpoints.begin_turn(folder.paths, "live", "claude", "interrupted")
    tool_calls.on_called(folder.paths, "claude", folder.call("shell", "./script"))
    folder.write("a.yaml", "1")
    assert folder.entries()[0].state == "running"
    with folder.turn("next"):
        folder.write("b.yaml", "1")
    second, first = folder.entries()[:2]
    assert (first.state, first.names, first.overlaps) == ("cut off", ["a.yaml"], [])
    assert second.names == ["b.yaml"]


def test_an_edit_that_keeps_size_and_modification_time_is_seen(folder, monkeypatch):
    monkeypatch.setattr(working_tree, "COARSEST_CLOCK_NS", 0)  # so that stat alone decides
    folder.checkpoint()
    file = folder.root / "automations.yaml"
    was = file.stat()
    until(lambda: file.write_text("{}\n") and file.stat().st_ctime_ns != was.st_ctime_ns)
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert list(folder.files(folder.checkpoint())) == ["automations.yaml"]


def test_the_users_repositories_neither_hide_files_nor_are_touched(folder, monkeypatch):
    for repository in (folder.root, folder.root / "custom_components/thing"):
        subprocess.run(["git", "init", "-q", repository], check=True)
    folder.write(".gitignore", "*\n")
    monkeypatch.setenv("GIT_DIR", str(folder.root / ".git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(folder.root / ".git/objects"))
    original = folder.tree()
    with folder.turn() as turn:
        folder.write("custom_components/thing/sensor.py", "1")
        folder.write("secrets.yaml", "a: b")
    assert list(folder.files(turn)) == ["custom_components/thing/sensor.py", "secrets.yaml"]
    folder.undo(turn)
    assert folder.tree() == original


def test_what_is_left_out_is_shown(folder):
    left_out = [
        *("home-assistant_v2.db", "home-assistant_v2.db-wal", "home-assistant.log.1", "www/a.MP4"),
        *(".storage/core.restore_state", "tts/a", "media/a.txt", "x/__pycache__/a.pyc"),
    ]
    covered = ["packages/media/log.yaml", "www/card.js", "x/db", ".storage/lovelace"]
    for name in left_out + covered:
        folder.write(name, "1")
    os.mkfifo(folder.root / "pipe")
    assert list(folder.files(folder.checkpoint())) == covered
    folder.write("a/" * 40 + "deep", "1")
    shown = {group.reason: group.names for group in overview(folder.paths, 1).left_out}
    assert shown["databases"] == left_out[:2]
    assert shown["media"] == ["media", "www/a.MP4"]
    assert shown["nested too deep"] == ["a/" * coverage.MAX_DEPTH + "a"]
    assert shown["sockets and devices"] == ["pipe"]
    assert all(map(coverage.is_left_out, left_out))
    assert not any(map(coverage.is_left_out, covered))


def test_changing_what_is_excluded_is_neither_a_deletion_nor_a_creation(folder):
    folder.write("big/a.txt", "1")
    folder.checkpoint()
    set_options(folder, changes_exclude=["big/"])
    assert not folder.files(folder.checkpoint())
    set_options(folder)
    assert not folder.files(folder.checkpoint())
    folder.write("big/a.txt", "2")
    assert list(folder.files(folder.checkpoint())) == ["big/a.txt"]


def test_a_data_folder_inside_the_config_folder_is_left_out(paths):
    folder = Folder(Paths(paths.config, paths.config / "state"))
    folder.checkpoint()
    assert not folder.files(folder.checkpoint())
    assert folder_of(folder.paths).stat().st_mode & 0o077 == 0


def test_a_huge_folder_that_is_no_home_is_refused_and_nothing_is_copied(paths):
    folder = Folder(paths)
    for number in range(9):
        os.truncate(folder.write(f"videos/{number}.raw", ""), coverage.MAX_FILE_BYTES)
    with pytest.raises(UserError, match=r"100 MiB.*'videos'.*changes_exclude"):
        folder.checkpoint()
    event = TurnBegan("live", "hello")
    assert (
        hooks.before_turn(paths, "codex", event)
        is hooks.after_turn(paths, TurnEnded(event.session))
        is None
    )
    assert not packs(folder)


def test_sessions_at_once_lose_nothing(folder):
    def work(number):
        with folder.turn(session=str(number)) as turn:
            folder.write(f"{number}.txt", "1")
        return f"{number}.txt" in folder.files(turn)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(6)))


def test_history_is_bounded_in_size_and_what_is_kept_can_be_undone(folder):
    set_options(folder, changes_keep_mib=1)
    versions = [random.Random(seed).randbytes(300_000) for seed in range(10)]
    for content in versions:
        folder.write("noise", content)
        folder.checkpoint()
    prune(folder.paths)
    assert sum(pack.stat().st_size for pack in packs(folder)) < (1 << 20) + 310_000
    kept = folder.entries()
    assert len(kept) == 3
    for entry in kept:
        folder.undo(entry.id)
    assert (folder.root / "noise").read_bytes() == versions[-4]


def test_old_history_goes_by_itself_with_its_contents(folder, monkeypatch):
    folder.write("old", random.Random(1).randbytes(100_000))
    folder.checkpoint()
    folder.write("old", "replaced")
    folder.checkpoint()
    with open_history(folder.paths) as history:
        for entry in history.entries():
            history.save(entry._replace(time=time.time() - 32 * 86_400))
    run_for_days(folder.paths, 31)
    folder.write("automations.yaml", "new")
    recent = folder.checkpoint()
    until(lambda: len(packs(folder)) == 1)
    assert [entry.id for entry in folder.entries()] == [recent]
    assert packs(folder)[0].stat().st_size < 10_000
    assert folder.undo(recent).restored == ["automations.yaml"]


@pytest.mark.parametrize("days", [40, -400])
def test_a_wrong_clock_deletes_nothing(folder, monkeypatch, days):
    run_for_days(folder.paths, 31)
    with folder.turn():
        folder.write("a.yaml", "1")
    right = time.time
    with monkeypatch.context() as wrong:
        for module, name in ((time, "time"), (clock, "time")):
            wrong.setattr(module, name, lambda: right() + days * 86_400)
        with folder.turn():
            folder.write("a.yaml", "2")
        prune(folder.paths)
    prune(folder.paths)
    assert len(folder.entries()) == 3


@pytest.mark.parametrize(
    "options", [{"changes_keep_days": 365, "history_limit": 500}, {"changes_keep_days": "365"}, []]
)
def test_a_bad_option_deletes_nothing(folder, options):
    with open_history(folder.paths) as history:
        history.save(history.newest()._replace(time=time.time() - 60 * 86_400))
    run_for_days(folder.paths, 50)
    (folder.paths.data / "options.json").write_text(json.dumps(options))
    prune(folder.paths)
    assert len(folder.entries()) == 1
    assert "not valid" in read_options(folder.paths)[1]


def test_a_picture_comes_back_and_a_cameras_snapshots_are_not_kept(folder):
    folder.write("www/floorplan.png", b"the plan\0")
    for number in range(12):
        folder.write(f"www/door_2027-01-02_{number}.jpg", random.Random(number).randbytes(50_000))
        folder.write("www/latest.jpg", random.Random(-number).randbytes(50_000))
        folder.checkpoint()
    assert sum(pack.stat().st_size for pack in packs(folder)) < 450_000
    with folder.turn(command="rm www/floorplan.png www/latest.jpg") as turn:
        (folder.root / "www/floorplan.png").unlink()
        (folder.root / "www/latest.jpg").unlink()
        folder.write("www/door_2027-01-02_99.jpg", "by the camera")
    result = folder.undo(turn)
    assert folder.read("www/floorplan.png") == "the plan\0"
    assert result.irreversible == [
        "Changed www/latest.jpg, of which no copy is kept (camera snapshots)"
    ]


def test_a_turn_that_touches_what_is_not_covered_says_so(folder):
    for name in ("chime.mp3", "media/song.txt", "home-assistant_v2.db"):
        folder.write(name, "1")
    with folder.turn(command="rm chime.mp3 media/song.txt") as turn:
        (folder.root / "chime.mp3").unlink()
        folder.write("home-assistant_v2.db", "by Core")
    assert [note.split(",")[0] for note in folder.detail(turn).irreversible] == [
        "Changed chime.mp3",
        "May have changed media/song.txt",
    ]


def test_other_addons_files_are_undone_beside_a_huge_share(paths, tmp_path, monkeypatch):
    flows, note = tmp_path / "addon_configs/node_red/flows.json", tmp_path / "share/big/note.txt"
    for file in (flows, note, *(note.with_name(str(number)) for number in range(1_500))):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("old")
    monkeypatch.setenv(
        "AGENT_TERMINAL_OTHER_DIRS", f"{tmp_path}/addon_configs:{tmp_path}/share:/none"
    )
    folder = Folder(Paths(paths.config, paths.data))
    with folder.turn(command=f"cd {note.parent} && sed -i s/old/new/ note.txt; touch made") as turn:
        for file in (flows, note, note.with_name("made")):
            file.write_text("new")
    assert overview(folder.paths, 1).covered == 3
    assert folder.undo(turn).restored == [str(flows), str(note.with_name("made")), str(note)]
    assert (flows.read_text(), note.read_text(), note.with_name("made").exists()) == (
        "old",
        "old",
        False,
    )
