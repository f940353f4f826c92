import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.ha.yaml_edit import part_around, rewrite
from helpers.ha.yaml_text import fingerprint, parse

KEYS = st.sampled_from(["id", "on", "trigger", "triggers", "platform", "küche", "a b"])
ONE_LINE = st.none() | st.booleans() | st.integers(0, 2)
ONE_LINE |= st.sampled_from(["", "on", "12:30:00", "a # b", "- x", "{{ x }}", "😀"])


def trees(leaves):
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
        max_leaves=8,
    )


@st.composite
def variations(draw, value):
    """Mostly the same value, so that edits happen deep inside it."""
    fresh = trees(ONE_LINE | st.text(max_size=4) | st.sampled_from(["a\nb\n", "!secret x"]))
    if not isinstance(value, dict | list) or draw(st.integers(0, 9)) == 9:
        return draw(st.just(value) | fresh)
    if isinstance(value, dict):
        kept = {key: draw(variations(item)) for key, item in value.items() if draw(st.booleans())}
        return kept | draw(st.dictionaries(KEYS, fresh, max_size=1))
    items = [draw(variations(item)) for item in value if draw(st.booleans())]
    position = draw(st.integers(0, len(items)))
    return items[:position] + draw(st.lists(fresh, max_size=1)) + items[position:]


@settings(max_examples=150)
@given(st.data(), st.lists(trees(ONE_LINE), max_size=3), st.sampled_from(["\n", "\r\n"]))
def test_any_edit_gives_the_value_and_keeps_every_comment(data, old, newline):
    flow, indent = data.draw(st.sampled_from([False, None])), data.draw(st.sampled_from([2, 4]))
    lines = yaml.dump(old, default_flow_style=flow, indent=indent, allow_unicode=True).splitlines()
    notes = st.sampled_from(["", "", "  # <{}>", "\n\n# - <{}>"])
    text = "".join(f"{line}{data.draw(notes).format(n)}\n" for n, line in enumerate(lines))
    new = data.draw(variations(old))
    edited = rewrite(text.replace("\n", newline), new)
    assert fingerprint(parse(edited)) == fingerprint(new)
    assert all(edited.count(f"<{n}>") == text.count(f"<{n}>") for n in range(len(lines)))
    assert edited.count("\n") == edited.count(newline)


BEFORE = """\
# Mornings
-   id: 'wake'   # keep the id
    trigger:
      - platform: time  # weekdays too
        at: "06:30:00"
    variables:
      text: >  # folded
        # not a comment
        good morning

# Evenings
- {id: dusk, code: !secret door, mode: single}
"""


def test_only_what_differs_changes():
    value = parse(BEFORE)
    del value[0]["trigger"]
    value[0] |= {"triggers": [{"trigger": "time", "at": "12:30:00"}], "pin": "!secret pin"}
    value[1]["mode"] = "queued"
    assert rewrite(BEFORE, value) == (
        BEFORE.replace("trigger:", "triggers:")
        .replace("platform", "trigger")
        .replace('"06:30:00"', "'12:30:00'")
        .replace("morning\n", "morning\n    pin: !secret pin\n")
        .replace("single", "queued")
    )


def test_a_removed_entry_leaves_its_comments():
    assert rewrite(BEFORE, parse(BEFORE)[1:]).splitlines()[:5] == [
        *("# Mornings", "# keep the id", "# weekdays too", "# folded", "")
    ]


@pytest.mark.parametrize("text", ["", "[]", "# none yet", "---\n", "--- []\n"])
def test_the_first_entry_of_an_empty_file(text):
    assert rewrite(text, [{"id": "a"}]).endswith("- id: a\n")


def test_an_alias_can_change_but_not_the_anchor_that_others_share():
    text = "a: &shared\n  x: 1\nb: *shared\nc:\n  <<: *shared\n  y: 1\n"
    value = {"a": {"x": 1}, "b": {"x": 2}, "c": {"x": 1, "y": 2}}
    assert rewrite(text, value) == "a: &shared\n  x: 1\nb: {x: 2}\nc:\n  x: 1\n  y: 2\n"
    with pytest.raises(UserError, match="anchor"):
        rewrite(text, {**parse(text), "a": {"x": 3}})


BLOCK_ENDS = [">\n    last", "|\n    last", "|+\n    last\n\n", "|+\n    last", ">-\n    last"]
BLOCK_ENDS += ["|\n    last\n      \n", ">\n    last\n\n\n", "|2\n     last", "|+\n\n", "|\n"]
BLOCK_ENDS += ['"Done \\ud83d\\ude00"', "|\n    \tlast\n"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("end", BLOCK_ENDS)
def test_a_file_can_be_edited_however_it_ends(end, newline):
    text = f"# Mine\n- id: a  # first\n  mode: single\n- id: b\n  text: {end}".replace(
        "\n", newline
    )
    first, last = parse(text)
    for value in (
        [first, last, {"id": "c"}],
        [first, last | {"more": 1}],
        [first, last | {"text": "new"}],
        [{"id": "a"}, last],
        [first],
    ):
        edited = rewrite(text, value)
        assert fingerprint(parse(edited)) == fingerprint(value)
        assert edited.startswith(f"# Mine{newline}- id: a  # first{newline}")


@given(st.lists(trees(ONE_LINE), min_size=1, max_size=5), st.booleans(), st.data())
def test_a_part_is_edited_as_the_whole_would_be(items, is_keyed, data):
    whole = {f"key{n}": [item] for n, item in enumerate(items)} if is_keyed else items
    text = "# Top\n" + yaml.dump(whole, Dumper=NoAliases, default_flow_style=False)
    part = part_around(text, data.draw(st.none() | st.integers(1, text.count("\n"))))
    edited = parse(part.rewritten(part.value | {"new": 7} if is_keyed else [*part.value, 7]))
    edited.pop("new") if is_keyed else edited.remove(7)
    assert fingerprint(edited) == fingerprint(whole)


class NoAliases(yaml.SafeDumper):
    def ignore_aliases(self, data):
        return True


def test_a_part_is_small_unless_an_anchor_ties_it_to_the_rest():
    items = [f"- id: {n}\n" for n in range(9)]
    assert part_around("".join(items), 5).value == [{"id": 3}, {"id": 4}, {"id": 5}]
    items[4], items[8] = "- &shared {id: 4}\n", "- *shared\n"
    assert [len(part_around("".join(items), line).value) for line in (5, 9)] == [9, 9]
