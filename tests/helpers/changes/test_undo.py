import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes import coverage
from helpers.changes.history import folder_of
from helpers.changes.undo import NeedsConsentError
from tests.helpers.changes.folder import Folder

NAMES = ["a", "b.yaml", "ü ,\n'\"", "-rf", os.fsdecode(b"\xff"), ".gitignore", ".gitattributes"]
CONTENTS = st.sampled_from([b"", b"*\n", b"* text eol=lf\r\n", b"a\r\nb"]) | st.binary(max_size=20)
PLACES = st.lists(st.sampled_from(NAMES[:2]) | st.sampled_from(NAMES), min_size=1, max_size=3)
EDITS = st.lists(
    st.tuples(
        st.sampled_from(["write", "write", "folder", "link", "remove", "chmod", "move"]),
        PLACES,
        CONTENTS,
        st.sampled_from([0o600, 0o644, 0o755, 0o700, 0o2775, 0o444]),
    ),
    max_size=8,
)


def edit(root, kind, parts, content, mode):
    """Whatever is in the way is replaced, so files, folders and symlinks change places."""
    place = root.joinpath(*parts)
    for depth in range(1, len(parts)):
        above = root.joinpath(*parts[:depth])
        if above.is_symlink() or above.is_file():
            above.unlink()
        above.mkdir(exist_ok=True)
    if kind in ("chmod", "move"):
        with suppress(OSError):
            if kind == "move":
                place.rename(root / NAMES[mode % len(NAMES)])
            elif not place.is_symlink():
                place.chmod(mode)
        return
    if place.is_dir() and not place.is_symlink():
        shutil.rmtree(place)
    place.unlink(missing_ok=True)
    if kind == "write":
        place.write_bytes(content)
    elif kind == "folder":
        place.mkdir(mode)
    elif kind == "link":
        place.symlink_to(["a", "..", "nowhere"][len(content) % 3])


@settings(max_examples=40)
@given(start=EDITS, edits=EDITS)
def test_any_edits_are_undone_exactly_and_the_undo_too(tmp_path_factory, start, edits):
    base = tmp_path_factory.mktemp("property")
    (base / "config").mkdir()
    folder = Folder(Paths(base / "config", base / "data"))
    for step in start:
        edit(folder.root, *step)
    original = folder.tree()
    folder.checkpoint()
    for step in edits:
        edit(folder.root, *step)
    edited = folder.tree()
    changed = folder.checkpoint()
    if edited == original:
        assert not folder.files(changed)
        return
    outcome = folder.undo(changed)
    assert (folder.tree(), outcome.refused) == (original, {})
    folder.undo(outcome.id)
    assert folder.tree() == edited


def test_edits_with_no_checkpoint_after_them_can_be_undone_and_redone(folder):
    folder.write("automations.yaml", "broken")
    outcome = folder.undo()
    assert folder.read("automations.yaml") == "[]\n"
    folder.undo(outcome.id)
    assert folder.read("automations.yaml") == "broken"


def test_one_file_of_a_turn_comes_back_with_its_folder(folder):
    folder.write("packages/a.yaml", "a").parent.chmod(0o750)
    folder.write("packages/b.yaml", "b")
    with folder.turn() as turn:
        shutil.rmtree(folder.root / "packages")
        folder.write("new.yaml", "new")
    folder.undo(turn, "packages/a.yaml")
    assert os.listdir(folder.root / "packages") == ["a.yaml"]
    assert (folder.root / "packages").stat().st_mode & 0o777 == 0o750
    assert folder.read("new.yaml") == "new"
    with pytest.raises(UserError, match="did not change"):
        folder.undo(turn, "../elsewhere")


def test_a_later_edit_is_shown_and_overwritten_only_with_consent_to_that_edit(folder):
    with folder.turn() as turn:
        folder.write("automations.yaml", "agent\n")
        folder.write("other.yaml", "agent\n")
    folder.write("automations.yaml", "agent\nmine\n")
    with pytest.raises(NeedsConsentError):
        folder.undo(turn)
    seen = folder.preview(turn)
    assert [(file.name, file.lines[-1]) for file in seen.conflicts] == [
        ("automations.yaml", "+mine")
    ]

    folder.write("automations.yaml", "agent\nmine\nmore\n")
    before = folder.tree()
    with pytest.raises(NeedsConsentError):
        folder.undo(turn, consent=seen.token)
    assert folder.tree() == before

    outcome = folder.undo(turn, consent=folder.preview(turn).token)
    assert folder.read("automations.yaml") == "[]\n"
    folder.undo(outcome.id)
    assert folder.tree() == before

    assert list(folder.undo(turn, keep_later=True).refused) == ["automations.yaml"]
    assert folder.read("automations.yaml").endswith("more\n")
    assert not (folder.root / "other.yaml").exists()


