import json
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.changes import diffs
from helpers.changes.compare import MAX_LINES, compare
from helpers.secrets.redactor import MASK, Redactor

LINES = st.lists(st.sampled_from(["a", "b", "", "- c", "+d", "@@ e"]), max_size=25)


def patched(old, lines):
    """Applies a unified diff, checking its line numbers and context."""
    new, position = [], 0
    for line in lines:
        if hunk := re.fullmatch(r"@@ -(\d+)(?:,(\d+))? \+[\d,]+ @@", line):
            start = int(hunk[1]) - (hunk[2] != "0")
            new, position = new + old[position:start], start
            continue
        if line[0] != "+":
            assert old[position] == line[1:]
            position += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[position:]


@settings(max_examples=100)
@given(head=LINES, old=LINES, new=LINES, tail=LINES)
def test_a_diff_leads_from_the_old_text_to_the_new(head, old, new, tail):
    before, after = head + old + tail, head + new + tail
    texts = ["".join(f"{line}\n" for line in lines).encode() for lines in (before, after)]
    diff = compare("a", *texts, Redactor())
    assert patched(before, diff.lines) == after
    assert diff.added - diff.removed == len(after) - len(before)


def test_no_secret_shows_not_even_one_that_is_gone(folder):
    folder.write("secrets.yaml", "wifi: first-hidden-1\nshort: ab\n# was: hidden-2\n")
    folder.write(
        ".storage/core.config_entries", json.dumps({"data": {"refresh_token": "hidden-3"}})
    )
    with folder.turn("Replace first-hidden-1, password: hidden-4") as turn:
        folder.write("secrets.yaml", "wifi: hidden-5\nshort: cd\nkey: |\n  hidden-6\n")
        folder.write("notes.md", "It was first-hidden-1.\nrtsp://me:hidden-7@camera/\n")
        folder.write(
            "mqtt.yaml", "password: hidden-8\napi_key: !secret key\ntoken: >\n  hidden-9\n"
        )
        folder.write("zigbee.yaml", f"network_key:\n  - hidden-10\nkey: hidden{'A' * 40}=\n")
        folder.write("api.py", "token = fetch()\nTOKEN = 'hidden-11'\n")
        folder.write(".storage/core.config_entries", "{}")
    folder.write("secrets.yaml", "")
    folder.checkpoint()
    shown = msgspec.json.encode([diffs.detail(folder.paths, turn), folder.preview(turn)]).decode()
    assert "hidden" not in shown
    files = folder.files(turn)
    assert {f"-short: {MASK}", f"+short: {MASK}"} <= set(files["secrets.yaml"].lines)
    assert "+token = fetch()" in files["api.py"].lines
    assert "+api_key: !secret key" in files["mqtt.yaml"].lines


@pytest.mark.parametrize(
    ("content", "note", "lines"),
    [
        (b"[]\r\n", "line endings changed", []),
        (b"[]", "last newline was removed", []),
        (b"\0\1", "Not text", []),
        (b"\xe4 \x1b[2J \xe2\x80\xae\n", "", ["@@ -1 +1 @@", "-[]", r"+\xe4 \x1b[2J \u202e"]),
    ],
)
def test_what_cannot_be_seen_is_spelled_out(folder, content, note, lines):
    folder.write("automations.yaml", content)
    (file,) = folder.files().values()
    assert note in " ".join(file.notes)
    assert file.lines == lines


def test_a_long_diff_says_that_it_is_cut(folder):
    folder.write("long.txt", "line\n" * 50_000)
    file = folder.files()["long.txt"]
    assert (len(file.lines), file.added) == (MAX_LINES, 50_000)
    assert "Only the first" in file.notes[0]


def test_the_middle_of_a_key_far_down_a_file_is_masked(folder):
    key = ["-----BEGIN PRIVATE KEY-----", *(f"hidden{n}" for n in range(100))]
    text = "\n".join(["filler"] * 1_000 + key + ["-----END PRIVATE KEY-----"])
    folder.write("bundle.pem", text)
    folder.checkpoint()
    folder.write("bundle.pem", text.replace("hidden90", "hiddenX"))
    assert {line[1:] for line in folder.files()["bundle.pem"].lines[1:]} == {MASK}
