import subprocess

from hypothesis import given
from hypothesis import strategies as st

from helpers.base.options import Options
from helpers.base.paths import Paths
from helpers.secrets.redactor import MASK, Redactor
from terminal.session.tmux import Tmux
from terminal.session.transcript.log import TranscriptLog, read_all
from terminal.session.transcript.rendered import PaneFollower, unseen_from
from tests.client import Client
from tests.waiting import until


def logged(app, line):
    until(lambda: line in app.transcript().splitlines(), explain=lambda: app.transcript()[-2000:])
    return app.transcript().splitlines()


@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=80), st.lists(st.integers(0, 3), max_size=80)
)
def test_the_place_is_found_again_even_in_repetitive_output(old, new):
    assert unseen_from(old[-60:], old + new, len(old)) == len(old)


@given(
    st.lists(st.integers(), min_size=5, max_size=80, unique=True), st.integers(0, 200), st.data()
)
def test_the_place_is_found_again_after_a_rewrap(lines, expected, data):
    seen = data.draw(st.integers(1, len(lines)))
    assert unseen_from(lines[:seen][-60:], lines, expected) == seen


def test_rotation_keeps_the_newest_whole_lines_within_the_limit(paths):
    paths.data.mkdir()
    log = TranscriptLog(paths, Options(transcript_max_kib=16, transcript_backups=2))
    for batch in range(0, 20_000, 500):
        log.append("shell", "\n".join(f"line {n}" for n in range(batch, batch + 500)), Redactor())
    files = list(paths.logs.iterdir())
    assert len(files) == 3
    assert all(
        file.stat().st_size <= 16 << 10 and file.stat().st_mode & 0o777 == 0o600 for file in files
    )
    lines = read_all(paths).decode().splitlines()
    assert lines == [f"line {n}" for n in range(20_000 - len(lines), 20_000)]


def test_each_line_is_logged_once_through_resizes_clears_and_a_killed_server(app):
    app.run()
    app.cli("send", "seq -f 'first %0150g' 3000")
    logged(app, f"first {3000:0150}")
    Client(app, query="cols=50&rows=20").wait_for(b"$")
    app.kill()
    app.cli("send", "seq -f 'second %g' 300")
    app.start()
    logged(app, "second 300")
    spinner = r"for i in $(seq 60); do printf '\rspin%d' $i; sleep .02; done; printf '\r\033[K'"
    app.cli("send", f"clear; {spinner}; echo third")
    lines = logged(app, "third")
    assert [line for line in lines if line.startswith("first")] == [
        f"first {n:0150}" for n in range(1, 3001)
    ]
    assert [line for line in lines if line.startswith("second")] == [
        f"second {n}" for n in range(1, 301)
    ]
    assert not [line for line in lines if line.startswith("spin")]


def test_shells_and_commands_are_logged_with_secrets_masked(app):
    (app.config / "secrets.yaml").write_text("wifi_password: hunter2-hunter3\naway: on\n")
    app.run()
    client = Client(app, query="cols=20&rows=24&view=shell")
    shell = client.expect("hello")["state"]["view"]
    split = "printf 'turn on the hun'; read; cut -c19- secrets.yaml | head -1; echo bye; exit"
    client.deliver(f"stty -echo; {split}", view=shell)
    app.wait_for("turn on the hun", shell)
    client.deliver("", view=shell)
    assert f"turn on the {MASK}" in logged(app, "bye")
    until(lambda: len(app.status()["windows"]) == 1)

    follow = ["agent-terminal", "transcript", "1", "--follow"]
    with subprocess.Popen(follow, env=app.env, stdout=subprocess.PIPE, text=True) as following:
        following.stdout.readline()
        client.deliver(",,echo hunter2-hunter3 | fold -w 8; exit 4")
        lines = list(iter(following.stdout.readline, "[exit code 4]\n"))
        following.kill()
    assert lines[-1] == f"{MASK}\n"
    assert "hunter2" not in app.transcript()


