"""Which of our own commands only read. All that they print is masked already."""

import json
import os
import re
import sys
from contextlib import suppress

from helpers.guards.arguments import known, require
from helpers.guards.places import Places

# How each starts. Any arguments may follow, so none of these may have an option that writes.
READS = (
    "ha-(api|ws|toolbox)",
    "ha-site-memory (find|status|refresh)",
    "ha-mcp-status",
    "ha-replay",
    "ha-monitor (status|once)",
    "ha-cli config",
    "ha-cli (rename|dashboard|helper|organize|statistic) --dry-run",
    "agent-terminal (briefing|savings|--version)",
    "agent-terminal changes (list|diff|check)",
    "solar-toolbox (brief|snapshot-plan|audit-ha)",
    "(solar|modbus)-toolbox$",
)
PROGRAMS = r"ha(-[a-z-]+)?|agent-terminal|supervisor-api|consult|persist-install|(solar|modbus)-\w+"
FORMAT = r"( --json| --limit[ =]\d+)*"
QUERY = r"(\?[\w=&.,:+-]*)?"
# An add-on's own information is left out, since its options hold passwords under any name.
SUPERVISOR_PATHS = (
    r"/(info|addons|apps|backups|store|available_updates|(core|supervisor|host)/logs"
    r"|(core|supervisor|os|host|resolution|hardware|backups|jobs|dns)/(info|stats)"
    r"|(addons|apps)/\w+/(logs|stats|changelog))"
)
REST_PATHS = (
    r"/?(api/)?(config|events|services|components|error_log|config/config_entries/entry"
    r"|(states|calendars|logbook|history/period|config/(automation|script|scene)/config)"
    r"(/\w[\w.:+-]*)?)"
)
WHOLE_COMMANDS = (
    r"\S+( [a-z][a-z-]*)? --help|(ha [a-z]+|agent-terminal (changes|task)) [a-z]+ --help",
    rf"supervisor-api{FORMAT} (GET|get) {SUPERVISOR_PATHS}{QUERY}{FORMAT}",
    rf"ha-cli get{FORMAT} {REST_PATHS}{QUERY}{FORMAT}",
    r"ha (info|addons|apps|backups( list)?|core check|(addons|apps) (list|(logs|stats) \w+)"
    r"|(core|supervisor|os|host|resolution|hardware|jobs|dns) (info|stats|logs))"
    r"( --raw-json| --json| --no-progress| (-n|--lines)[ =]\d+)*",
)
WEBSOCKET_READS = (
    r"get_(config|states|services|panels)|(system_log|trace|manifest|zone|person|tag)/list"
    r"|config/(area|category|device|entity|floor|label)_registry/(list|get|list_for_display)"
    r"|(input_(boolean|button|datetime|number|select)|counter|schedule|timer|blueprint)/list"
    r"|lovelace/(config|resources|dashboards/list)|(automation|script)/config|trace/get"
    r"|repairs/list_issues|search/related|config_entries/get|energy/(get_prefs|info|validate)"
    r"|recorder/(info|list_statistic_ids|statistics_during_period|validate_statistics)"
    r"|history/history_during_period|logbook/get_events|homeassistant/expose_entity/list"
)


def is_own_program(program: str) -> bool:
    """Tell whether a program was installed with us, by a name like those of our commands."""
    is_installed = os.path.exists(os.path.join(os.path.dirname(sys.executable), program))
    return bool(re.fullmatch(PROGRAMS, program)) and is_installed


def check_own(words: list[str], places: Places) -> None:
    """Refuse one of our commands unless it only reads, and only files that may be read."""
    line = " ".join(re.sub(r"\s", "\0", word) or "\0" for word in known(words))
    require(places.may_read("."))
    if any(re.fullmatch(pattern, line) for pattern in WHOLE_COMMANDS):
        return
    if words[:2] == ["ha-cli", "ws"]:
        require(re.fullmatch(rf"ha-cli ws{FORMAT} \{{\S*{FORMAT}", line))
        require(_is_websocket_read(next(word for word in words if word.startswith("{"))))
        return
    require(any(re.match(rf"(?:{start})(?!\S)", line) for start in READS))
    for word in words[1:]:
        for name in {word, word.partition("=")[2], word.removeprefix("@")}:
            with suppress(OSError):  # too long for a file's name
                require(places.may_read(name) or not (places.folder / name).exists())


def _is_websocket_read(body: str) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        return bool(re.fullmatch(WEBSOCKET_READS, json.loads(body)["type"]))
    return False
