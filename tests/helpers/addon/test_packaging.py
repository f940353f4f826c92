"""What the Supervisor reads."""

import re
import subprocess
from pathlib import PurePath

import msgspec
import pytest
import yaml

from helpers.base.options import Options
from tests.fakes.agent_home import ROOT

CONFIG = yaml.safe_load((ROOT / "config.yaml").read_text())


def test_every_option_is_offered_explained_and_documented():
    labels = yaml.safe_load((ROOT / "translations/en.yaml").read_text())["configuration"]
    assert CONFIG["schema"].keys() == labels.keys() == set(Options.__struct_fields__)
    assert [name for name in labels if f"`{name}`" not in (ROOT / "DOCS.md").read_text()] == []
    assert msgspec.convert(CONFIG["options"], Options) == Options()


def test_the_form_and_the_server_agree_on_ranges():
    for name, kind in CONFIG["schema"].items():
        if bounds := re.match(r"int\((\d+),(\d+)\)", str(kind)):
            least, most = map(int, bounds.groups())
            for inside, outside in ((least, least - 1), (most, most + 1)):
                msgspec.convert({name: inside}, Options)
                with pytest.raises(msgspec.ValidationError, match=name):
                    msgspec.convert({name: outside}, Options)


def test_the_changelog_begins_with_this_version():
    assert re.search("## (.*)", (ROOT / "CHANGELOG.md").read_text())[1] == CONFIG["version"]


def test_no_other_file_is_taken_for_an_addon_or_its_build():
    files = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).split("\n")
    taken = [name for name in files if re.search(r"(^|/)(config|build)\.(ya?ml|json)$", name)]
    assert taken == ["config.yaml"]


def test_backups_hold_sign_ins_and_records_but_no_programs():
    def is_left_out(name):
        path = PurePath("/data/apps/data/1a2b3c4d_agent_terminal", name)
        return any(
            p.match(rule) for p in (path, *path.parents) for rule in CONFIG["backup_exclude"]
        )

    left_out = ["agents/codex/1.2.3/codex", "python/bin/python", "cache/secrets.json"]
    kept = ["home/.codex/auth.json", "home/.claude/agents/mine.md", "versions/codex.json"]
    kept += ["packages.json", "attach-keys.json", "images/a.png", "home/.codex/sessions/a.jsonl"]
    assert list(filter(is_left_out, left_out + kept)) == left_out


def test_no_option_is_a_password():
    """The Supervisor looks each one up among breached passwords, and `true` is there."""
    assert "password" not in str(CONFIG["schema"])
