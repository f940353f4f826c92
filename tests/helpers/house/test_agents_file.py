import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.house.agents_file import (
    BEGIN,
    END,
    install_block,
    read_instructions,
    save_instructions,
)


def home(folder):
    (folder / "configuration.yaml").touch()
    return Paths(folder, folder / "data"), folder / "AGENTS.md"


@given(st.sampled_from(["", "\ufeff"]), st.text("a ü#<!->\r\n\x85"))
def test_the_users_text_is_kept_byte_for_byte(tmp_path_factory, bom, own):
    paths, file = home(tmp_path_factory.mktemp("config"))
    file.write_bytes((bom + own).encode())
    install_block(paths)
    installed = file.read_bytes()
    newline = "\r\n" if "\r\n" in own else "\n"
    assert installed.startswith(f"{bom}{BEGIN}{newline}".encode())
    assert installed.partition(f"{END}{newline}".encode())[2] == own.encode()
    install_block(paths)
    opened = read_instructions(paths)
    save_instructions(paths, opened.text, opened.revision)
    assert file.read_bytes() == installed


def test_an_old_block_is_renewed_where_the_user_put_it(tmp_path):
    paths, file = home(tmp_path)
    file.write_text(f"above\n<!-- agent-terminal:begin v0 -->\nold words\n{END}\nbelow")
    install_block(paths)
    opened = read_instructions(paths)
    assert (opened.text, "old words" in opened.block) == ("above\nbelow", False)
    save_instructions(paths, "above\nbelow, edited", opened.revision)
    assert file.read_text() == f"above\n{BEGIN}\n{opened.block}{END}\nbelow, edited"


def test_a_save_never_overwrites_a_newer_edit(tmp_path):
    paths, file = home(tmp_path)
    opened = read_instructions(paths)
    file.write_text("the agent's edit")
    with pytest.raises(UserError, match="has changed"):
        save_instructions(paths, "mine", opened.revision)


def test_nothing_is_written_into_an_ordinary_folder(paths):
    install_block(paths)
    assert list(paths.config.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{BEGIN}\nmine, after a lost marker".encode(), "do not pair up"),
        ("mine".encode("utf-16"), "not UTF-8"),
        (b"x" * (257 << 10), "at most 256 KiB"),
    ],
    ids=["markers", "utf-16", "large"],
)
def test_a_file_that_we_cannot_be_sure_of_is_left_alone(tmp_path, content, message):
    paths, file = home(tmp_path)
    file.write_bytes(content)
    with pytest.raises(UserError, match=message):
        install_block(paths)
    assert file.read_bytes() == content


def test_a_symlink_is_left_alone(tmp_path):
    paths, file = home(tmp_path)
    file.symlink_to("configuration.yaml")
    with pytest.raises(UserError, match="symlink"):
        install_block(paths)
    assert file.is_symlink()
    assert file.read_text() == ""
