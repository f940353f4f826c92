import json


def test_checkpoint_diff_and_undo_need_no_server(folder):
    folder.write("automations.yaml", "- id: a\n")
    made = folder.cli("checkpoint", "my", "edit").stdout
    assert made.strip().isdigit()
    assert f"{made.strip()}  " in folder.cli("list").stdout.partition("my edit")[0]
    assert "+++ b/automations.yaml\n@@ -1 +1 @@\n-[]\n+- id: a\n" in folder.cli("diff").stdout

    unasked = folder.cli("undo", made.strip())
    assert (unasked.returncode, "--yes" in unasked.stderr) == (1, True)
    assert folder.read("automations.yaml") == "- id: a\n"
    assert folder.cli("undo", made.strip(), "--yes").returncode == 0
    assert folder.read("automations.yaml") == "[]\n"
    assert json.loads(folder.cli("list", "--json").stdout)["entries"][0]["kind"] == "undo"


def test_yes_alone_does_not_overwrite_a_later_edit(folder):
    with folder.turn() as turn:
        folder.write("notes.md", "agent\n")
    folder.write("notes.md", "mine\n")
    refused = folder.cli("undo", turn, "--yes")
    assert (refused.returncode, "+mine" in refused.stdout) == (1, True)
    assert folder.read("notes.md") == "mine\n"
    assert folder.cli("undo", turn, "--yes", "--force", "--file", "./notes.md").returncode == 0
    assert not (folder.root / "notes.md").exists()


def test_failures_are_one_line_and_an_exit_code(folder):
    unknown = folder.cli("undo", 99, "--yes")
    assert (unknown.returncode, unknown.stderr.count("\n")) == (1, 1)
    assert "no checkpoint 99" in unknown.stderr
    folder.write("automations.yaml", "- [")
    failed = folder.cli("check")
    assert (failed.returncode, failed.stdout.startswith("new error: automations.yaml:")) == (
        1,
        True,
    )
