"""What a value looks like: generated, made of words, an address, or a reference to a secret.

Patterns in this package are strings, compiled on first use: the guard imports it on every tool
call, and most calls need few of them.
"""

import re

MASK = "[masked-secret]"

LITERALS = {"true", "false", "yes", "no", "on", "off", "none", "null", "nil", "undefined", "~"}
# Masking one of these wherever it stands would blank out ordinary text.
COMMON_WORDS = {
    *("admin", "administrator", "default", "example", "hassio", "homeassistant", "home_assistant"),
    *("home-assistant", "localhost", "password", "secret", "secrets", "public", "private", "dummy"),
    *("esphome", "frigate", "influxdb", "grafana", "mosquitto", "nodered", "tasmota", "zigbee"),
    *("zigbee2mqtt", "mariadb", "postgres", "raspberry", "camera", "doorbell", "bedroom", "garage"),
    *("garden", "kitchen", "office", "unknown", "unavailable", "required", "optional", "string"),
    *("generate", "redact", "redacted", "webhook", "username", "disabled", "enabled"),
}
COMMON_NUMBER = r"\d{1,3}|[1-9]\d{0,2}0{2,}|0+|(19|20)\d\d|1024|1234|1440|1883|4096|8080|8123|65535"
REFERENCE = (
    r"!(secret|env_var|input|include\w*|lambda)\b.*|!\S*secret\S* \w+|.*(\{\{|\{%|\[\[|\$\(|\$\{).*"
    r"|\$([a-z_]+\d?|[A-Z_0-9]+)|\*[a-z_-]+\d?|\{[^{}]*\}|\S*%(\(\w+\))?s|\[%.*|<[^<>]*>|\W+"
    r"|(input_\w+|(binary_)?sensor|text|number|script|switch|button)\.[a-z0-9_]+"
    r"|(\.{0,2}/[\w.-]+)+\.\w{2,5}|/(config|ssl|share|data|run|etc)/[\w./-]+"
)
ADDRESS = (
    r"\w+://\S*|[\d.]{7,15}(:\d+|/\d+)?|(?i:[0-9a-f]{0,4}([:-][0-9a-f]{0,4}){2,8})"
    r"|([\w.+-]+@)?[a-z0-9_-]+(\.[a-z0-9_-]+)*\.[a-z][a-z0-9_]*(:\d+)?(/\S*)?|/[\w./:-]+"
)


def is_reference(value: str) -> bool:
    """Tell whether a value only points at a secret, or stands in for one."""
    if not value or value.lower() in LITERALS or MASK in value:
        return True
    return not value.isalnum() and bool(re.fullmatch(REFERENCE, value, re.S))


def is_generated(value: str) -> bool:
    """Tell whether a value looks like a key that a machine made: hex, base64 or a UUID."""
    if len(value) < 16 or not re.fullmatch(r"[\w+/=.:~-]+", value, re.ASCII):
        return False
    if re.fullmatch(r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){6,}|[\w+/]{22,}==?", value):
        return len(set(value)) > 3
    runs = re.findall(r"[A-Za-z0-9]{12,}", value)
    return any(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", run)) * 3 > len(run) for run in runs)


def is_wordy(value: str) -> bool:
    """Tell whether a value is words, as in a name, a label or an identifier."""
    words = re.split(r"[\s_./-]+", value)
    word = r"[^\W\d]{0,32}\d{0,2}|[a-z]{1,12}\d[a-z]{1,12}"
    return all(re.fullmatch(word, one) for one in words) and not is_generated(value)


def is_address(value: str) -> bool:
    """Tell whether a value is a URL, host, MAC or mail address, a path or an entity id."""
    return len(value) < 2_000 and bool(re.fullmatch(ADDRESS, value))


def could_be_password(word: str) -> bool:
    """Tell whether a word mixes letters with digits or signs, as no word of a sentence does."""
    if len(word) < 6 or " " in word or is_address(word):
        return False
    return bool(
        re.search(r"[^\W\d_]", word)
        and re.search(r"\d|\w[!#$%&*+@^]\w|[a-z][#$%&*+@^]|[a-z][A-Z]", word)
    )


def is_common(value: str) -> bool:
    """Tell whether a value also stands in ordinary text: `1000`, `admin`, `kitchen`."""
    if value.isdigit():
        return bool(re.fullmatch(COMMON_NUMBER, value))
    is_short = len(value) < (6 if value.isalpha() else 4)
    return is_short or len(set(value)) < 3 or value.lower() in COMMON_WORDS
