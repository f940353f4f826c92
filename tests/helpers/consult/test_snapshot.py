import gzip
import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.coverage import Limits
from helpers.consult import snapshot

SECRETS = "wifi: correct-horse-1\nrouter_pw: battery-staple-2\n"


def store(key, data):
    return json.dumps({"version": 1, "minor_version": 1, "key": key, "data": data}, indent=2)


def taken(paths, files):
    for name, content in files.items():
        (paths.config / name).parent.mkdir(parents=True, exist_ok=True)
        (paths.config / name).write_bytes(content.encode() if isinstance(content, str) else content)
    target = Path(tempfile.mkdtemp(dir=paths.config.parent))
    snapshot.take_snapshot(paths, target)
    return {str(f.relative_to(target)): f.read_text() for f in target.rglob("*") if f.is_file()}


def test_secrets_in_any_shape_are_left_out(paths):
    kept = {
        "configuration.yaml": "wifi: !secret wifi\nhomeassistant:\n  name: Café\n",
        "custom_components/a/token.py": "token = fetch()\n",
        ".storage/core.area_registry": store("core.area_registry", {"areas": []}),
    }
    entries = store("core.config_entries", {"entries": [{"data": {"odd_name": "abc"}}]})
    left_out = {
        **dict.fromkeys(["secrets.yaml", "esphome/secrets.yaml", "Secrets.old", "a.txt"], SECRETS),
        "older.yaml": "# last year\r\nwifi: former-value\r\ngone: forgotten-value\r\n",
        "windows.yaml": f"\ufeff{SECRETS}",
        "wide.txt": SECRETS.encode("utf-16"),
        "packed.gz": gzip.compress(SECRETS.encode()),
        **dict.fromkeys([".storage/core.config_entries", "copy/entries.json"], entries),
        **dict.fromkeys([".storage/auth", ".storage/new_thing", ".cloud/a", ".env"], "abc"),
        **dict.fromkeys(["ssl/a.PEM", "id_rsa", "google_token.json", "a.db", ".git/config"], "abc"),
        "deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n",
        "history": b"SQLite format 3\0",
    }
    os.mkfifo(paths.config / "pipe.yaml")
    assert taken(paths, kept | left_out) == kept


def test_a_symlink_stays_only_if_its_destination_does(paths, tmp_path):
    (tmp_path / "outside.yaml").write_text("a: 1")
    links = {"out": tmp_path / "outside.yaml", "up": "..", "s": "secrets.yaml", "loop": "loop"}
    for name, destination in (links | {"in.yaml": paths.config / "real.yaml"}).items():
        (paths.config / name).symlink_to(destination)
    files = taken(paths, {"real.yaml": "pin: 1234", "secrets.yaml": SECRETS})
    assert files == dict.fromkeys(["real.yaml", "in.yaml"], "pin: [masked-secret]")


def test_inline_values_are_masked_and_lines_keep_their_numbers(paths):
    text = (
        "mqtt:\n  password: hunter-two\n  url: rtsp://cam:open-sesame@host/\n"
        "  note: was correct-horse-1\n  private_key: |\n    line-one\n    line-two\n  port: 1883\n"
        "secure_devices_pin: 4711\nalarm_code: 4712\nbindkey: 4713\nurl: http://a/?appid=4714\n"
    )
    masked = taken(paths, {"secrets.yaml": SECRETS, "a.yaml": text})["a.yaml"]
    for value in ("hunter", "sesame", "horse", "line-", "471"):
        assert value not in masked
    assert masked.split("\n")[7] == "  port: 1883"


@settings(max_examples=40)
@given(
    st.from_regex(r"[A-Z][a-z0-9]{7,20}7", fullmatch=True),
    st.lists(st.text(max_size=30), min_size=2, max_size=2),
    st.from_regex(r"[a-z]{1,8}(\.(yaml|py|json|bak))?", fullmatch=True),
)
def test_a_secret_survives_in_no_file(value, around, name):
    with tempfile.TemporaryDirectory() as folder:
        paths = Paths(Path(folder, "config"), Path(folder, "data"))
        files = taken(paths, {"secrets.yaml": f"mine: {value}\n", name: f" {value} ".join(around)})
    assert value not in "".join(files.values())


def test_too_large_a_folder_is_refused(paths, monkeypatch):
    monkeypatch.setattr(snapshot, "LIMITS", Limits(5, 1 << 20))
    with pytest.raises(UserError, match=r"No snapshot.*'many'.*changes_exclude"):
        taken(paths, {f"many/{number}.yaml": "" for number in range(9)})
