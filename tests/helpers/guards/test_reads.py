"""Which commands run unasked. In the lists beside this file, ⏎ is a line break."""

import random
import re
import subprocess
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import house
from helpers.agents.events import ToolCall
from helpers.base.paths import Paths
from helpers.guards.arguments import words_of
from helpers.guards.call import GuardedCall
from helpers.guards.masking import masked_output
from helpers.guards.policy import is_harmless
from helpers.guards.shell import NotPlainError


def lines_of(name):
    return [
        line.replace("⏎", "\n") for line in Path(__file__).with_name(name).read_text().splitlines()
    ]


def guarded(home, line, folder=None):
    return GuardedCall(home, ToolCall("shell", line, folder=str(folder or home.config)))


def passes(home, line, folder=None):
    return is_harmless(guarded(home, line, folder))


def test_plain_reads_pass(home):
    assert [line for line in lines_of("reads.txt") if not passes(home, line)] == []


def test_look_alikes_do_not(home):
    blob = subprocess.check_output(
        ["git", "rev-parse", ":.storage/auth"], cwd=home.config, text=True
    )
    lines = [*lines_of("look-alikes.txt"), f"git show {blob}", "", "ls\rx", "ls\0"]
    lines += ["ls " + "a" * 9000, "( " * 1500 + "ls" + " )" * 1500]
    assert [line for line in lines if passes(home, line)] == []


def test_every_read_that_the_agent_is_taught_passes(home):
    texts = Path(house.__file__).with_name("texts")
    briefing, guide = ((texts / name).read_text() for name in ("briefing.md", "guide.md"))
    reads = re.search(r"(?s)These only read.*?\n\n(.*?)\n\n", briefing)[1]
    reads += guide.partition("## Finding out why")[2].partition("\n## ")[0]
    commands = re.findall(r"`((?:ha|agent-terminal|supervisor-api)\b[^`]*)`", reads)
    assert len(commands) > 20
    assert [line for line in commands if not passes(home, line.replace("\n ", ""))] == []


def test_the_folder_that_a_command_runs_in_counts(home):
    for folder in (home.config / ".storage", home.data, home.config.parent):
        for line in ("cat auth", "rg token", "git status"):
            assert not passes(home, line, folder)


def test_a_data_folder_inside_the_config_folder_stays_closed(home):
    paths = Paths(home.config, home.config / "state")
    assert not passes(paths, "cat state/token")
    assert not passes(paths, "rg token")
    assert not passes(paths, "grep -rl token .")
    assert passes(paths, "cat state/images/pasted.txt")


PIECES = [*"ab., []'\"\\$`*?=~!#{}()<>\n-/", "packages/", ".yaml", "2>&1", "'a b'", '"\\s"']


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_what_is_accepted_means_the_same_to_bash_and_dash(home, text):
    try:
        arguments = words_of(f"x {text}", home.config)
    except NotPlainError:
        return
    for shell in ("bash",) if "," in text else ("bash", "dash"):
        command = [shell, "-c", rf"printf '%s\0' x {text}"]
        printed = subprocess.check_output(command, cwd=home.config, text=True)
        assert sorted(printed.split("\0")[:-1]) == sorted(arguments)


def mutations(count):
    """Yield commands that are reads and look-alikes with words of one another put in."""
    chance = random.Random(22)
    lines = [*lines_of("reads.txt") * 2, *lines_of("look-alikes.txt")]
    lines = [
        line.split(" ")
        for line in lines
        if not re.search(r"\bha\b|-(api|terminal|toolbox)|sleep", line)
    ]
    for _ in range(count):
        words, other = [*chance.choice(lines)], chance.choice(lines)
        at, start = chance.randint(1, len(words)), chance.randrange(len(other))
        piece = chance.choice([other[start : start + 2], other[start:], ["|", *other]])
        words[at : at + chance.randint(0, 1)] = piece
        yield " ".join(words)


def test_what_passes_writes_nothing_connects_nowhere_and_shows_no_secret(home, tmp_path):
    commands = sorted({line for line in mutations(5000) if passes(home, line)})
    assert len(commands) > 300
    script = 'n=0; for line; do bash -c "$line" >&3 2>&3 </dev/null; printf "\\1" >&3; done'
    calls = "trace=%file,connect"
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-o", tmp_path / "trace"]
    shell = ["bash", "-c", f"exec 3>&1; {script}", "-", *commands]
    printed = subprocess.run([*trace, *shell], cwd=home.config, capture_output=True).stdout
    outputs = printed.decode(errors="replace").split("\1")[:-1]
    for command, output in zip(commands, outputs, strict=True):
        shown = masked_output(guarded(home, command), output)
        assert not re.search("horse|staple|5123", shown), command
    calls = (tmp_path / "trace").read_text().splitlines()
    writes = r"O_WRONLY|O_RDWR|O_CREAT|^\d+ +(unlink|rename|mkdir|symlink|link|f?chmod|connect)"
    expected = r'"/dev/(null|tty)"|\.git/index|/nscd/'  # git refreshes its cache
    assert [
        call for call in calls if re.search(writes, call) and not re.search(expected, call)
    ] == []
    started = {
        Path(name).name for name in re.findall(r'execve\("([^"]+)(?!.*--version)', "\n".join(calls))
    }
    assert not started & {"sh", "touch", "rm", "tee", "curl", "python3"}
