import os
from contextlib import suppress

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from helpers.ha.yaml_loader import Loader, plain

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)
PIECES = [*"[]{}:,-#'\"|>?\t\n x1", ": ", "\n  ", "&a ", "*a ", "<<: ", "!secret ", "!include "]
PIECES += ["!!int ", "!!map ", "!!set ", "!!bool ", "!!timestamp ", "!input ", "0x_", "="]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("yaml") / "file.yaml"


def load(file, text):
    file.write_text(text)
    return Loader(file.parent).load_strictly(file)


@given(VALUES)
def test_plain_yaml_loads_as_pyyaml_loads_it(file, value):
    assert plain(load(file, yaml.safe_dump(value))) == value


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_whatever_pyyaml_rejects_is_a_problem_and_never_a_crash(file, text):
    file.write_text(text)
    loader = Loader(file.parent)
    loader.load(file)
    if not any(composes(text, kind) for kind in (yaml.CSafeLoader, yaml.SafeLoader)):
        assert "syntax" in {problem.kind for problem in loader.problems}


def composes(text, kind):
    with suppress(yaml.YAMLError):
        return [yaml.compose(text, kind)]


def test_what_only_pyyamls_own_parser_takes_loads_as_it_does_in_core(file):
    assert load(file, 'a: "Done \\ud83d\\ude00"\nb: |\n  \ttab\n') == {
        "a": "Done 😀",
        "b": "\ttab\n",
    }
    with pytest.raises(UserError, match=r"file\.yaml:2: "):
        load(file, 'a: "Done \\ud83d\\ude00"\nb: c: d\n')


def test_merged_keys_yield_to_earlier_and_own_ones(file):
    text = "- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}\n"
    assert load(file, text) == yaml.safe_load(text)


def test_values_are_read_as_core_reads_them(file):
    assert load(file, "[on, 12:30:00, '12:30:00']") == [True, 45000, "12:30:00"]


ALIAS_BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- " * 100_000, "nested more than 100 deep"),
        (ALIAS_BOMB, "expands to more than"),
        ("&a [*a]", "alias contains itself"),
        ("#" * (17 << 20), "at most 16 MiB"),
        ("- 1\n" * (15 << 18), "expands to more than"),
    ],
    ids=["deep", "bomb", "circular", "large", "long"],
)
def test_limits_are_named(file, text, message):
    with pytest.raises(UserError, match=message):
        load(file, text)


def test_a_pipe_is_not_waited_on(file):
    os.mkfifo(file.with_name("pipe.yaml"))
    with pytest.raises(UserError, match="not a regular file"):
        load(file, "!include pipe.yaml")
