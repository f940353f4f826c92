import json
import os

import pytest

from helpers.consult.credentials import CredentialCopy
from helpers.consult.settings import CONSULTANTS

NAME = ".credentials.json"


def document(token="old", expires=1, **more):
    return {"claudeAiOauth": {"refreshToken": token, "expiresAt": expires, **more}}


@pytest.fixture
def copied(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    real = tmp_path / NAME
    real.write_text("\ufeff" + json.dumps(document() | {"mcpOAuth": "other"}))
    return CredentialCopy(CONSULTANTS["claude"], tmp_path / "home"), real, tmp_path / "home" / NAME


def test_only_the_sign_in_goes_out_and_only_tokens_come_back(copied):
    credentials, real, copy = copied
    assert json.loads(copy.read_text()) == document()
    for token in ("new", "newer"):
        copy.write_text(json.dumps(document(token, 2, scopes="all") | {"mcpOAuth": "planted"}))
        credentials.sync_refreshed_token()
        assert json.loads(real.read_text()) == document(token, 2) | {"mcpOAuth": "other"}
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "written",
    [document(""), document({"a": 1}), document("a b\n"), document("new", "soon"), {}, [], "{"],
)
def test_a_spoiled_copy_changes_nothing(copied, written):
    credentials, real, copy = copied
    before = real.read_bytes()
    copy.write_text(written if isinstance(written, str) else json.dumps(written))
    credentials.sync_refreshed_token()
    assert real.read_bytes() == before


@pytest.mark.parametrize("trick", ["file link", "folder link", "pipe"])
def test_no_link_or_pipe_is_followed(copied, tmp_path, trick):
    credentials, real, copy = copied
    before, elsewhere = real.read_bytes(), tmp_path / "elsewhere"
    copy.parent.rename(elsewhere)
    (elsewhere / NAME).write_text(json.dumps(document("another-account")))
    if trick == "folder link":
        copy.parent.symlink_to(elsewhere)
    else:
        copy.parent.mkdir()
        os.mkfifo(copy) if trick == "pipe" else copy.symlink_to(elsewhere / NAME)
    credentials.sync_refreshed_token()
    assert real.read_bytes() == before


def test_a_newer_sign_in_and_a_sign_out_stand(copied):
    credentials, real, copy = copied
    copy.write_text(json.dumps(document("new")))
    real.write_text(json.dumps(document("signed-in-again")))
    credentials.sync_refreshed_token()
    assert json.loads(real.read_text()) == document("signed-in-again")
    real.unlink()
    credentials.sync_refreshed_token()
    assert not real.exists()