def test_a_secret_is_gone_from_older_entries_once_it_is_known(app, agent):
    app.cli("send", "SAY add Fake-new-4471 to my secrets")
    logged(app, "SAY add Fake-new-4471 to my secrets")
    (app.data / "logs/terminal.log.1").write_text("older: Fake-new-4471\n")
    (app.data / "logs/terminal.log.1.gz").write_bytes(b"a stray")
    follow = ["agent-terminal", "transcript", "1", "--follow"]
    with subprocess.Popen(follow, env=app.env, stdout=subprocess.PIPE, text=True) as following:
        following.stdout.readline()
        (app.config / "secrets.yaml").write_text("guest: Fake-new-4471\n")
        app.cli("send", "SAY enod")
        assert "add" not in "".join(iter(following.stdout.readline, "done\n")).replace("dda", "")
        following.kill()
    until(lambda: not any(b"Fake-new" in file.read_bytes() for file in app.data.glob("logs/t*")))
    assert f"SAY add {MASK} to".encode() in app.request("/api/transcript")[2]

    (app.config / "secrets.yaml").write_text("password: Fake-next-1\n")
    (app.data / "logs/terminal.log.1").write_text("while at rest: Fake-next-1\n")
    assert f"while at rest: {MASK}".encode() in app.request("/api/transcript")[2]


def test_a_shell_closes_only_after_its_last_line_is_logged(app):
    app.run()
    client = Client(app, query="cols=80&rows=24&view=shell")
    shell = client.expect("hello")["state"]["view"]
    client.deliver("seq 1 $((50 * 100)); read; exit", view=shell)
    app.wait_for("5000", shell)  # tmux may drop what it has not read when the shell ends
    client.deliver("", view=shell)
    until(lambda: len(app.status()["windows"]) == 1)
    numbers = [line for line in app.transcript().splitlines() if line.isdecimal()]
    assert numbers == [str(number) for number in range(1, 5001)]


def test_output_that_comes_just_before_a_pane_is_read_is_not_skipped(app):
    app.set_options(transcript=False)
    app.run("read a; seq 1000; echo end; read a").wait_for_state("running")
    tmux, written = Tmux(Paths(app.config, app.data)), []
    (stale,) = tmux.layout().panes
    app.keys("Enter")
    app.wait_for("end")
    PaneFollower(tmux, stale).advance(stale, Redactor(), written.append)
    assert written[0].split()[:900] == [str(number) for number in range(1, 901)]


def test_it_can_be_turned_off(app):
    app.set_options(transcript=False)
    app.run()
    client = Client(app, query="cols=80&rows=24&view=shell")
    client.deliver("exit", view=client.expect("hello")["state"]["view"])
    until(lambda: len(app.status()["windows"]) == 1)
    assert not (app.data / "logs/terminal.log").exists()
    assert "turned off" in app.cli("transcript").stderr


def test_each_answer_of_a_real_agent_appears_once(app, agent, model):
    (app.config / "secrets.yaml").write_text("password: 'with\"a\\\\quote'\n")
    app.cli("send", "RUN echo 'with\"a\\\\quote'")
    logged(app, "tool finished")
    assert "quote" not in app.transcript()
    app.cli("send", "LINES 200")
    logged(app, "answer line 200.")
    app.cli("send", "HOLD")
    app.wait_for_state("working")
    Client(app, query="cols=50&rows=20").wait_for(b"interrupt")
    app.kill()
    model.release()
    app.start()
    lines = logged(app, "mock answer")
    assert (lines.count("answer line 1."), lines.count("HOLD"), lines.count("mock answer")) == (
        1,
        1,
        1,
    )
    assert "interrupt" not in app.transcript()
    if agent == "codex":  # it warns of a home folder under /tmp, 200 lines ago
        assert app.transcript().count("WARNING: proceeding") == 1
