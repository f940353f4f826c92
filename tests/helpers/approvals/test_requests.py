import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.agents.registry import ADAPTERS
from helpers.agents.screen import read_menu, read_prompt
from helpers.approvals.build import build_request
from helpers.approvals.diffs import diff
from helpers.approvals.request import reveal
from helpers.house.items import set_item

CLAUDE, CODEX = ADAPTERS["claude"], ADAPTERS["codex"]
LINES = st.lists(st.sampled_from(["a", "b", "", " c", "-d", "@@ e"]), max_size=30)


def request(paths, tool, adapter=CLAUDE, folder="", **given):
    return build_request(paths, adapter.read_call(tool, given, folder))


def own(paths, tool, **given):
    return request(paths, f"mcp__agent-terminal__{tool}", **given)


@given(LINES, LINES)
def test_a_diff_holds_every_change(old, new):
    result, position = [], 0
    text = diff(*("".join(f"{line}\n" for line in lines) for lines in (old, new)))
    for line in text.split("\n") if text else ():
        if line.startswith("@"):
            start = int(line.split()[-1]) - 1
            result, position = result + old[position:start], start
        else:
            result += [line[1:]] if line[0] != "-" else []
            position += line[0] != "+"
    assert result + old[position:] == new


@given(st.text())
def test_nothing_stays_hidden_and_typed_pieces_add_up(text):
    assert reveal(text).replace("\n", "").replace("\t", "").isprintable()
    pieces = CLAUDE.tui().as_typed(text * 9)
    assert "".join(pieces) == text * 9
    assert len(pieces) == 1 or all(one.count("\n") < 3 and len(one) <= 400 for one in pieces)


@given(st.lists(st.sampled_from(["› 1. a", "  2. b  c", "     d", "", "esc", "─" * 12, "\x1b[2m"])))
def test_any_screen_can_be_read(rows):
    if menu := read_menu(rows):
        for adapter in ADAPTERS.values():
            assert adapter.tui().menu_title(menu)
            assert not adapter.tui().approve_key(menu)
    assert "\x1b" not in (read_prompt("\n".join(rows), len(rows) // 2) or "")


def test_a_choice_that_quotes_the_model_is_not_taken_for_the_plain_yes():
    rows = ["› 2. Yes, and don't ask again for", "     1. Yes, proceed (y)", "", "  esc to cancel"]
    assert not CODEX.tui().approve_key(read_menu(rows))


def test_a_patch_shows_each_file_where_it_will_land(paths):
    (paths.config / "sub").mkdir()
    (paths.config / "sub/old").write_text("gone\n")
    (paths.config / "sub/link").symlink_to(outside := paths.config.parent / "outside")
    patch = """*** Begin Patch
*** Update File: a
*** Move to: ../b
@@
-x
+y
*** Delete File: old
*** Add File: link
+z
*** End Patch"""
    shown = request(paths, "apply_patch", CODEX, str(paths.config / "sub"), command=patch)
    assert [(part.label, part.text) for part in shown.parts] == [
        ("sub/a, moved to b", "-x\n+y"),
        ("sub/old, deleted", "-gone"),
        (f"{outside}, a new file", "+z"),
    ]
    assert "cannot undo" in shown.warning
    unclear = patch.replace("*** Delete", " *** Delete")
    assert unclear in request(paths, "apply_patch", CODEX, command=unclear).parts[0].text


def test_what_cannot_be_shown_whole_cannot_be_approved(paths):
    assert request(paths, "Bash", command="x" * 100_001).problem
    assert request(paths, "Write", file_path="a", content="line of text\n" * 100_000).problem
    assert request(paths, "Bash", folder="/etc", command="rm *").parts[0].label == "In /etc"


@pytest.mark.parametrize(
    ("command", "title", "warns"),
    [
        ("ha core restart", "Restart Home Assistant", False),
        ("ha backups remove abc", "Change something through the Supervisor", True),
        ("agent-terminal changes undo 3 --yes", "Undo a change in Change Desk", False),
        ("ha-cli call lock.unlock --entity lock.door", "Unlock lock.door", True),
        ("ha-cli call light.turn_on '[1]'", "Run a command", False),
        ("ha core check; rm -rf x", "Run a command", False),
        ("ha core check $(rm -rf x)", "Run a command", False),
    ],
)
def test_our_commands_are_explained_only_when_they_stand_alone(paths, command, title, warns):
    shown = request(paths, "Bash", command=command)
    assert (shown.title, shown.parts[0].text) == (title, command)
    assert bool(shown.warning) == warns


def test_our_tools_use_the_houses_names_and_show_what_they_replace(house, core):
    action = {"domain": "light", "service": "turn_on", "data": {"brightness_pct": 40}}
    shown = own(house, "call_service", entity_id="light.kitchen_lights", **action)
    assert shown.title == "Turn on Kitchen Lights at 40 %"
    script = {"alias": "Night", "sequence": [{"delay": 1}]}
    set_item(core, house, "script", "night", script)
    shown = own(house, "set_script", id="night", config={**script, "sequence": [{"delay": 2}]})
    assert shown.title == "Change the script “Night”"
    assert [line[0] + line[-8:] for line in shown.as_text().split("\n")[-2:]] == [
        "-delay: 1",
        "+delay: 2",
    ]
    assert own(house, "delete_script", id="night").parts[0].text.startswith("-alias: Night")
    device = next(one for one in core.ws("config/device_registry/list") if one["name"])
    shown = own(house, "remove_device", device_id=device["id"])
    assert (device["name"] in shown.title, shown.warning) == (True, "This cannot be undone.")
    assert own(house, "delete_scene", id=7).title.startswith("Use ")
    assert own(house, "call_service", domain=[], data=7).title.startswith("Use ")
