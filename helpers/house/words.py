"""Comparing names as people type them."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches

ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+")
# These have no accent to strip, yet entity ids spell them in plain letters.
PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"})


def words(text: str) -> list[str]:
    """Without case or accents: "Küche_2" gives kuche and 2."""
    text = text.casefold()
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(PLAIN_LETTERS)
    return WORD.findall(text)


def suggestion(name: str, known: Collection[str]) -> str:
    """A clause with the near matches of an entity id or action, or nothing."""
    domain, _, rest = name.partition(".")
    prefix = f"{domain}."
    siblings = [other[len(prefix) :] for other in known if other.startswith(prefix)]
    near = [prefix + match for match in get_close_matches(rest, siblings)]
    near += sorted(other for other in known if other.endswith(f".{rest}"))
    return f"; did you mean {', '.join(near[:3])}?" if near else ""
