"""Which files hold secrets. Paths are relative to the config folder."""

import re
from collections.abc import Set
from typing import Literal

# store: its names may show, and nothing else. key: nothing of it may show.
# private: Home Assistant's own state and sign-ins, where credentials stand among other things.
FileKind = Literal["store", "key", "private", "database", "ordinary"]

DESCRIPTIONS: dict[FileKind, str] = {
    "store": "secrets.yaml, its copies and its like",
    "key": "keys and sign-ins",
    "private": "Home Assistant's credentials",
    "database": "databases and backups",
}
# In code only strings can be secrets. In settings nothing is code. YAML and output hold both.
Syntax = Literal["code", "settings", "mixed"]

CODE_ENDINGS = (".py", ".js", ".mjs", ".ts")
SETTINGS_ENDINGS = (".ini", ".conf", ".cfg", ".cnf", ".toml", ".properties", ".txt")
PROSE_AND_PROGRAMS = (*CODE_ENDINGS, ".sh", ".md", ".html", ".css", ".jinja", ".h", ".cpp")
MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".mp3", ".wav", ".mp4", ".pyc")
STORE_NAMES = ("secrets.yaml", "secrets.yml", "secret.yaml", "secret.yml")
HARMLESS_HIDDEN = {".HA_VERSION", ".gitignore", ".yamllint"}
# Any integration may keep credentials in `.storage`, so only what is named here is ordinary.
SETTINGS_IN_STORAGE = (
    r"core\.(area|category|device|entity|floor|label)_registry|lovelace(\.[\w-]+|_\w+)?"
    r"|input_(boolean|button|datetime|number|select)|counter|energy|schedule|timer"
)
STATE_IN_STORAGE = r"core\.restore_state|trace\.[\w.]+|hacs\.(data|repositories)"
KEY_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".knxkeys", ".ovpn")
KEY_NAMES = {"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "auth.json"}
OTHER_STORE = r"(.*\.)?env(\.\w+)?|\.netrc|coordinator_backup.*|.*service.?account.*\.json.*"
TELLING_WORDS = ("secret", "credential", "_cred", "token", "passw", "cookie")
DATABASE = r".*\.(db|sqlite3?)(-\w+)?(\.(corrupt|backup|bak|old).*)?"


def file_kind(path: str, text: str = "", secret_names: Set[str] = frozenset()) -> FileKind:
    """Classify a file. With its text and the names in `secrets.yaml`, copies are known too."""
    *folders, name = path.lower().split("/")
    if folders[-1:] == [".storage"]:
        is_ordinary = re.fullmatch(f"{SETTINGS_IN_STORAGE}|{STATE_IN_STORAGE}", name)
        return "ordinary" if is_ordinary else "private"
    if name.endswith(PROSE_AND_PROGRAMS + MEDIA):
        return "ordinary"
    head = text[:400].lstrip()
    holds_key = head.startswith("-----BEGIN") and "PRIVATE" in head[:40]
    if holds_key or name in KEY_NAMES or name.endswith((*KEY_ENDINGS, ".token")):
        return "key"
    is_backup = folders[-1:] == ["backups"] and name.endswith(".tar")
    is_database = (".db" in name or ".sqlite" in name) and re.fullmatch(DATABASE, name)
    if is_backup or is_database or head.startswith("SQLite format 3\0"):
        return "database"
    if {".storage", ".cloud"}.intersection(folders):
        return "private"
    if head.startswith("{"):
        if copy := re.match(r'\{\s*"version":[^{]{0,80}"key":\s*"([^"/]+)"', head):
            return file_kind(f".storage/{copy[1]}")
        if '"service_account"' in head or "zigpy/open-coordinator-backup" in head:
            return "store"
    is_telling = any(word in name for word in TELLING_WORDS) or folders[-1:] == ["secrets"]
    if ".yaml" not in name and ".yml" not in name:
        if is_telling or re.fullmatch(OTHER_STORE, name):
            return "store"
    elif name.lstrip(".#_").startswith(STORE_NAMES):
        return "store"
    # `secret_santa.yaml` is no store, and `old.yaml` may be one.
    names = flat_names(text)
    return "store" if names and (is_telling or shares_names(names, secret_names)) else "ordinary"


def syntax_of(path: str) -> Syntax:
    if path.endswith(CODE_ENDINGS):
        return "code"
    return "settings" if path.endswith(SETTINGS_ENDINGS) else "mixed"


def flat_names(text: str) -> set[str]:
    """Return the names of a file that is mostly lines of `name: value`, and else none."""
    if not 0 < len(text) < 1 << 18 or "!secret " in text or "{{" in text:
        return set()
    names = re.findall(r"""(?m)^\ufeff?["']?([\w.-]+)["']?:[ \t\xa0]*[^\s!#]""", text)
    lines = re.findall(r"(?m)^[ \t-]*[\w.-]+:", text)
    return set(names) if len(names) * 4 >= len(lines) * 3 else set()


def shares_names(names: Set[str], secret_names: Set[str]) -> bool:
    return bool(names) and len(names & secret_names) * 2 >= len(names)


def is_hidden(path: str) -> bool:
    """Tell whether a file is hidden or in a hidden folder, where programs keep their sign-ins."""
    return any(part[0] == "." and part not in HARMLESS_HIDDEN for part in path.split("/") if part)
