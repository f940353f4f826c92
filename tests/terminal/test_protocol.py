import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.base.errors import UserError
from terminal.protocol import HEADER, Frame, Opcode, PageMessage, parse

scalars = st.none() | st.integers() | st.text() | st.booleans()
fields = st.sampled_from(["cols", "rows", "view", "id", "text", "files", "agent", "resume"])
kinds = st.sampled_from(["resize", "show", "send", "launch", "answer", "ping", "hello"])
near_misses = st.builds(
    lambda kind, rest: json.dumps({"type": kind, **rest}), kinds, st.dictionaries(fields, scalars)
)


@given(st.sampled_from(Opcode), st.integers(0, 2**32 - 1), st.binary())
def test_a_frame_comes_back_as_it_was_made(opcode, number, payload):
    assert parse(HEADER.pack(opcode, number) + payload) == (opcode, number, payload)


@given(st.binary() | st.text() | near_misses)
def test_anything_is_either_a_message_or_a_clear_refusal(data):
    try:
        result = parse(data)
    except UserError as error:
        result = str(error)
    assert isinstance(result, Frame | PageMessage) or result.startswith("Malformed message: ")


@pytest.mark.parametrize("view", ["@1\n", "=other:", "agent; kill-server", ""])
def test_a_view_cannot_name_another_tmux_target(view):
    with pytest.raises(UserError):
        parse(json.dumps({"type": "show", "view": view}))
