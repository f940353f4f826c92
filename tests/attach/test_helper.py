"""The helper, behind a real sshd whose PATH has no Python. No Core is running."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.fakes.container import SLUG
from tests.fakes.core import PYTHON
from tests.waiting import free_port, is_listening, until

APPLETS = "cat dirname grep id mkdir mv readlink sleep stty uname kill printf"


class Ssh:
    """An SSH add-on: BusyBox and curl. The user sits at a terminal, which is a tmux of its own."""

    def __init__(self, folder, config, shell):
        self.folder, self.helper = folder, config / "agent-terminal-attach"
        self.home, self.bin, self.port = folder / "home", folder / "bin", free_port()
        self.home.mkdir(parents=True)
        self.bin.mkdir()
        for applet in APPLETS.split():
            (self.bin / applet).symlink_to(shutil.which("busybox"))
        (self.bin / "sh").symlink_to(shutil.which(shell))
        (self.bin / "curl").symlink_to(shutil.which("curl"))
        self.start = f"env -i HOME={self.home} PATH={self.bin} TERM=xterm PS1='ssh$ ' sh"
        self.key_file = self.home / ".ssh/agent-terminal-key"
        self.sshd = None

    def popen(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = ["sh", "-c", f'exec {self.start} "$@"', "-", self.helper, *arguments]
        return subprocess.Popen(command, text=True, **pipes)

    def run(self, *arguments, stdin=""):
        process = self.popen(*arguments)
        output, errors = process.communicate(stdin)
        return process.returncode, output + errors

    def pair(self, app):
        """As with Core down: by the code in the log."""
        assert self.run("pair", "WRONG")[0] == 1
        code = app.log.read_text().rpartition("SSH pairing: ")[2].split()[0]
        assert "Paired" in self.run("pair", code.lower())[1]
        return code

    def log_in(self):
        key = self.folder / "key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        options = [f"AuthorizedKeysFile={key}.pub", "StrictModes=no", "PidFile=none", "UsePAM=yes"]
        options += ["ListenAddress=127.0.0.1", f"ForceCommand={self.start}"]
        daemon = [shutil.which("sshd"), "-Def", "/dev/null", "-h", key, "-p", str(self.port)]
        private_run = 'mount -t tmpfs none /run && mkdir -m 755 /run/sshd && exec "$@"'
        # As root it needs a folder in /run; as anyone else it must not believe that it is root.
        outer = Path("/proc/self/uid_map").read_text().split()[1]
        wrapper = ["unshare", "--mount", "sh", "-c", private_run, "-"]
        wrapper = wrapper if outer == "0" else ["unshare", f"--map-user={outer}"]
        self.sshd = subprocess.Popen([*wrapper, *daemon, *(f"-o{option}" for option in options)])
        until(lambda: is_listening(self.port))
        user = subprocess.check_output(["id", "-un", outer], text=True).strip()
        client = f"ssh -t -F /dev/null -i {key} -p {self.port} -o StrictHostKeyChecking=no"
        client += f" -o UserKnownHostsFile=/dev/null {user}@127.0.0.1"
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", "90", "-y", "25", client)
        self.wait_for("ssh$")

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.folder / "tmux", *arguments]
        return subprocess.run(command, capture_output=True, text=True).stdout

    def enter(self, line):
        self.tmux("send-keys", "-l", f"{line}\r")

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text):
        until(lambda: text in self.screen(), explain=self.screen)

    def modes(self):
        return self.tmux(
            "display", "-p", "#{alternate_on} #{mouse_any_flag} #{cursor_flag}"
        ).strip()

    def close(self):
        if self.sshd:
            self.tmux("kill-server")
            self.sshd.terminate()
            self.sshd.wait()


@pytest.fixture
def ssh(app, tmp_path, request):
    app.start("--agent-command", "env PS1='agent$ ' bash --norc", "--attach-helper")
    side = Ssh(tmp_path / "ssh", app.config, getattr(request, "param", "busybox"))
    yield side
    side.close()


def keys_request(app, **change):
    for verb, value in change.items():
        request = json.dumps({"code" if verb == "approve" else "id": value})
        status, _, said = app.request(f"/api/settings/{verb}-key", "POST", request)
        if status != 200:
            return said.decode()
    return json.loads(app.request("/api/settings/ssh-keys", "POST")[2])["keys"]


@pytest.mark.parametrize("ssh", ["busybox", "dash"], indirect=True)
def test_it_attaches_follows_resizes_and_restores_the_terminal(app, ssh):
    ssh.pair(app)
    ssh.log_in()
    ssh.enter(f'before=$(stty -g); sh {ssh.helper}; echo "left with $?"')
    ssh.wait_for("Ctrl-b then")
    ssh.enter("echo $((6 * 7)) é中")
    ssh.wait_for("42 é中")
    app.wait_for("42 é中")
    until(lambda: app.size() == [90, 24], explain=app.size)
    for width in (70, 71, 120):
        ssh.tmux("resize-window", "-x", str(width), "-y", "31")
    until(lambda: app.size() == [120, 30], explain=app.size)

    ssh.enter("yes flood")
    ssh.wait_for("flood\nflood")
    ssh.tmux("send-keys", "C-c")
    ssh.enter("clear; stty -icanon; head -c 60000 | wc -c; stty sane")
    until(lambda: "flood" not in app.screen())
    (ssh.folder / "paste").write_text("x" * 60_000)
    ssh.tmux("load-buffer", ssh.folder / "paste", ";", "paste-buffer")
    ssh.wait_for("60000\n")

    ssh.tmux("send-keys", "C-b", "d")
    ssh.wait_for("left with 0")
    assert ssh.modes() == "0 0 1"

    ssh.enter(f"sh {ssh.helper} shell")
    ssh.wait_for("shell*")
    app.kill()
    ssh.wait_for("has ended")
    assert ssh.modes() == "0 0 1"
    ssh.enter('[ "$before" = "$(stty -g)" ] && echo same"" settings')
    ssh.wait_for("same settings")

    app.start()  # the key outlives a restart, and a revocation ends the sitting
    ssh.enter(f"sh {ssh.helper}")
    ssh.wait_for("agent*")
    assert keys_request(app, revoke=keys_request(app)[0]["id"]) == []
    until(lambda: ssh.modes() == "0 0 1" and "agent*" not in ssh.screen(), explain=ssh.screen)
    until(lambda: app.status()["viewers"] == 0)


@pytest.mark.parametrize("stty", ["busybox", "stty"])
def test_it_attaches_from_a_terminal_that_does_not_know_its_size(app, ssh, stty):
    (ssh.bin / "stty").unlink()
    (ssh.bin / "stty").symlink_to(shutil.which(stty))
    ssh.pair(app)
    ssh.log_in()
    ssh.enter(f"{shutil.which('stty')} rows 0 cols 0; sh {ssh.helper}")
    until(lambda: app.size() == [80, 23], explain=ssh.screen)
    ssh.enter("echo $((6 * 7))")
    ssh.wait_for("42")


def test_advanced_sshs_own_user_gets_roots_key(container, tmp_path):
    """A command given to ssh runs as `hassio`, whose home is new at each start of that add-on."""
    container.set_options(auto_launch=False)
    ssh = Ssh(tmp_path / "ssh", container.start().config, "busybox")
    unshare, env, as_root = shutil.which("unshare"), shutil.which("env"), ssh.start
    ssh.start = f"{unshare} --map-user=1000 --map-group=1000 {as_root}".replace("HOME=", "HOME=/no")
    assert "not paired" in ssh.run("capture")[1]  # with no sudo, it stays who it is
    (ssh.bin / "sudo").write_text(
        f"""#!/bin/sh
        while case $1 in -H) HOME={ssh.home} ;; -n) ;; *) false ;; esac; do shift; done
        exec {unshare} --map-root-user {env} -i HOME=$HOME PATH=$PATH "$@" """
    )
    (ssh.bin / "sudo").chmod(0o755)
    (ssh.bin / "true").symlink_to(shutil.which("busybox"))
    ssh.pair(container)
    assert ssh.key_file.exists()
    assert "Viewers: 0" in ssh.run("status")[1]
    ssh.start = as_root  # as after a login
    assert "Viewers: 0" in ssh.run("status")[1]


def test_unpaired_only_status_answers_and_the_page_approves(app, ssh):
    assert ssh.run("status") == (
        0,
        "Agent Terminal is running. This user is not paired yet: use `pair`.\n",
    )
    for verb in ("capture", "transcript", "logs", "container", "send x"):
        status, said = ssh.run(*verb.split())
        assert (status, "not paired" in said) == (1, True)
    for request in ("viewers?view=shell&rows=9&cols=9 -d x", "viewers/a/keys -T /dev/null"):
        curl = f"curl -s --unix-socket .agent-terminal.sock http://localhost/{request}"
        assert b"not paired" in subprocess.check_output(curl.split(), cwd=app.config)

    pairing = ssh.popen("pair")
    code = pairing.stdout.readline().split()[-1]
    assert "Nobody is waiting" in keys_request(app, approve="AAAA-AAAA")
    assert not ssh.key_file.exists()
    assert len(keys_request(app, approve=f" {code.lower()}")) == 1
    assert "Paired" in pairing.communicate()[0]

    key = ssh.key_file.read_text().split()[-1]
    assert ssh.key_file.stat().st_mode & 0o777 == 0o600
    assert subprocess.run(["grep", "-rq", key, app.config, app.data, app.log]).returncode == 1
    assert ssh.run("send", "echo", "'-n @x %s &=;'", "$((1+1))")[0] == 0
    assert ssh.run("send", "-", stdin="echo from$((0))stdin")[0] == 0
    until(lambda: "-n @x %s &=; 2\n" in ssh.run("capture", "9")[1], explain=app.screen)
    until(lambda: "from0stdin" in ssh.run("transcript")[1])
    assert "Viewers: 0" in ssh.run("status")[1]
    assert "was paired" in ssh.run("logs")[1]
    assert "One-time" not in ssh.run("logs")[1]
    assert ssh.run("capture", "x") == (1, "N must be a number of lines.\n")
    assert "needs a terminal" in ssh.run()[1]
    app.kill()
    assert "does not answer" in ssh.run("status")[1]


def test_a_log_code_works_once_and_guessing_is_limited(app, ssh):
    code = ssh.pair(app)
    assert "wrong, used" in ssh.run("pair", code)[1]
    ssh.pair(app)
    assert len(keys_request(app)) == 1  # the new key has replaced the old
    assert "Too many" in [ssh.run("pair", "guess")[1] for _ in range(6)][-1]


def test_the_key_is_never_kept_in_the_config_folder(app, ssh):
    (ssh.home / ".ssh").symlink_to(app.config)
    assert "shared config folder" in ssh.run("pair")[1]


def test_a_backup_passes_over_the_socket_and_a_restore_does_not_lose_it(app, ssh, tmp_path):
    """With the library that both Core and the Supervisor make backups with."""
    backup = """import pathlib, securetar, sys, tarfile
