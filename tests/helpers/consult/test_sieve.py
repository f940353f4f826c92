import re

from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.consult.sieve import Sieve
from helpers.secrets.inline import INLINE, masked_lines
from helpers.secrets.redactor import TOKEN_SHAPES, Redactor

REDACTOR = Redactor([("wifi", "Grüße aus\u00a0Köln"), ("door", "12"), ("token", "Abc123xyz")])
SIEVE = Sieve(REDACTOR)
KNOWN = st.sampled_from(["Grüße \n aus Köln", "Abc12\r\n  3xyz", '"door": "12"', "door:\t12"])
ASCII = st.characters(codec="ascii")
# Drawn from the patterns themselves, so that a new name or shape without a cue fails here.
NAMES = re.search(r"\(\?:pass.*?(?=\|\(\?<!)", INLINE.pattern)[0] + "|pin|code)"
ASSIGNED = st.from_regex(NAMES + r"""["']? ?[:=] ?["']?x""", fullmatch=True, alphabet=ASCII)
SHAPES = re.sub(r"\(\?=[^)]*\)", "", TOKEN_SHAPES).replace("(?<=", "(?:")


@settings(max_examples=150)
@given(
    KNOWN | ASSIGNED | st.from_regex(SHAPES, fullmatch=True, alphabet=ASCII) | st.just("a://u:p@h"),
    st.sampled_from(["a.yaml", "a.py"]),
)
def test_it_catches_whatever_masking_would_change(text, name):
    is_changed = "\n".join(masked_lines(name, text, REDACTOR)) != text
    assert SIEVE.catches(name, text.encode()) or not is_changed


def test_ordinary_code_and_references_pass():
    assert not SIEVE.catches("a.yaml", b"password: !secret wifi\n")
    assert not SIEVE.catches("a.py", b'"""See https://example.com/a@b"""\ntoken = fetch(key=key)\n')
