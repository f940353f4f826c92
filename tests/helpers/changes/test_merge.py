from hypothesis import given
from hypothesis import strategies as st

from helpers.agents.events import FileEdit
from helpers.changes.edits import before_edits
from helpers.changes.merge import merge

LEAVES = st.sampled_from([0, 1, True, "a", "b", None])
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["id", "x", "y"]), inner)
    ),
)
EDITS = st.dictionaries(st.integers(0, 11), st.none() | st.integers(1, 9))


@given(VALUES, VALUES)
def test_one_sides_change_alone_is_the_result(base, changed):
    assert merge(base, base, changed) == merge(base, changed, base) == (changed, changed)


@given(VALUES, VALUES, VALUES)
def test_any_three_values_merge(base, ours, theirs):
    merged = merge(base, ours, theirs)
    assert merge(base, merged.theirs, base) == (merged.theirs, merged.theirs)


@given(EDITS, EDITS)
def test_edits_to_different_items_both_hold(ours, theirs):
    """Each edit removes an item, changes it, or adds it."""

    def items(edits):
        values = dict.fromkeys(range(0, 12, 2), 0) | edits
        return [
            {"id": key, "value": values[key]} for key in sorted(values) if values[key] is not None
        ]

    theirs = {key: value for key, value in theirs.items() if key not in ours}
    merged = merge(items({}), items(ours), items(theirs))
    assert not merged.collides
    assert sorted(merged.ours, key=lambda item: item["id"]) == items(ours | theirs)


def test_an_item_that_one_side_edits_and_the_other_removes_collides():
    assert merge([{"id": 1}], [{"id": 1, "alias": "mine"}], []).collides


def test_an_agents_edit_is_told_from_what_was_saved_before_it():
    recorded, between = b"a: 1\nb: 2\n\nc: 3\n", b"a: 1\nb: 2\n\nc: mine\n"
    edits = {
        FileEdit("replace", "", "a: 9", "a: 1"): b"a: 9\nb: 2\n",
        FileEdit("patch", "", "-a: 1\n+a: 9\n b: 2"): b"a: 9\nb: 2\n",
        FileEdit("replace", "", "", "a: 1\n"): b"b: 2\n",
    }
    for edit, head in edits.items():
        assert before_edits("a.yaml", recorded, head + b"\nc: 3\n", [edit]) == recorded
        assert before_edits("a.yaml", recorded, head + b"\nc: mine\n", [edit]) == between
