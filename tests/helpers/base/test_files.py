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
