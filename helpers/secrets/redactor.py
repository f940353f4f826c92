"""Masks tokens and the home's secrets in text that is logged, shown or sent to a model."""

import os
import re
from collections.abc import Iterable

from helpers.base.paths import Paths
from helpers.secrets.sources import SENSITIVE_NAME, Secret, find_secrets

MASK = "[masked-secret]"

WRAP = r"(?:[ \t\r]*\n[ \t]*)?"  # where a terminal or a TUI broke the line
# A wrap inside a token is believed only when the next line starts like more of one.
TOKEN_REST = r"[\w.-]{16,}(?:[ \t\r]*\n[ \t]*(?=[\w.-]*[0-9A-Z])[\w.-]{12,})*"
TOKEN_SHAPES = (
    rf"\b(?:eyJ|sk-|gh[pousr]_|github_pat_|xox[abp]-|AKIA){TOKEN_REST}"
    rf"|(?<=Bearer )(?=\S*\d){TOKEN_REST}|(?<=[?&]token=){TOKEN_REST}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=\\]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
)
TOKEN_CUES = (  # each of those shapes holds one of these
    *("eyJ", "sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "xox", "AKIA"),
    *("Bearer", "?token=", "&token=", "-----BEGIN"),
)
TOKEN_VARIABLE = re.compile(r"(TOKEN|API_KEY|PASSWORD|SECRET)$")
ORDINARY_WORDS = {
    *("true", "false", "none", "null", "admin", "root", "user", "home", "default", "password"),
    *("secret", "token", "localhost", "127.0.0.1", "0.0.0.0", "homeassistant", "mqtt", "test"),
}
LONG_ENOUGH = 8  # a value of this length is no coincidence, even inside a longer word


class Redactor:
    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        known = {(name, value.strip()) for name, value in secrets if value.strip(" \n|>-")}
        distinctive = {value for name, value in known if _is_distinctive(name, value)}
        self._anywhere = sorted(distinctive, key=len, reverse=True)
        self._unspaced = ["".join(value.split()) for value in self._anywhere]
        self._beside_name = [pair for pair in known if pair[1] not in distinctive]

    @classmethod
    def for_home(cls, paths: Paths, former: Iterable[Secret] = ()) -> "Redactor":
        """Knows the secrets as they are now: make a new one for each job."""
        variables = [pair for pair in os.environ.items() if TOKEN_VARIABLE.search(pair[0])]
        return cls([*find_secrets(paths), *variables, *former])

    def mask(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in self.spans(text):
            pieces += [text[done:start], MASK]
            done = end
        return "".join([*pieces, text[done:]])

    def cues(self) -> list[str]:
        """A text that holds none of these, white space aside, has nothing to mask."""
        words = [max(value.split(), key=len) for value in self._anywhere if value]
        names = [f"{name}{quote}:" for name, _ in self._beside_name for quote in ("", '"', "'")]
        return [*TOKEN_CUES, *words, *(name for name in names if name.strip("\"':"))]

    def may_continue(self, text: str) -> bool:
        """Whether the text stops in what could be the middle of a secret."""
        if re.search(r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=]*\Z", text):
            return True
        tail = "".join(text.split())
        for value in self._unspaced:
            start = tail.rfind(value[:4], -len(value) + 1)
            if start >= 0 and value.startswith(tail[start:]):
                return True
        return False

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the secrets are, in order, with overlapping ones merged."""
        found = []
        if any(cue in text for cue in TOKEN_CUES):  # far quicker than the pattern
            found += [match.span() for match in re.finditer(TOKEN_SHAPES, text)]
        squeezed = "".join(text.split())
        for value, unspaced in zip(self._anywhere, self._unspaced, strict=True):
            if unspaced in squeezed:  # spares compiling a pattern for each
                found += [match.span() for match in re.finditer(_wrappable(value), text)]
        for name, value in self._beside_name:
            if name and name in text:
                pair = rf"""\b{re.escape(name)}["']?:[ \t]*["']?({re.escape(value)})(?!\w)"""
                found += [match.span(1) for match in re.finditer(pair, text)]
        merged: list[tuple[int, int]] = []
        for start, end in sorted(found):
            if merged and start < merged[-1][1]:
                merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
            else:
                merged.append((start, end))
        return merged


def _is_distinctive(name: str, value: str) -> bool:
    """Whether a value can be masked wherever it stands without blanking out ordinary text."""
    if value.lower() in ORDINARY_WORDS:
        return False
    if SENSITIVE_NAME.search(name):
        return len(value) >= 4
    plain_word = value.isalpha() and value.islower()
    return len(value) >= (12 if plain_word else 6)


def _wrappable(value: str) -> str:
    pattern = r"\s+".join(WRAP.join(map(re.escape, word)) for word in value.split())
    return pattern if len(value) >= LONG_ENOUGH else rf"(?<![^\W_]){pattern}(?![^\W_])"
