"""Hides secrets in what Change Desk shows, the ones that the home no longer has included."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from helpers.base.redaction import MASK, Redactor
from helpers.base.secret_sources import SECRET_FILES, SENSITIVE_NAME, secrets_in
from helpers.changes.history import History
from helpers.changes.present import STORAGE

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
MAX_OLD_SECRET_FILES = 50


def redactor_for(history: History) -> Redactor:
    blobs = {
        change.before.blob: PurePath(change.path)
        for change in history.changes_to(SECRET_FILES)
        if change.before and change.before.blob
    }
    recent = list(blobs)[-MAX_OLD_SECRET_FILES:]
    former = [
        secret
        for blob, content in history.blobs.read(recent).items()
        for secret in secrets_in(blobs[blob], content.decode("utf-8-sig", "replace"))
    ]
    for name in SECRET_FILES:  # as at the latest checkpoint, which may not be as on the disk
        if (version := history.file(name)) and version.blob:
            content = history.blobs.read([version.blob])[version.blob]
            former += secrets_in(PurePath(name), content.decode("utf-8-sig", "replace"))
    return Redactor.for_home(history.paths, former)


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
    """Masked before it is cut, and with nothing that could steer a terminal."""
    line = "".join(filter(str.isprintable, " ".join(mask(text, redactor).split())))
    return line if len(line) <= length else f"{line[: length - 1]}…"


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