def test_turns_that_overlap_are_flagged_and_others_are_not(folder):
    with folder.turn("alone") as alone:
        folder.write("alone.yaml", "1")
    with folder.turn("live") as live:
        folder.write("live.yaml", "1")
        with folder.turn("task", session="task") as task:
            folder.write("task.yaml", "1")
    assert list(folder.files(task)) == ["task.yaml"]
    assert [other.title for other in folder.preview(live).overlaps] == ["task"]
    assert [other.title for other in folder.preview(task).overlaps] == ["live"]
    with pytest.raises(NeedsConsentError):
        folder.undo(live)
    assert folder.undo(alone).restored == ["alone.yaml"]


def test_nothing_is_written_through_a_symlink(folder, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a.yaml").write_text("two")
    folder.write("packages/a.yaml", "one")
    with folder.turn() as turn:
        folder.write("packages/a.yaml", "two")
        folder.write("automations.yaml", "two")
    shutil.rmtree(folder.root / "packages")
    (folder.root / "packages").symlink_to(outside)
    (folder.root / "automations.yaml").unlink()
    (folder.root / "automations.yaml").symlink_to(outside / "a.yaml")
    outcome = folder.undo(turn, consent=folder.preview(turn).token)
    assert "symlink" in outcome.refused["packages/a.yaml"]
    assert (folder.read("automations.yaml"), (outside / "a.yaml").read_text()) == ("[]\n", "two")


def test_what_has_no_copy_is_never_removed_or_overwritten(folder):
    large = b"x" * (coverage.MAX_FILE_BYTES + 1)
    folder.write("shrinks", large)
    folder.write("grows", "small")
    with folder.turn() as turn:
        folder.write("shrinks", "small")
        folder.write("grows", large)
        folder.write("new/clip.mp4", "left out")
        folder.write("new/card.js", "covered")
    outcome = folder.undo(turn)
    assert (sorted(outcome.refused), outcome.restored) == (
        ["grows", "new", "shrinks"],
        ["new/card.js"],
    )
    assert (folder.read("shrinks"), folder.read("new/clip.mp4")) == ("small", "left out")
    assert (folder.root / "grows").read_bytes() == large


KILLED_AT_A_RENAME = """
import os, signal, sys
from helpers.base.paths import Paths
from helpers.changes import undo
renames = []
def count(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".txt"):
        renames.append(event)
        if len(renames) == 3:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(count)
undo.undo(Paths.find(), undo.UndoRequest())
"""


@pytest.mark.parametrize("then", ["finish", "reverse"])
def test_an_undo_that_is_killed_half_way_loses_nothing(folder, then):
    names = [f"{number}.txt" for number in range(5)]
    for name in names:
        folder.write(name, "old")
    original = folder.tree()
    with folder.turn():
        for name in names:
            folder.write(name, "new")
    edited = folder.tree()
    environment = folder.paths.child_environment()
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME], env=environment)
    assert killed.returncode == -signal.SIGKILL
    assert [folder.read(name) for name in names] == ["old", "old", "new", "new", "new"]
    half = folder.entries()[0]
    assert (half.kind, half.state) == ("undo", "cut off")
    folder.undo(None if then == "finish" else half.id)
    assert folder.tree() == (original if then == "finish" else edited)


