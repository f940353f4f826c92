"""Finds credentials that need no name: tokens of known shapes, and those in URLs and commands."""

import re
from collections.abc import Iterator

from helpers.secrets.positions import Found
from helpers.secrets.values import is_reference

WRAPPED = r"[\w.-]{16,}+(?:[ \t\r]*\n[ \t]*(?=[\w.-]*[0-9A-Z])[\w.-]{12,}+(?![:=/]))*"
ARGUMENT = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|(?!-)([^\s"'\\;|&]++))"""
# In these services' addresses, what comes next is the key.
BEFORE_KEY = (
    *("/api/webhook", "/api/push/", "/with/key/", "hooks.nabu.casa/"),
    *("hc-ping.com/", "api.pushcut.io/", "pirateweather.net/forecast/"),
)
SOME_WORDS = r"[^\n|;]{0,400}?"
# By the texts of which a match holds one. The value is the last group that matched, or all of it.
SHAPES = {
    ("eyJ", "sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "xox", "AKIA", "AIza"): (
        rf"(?<![\w-])(?:eyJ|sk-(?=[\w-]{{0,60}}\d)|gh[pousr]_|github_pat_|xox[abp]-|AKIA|AIza){WRAPPED}"
    ),
    ("Bearer ",): rf"Bearer (?=[\w.-]{{0,200}}\d)({WRAPPED}[\w+/=]*+)",
    ("PRIVATE KEY",): r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\n)?([\s\w+/=\\]*+)",
    (":AA",): r"(?<!\d)\d{8,10}:AA[\w-]{30,}",  # a Telegram bot's
    BEFORE_KEY: rf"(?:{'|'.join(BEFORE_KEY)})(?:s?/(?:\d+/)?)?+(?<=/)([\w=-]{{8,}})",
    ("hooks.slack.com",): r"hooks\.slack\.com/services/([\w/]{8,})",
    ("tapo://",): r"""tapo://([^\s/:"']{1,200})@""",  # go2rtc's, with no user name
    ("password ", "passwd "): r"(?m)^(?:\w+_)?passw(?:or)?d +(?=\S*\d)([^\s=:]\S*)[ \r]*$",
    ("@",): r"""://[^\s/:@"'()]{0,200}:([^\s/"']{1,200})@""",
    ("curl", "wget"): r""" (?:-u ?|--user[ =])\\?["']?[^\s:"']{1,200}:([^\s"'\\]{1,200})""",
    (
        "--",
    ): rf"--(?:[a-z]+-){{0,3}}(?:pass(?:word|wd|phrase)?|pw|token|secret|api-?key) +{ARGUMENT}",
    ("sshpass",): rf"sshpass +-p ?{ARGUMENT}",
    ("mosquitto_", "ipmitool"): rf"(?:mosquitto_[ps]ub|ipmitool){SOME_WORDS} -P ?{ARGUMENT}",
    (
        "mysql ",
        "mysqld",
        "mysqla",
        "mariadb ",
        "mariadb-",
    ): rf"(?:mysql|mariadb)[a-z-]*(?= ){SOME_WORDS} -p{ARGUMENT}",
    ("rpc ", "smbclient"): r""" -U ?["']?[^\s%"']{1,200}%([^\s"']{1,200})""",
    ("sudo -S",): rf"echo {ARGUMENT} ?\| ?sudo -S",
    ("auth=", "auth =", "Auth(", "pw_set(", "login("): (
        r"""(?:auth ?= ?|Auth|pw_set|login)\([^,()\n]{1,100}, *["']([^"'\n]{1,200})["']"""
    ),
    ("getenv(", "environ.get("): (
        r"""\(["']\w*(?:PASSWORD|TOKEN|SECRET|KEY)["'], *["']([^"'\n]{1,200})["']"""
    ),
}


def find_shaped(text: str) -> Iterator[Found]:
    for cues, pattern in SHAPES.items():
        if any(cue in text for cue in cues):  # far quicker than the pattern
            for match in re.finditer(pattern, text):
                if not is_reference(match[match.lastindex or 0].strip()):
                    yield Found("password", *match.span(match.lastindex or 0))