with tarfile.open(sys.argv[2], "w") as tar:
    securetar.atomic_contents_add(tar, pathlib.Path(sys.argv[1]), lambda _: False, "data")"""
    assert (app.config / ".agent-terminal.sock").is_socket()
    subprocess.run([PYTHON, "-c", backup, app.config, tmp_path / "backup.tar"], check=True)
    with tarfile.open(tmp_path / "backup.tar") as tar:
        assert "data/agent-terminal-attach" in tar.getnames()
        assert "data/.agent-terminal.sock" not in tar.getnames()
    (app.config / ".agent-terminal.sock").unlink()
    until(lambda: ssh.run("status")[0] == 0)


def test_docker_is_used_where_it_works(container, tmp_path):
    container.set_options(auto_launch=False)
    ssh = Ssh(tmp_path / "ssh", container.start().config, "busybox")
    docker = ssh.bin / "docker"
    for prefix in ("app", "addon"):
        names = f"{prefix}_{SLUG}_beta homeassistant {prefix}_{SLUG}"
        docker.write_text(f'#!/bin/sh\n[ $1 != ps ] || set -- {names}\nprintf "%s\\n" "$@"')
        docker.chmod(0o755)
        assert ssh.run("container") == (0, f"{prefix}_{SLUG}\n")
        sent = ssh.run("send", "-n two words")[1].splitlines()
        assert sent[2:] == [f"{prefix}_{SLUG}", "agent-terminal", "send", "--", "-n two words"]
    docker.write_text("#!/bin/sh\necho 'PROTECTION MODE ENABLED!'")
    ssh.pair(container)
    assert ssh.run("container") == (0, f"app_{SLUG}\n")
