"""The three real consultants, signed in with made-up subscriptions and using the mock model."""

import hashlib
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import tomli_w

from helpers.consult import settings
from helpers.consult.settings import CONSULTANTS
from helpers.consult.workdir import workdirs_of
from helpers.monitor.findings import Finding, Observation, save
from tests.fakes.agent_home import agent_environment
from tests.fakes.issuer import jwt
from tests.fakes.model import history, is_tool_result

SUPERVISOR_TOKEN = "made-up-supervisor-token-1"
CREDENTIALS = {
    "claude": ".claude/.credentials.json",
    "codex": ".codex/auth.json",
    "kimi": ".kimi-code/credentials/kimi-code-env-{}.json",
}
REVIEW = {
    "summary": "One lock is offline. <img src=x onerror=alert(1)>",
    "acute": ["The front door lock has been unavailable for two hours."],
    "chronic": [],
    "changed": ["The lock is new since the last review."],
    "agent_can_fix": ["The porch automation names an entity that is gone."],
    "needs_a_person": ["Change the lock's battery."],
}
DENY_LANDLOCK = """
import errno, os, sys
from helpers.consult.syscalls import ERRNO, Filter
rules = Filter()
rules.add(ERRNO | errno.ENOSYS, "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""
NO_LANDLOCK = (sys.executable, "-c", DENY_LANDLOCK)
# Docker's default set, less those that no code here could use.
ADDON = ("setpriv", "--bounding-set=-all,+chown,+dac_override,+fowner,+kill,+mknod,+setgid,"
         "+setuid,+sys_chroot")  # fmt: skip
NO_RIGHTS = ("setpriv", "--bounding-set=-all")
MACHINES = {
    "add-on with Landlock": (ADDON, "own user, chroot, Landlock, system call filter"),
    "HA OS": ((*ADDON, *NO_LANDLOCK), "own user, chroot, system call filter"),
    "no root": (NO_RIGHTS, "Landlock, system call filter"),
}


def needs_root():
    if Path("/proc/self/uid_map").read_text().split()[2] == "1":
        pytest.skip("only the real root can change user")


def refresh_token(name):
    return f"made-up-refresh-of-{name}"


def kimi_key(model_url):
    """Return the key of Kimi's sign-in: it keeps one for each pair of servers."""
    servers = {"oauthHost": "https://auth.kimi.com", "baseUrl": f"{model_url}/v1"}
    return hashlib.sha256(json.dumps(servers, separators=(",", ":")).encode()).hexdigest()[:16]


def sign_in_all(home, model_url, lasts=86_400):
    """Sign the consultants in, and return each one's credentials file."""
    key = kimi_key(model_url)
    files = {name: home / file.format(key) for name, file in CREDENTIALS.items()}
    end = int(time.time()) + lasts
    claude = {"accessToken": "made-up-access", "refreshToken": refresh_token("claude")}
    claude |= {"expiresAt": end * 1000, "scopes": ["user:inference", "user:profile"]}
    codex = {"id_token": jwt(), "access_token": jwt(), "refresh_token": refresh_token("codex")}
    kimi = {"access_token": "made-up-access", "refresh_token": refresh_token("kimi")}
    documents = {
        "claude": {"claudeAiOauth": claude, "mcpOAuth": {"server": "made-up-mcp-sign-in"}},
        "codex": {
            "tokens": codex | {"account_id": "made-up"},
            "last_refresh": "2026-01-01T00:00:00Z",
        },
        "kimi": kimi | {"expires_at": end, "expires_in": 900, "token_type": "Bearer"},
    }
    for name, document in documents.items():
        files[name].parent.mkdir(parents=True, exist_ok=True)
        files[name].write_text(json.dumps(document))
    oauth = {"storage": "file", "key": f"oauth/kimi-code-env-{key}"}
    provider = {"type": "kimi", "base_url": f"{model_url}/v1", "api_key": "", "oauth": oauth}
    model = {"provider": "managed:kimi-code", "model": "kimi-for-coding", "protocol": "anthropic"}
    model |= {"max_context_size": 262_144, "capabilities": ["tool_use"]}
    configuration = {
        "providers": {"managed:kimi-code": provider},
        "models": {"kimi-code/kimi-for-coding": model},
    }
    (home / ".kimi-code/config.toml").write_text(tomli_w.dumps(configuration))
    return files


def enable(paths, *names, **others):
    choices = {name: settings.ConsultantChoice(True) for name in names}
    settings.save(paths, settings.ConsultSettings(choices, **others))


def finding(title, category="other", risk="review", hours=0):
    return Finding(title, "logs", title, "", category, risk, time.time() - hours * 3_600)


def observed(paths, *findings):
    save(paths, Observation(time.time(), list(findings), [], {"Core": "running"}, {}))


def in_turn(calls):
    """Steer the mock model through each (tool, arguments)."""

    def steer(request):
        done = sum(map(is_tool_result, history(request)))
        if done >= len(calls):
            return "DONE", ""
        tool, arguments = calls[done][0], json.dumps(calls[done][1])
        if tool == "exec_command":  # Codex's default model calls its tools from JavaScript
            return "CALL", f"exec text((await tools.exec_command({arguments})).output)"
        return "CALL", f"{tool} {arguments}"

    return steer


class ConsultCommand:
    def __init__(self, paths, model, issuer):
        self.paths, self.home = paths, paths.config.parent / "home"
        self.env = {
            **agent_environment(self.home, paths.config, model.url),
            **paths.environment(),
            **issuer.environment(),
            "SUPERVISOR_TOKEN": SUPERVISOR_TOKEN,
        }
        self.launcher = ()
        self.files = sign_in_all(self.home, model.url)
        enable(paths, *CONSULTANTS)

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*self.launcher, "consult", *arguments]
        return subprocess.Popen(command, env=self.env, text=True, start_new_session=True, **pipes)

    def run(self, *arguments, stdin=""):
        process = self.start(*arguments)
        output, errors = process.communicate(stdin)
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def ask(self, name, question="Well?"):
        done = self.run("--json", "--agent", name, "--timeout=60", question)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def run_in_sandbox(self, script, node=False):
        helper = [sys.executable, "-I", Path(__file__).with_name("run_in_sandbox.py")]
        command = [*self.launcher, *helper, "node" if node else "busybox"]
        if not node:  # the chroot holds no links to its applets
            applets = ("cat", "chmod", "chroot", "id", "setsid", "sleep")
            box = shutil.which("busybox")
            script = "".join(f'{name}() {{ {box} {name} "$@"; }}\n' for name in applets) + script
        return subprocess.check_output(command, env=self.env, input=script, text=True)

    def credentials(self, name):
        return json.loads(self.files[name].read_text())

    def leftovers(self):
        """Return the work folders, and the processes in one or started for this data folder."""
        found = list(workdirs_of(self.paths).glob("*"))
        for process in psutil.process_iter(["cwd", "environ", "cmdline"]):
            places = [process.info["cwd"] or "", *(process.info["environ"] or {}).values()]
            if any(Path(place).is_relative_to(self.paths.data) for place in places):
                found.append(process.info["cmdline"])
        return found
