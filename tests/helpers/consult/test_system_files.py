from helpers.consult import system_files


def test_what_cannot_be_linked_is_copied_once_for_each_version(tmp_path):
    program, cache = tmp_path / "program", tmp_path / "cache"
    program.touch(0o700)

    def placed(workdir):
        system_files.populate_chroot(tmp_path / workdir, [program], cache)
        return tmp_path / workdir / program.relative_to("/")

    first = placed("first")
    assert first.stat().st_mode & 0o777 == 0o755
    assert placed("second").samefile(first)
    program.write_text("updated")
    assert placed("third").read_text() == "updated"
    assert len(list(cache.iterdir())) == 1
