"""Tells in one quick pass whether a file can need masking, which is slow. Most files cannot."""

import re
import string
from itertools import product

from ahocorasick_rs import BytesAhoCorasick, Implementation

from helpers.base.paths import STORAGE
from helpers.secrets.inline import CODE, INLINE_ENDINGS
from helpers.secrets.redactor import Redactor

DFA = Implementation.DFA  # the quickest to search with
QUOTES = ('"', "'")
USER_IN_ADDRESS = re.compile(rb"://[^/@\n]*@")
LOWER_CASE = bytes(range(256)).lower()


class Sieve:
    def __init__(self, redactor: Redactor) -> None:
        def finder(value_starts: tuple[str, ...]) -> BytesAhoCorasick:
            inline = map("".join, product(INLINE_ENDINGS, ("", *QUOTES), ":=", value_starts))
            cues = (cue.encode(errors="replace") for cue in (*redactor.cues(), *inline))
            return BytesAhoCorasick(list(set(map(_squeezed, cues))), implementation=DFA)

        self._in_code, self._in_other = finder(QUOTES), finder(("",))

    def catches(self, name: str, content: bytes) -> bool:
        if name.startswith(STORAGE) or USER_IN_ADDRESS.search(content):
            return True
        finder = self._in_code if name.endswith(CODE) else self._in_other
        return bool(finder.find_matches_as_indexes(_squeezed(content)))


def _squeezed(content: bytes) -> bytes:
    """In lower case, with no white space, and with no colon where a value is only referred to."""
    return content.replace(b": !secret ", b"!").translate(LOWER_CASE, string.whitespace.encode())
