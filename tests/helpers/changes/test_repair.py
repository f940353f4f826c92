import os
import random
import subprocess

import pytest

from helpers.changes.history import folder_of
from helpers.changes.overview import overview
from helpers.changes.prune import prune
from helpers.changes.status_line import status_line
from helpers.doctor import machine

NOISE = random.Random(1).randbytes(20_000)


def largest_pack(folder):
    return max(folder_of(folder.paths).glob("*/objects/pack/*.pack"), key=os.path.getsize)


def overwrite(file, content):
    file.chmod(0o600)
    file.write_bytes(content)


DAMAGE = {
    "a pack cut short": lambda folder, _: os.truncate(largest_pack(folder), 9_000),
    "a pack of NULs": lambda folder, _: overwrite(
        p := largest_pack(folder), bytes(p.stat().st_size)
    ),
    "a pack gone": lambda folder, _: largest_pack(folder).unlink(),
    "an empty index": lambda folder, _: overwrite(largest_pack(folder).with_suffix(".idx"), b""),
    "an empty HEAD": lambda _, top: overwrite(top / "contents.git/HEAD", b""),
    "a garbled config": lambda _, top: overwrite(top / "contents.git/config", bytes(60)),
    "a garbled database": lambda _, top: overwrite(top / "history.sqlite", b"garbage" * 999),
    "an empty database": lambda _, top: overwrite(top / "history.sqlite", b""),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_the_store_heals_and_a_file_deleted_afterwards_comes_back(folder, damage):
    folder.write("precious", NOISE)
    folder.checkpoint()
    DAMAGE[damage](folder, folder_of(folder.paths))
    with folder.turn() as turn:
        (folder.root / "precious").unlink()
    assert folder.undo(turn).restored == ["precious"]
    assert (folder.root / "precious").read_bytes() == NOISE
    assert "damaged" in status_line(folder.paths).problem
    assert "damaged" in overview(folder.paths, 1).notice


@pytest.mark.parametrize("is_deep", [False, True])
def test_it_keeps_what_it_can_and_names_what_it_lost(folder, is_deep):
    with folder.turn() as kept:
        folder.write("automations.yaml", "agent")
    folder.write("old.bin", NOISE)
    with folder.turn() as lost:
        folder.write("old.bin", "replaced")
    content = (pack := largest_pack(folder)).read_bytes()
    overwrite(pack, content[:5_000] + (bytes(99) + content[5_099:]) * is_deep)
    prune(folder.paths) if is_deep else folder.checkpoint()
    assert "Earlier versions of old.bin are lost" in overview(folder.paths, 1).notice
    assert "copy was lost" in folder.preview(lost).refused["old.bin"]
    assert folder.undo(kept).restored == ["automations.yaml"]


def test_on_a_full_disk_diff_and_check_work_and_the_lack_of_checkpoints_is_said(folder):
    data, saved = folder.paths.data, folder.paths.data.with_name("saved")
    with folder.turn():
        folder.write("automations.yaml", "- [\n")
    subprocess.run(["cp", "-a", data, saved], check=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "none", data], check=True)
    try:
        subprocess.run(f"cp -a {saved}/. {data}; cat /dev/zero >{data}/filler", shell=True)
        assert "+- [" in folder.cli("diff").stdout
        assert "new error: automations.yaml" in folder.cli("check").stdout
        folder.write("more.yaml", NOISE)
        assert [result.level for result in machine.checkpoints(folder.paths)] == ["fail"]
        assert "No checkpoints are being taken" in status_line(folder.paths).problem
        (data / "filler").unlink()
        assert list(folder.files(folder.checkpoint())) == ["more.yaml"]
        assert not status_line(folder.paths).problem
    finally:
        subprocess.run(["umount", "--lazy", data], check=True)