def test_storage_is_restored_only_while_core_is_known_to_be_stopped(folder):
    folder.write(".storage/input_boolean", "old")
    with folder.turn(command="vi .storage/input_boolean") as turn:
        folder.write(".storage/input_boolean", "new")
    with pytest.raises(UserError, match="no telling"):
        folder.undo(turn)
    with folder.write(".ha_run.lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(UserError, match="would write over it"):
            folder.undo(turn)
    assert folder.read(".storage/input_boolean") == "new"
    folder.undo(turn)
    assert folder.read(".storage/input_boolean") == "old"


def test_the_latest_change_is_not_what_core_wrote_since(folder):
    folder.write(".storage/core.entity_registry", "old")
    with folder.turn():
        folder.write("automations.yaml", "agent")
    folder.write(".storage/core.entity_registry", "new")
    assert folder.undo().restored == ["automations.yaml"]


def test_an_agent_can_undo_its_own_running_turn(folder):
    with folder.turn() as turn:
        folder.write("automations.yaml", "agent")
        folder.undo(turn)
    assert folder.read("automations.yaml") == "[]\n"
    assert [(entry.kind, entry.undone) for entry in folder.entries()[:2]] == [
        ("undo", ""),
        ("turn", "fully"),
    ]


def test_an_undo_during_a_turn_is_no_part_of_it(folder):
    with folder.turn() as bad:
        folder.write("automations.yaml", "bad")
    with folder.turn() as turn:
        folder.write("other.yaml", "fine")
        folder.undo(bad)
    assert folder.undo(turn).restored == ["other.yaml"]
    assert folder.read("automations.yaml") == "[]\n"


def test_a_redo_is_called_one_and_takes_the_mark_off(folder):
    with folder.turn() as turn:
        folder.write("automations.yaml", "agent")
    undone = folder.undo(turn)
    redone = folder.undo(undone.id)
    assert (undone.is_redo, redone.is_redo, undone.needs_reload) == (False, True, True)
    assert [(entry.title, entry.undone) for entry in folder.entries()[:3]] == [
        (f"Redo of #{turn}", ""),
        (f"Undo of #{turn}", "fully"),
        ("a prompt", ""),
    ]


def test_later_edits_stay_even_after_the_editor_has_laid_the_file_out_anew(folder):
    item = "-   id: {0}\n    alias: '{1}'\n    actions: [{{delay: {2}}}]\n"
    folder.write("automations.yaml", item.format("a", "Hall", 1) + item.format("b", "Porch", 2))
    with folder.turn() as turn:
        folder.write("automations.yaml", item.format("a", "Hall", 9) + item.format("c", "New", 3))
    saved = yaml.safe_load(folder.read("automations.yaml"))
    saved[0]["alias"] = "Hallway"
    folder.write("automations.yaml", yaml.dump([*saved, {"id": "d"}]))
    folder.undo(turn)
    assert yaml.safe_load(folder.read("automations.yaml")) == [
        {"id": "a", "alias": "Hallway", "actions": [{"delay": 1}]},
        {"id": "b", "alias": "Porch", "actions": [{"delay": 2}]},
        {"id": "d"},
    ]


def test_only_the_edit_that_collides_is_shown_and_lost(folder):
    lines = [f"line {number}\n" for number in range(20)]
    folder.write("notes.md", "".join(lines))
    with folder.turn() as turn:
        folder.write("notes.md", "".join(["agent\n", *lines[1:]]))
    folder.write("notes.md", "".join(["mine\n", *lines[1:], "also mine\n"]))
    seen = folder.preview(turn)
    assert [line for line in seen.conflicts[0].lines if line[0] == "+"] == ["+mine"]
    folder.undo(turn, consent=seen.token)
    assert folder.read("notes.md") == "".join([*lines, "also mine\n"])


def test_an_undo_that_cannot_write_does_not_say_done(folder):
    with folder.turn() as turn:
        folder.write("automations.yaml", "agent")
    read_only = f'mount -o bind,ro {folder.root} {folder.root}; exec "$@"'
    done = folder.cli(
        "undo", turn, "--yes", under=["unshare", "--mount", "sh", "-c", read_only, "-"]
    )
    assert (done.returncode, "Done" in done.stdout) == (1, False)
    assert "Nothing was undone. automations.yaml: Read-only" in done.stderr
    assert folder.entries()[0].undone == ""


def test_a_history_of_format_1_opens_and_undoes(paths):
    """Written by 0.1.0: a turn, an edit outside it, and a turn that was undone."""
    with tarfile.open(Path(__file__).with_name("history-format-1.tar.gz")) as archive:
        archive.extractall(paths.config.parent, filter="data")
    folder_of(paths).parent.mkdir(parents=True)
    (paths.config.parent / "history").rename(folder_of(paths))
    folder = Folder(paths)
    assert [(entry.title, entry.names, entry.undone) for entry in folder.entries()] == [
        ("Undo of #4", ["scripts.yaml"], ""),
        ("Add a script", ["scripts.yaml"], "fully"),
        ("Changed outside a turn", ["notes.md"], ""),
        ("Add a light", ["automations.yaml", "old.yaml"], ""),
        ("start", [], ""),
    ]
    folder.undo(2)
    assert (folder.read("automations.yaml"), folder.read("old.yaml")) == ("[]\n", "old\n")
    assert folder.undo(5).is_redo
    assert folder.read("scripts.yaml") == "a: {}\n"
    assert (folder.read("notes.md"), folder.read("www/plan.png")) == ("mine\n", "a picture")
