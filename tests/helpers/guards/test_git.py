import os
import subprocess

import pytest

from helpers.agents.permissions import command_variables
from tests.fakes import untidy_home


class Repository:
    def __init__(self, paths):
        self.config = paths.config
        names = {
            f"GIT_{role}_{part}": "a"
            for role in ("AUTHOR", "COMMITTER")
            for part in ("NAME", "EMAIL")
        }
        self.env = os.environ | paths.environment() | names
        self.owner(
            "git init -q -b main; git init -q --bare ../remote; git remote add origin ../remote"
        )

    def owner(self, script):
        return subprocess.check_output(
            ["sh", "-ec", script], cwd=self.config, env=self.env, text=True
        )

    def agent(self, script):
        """What stopped it, or nothing."""
        env = self.env | command_variables()
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.config, env=env, capture_output=True, text=True
        )
        assert not done.returncode or "Agent Terminal stopped" in done.stderr, done.stderr
        return done.stderr if done.returncode else ""


@pytest.fixture
def git(paths):
    return Repository(paths)


@pytest.mark.parametrize(
    "commit", ["git commit -qm a", "git commit -qnm a", "cd packages; git commit -qam a"]
)
def test_a_first_commit_of_everything_stops_and_names_the_files(git, commit):
    untidy_home.plant(git.config)
    (git.config / "home-assistant_v2.db").write_bytes(b"SQLite format 3\0")
    said = git.agent(f"git add -A; {commit}")
    assert [name for name in (*untidy_home.FILES, "_v2.db") if f"{name}: " not in said] == []
    assert "ha-toolbox gitignore" in said
    assert not untidy_home.leaks(said)
    assert not git.owner("git rev-list --all")


def test_with_our_gitignore_a_tidy_home_is_committed_and_pushed(git):
    untidy_home.plant(git.config)
    git.owner("rm -r configuration.yaml packages scripts esphome go2rtc.yaml zigbee2mqtt/conf*")
    git.owner("cp secrets.yaml.bak 'older [1].yaml'; printf mine >.gitignore; touch a.db mine")
    (git.config / "configuration.yaml").write_text("password: !secret nas\nhost: 192.168.1.1\n")
    assert not git.agent(
        "ha-toolbox gitignore >>.gitignore; git add -A; git commit -qm a; git push -q origin main"
    )
    assert git.owner("git -C ../remote ls-tree -r --name-only main").split() == [
        ".gitignore",
        "configuration.yaml",
    ]


def test_what_the_owner_tracks_passes_and_a_new_secret_beside_it_does_not(git):
    untidy_home.plant(git.config)
    git.owner("git add -A; git commit -qm a; git push -q origin main")
    edits = "echo 'more: Fakemore1' >>secrets.yaml; echo 'a: 1' >>configuration.yaml"
    edits += "; git mv go2rtc.yaml b.yaml"
    assert not git.agent(f"{edits}; git commit -qam b; git push -q origin main")
    said = git.agent("echo 'api_key: Fakenew9' >>configuration.yaml; git commit -qam c")
    assert "configuration.yaml: a password" in said


def test_a_push_stops_for_a_secret_in_any_commit_that_the_remote_lacks(git):
    git.owner("git commit -q --allow-empty -m a; git push -q origin main; git checkout -qb side")
    git.owner(
        "echo 'a: Fakeone1' >secrets.yaml; git add -A; git commit -qm b; git checkout -q main"
    )
    assert not git.agent("git merge -q --no-ff -m c side; git rm -q secrets.yaml; git commit -qm d")
    for remote in ("origin", "../remote"):
        assert "secrets.yaml: " in git.agent(f"git push -q {remote} main")
    git.owner("git push -q origin main")
    assert not git.agent("git push -q origin side; git push -q origin :side")


@pytest.mark.parametrize("folder", [".git/hooks", "mine"])
def test_the_owners_hooks_still_run_and_no_setting_is_written(git, folder):
    if folder == "mine":
        git.owner("git config core.hooksPath mine; mkdir mine")
    for name in ("pre-commit", "prepare-commit-msg", "pre-push"):
        hook = git.config / folder / name
        hook.write_text(f'#!/bin/sh\necho {name} $# "$(wc -l)" >>../ran\n')
        hook.chmod(0o755)
    settings = (git.config / ".git/config").read_text()
    assert not git.agent("git commit -q --allow-empty -m a; git push -q origin main")
    assert git.owner("cat ../ran") == "pre-commit 0 0\nprepare-commit-msg 2 0\npre-push 2 1\n"
    assert (git.config / ".git/config").read_text() == settings
