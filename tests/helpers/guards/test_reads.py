import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from helpers.guards.places import Places
from helpers.guards.policy import decide
from helpers.guards.reads import is_plain_read
from helpers.guards.shell import NotPlainError, expand, split_commands
from helpers.secrets.redactor import MASK

PLAIN = r"""
ls
ls -la packages .storage
cat configuration.yaml secrets.yaml
cat *.yaml | wc -l
cat 'with space.yaml' "with space.yaml"
cat .storage/core.entity_registry | head -n 20
sed -n '1,200p' configuration.yaml
nl -ba configuration.yaml | sed -n 5,9p
tail -50 home-assistant.log 2>/dev/null
rg -n "light\.(a|b)" -g '*.yaml' -A3 .
rg --files | sort
grep -rn porch packages
grep -rn porch . --include=*.yaml
find . -maxdepth 2 -name '*.yaml' -not -path './deps/*'
cd packages && cat a.yaml
pwd; git status --short && git log --oneline -5
git diff -- configuration.yaml
ha-api state light.porch --json
ha-api template '{{ states("sun.sun") }}'
ha-ws validate --file configuration.yaml --section action
ha-site-memory find kitchen light
ha core check
agent-terminal changes diff 3
"""
LOOK_ALIKES = r"""
./ls
/config/ls
PATH=. ls
ls > out
ls >> out
ls 2>/dev/null2
ls 2>&1x
ls & touch x
ls; touch x
ls | sh
ls | tee x
ls $(touch x)
ls `touch x`
ls "$(touch x)"
ls "$HOME"
cat <(touch x)
cat < .storage/auth
cat {.storage/auth,x}
cat .stor""age/auth
cat .storage/au*
cat .*/auth
cat .storage/core.config_entries
cat .storage/core.entity_registry/../auth
cat packages/../.storage/auth
cat innocent.yaml.link
cat *.link
cat /proc/self/environ
cat //proc/self/cwd/configuration.yaml
cat ~/.codex/auth.json
cat '~'/x
cat ../data/token
cat privkey.pem
cat =ls
cd .storage && cat auth
cd .. && cat data/token
cd packages; cat ../../x
ls || cd packages && cat a.yaml
head -c 5 secrets.yaml
tail -f home-assistant.log
grep -o . secrets.yaml
grep -r token .
grep -r token
ls | grep -r token
grep -R token packages
grep -f .storage/auth x
grep -e x .storage/auth
rg --pre sh x
rg --pre=sh x
rg -z x
rg --hidden token
rg -uu token
rg -g '*' token
rg -r x . secrets.yaml
rg token .storage
rg token /
cd trap && rg x *
sed -i s/a/b/ configuration.yaml
sed -n '1e touch x' configuration.yaml
sed -n '1w x' configuration.yaml
sed -n 1p -i configuration.yaml
sort -o x configuration.yaml
sort --compress-program=sh configuration.yaml
find . -delete
find . -exec touch x ';'
find . -fprint x
date -s 2020-01-01
git -c core.pager=sh log
git log --output=x
git diff
git diff -- .storage/auth
git show HEAD:.storage/auth
git status-x
'git status'
ha core restart
ha core info --endpoint elsewhere
ha addons info core_ssh
ha-cli call light.turn_on
ha-ws validate --file .storage/auth --section action
ha-toolbox audit-config --config /
supervisor-api POST /core/restart
agent-terminal changes undo --yes
env
ls ;; ls
ls #'
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    root = tmp_path_factory.mktemp("home")
    names = ["configuration.yaml", "packages/a.yaml", "with space.yaml", "trap/--pre=sh"]
    for name in (*names, ".storage/auth", ".storage/core.entity_registry"):
        (root / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "config" / name).touch()
    (root / "config/innocent.yaml.link").symlink_to(".storage/auth")
    return Paths(root / "config", root / "data")


def test_plain_reads_pass(home):
    places = Places(home, home.config)
    assert is_plain_read("pwd\nls packages\n", places)
    assert [line for line in PLAIN.strip().split("\n") if not is_plain_read(line, places)] == []


def test_look_alikes_do_not(home):
    lines = [*LOOK_ALIKES.split("\n"), "ls\ntouch x", "ls\rx", "ls\0", "ls " + "a" * 5000]
    assert [line for line in lines if is_plain_read(line, Places(home, home.config))] == []


def test_the_folder_that_a_command_runs_in_counts(home):
    for folder in (home.config / ".storage", home.data, home.config.parent):
        for line in ("cat auth", "rg token", "git status"):
            assert not is_plain_read(line, Places(home, folder))


def test_a_data_folder_inside_the_config_folder_stays_closed(home):
    places = Places(Paths(home.config, home.config / "state"), home.config)
    assert not is_plain_read("cat state/token", places)
    assert not is_plain_read("rg token", places)
    assert is_plain_read("cat state/images/pasted.txt", places)


PIECES = [*"ab. '\"\\$`*?=~!#{}()<>\n-/", "packages/", ".yaml", "2>&1", "'a b'", '"\\s"']


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_what_is_accepted_means_the_same_to_bash_and_dash(home, text):
    try:
        (_, words), *more = split_commands(f"x {text}")
        arguments = [part for word in words for part in expand(word, home.config)]
    except NotPlainError:
        return
    for shell in () if more else ("bash", "dash"):
        command = [shell, "-c", rf"printf '%s\0' x {text}"]
        printed = subprocess.check_output(command, cwd=home.config, text=True)
        assert sorted(printed.split("\0")[:-1]) == sorted(arguments)


def decision(home, agent, mode, tool, **fields):
    return decide(home, mode, ADAPTERS[agent].read_call(tool, fields, str(home.config)))[0]


def patch(*headers):
    return "\n".join(["*** Begin Patch", *headers, "+x", "*** End Patch"])


def test_auto_lets_only_ordinary_files_be_edited(home):
    closed = ["agent-terminal-attach", "agent-terminal-startup.sh", ".storage/lovelace", "../x"]
    closed += [".codex/config.toml", ".claude/settings.json", ".mcp.json", ".git/config"]
    closed += ["innocent.yaml.link", "packages/../.storage/x", "/etc/codex/config.toml"]
    for name in ("packages/new.yaml", *closed):
        found = [
            decision(home, "claude", "auto", "Write", file_path=str(home.config / name)),
            decision(home, "codex", "auto", "apply_patch", command=patch(f"*** Add File: {name}")),
            decision(
                home,
                "codex",
                "auto",
                "apply_patch",
                command=patch("*** Update File: a.yaml", f"  *** Move to: {name} "),
            ),
        ]
        assert [verdict == "allow" for verdict in found] == [name not in closed] * 3, name
    assert decision(home, "codex", "auto", "Bash", command="touch x") == "ask"


@pytest.mark.parametrize("mode", ["ask", "auto", "full"])
def test_no_mode_writes_the_mask(home, mode):
    assert decision(home, "claude", mode, "Write", file_path="a", content=MASK) == "deny"
    assert decision(home, "codex", mode, "Bash", command=f"echo '{MASK}' >a") == "deny"
    assert decision(home, "claude", mode, "mcp__x__save", config={"a": MASK}) == "deny"
    assert decision(home, "codex", mode, "Bash", command=f"rg -F '{MASK}'") == "allow"


def test_our_own_saving_tools_may_be_given_the_mask(home):
    body = f"""{{"type": "lovelace/config/save", "config": {{"a": "{MASK}"}}}}"""
    saves = [f"ha-cli ws '{body}'", f"ha-cli ws @- <<'END'\n{body}\nEND"]
    for command in saves:
        assert decision(home, "codex", "full", "Bash", command=command) == "allow"
        for more in (f"; echo '{MASK}' >a", f"\necho '{MASK}' >a\nEND", " >a"):
            assert decision(home, "codex", "full", "Bash", command=command + more) == "deny"
    assert decision(home, "claude", "ask", "mcp__agent-terminal__set_script", a=MASK) == "leave"


def test_what_cannot_be_judged_asks(home):
    assert decision(home, "claude", "auto", "Write", file_path="a\0b") == "ask"
    assert decision(home, "claude", "ask", "Grep", pattern="token") == "ask"
    assert decision(home, "claude", "ask", "Grep", pattern="token", glob="*.yaml") == "allow"
    assert decision(home, "claude", "full", "AskUserQuestion") == "leave"
