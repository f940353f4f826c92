"""Comparing names as people type them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from helpers.base.errors import UserError

ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+")
PLURAL = re.compile(r"(?<=\w\w[^\Ws])s\b|(?<=\w[cs]h)es\b")
# These have no accent to strip, yet entity ids spell them in plain letters.
PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i"})


def words(text: str) -> list[str]:
    """Split a text into words without case or accents: "Küche_2" gives kuche and 2."""
    text = text.casefold()
    if not text.isascii():
        text = ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(PLAIN_LETTERS)
    return WORD.findall(text)


def search_words(text: str) -> list[str]:
    """Split like `words`, but so that Küche equals Kueche, and light equals lights."""
    folded = " ".join(words(text)).replace("ue", "u").replace("oe", "o").replace("ae", "a")
    return PLURAL.sub("", folded).split()


def suggestion(name: str, known: Collection[str]) -> str:
    """Return "; did you mean ...?" with near matches of an entity id or action, or nothing."""
    domain, _, rest = name.partition(".")
    prefix = f"{domain}."
    siblings = [other[len(prefix) :] for other in known if other.startswith(prefix)]
    found = [prefix + match for match in get_close_matches(rest, siblings)]
    found += sorted(other for other in known if other.endswith(f".{rest}"))
    return f"; did you mean {', '.join(found[:3])}?" if found else ""


def near(word: object, known: Iterable[object], likeness: float = 0.7) -> str:
    """Return "; did you mean ...?" with the nearest of the known words, or nothing."""
    by_lower = {str(one).lower(): str(one) for one in known}
    matches = get_close_matches(str(word).lower(), by_lower, 1, likeness)
    matches = matches or [one for one in by_lower if str(word).lower() in one.split("_")]
    return f"; did you mean {by_lower[matches[0]]}?" if matches else ""


def filter_rows(
    rows: list[dict[str, Any]], pattern: str | None, *keys: str
) -> list[dict[str, Any]]:
    """Return the rows in which a regular expression finds one of the given keys' values."""
    try:
        search = re.compile(pattern or "", re.IGNORECASE).search
    except re.error as error:
        raise UserError(
            f"The pattern is not a regular expression, such as battery|solar: {error}."
        ) from error
    return [row for row in rows if any(search(str(row[key] or "")) for key in keys)]
