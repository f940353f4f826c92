"""Updates, with the real npm against a registry of made-up versions that wrap the real Codex."""

import io
import json
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from helpers.agents import install
from helpers.agents.registry import ADAPTERS
from tests.fakes.agent_home import ROOT
from tests.waiting import until

REAL = ROOT / ".tools/agents/codex/codex"
PROGRAMS = {
    ADAPTERS["codex"].version: f'exec {REAL} "$@"',
    "9.0.1": f'exec {REAL} "$@"',
    "9.0.2": "kill -ILL $$",
    "9.0.3": f'exec {REAL} --disable hooks "$@"',
    "9.0.4": f'exec {REAL} "$@"',
}


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_down:
            return  # the connection closes
        name, _, version = unquote(self.path[1:]).partition("/-/")
        content = self.package(name, version) if version else self.index(name)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(content)

    def manifest(self, name, version):
        needs = {"@openai/codex-here": version} if name == "@openai/codex" else {}
        address = f"http://{self.headers['Host']}/{name}/-/{version}"
        return {
            "name": name,
            "version": version,
            "dependencies": needs,
            "dist": {"tarball": address},
        }

    def index(self, name):
        versions = {version: self.manifest(name, version) for version in PROGRAMS}
        return json.dumps(
            {"name": name, "dist-tags": {"latest": "9.0.1"}, "versions": versions}
        ).encode()

    def package(self, name, version):
        files = {"package.json": json.dumps(self.manifest(name, version))}
        files["vendor/any/bin/codex"] = f"#!/bin/sh\n{PROGRAMS[version]}\n"
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as tar:
            for path, text in files.items():
                member = tarfile.TarInfo(f"package/{path}")
                member.size, member.mode = len(text), 0o755
                tar.addfile(member, io.BytesIO(text.encode()))
        return packed.getvalue()

    def log_message(self, *_):
        pass


@pytest.fixture
def registry_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.is_down = False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def registry(registry_server):
    return f"http://127.0.0.1:{registry_server.server_port}"


def test_a_first_start_says_what_it_waits_for_and_goes_on(container, registry, registry_server):
    del container.env[install.AGENTS_DIR_VARIABLE]
    container.env["NPM_CONFIG_REGISTRY"] = registry
    registry_server.is_down = True
    container.use_mock_account()
    container.start().wait_for("Codex needs an internet connection")
    until(lambda: "being downloaded" in container.agent()["detail"])
    registry_server.is_down = False
    until(lambda: container.agent()["state"] == "idle", timeout=120, explain=container.screen)


def test_an_update_persists_and_a_broken_one_rolls_back(container, registry):
    del container.env[install.AGENTS_DIR_VARIABLE]
    container.env["NPM_CONFIG_REGISTRY"] = registry
    container.set_options(auto_launch=False)
    container.start()
    folder = container.data / "agents/codex"

    def update(*version):
        done = container.inside("agent-terminal", "update-agent", "codex", *version)
        return done.stdout + done.stderr

    assert "9.0.1 is installed" in update()
    assert "Rolled back from Codex 9.0.2: it does not start" in update("9.0.2")
    container.inside("rm", "/etc/codex/requirements.toml")  # as if this version ignored it
    assert "Rolled back from Codex 9.0.3: it ran a command without asking" in update("9.0.3")
    assert "is no version" in update("../1")
    assert (folder / "codex").readlink().parts[0] == "9.0.1"
    assert [path.name for path in folder.glob("9*")] == ["9.0.1"]


def test_a_choice_comes_back_until_a_newer_version_is_the_tested_one(paths, registry, monkeypatch):
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", registry)
    codex = ADAPTERS["codex"]
    install.install(paths, codex, "9.0.1")
    shutil.rmtree(paths.data / "agents")  # as in a restored backup
    install.bring_back(paths, codex)
    assert install.installed_link(paths, codex).readlink().parts[0] == "9.0.1"
    monkeypatch.setattr(codex, "version", "9.0.4")
    install.bring_back(paths, codex)
    assert install.installed_link(paths, codex).readlink().parts[0] == "9.0.4"
