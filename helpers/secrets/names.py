"""What a name says of its value. It is read as words, so `bypass` holds no `pass`."""

import re
from functools import lru_cache
from typing import Literal

from helpers.secrets.values import could_be_password, is_generated, is_reference, is_wordy

# What the value must be like to count as a credential.
Needs = Literal["anything", "password", "digits", "key", "generated"]

# Every name of a credential holds one of these.
CUES = (
    *("pass", "pw", "psk", "secret", "token", "key", "code", "pin", "credential", "auth"),
    *("cookie", "webhook", "appid", "community", "private", "kennwort", "wachtwoord"),
)
PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "wachtwoord")
ENDINGS = (*PASSWORDS, "passwords", "psk", "pwd", "token", "secret", "authorization")
WORDS = {"pass", "pw", "cookie", "appid", "credential", "credentials", "tokens", "usercode"}
DOUBTFUL = {"auth", "authentication", "community", "private", "webhook"}
PAIRS = {("webhook", "id"), ("device", "authentication")}
KEY_KINDS = {
    *("api", "access", "private", "network", "encryption", "secret", "local", "app", "auth"),
    *("application", "bind", "client", "consumer", "license", "master", "shared", "user", "link"),
    *("signing", "session", "subscription", "wifi", "wpa", "preshared", "pass", "legacy", "aes"),
}
CODE_KINDS = {
    *("access", "alarm", "arm", "disarm", "door", "lock", "unlock", "pin", "security", "master"),
    *("user", "guest", "entry", "garage", "gate", "keypad", "panel", "pairing", "setup", "default"),
}
# By a name's last word, those before it that make it something else, as in `low_pass`.
OTHER_KINDS = {
    "pass": {"low", "high", "band", "by", "next", "first", "single", "mountain", "iss", "proxy"},
    "key": {"translation", "sort", "cache", "unique", "public", "original", "hot"},
    "code": {"zip", "postal", "post", "area", "status", "error", "device", "custom", "ir", "rf"},
    "tokens": {"max", "min", "num", "input", "output", "total", "prompt", "completion"},
}
VARIANTS = {"old", "new", "backup", "prod", "dev", "test", "hash", "hex", "value", "plain", "b"}
# As the last word, these name something that grants no access.
IDENTIFIERS = {
    *("host", "hostname", "ip", "address", "addr", "server", "broker", "port", "mac", "ieee"),
    *("user", "username", "login", "email", "ssid", "name", "db", "database", "bucket", "domain"),
    *("url", "uri", "endpoint", "topic", "path", "file", "entity", "type", "zone", "timezone"),
    *("gateway", "subnet", "dns", "label", "mode", "field", "template", "prefix", "unit"),
}


def is_credential(name: str, value: str) -> bool:
    """Tell whether this value, standing beside this name, grants access to something."""
    needs = value_needed(name)
    if not needs or is_reference(value) or _is_label(name, value):
        return False
    match needs:
        case "password":
            return could_be_password(value) and not is_wordy(value)
        case "digits":
            return bool(re.fullmatch(r"\d{4,8}|\d{3}-\d\d-\d{3}", value))
        case "key":
            return is_generated(value) or (could_be_password(value) and not is_wordy(value))
        case "generated":
            return is_generated(value)
    return True


@lru_cache(maxsize=4_096)
def value_needed(name: str) -> Needs | None:
    """Return what this name's value must be like to be a credential, or None if it never is."""
    words = words_of(name)
    while len(words) > 1 and words[-1] in VARIANTS:
        words.pop()
    kind, last = ["", "", *words][-2:]
    for ending in ("key", "keys", "code", "pin"):  # written as one word, such as `authkey`
        if last.endswith(ending) and last.removesuffix(ending) in KEY_KINDS | CODE_KINDS:
            kind, last = last.removesuffix(ending), ending
    if kind in OTHER_KINDS.get(last, ()) or last in IDENTIFIERS:
        return None
    if last.endswith(ENDINGS) or last in WORDS or (kind, last) in PAIRS:
        return None if name in ("PWD", "OLDPWD") else "anything"
    if last in ("key", "keys") or words[-3:] == ["private", "key", "id"]:
        return "anything" if kind in (*KEY_KINDS, "key") else "key" if kind else "generated"
    if last in ("code", "pin"):
        return "anything" if last == "code" and kind in CODE_KINDS else "digits"
    if last in DOUBTFUL or {*words} & {*ENDINGS, "pass", "pw"}:
        return "password"
    is_key = last.endswith("key") or ("key" in words and not KEY_KINDS.isdisjoint(words))
    return "key" if is_key else None


def is_identifier(name: str) -> bool:
    """Tell whether a name is that of a host, user, network, database or the like."""
    return ["", *words_of(name)][-1] in IDENTIFIERS


def words_of(name: str) -> list[str]:
    """Split a name in any style into lower-case words, less what precedes a dot."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(".")[2])
    return [word.lower() for word in words]


def _is_label(name: str, value: str) -> bool:
    """Tell whether the value only spells the name out, as in a form or a table of constants."""
    if not re.fullmatch(r"[A-Za-z_ .,:'()-]{1,200}", value):
        return False
    own, said = words_of(name), words_of(value.replace(".", " "))
    return set(said) <= set(own) or (value[0].isupper() and " " in value and own[-1] in said)
