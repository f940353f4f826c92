"""Addresses, the test of a model, and which provider an agent is on."""

import json

import pytest

from helpers.agents.adapter import Provider
from helpers.agents.model_server import list_models, try_model
from helpers.agents.own_model import OwnModel, clean_address, save_own_model
from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.secrets.redactor import MASK, Redactor
from tests.fakes.model_server import MODEL, ModelServer, documents


@pytest.fixture
def server():
    instance = ModelServer()
    yield instance
    instance.close()


def test_an_address_is_taken_as_people_write_it():
    for clean, typed in {
        "http://10.0.0.2:11434": ("10.0.0.2:11434", " http://10.0.0.2:11434/v1/\n"),
        "http://nas.local": ("nas.local", "nas.local/v1/chat/completions"),
        "http://a0d7b954-ollama:11434": ("a0d7b954-ollama:11434/",),
        "http://[fd00::1]:8080": ("[fd00::1]:8080/v1",),
        "https://openrouter.ai/api": ("openrouter.ai", "https://openrouter.ai/api/v1"),
    }.items():
        assert {clean_address(one) for one in typed} == {clean}
    for bad in ("", "file:///etc", "http://me:key@nas", "nas?key=1", "two words", "nas:port"):
        with pytest.raises(UserError, match="such as"):
            clean_address(bad)


@pytest.mark.parametrize("kind", ["ollama", "llama.cpp", "lm-studio", "openrouter"])
def test_the_context_is_the_one_in_use(server, kind):
    for size, level in ((4_096, "fail"), (131_072, "ok")):
        server.documents = documents(kind, size)
        findings, context = try_model(OwnModel(server.url, model=MODEL))
        assert ([one.level for one in findings], context) == (["ok", "ok", level], size)
        assert f"{size:,}" in findings[2].text


def test_each_fault_is_named(server):
    def said(address=server.url, key=""):
        return " ".join(one.text for one in try_model(OwnModel(address, key, MODEL))[0])

    server.documents, server.steer = documents("other", 0), lambda request: ("SAY", "no")
    assert "did not call a tool" in said()
    assert "does not tell its context" in said()
    assert "127.0.0.1:9 does not answer: Connection refused." in said("http://127.0.0.1:9")
    assert "does not answer" in said("http://127.0.0.1:99999")
    for document, complaint in (({"data": []}, "has no model"), ("<html>", "not as a model")):
        server.documents = {"/v1/models": document}
        with pytest.raises(UserError, match=complaint):
            list_models(OwnModel(server.url))
    server.key = "right"
    assert "wants a key" in said()
    assert "key is wrong" in said(key="wrong")


@pytest.mark.parametrize("key", ["hunter2hunter2", "my-llama-key", "sk-or-v1-" + "3fa9" * 16])
def test_the_key_is_masked_and_nothing_else(paths, key):
    save_own_model(paths, OwnModel("http://10.0.0.2:11434", key, "Qwen3-30B-A3B-Q4_K_M"))
    text = "it said {} to Qwen3-30B-A3B-Q4_K_M at http://10.0.0.2:11434"
    assert Redactor.for_home(paths).mask(text.format(key)) == text.format(MASK)


def test_a_provider_in_an_agents_own_settings_is_found(paths, tmp_path, monkeypatch):
    for adapter in ADAPTERS.values():
        monkeypatch.setenv(adapter.home_variable, str(tmp_path))
    table = '\n[model_providers.nas]\nbase_url = "http://me:key@nas:1/v1"\n'
    nas = Provider("nas:1", "http://me:key@nas:1/v1")
    for settings, provider in {
        table: None,
        "not TOML": None,
        'model_provider = "ollama"': Provider("ollama"),
        f'model_provider = "nas"{table}': nas,
        f'profile = "home"\nprofiles.home.model_provider = "nas"{table}': nas,
        f'model_provider = "nas"{table}requires_openai_auth = true': nas._replace(
            needs_sign_in=True
        ),
    }.items():
        (tmp_path / "config.toml").write_text(settings)
        assert ADAPTERS["codex"].provider(paths) == provider
    assert ADAPTERS["claude"].provider(paths) is None
    variables = {"ANTHROPIC_BASE_URL": "http://nas:2"}
    (tmp_path / "settings.json").write_text(json.dumps({"env": variables}))
    assert ADAPTERS["claude"].provider(paths) == Provider("nas:2", "http://nas:2", True)
