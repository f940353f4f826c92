"""Masks credentials by where they stand in a file, besides those that a `Redactor` knows."""

import re
from collections.abc import Iterator

from helpers.base.paths import STORAGE
from helpers.base.text import single_line
from helpers.secrets.redactor import MASK, Redactor
from helpers.secrets.sources import SENSITIVE_NAME

# A credential written in place, in YAML, JSON, an .env file or an address.
INLINE = re.compile(
    r"(?i)(?=[a-z][a-z]|:/)(?:"  # passes over most places at once, which halves the time
    r"""(?:pass(?:word|wd|phrase|code)?|pwd|psk|token|secret|webhook_id|authorization"""
    r"""|(?:api|access|private|network|encryption|secret|local)[_-]?key"""
    r"""|(?:app|auth|bind|client|consumer|device|license|master|shared|user)[_-]?key"""
    r"""|(?:access|alarm|arm|door|lock|pin)[_-]?code|devices_pin|appid"""
    r"""|(?<![^\s"'{])(?:pin|code|key(?=\W{1,9}[\w+/]{32})))"""
    r"""["']?[ \t]*[:=][ \t]*(?![ \t]|["']?(?:!secret |\{\{|(?:true|false|null)\b))"""
    r"""(?P<value>[|>][+-]?\r?\n(?P<indent>[ \t]+).*(?:\n(?P=indent).*)*"""
    r"""|(?:\r?\n[ \t]*- .*)+|\[[\d\s,]+\]|[^\r\n]+)"""
    r"""|://[^\s/:@]{0,200}:(?P<password>[^\s/@]{1,200})@)"""
)
INLINE_ENDINGS = (  # of every name above
    *("pass", "password", "passwd", "passphrase", "code", "pwd", "psk", "token", "secret"),
    *("webhook_id", "authorization", "key", "pin", "appid"),
)
# In secrets.yaml all is hidden but the names: a comment there is often an old password.
NOT_A_NAME = re.compile(r"^\ufeff?(?:[\w.-]+:(?=\s|\Z))?+[ \t]*+(?P<value>[^\r\n]+)", re.M)
CODE = (".py", ".js", ".ts")


def masked_lines(path: str, text: str, redactor: Redactor) -> list[str]:
    """Line for line, so that the real texts can be compared and these shown."""
    spans = [*redactor.spans(text), *_by_position(path, text)]
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            hidden = text[max(start, done) : end]
            pieces += [text[done:start], MASK * (start >= done), f"\n{MASK}" * hidden.count("\n")]
            done = end
    return "".join([*pieces, text[done:]]).split("\n")


def mask(text: str, redactor: Redactor) -> str:
    return "\n".join(masked_lines("", text, redactor))


def one_line(text: str, redactor: Redactor, length: int) -> str:
    """Masked before it is cut."""
    return single_line(mask(text, redactor), length)


def _by_position(path: str, text: str) -> Iterator[tuple[int, int]]:
    if re.search(r"(?i)secrets?[^/]*\.ya?ml[^/]*$", path):  # copies such as secrets.yaml.bak too
        yield from (match.span("value") for match in NOT_A_NAME.finditer(text))
    for match in INLINE.finditer(text):
        if match["password"]:
            yield match.span("password")
        elif match["value"][0] in "\"'" or not path.endswith(CODE):  # code must stay readable
            yield match.span("value")
    if path.startswith(STORAGE):
        for match in re.finditer(r'"([^"\n]{1,100})": *"((?:[^"\\\n]|\\.)++)"', text):
            if SENSITIVE_NAME.search(match[1]):
                yield match.span(2)
