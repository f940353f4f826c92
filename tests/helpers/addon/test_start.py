import json
import subprocess
import zipfile

import psutil
import pytest

from tests.waiting import until


def test_outside_the_image_it_refuses_to_touch_etc(app):
    assert "only in our image" in app.cli("start-container").stderr
    refusal = subprocess.run(["persist-install", "apt", "sl"], env=app.env, capture_output=True)
    assert b"only in the add-on" in refusal.stderr


def test_options_arrive_as_written_and_the_script_cannot_block(container):
    text = """two  words "quoted" it's $HOME \\ é"""
    variables = {"GREETING": text, "FLAG": "false", "HOME": "/x", "OPENAI_API_KEY": "sk-made-up"}
    container.set_options(
        auto_launch=False,
        git_name='-Zoë "Z" O\'Neil',
        environment=[{"name": name, "value": value} for name, value in variables.items()],
        apt_packages=["out-of-reach"],
    )
    (container.bin / "apt-get").write_text("#!/bin/sh\nenv | cut -d= -f1 >&2\nexit 100")
    (container.bin / "apt-get").chmod(0o755)
    container.env["HA_TOKEN"] = "made-up-token"
    script = (
        "\ufeff#!/bin/bash\r\ngit config user.name >name\r\nenv -0 >e\r\nmv e env\r\nsleep 99\r\n"
    )
    (container.config / "agent-terminal-startup.sh").write_bytes(script.encode())
    victim = container.config.with_name("victim")
    victim.write_text("untouched")
    (container.config / "agent-terminal-attach").symlink_to(victim)

    container.start()
    until(lambda: "auto-launch is off" in container.agent()["detail"])
    until((container.config / "env").exists, explain=container.said)
    seen = dict(
        pair.split("=", 1) for pair in (container.config / "env").read_text().split("\0")[:-1]
    )
    assert (seen["GREETING"], seen["FLAG"], seen["HOME"]) == (text, "false", str(container.home))
    assert not {"OPENAI_API_KEY", "ANTHROPIC_API_KEY"} & seen.keys()
    assert (container.config / "name").read_text() == '-Zoë "Z" O\'Neil\n'
    [failure] = [line for line in container.said().split("\n") if "out-of-reach" in line]
    assert "DEBIAN_FRONTEND" in failure
    assert "HA_TOKEN" not in failure
    assert victim.read_text() == "untouched"


def test_sigterm_ends_everything_cleanly(container):
    container.run_agent("codex")
    agent = psutil.Process(container.agent()["pid"])
    container.terminate()
    assert container.process.returncode == 0
    until(lambda: not agent.is_running() or agent.status() == psutil.STATUS_ZOMBIE)
    assert container.tmux("list-sessions") == ""


@pytest.mark.parametrize("gently", [True, False])
def test_after_a_restart_nothing_is_left_and_the_agent_is_back(container, gently):
    (container.config / "agent-terminal-startup.sh").write_text("setsid sleep 999 &")
    container.run_agent("codex")
    until(lambda: "sleep" in [process.name() for process in container.processes()])
    before = container.processes()
    container.restart(gently).wait_for_state("idle")
    assert not [one for one in before if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("broken", "said", "mode"),
    [
        ('{"permission_mode": "auto", "history_limit": 1}', "history_limit is not valid", "auto"),
        ('{"permission_mode": "ful"}', "permission_mode is not valid", "ask"),
        ("{", "options.json is not valid", "ask"),
    ],
)
def test_a_broken_option_gets_its_safe_default(container, broken, said, mode):
    (container.data / "options.json").write_text(broken)
    container.start()
    assert said in container.said()
    assert f"codex {mode} masked" in (container.etc / "codex/config.toml").read_text()


def test_a_pip_package_comes_back_after_a_restore(container, tmp_path):
    with zipfile.ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    container.python_mark.unlink()
    container.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    container.set_options(auto_launch=False)
    (container.data / "packages.json").write_text(json.dumps({"pip": ["tiny"]}))
    container.start()
    until(lambda: any(container.data.glob("python/lib/*/site-packages/tiny.py")), timeout=60)
    assert "system-site-packages = true" in (container.data / "python/pyvenv.cfg").read_text()

    def persist(*arguments):
        done = container.inside("persist-install", *arguments)
        return done.stdout + done.stderr

    assert "No matching distribution" in persist("pip", "absent")
    assert "not the name" in persist("apt", "--", "-oDebug=1")
    assert persist("pip", "--remove", "tiny") == "apt: (none)\npip: (none)\n"
    assert persist("pip", "tiny==1") == "apt: (none)\npip: tiny==1\n"
