"""Fixed rules that sort findings into noise, things to review, and things that look critical."""

import re
from typing import Any

from helpers.monitor.findings import Category, Risk

# In order: a refused password is no network trouble, though it is a "connection" that "failed".
RULES: tuple[tuple[Category, str], ...] = (
    (
        "auth",
        r"\b(?:re)?auth(?:enticat|ori[sz]|\b)|unauthori[sz]ed|forbidden|\blog ?in\b|credential"
        r"|(?:invalid|expired|wrong|bad) (?:\w+ )?(?:token|password|api key)|token (?:has )?expired"
        r"|(?:status|code|http|error)\W{1,3}40[13]\b",
    ),
    (
        "configuration",
        r"invalid config|validation failed|could not be validated|been disabled|deprecat|yaml"
        r"|template|integration .{0,80}not found|unknown (?:action|service|entity)"
        r"|(?:action|service) \S+ not found|duplicate key|unique id",
    ),
    (
        "system",
        r"database|recorder|sqlite|\bdisk\b|no space|out of memory|memoryerror|corrupt|supervisor"
        r"|\bbackup\b|too many open files|read only file system|blocking call",
    ),
    (
        "connectivity",
        r"modbus|wi ?fi|wlan|socket|timed? ?out|unavailable|unreachable|not reachable|offline"
        r"|connect|no route to host|no response|not respond|broken pipe|name resolution|\bdns\b"
        r"|taking over \d+ seconds|took longer than",
    ),
)
CRITICAL_WORDS = re.compile(
    r"(?<!child )\blocks?\b|(?<!next )\balarms?\b(?! clock)|\bsmoke\b|\bleak(?:s|age)?\b"
    r"|\bflood\b(?! ?light)|carbon monoxide"
)
CRITICAL_DOMAINS = {"lock", "alarm_control_panel"}
CRITICAL_BINARY_SENSORS = {"smoke", "moisture", "gas", "carbon_monoxide", "safety", "lock"}
# Their state is the time of their last use, or a value that nobody need have given.
NORMALLY_UNKNOWN = {
    *("button", "input_button", "scene", "event", "notify", "tag", "image", "tts", "stt"),
    *("conversation", "ai_task", "wake_word", "infrared", "radio_frequency", "group", "person"),
    *("input_text", "text", "date", "time", "datetime"),
}


def classify_message(text: str) -> tuple[Category, Risk]:
    """Return the category and risk of a log line or a repair."""
    words = _spaced(text)
    for category, rule in RULES:
        if re.search(rule, words):
            noise: Risk = "critical" if CRITICAL_WORDS.search(words) else "low"
            return category, noise if category == "connectivity" else "review"
    return "other", "review"


def classify_entity(state: dict[str, Any]) -> tuple[Category, Risk] | None:
    """Return the category and risk of an entity's state, or None if nothing is wrong."""
    if state["state"] not in ("unavailable", "unknown"):
        return None
    domain, attributes = state["entity_id"].partition(".")[0], state["attributes"]
    kind = attributes.get("device_class")
    if state["state"] == "unknown" and (
        domain in NORMALLY_UNKNOWN or kind in ("timestamp", "date")
    ):
        return None
    if domain in ("automation", "script"):  # they need no network: it is invalid, or gone
        return "configuration", "review"
    is_critical = (
        domain in CRITICAL_DOMAINS
        or (domain == "binary_sensor" and str(kind) in CRITICAL_BINARY_SENSORS)
        or CRITICAL_WORDS.search(_spaced(f"{state['entity_id']} {attributes.get('friendly_name')}"))
    )
    return "connectivity", "critical" if is_critical else "low"


def _spaced(text: str) -> str:
    return re.sub(r"[_.-]", " ", text.lower())
