"""Stops a commit or push by the agent that would newly carry a secret, a store or a database.

`git-hooks/` runs it: `… commit`, or `… push REMOTE REFS`. What the parent commit already has is
the owner's choice, and passes.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

from helpers.base.paths import Paths
from helpers.secrets.files import DESCRIPTIONS
from helpers.secrets.redactor import Redactor
from helpers.secrets.stores import find_hidden

MAX_BYTES = 16 << 20  # of a larger file, only so much is read
MAX_LISTED = 30
ENCRYPTED = "\0GITCRYPT"
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AMT")
ADVICE = {
    "commit": "Nothing was committed. Unstage them with `git reset -- FILE`.",
    "push": "Nothing was pushed. Earlier commits hold them, so ask the user what to do.",
}
HOW_TO_IGNORE = (
    "For a sound .gitignore, run `ha-toolbox gitignore >> .gitignore`. Move a password that is "
    "written in a file to secrets.yaml, and refer to it with !secret."
)


class ChangedFile(NamedTuple):
    path: str
    blob: str
    parents: tuple[str, ...]  # commits
    is_new: bool


def objections(changes: list[ChangedFile], redactor: Redactor) -> dict[str, str]:
    """Return what each file would newly carry, by its path."""
    found: dict[str, str] = {}
    with subprocess.Popen(["git", "cat-file", "--batch"], stdin=PIPE, stdout=PIPE) as blobs:
        for path, blob, parents, is_new in changes:
            text = _read_blob(blobs, blob)
            kind = redactor.file_kind(path, text)
            if path in found or text.startswith(ENCRYPTED):
                continue
            if kind != "ordinary":
                if is_new and (kind != "store" or any(find_hidden(text))):  # not a mere !include
                    found[path] = DESCRIPTIONS[kind]
            elif "\0" not in text:
                values = redactor.credentials_in(path, text)
                if not all(_is_tracked(value, parents) for value in values):
                    found[path] = "a password or a key, written in it"
    return found


def staged_changes() -> list[ChangedFile]:
    rebasing = _git(
        "rev-parse", "--git-path", "rebase-merge", "--git-path", "rebase-apply/rebasing"
    )
    if any(Path(name).exists() for name in rebasing.splitlines()):
        return []  # it replays commits that exist already, and a push is still checked
    heads = [_git("rev-parse", "-q", "--verify", name).strip() for name in ("HEAD", "MERGE_HEAD")]
    parents = tuple(filter(None, heads))
    diffs = [_git("diff", "--cached", *RAW, parent, check=True) for parent in parents]
    diffs = diffs or [_git("diff", "--cached", *RAW, check=True)]
    return _new_to_all([list(_changes(diff, parents)) for diff in diffs])


def pushed_changes(remote: str, refs: str) -> list[ChangedFile]:
    """Return the changes in the commits that the remote lacks. `refs` is pre-push's input."""
    changes = []
    for line in filter(None, refs.split("\n")):
        *_, local, _, theirs = line.split(" ")
        if not local.strip("0"):
            continue  # a deletion
        wanted = ("--ignore-missing", local, "--not", theirs, f"--remotes={remote}")
        by_commit: dict[str, list[list[ChangedFile]]] = {}
        log = _git(
            "log",
            "-m",
            "--root",
            "--no-show-signature",
            "--format=%x01%H %P",
            *RAW,
            *wanted,
            check=True,
        )
        for entry in log.split("\x01")[1:]:
            header, _, raw = entry.partition("\0")
            commit, *parents = header.split()
            by_commit.setdefault(commit, []).append(list(_changes(raw, tuple(parents))))
        for against in by_commit.values():
            if against[0] and len(against) >= len(
                against[0][0].parents
            ):  # else a parent has it all
                changes += _new_to_all(against)
    return changes


def _new_to_all(against: list[list[ChangedFile]]) -> list[ChangedFile]:
    """Return what differs from every parent, given the differences from each."""
    others = [{change.path: change for change in changes} for changes in against[1:]]
    return [
        change._replace(is_new=change.is_new and all(other[change.path].is_new for other in others))
        for change in against[0]
        if all(change.path in other for other in others)
    ]


def _changes(raw: str, parents: tuple[str, ...]) -> Iterator[ChangedFile]:
    fields = raw.lstrip("\n").split("\0")
    for status, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, letter = status.split()
        if mode.startswith("100"):  # not a symlink or a submodule
            yield ChangedFile(path, blob, parents, letter != "M")


def _read_blob(blobs: subprocess.Popen[bytes], blob: str) -> str:
    assert blobs.stdin
    assert blobs.stdout
    blobs.stdin.write(f"{blob}\n".encode())
    blobs.stdin.flush()
    left = int(blobs.stdout.readline().split()[-1]) + 1
    content = blobs.stdout.read(min(left, MAX_BYTES))
    left -= len(content)
    while left:
        left -= len(blobs.stdout.read(min(left, MAX_BYTES)))
    return content.decode("utf-8-sig", "replace")


@cache
def _is_tracked(value: str, commits: tuple[str, ...]) -> bool:
    """Tell whether any file of these commits holds a value. It goes on no command line."""
    command = ["git", "grep", "--quiet", "--fixed-strings", "-f", "-", *commits, "--", ":/"]
    line = max(value.split("\n"), key=len).strip()
    return bool(commits) and not subprocess.run(command, input=line.encode()).returncode


def _git(*arguments: str, check: bool = False) -> str:
    done = subprocess.run(["git", *arguments], stdout=PIPE, check=check)
    return done.stdout.decode(errors="replace")


def main(action: str, *arguments: str) -> str | None:
    """Return the refusal, if there is one."""
    changes = staged_changes() if action == "commit" else pushed_changes(*arguments)
    if not (found := objections(changes, Redactor.for_home(Paths.find()))):
        return None
    lines = [f"  {path}: {reason}" for path, reason in sorted(found.items())]
    more = [f"  and {len(lines) - MAX_LISTED} more"] if len(lines) > MAX_LISTED else []
    header = f"Agent Terminal stopped this {action}, which would newly carry these files' secrets:"
    return "\n".join([header, *lines[:MAX_LISTED], *more, ADVICE[action], HOW_TO_IGNORE])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
