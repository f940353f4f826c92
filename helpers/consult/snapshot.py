"""Copies what a consultant may read of the config folder, with the secrets taken out."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from stat import S_ISLNK, S_ISREG

from helpers.base.errors import UserError
from helpers.base.options import load_options
from helpers.base.paths import Paths
from helpers.changes.coverage import Limits, TooLargeError, can_keep, scan
from helpers.consult.sieve import Sieve
from helpers.guards.places import HARMLESS_HIDDEN, KEY_FILE
from helpers.secrets.inline import CODE, masked_lines
from helpers.secrets.redactor import Redactor
from helpers.secrets.sources import find_secrets

LIMITS = Limits(100_000, 256 << 20)
MAX_OTHER_BYTES = 512 << 10  # larger files, but for YAML and registries, are bundles or data
BULK = ("www/community", "custom_components/*/hacs_frontend", "custom_components/*/translations")
# Any integration may keep credentials in a store, so only the stores named here are copied.
SAFE_STORE = re.compile(
    r"core\.(area|category|device|entity|floor|label)_registry|lovelace(\.\w+|_\w+)?"
    r"|input_(boolean|button|datetime|number|select)|counter|energy|schedule|timer"
)
STORE_HEAD = re.compile(r'\s*\{\s*"version":[^{]{0,80}"key":\s*"([^"]+)"')
TELLING_NAME = re.compile(
    r"(?i)secret|credential|token|passw|cookie|\.(env|jks|keystore|knxkeys|ovpn|ppk)\b"
    r"|coordinator_backup"  # holds the Zigbee network's key
)
KEY_HEAD = re.compile(r"\s*(-----BEGIN |PuTTY-User-Key)")
TOP_LEVEL_VALUE = re.compile(r"""\n["']?([\w.-]+)["']?:[ \t\xa0]+[^\s!#]""")
SECRETS, CREDENTIALS, NOT_TEXT = "secrets.yaml and its copies", "keys and credentials", "not text"


def take_snapshot(paths: Paths, target: Path) -> Counter[str]:
    """Fills the empty folder `target`. Returns how many files were left out, by reason."""
    try:
        found, skipped, _ = scan(paths, LIMITS, [*BULK, *load_options(paths).changes_exclude])
    except TooLargeError as error:
        raise UserError(str(error).replace("No checkpoints", "No snapshot")) from error
    copier = _Copier(paths, target)
    left_out = Counter(skipped.values())
    files = [name for name, stat in found.items() if S_ISREG(stat.st_mode) and can_keep(stat)]
    left_out.update(copier.copy(name, found[name]) for name in files)
    left_out.update(copier.link(name) for name, stat in found.items() if S_ISLNK(stat.st_mode))
    del left_out[""]
    return left_out


class _Copier:
    """Each method returns why it left the file out, or nothing."""

    def __init__(self, paths: Paths, target: Path) -> None:
        self.config, self.target = paths.config, target
        self.redactor = Redactor.for_home(paths)
        self.sieve = Sieve(self.redactor)
        self.secret_names = {name for name, _ in find_secrets(paths)}
        self.folders = {""}

    def copy(self, name: str, scanned: os.stat_result) -> str:
        if reason := _by_name(name, scanned.st_size):
            return reason
        try:
            source = os.open(f"{self.config}/{name}", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except OSError:
            return "unreadable"
        try:
            if not os.path.samestat(now := os.fstat(source), scanned):
                return "replaced while it was copied"  # perhaps by way of a symlink
            content = os.read(source, now.st_size)
        finally:
            os.close(source)
        if b"\0" in content:
            return NOT_TEXT
        text = content.decode("utf-8-sig", "replace")
        if reason := self._by_content(text):
            return reason
        content = text.encode()
        if self.sieve.catches(name, content):
            content = "\n".join(masked_lines(name, text, self.redactor)).encode()
        created = os.open(self._place(name), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o444)
        try:
            if os.write(created, content) < len(content):
                raise UserError("There is no room on the disk for a snapshot.")
        finally:
            os.close(created)
        return ""

    def link(self, name: str) -> str:
        """Kept only if it leads to something that was copied."""
        with suppress(ValueError, OSError):
            goal = self.target / Path(os.path.realpath(self.config / name)).relative_to(self.config)
            if goal.exists() and not _by_name(name, 0):
                place = Path(self._place(name))
                place.symlink_to(os.path.relpath(goal, place.parent))
                return ""
        return "symlinks that lead elsewhere"

    def _by_content(self, text: str) -> str:
        if KEY_HEAD.match(text):
            return CREDENTIALS
        if (store := STORE_HEAD.match(text)) and not SAFE_STORE.fullmatch(store[1]):
            return CREDENTIALS
        # By its names, so that an old copy with other values is known too.
        names = set(TOP_LEVEL_VALUE.findall(f"\n{text}"))
        shared = len(names & self.secret_names)
        return SECRETS if shared and shared * 3 >= min(len(names), len(self.secret_names)) else ""

    def _place(self, name: str) -> str:
        if (folder := name.rpartition("/")[0]) not in self.folders:
            (self.target / folder).mkdir(parents=True, exist_ok=True)
            self.folders.add(folder)
        return f"{self.target}/{name}"


def _by_name(name: str, size: int) -> str:
    folder, _, base = name.rpartition("/")
    if folder == ".storage":
        return "" if SAFE_STORE.fullmatch(base) else CREDENTIALS
    if "/." in f"/{name}" and name not in HARMLESS_HIDDEN:
        return "hidden files"
    if KEY_FILE.fullmatch(base.lower()) or (TELLING_NAME.search(name) and not base.endswith(CODE)):
        return SECRETS if "secret" in name.lower() else CREDENTIALS
    return "large files" if size > MAX_OTHER_BYTES and not base.endswith((".yaml", ".yml")) else ""
