import os

import pytest

from helpers.base.errors import UserError
from helpers.base.files import write_atomic, write_in_config


def test_no_write_goes_through_a_symlink(paths, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("mine")
    (paths.config / "link").symlink_to(outside / "file")
    (paths.config / "folder").symlink_to(outside)
    for name in ("link", "folder/file", "../outside/file"):
        with pytest.raises(UserError, match="symlink"):
            write_in_config(paths.config, paths.config / name, b"theirs")
    write_atomic(paths.config / "link", b"theirs")
    assert (outside / "file").read_text() == "mine"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_users_file_keeps_its_owner_and_a_new_one_gets_its_folders(tmp_path):
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    old.touch()
    os.chown(old, 1_000, 1_001)
    os.chown(tmp_path, 1_002, 1_003)
    for file in (old, new):
        write_in_config(tmp_path, file, b"a: 1")
    owners = [(file.stat().st_uid, file.stat().st_gid) for file in (old, new)]
    assert owners == [(1_000, 1_001), (1_002, 1_003)]
