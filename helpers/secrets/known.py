"""The secrets that are known by their value, sorted by where each is masked."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from helpers.secrets.files import FileKind, syntax_of
from helpers.secrets.names import is_identifier, value_needed, words_of
from helpers.secrets.positions import Found, find_assigned
from helpers.secrets.shapes import find_shaped
from helpers.secrets.stores import find_hidden
from helpers.secrets.values import (
    could_be_password,
    is_address,
    is_common,
    is_generated,
    is_reference,
    is_wordy,
)

Secret = tuple[str, str]  # its name, its value
MAX_VALUE = 8_000
PAIR = "\n"  # joins a name and a value, neither of which holds one


class KnownSecrets:
    """Sets of strings, by the names in `FIELDS`, so that they merge and store plainly."""

    FIELDS = (
        "anywhere",  # credentials, masked wherever they stand as a whole
        "common",  # credentials such as 1000, masked where they are all that a line says
        "pairs",  # masked beside their own name
        "byte_keys",  # keys written as lists of numbers, joined by commas
        "store_names",  # the names in the stores
        "variables",  # pairs that are credentials if their name is among `referred`
        "referred",  # the variables that stand where a credential belongs
    )

    def __init__(self, fields: dict[str, list[str]] | None = None) -> None:
        self.anywhere, self.common, self.pairs, self.byte_keys, *rest = (
            set((fields or {}).get(field, ())) for field in self.FIELDS
        )
        self.store_names, self.variables, self.referred = rest

    def as_lists(self) -> dict[str, list[str]]:
        return {field: sorted(found) for field in self.FIELDS if (found := getattr(self, field))}

    def update(self, other: "KnownSecrets") -> None:
        for field in self.FIELDS:
            getattr(self, field).update(getattr(other, field))

    def add_credential(self, name: str, value: str) -> None:
        for line in filter(None, map(str.strip, re.split(r"\n|\\n", value[:MAX_VALUE]))):
            if is_common(line) or line.lower() in words_of(name) or _is_a_name(line):
                self.common.add(line)
                self.pairs.add(name + PAIR + line)
            elif not line.startswith("-----"):
                self.anywhere.update(_spellings(line))

    def learn(self, path: str, text: str, kind: FileKind) -> None:
        """Add the secrets that are written in a file."""
        found = [*find_assigned(text, syntax_of(path)), *find_shaped(text)]
        for name, values in _by_name(text, found):
            if not self._add_byte_key(values):
                for value in values:
                    self.add_credential(name, value)
        if kind == "store":
            self._learn_store(text, has_pairs=not text.lstrip().startswith(("{", "[")))
        elif kind == "key" and "\0" not in text and "-----BEGIN" not in text:
            self.anywhere.update(filter(is_generated, re.findall(r"[\w+/=.-]+", text)))
        elif kind == "ordinary" and syntax_of(path) != "code":
            self._learn_variables(text)
            self._learn_substitutions(text)

    def resolve_variables(self) -> None:
        """Count as credentials the variables that any file uses as one."""
        for name, _, value in (pair.partition(PAIR) for pair in self.variables):
            if name in self.referred:
                self.add_credential(name, value)
        self.variables, self.referred = set(), set()
        self.anywhere -= self.store_names  # a sample file may give each name as its own value

    def _learn_store(self, text: str, *, has_pairs: bool) -> None:
        for name, values in _by_name(text, find_hidden(text)):
            if has_pairs and name:
                self.store_names.add(name)
            for value in () if self._add_byte_key(values) else values:
                if is_reference(value):
                    continue
                if has_pairs and name:
                    self.pairs.add(name + PAIR + value[:MAX_VALUE])
                for secret in _credentials_in(name, value, is_by_hand=has_pairs):
                    self.add_credential(name, secret)

    def _learn_variables(self, text: str) -> None:
        """Note shell variables and YAML anchors, and which variables serve as credentials."""
        uses = r"""([\w-]{1,80})["']?[ \t]*[:=][ \t]*["']?(?:\$\{?|\*)(\w+)"""
        for use in re.finditer(rf"(?<![\w-]){uses}|:\$\{{?(\w+)\}}?@", text):
            if use[3] or value_needed(use[1]) in ("anything", "generated"):
                self.referred.add(use[3] or use[2])
        value = r"""["']?([^\s"'#$!][^\r\n"']*?)["']?[ \t]*(?: #.*)?\r?$"""
        pairs = re.findall(rf"(?m)(?:^(?:export )?(\w+)=|: &(\w+) +){value}", text)
        self.variables.update((one or other) + PAIR + found for one, other, found in pairs)

    def _learn_substitutions(self, text: str) -> None:
        """Note ESPHome's variables. One that looks like a key is taken for one."""
        for block in re.findall(r"(?m)^substitutions:.*((?:\n(?:[ \t#\r].*)?)*)", text):
            for found in find_hidden(block):
                value = block[found.start : found.end]
                if found.name and not is_reference(value):
                    self.variables.add(found.name + PAIR + value)
                    if not is_identifier(found.name) and is_generated(value) and len(value) >= 32:
                        self.add_credential(found.name, value)

    def _add_byte_key(self, values: list[str]) -> bool:
        numbers = re.split(r"[\s,]+", " ".join(values).strip("[], "))
        if is_key := len(numbers) >= 8 and all(
            re.fullmatch(r"\d{1,3}|0x\w\w?", n) for n in numbers
        ):
            self.byte_keys.add(",".join(numbers))
        return is_key


def _by_name(text: str, found: Iterable[Found]) -> Iterator[tuple[str, list[str]]]:
    for name, group in groupby(found, lambda one: one.name):
        yield name, [text[one.start : one.end] for one in group]


def _credentials_in(name: str, value: str, *, is_by_hand: bool) -> list[str]:
    """Return what of a store's value grants access. Where its name does not say, its looks do."""
    needs = value_needed(name)
    if needs and not re.match(r"\w+://", value) and (needs == "anything" or " " not in value):
        return [re.sub(r"^(?:Bearer|Basic|Token) ", "", value)]
    if not name:  # a comment, or a line that is beyond reading
        words = (word.strip("\"'(),.:") for word in re.split(r"[\s=]+|: ", value))
        return [word for word in words if could_be_password(word) and not is_wordy(word)]
    if is_identifier(name) or is_address(value) or not is_by_hand:
        parts = re.split(r"[/?&=\s]", re.sub(r"^\w+://[^/]*", "", value))
        tokens = [part for part in parts if len(part) >= 20 and is_generated(part)]
        return tokens or re.findall(r"^-?\d{1,3}\.\d{4,}$", value)  # a latitude or longitude
    is_long_word = re.fullmatch(r"[^\W\d_]{14,}|[a-z]+(-[a-z]+){2,}|\d{6,}|-?\d+\.\d{4,}", value)
    return [value] if is_long_word or (len(value) >= 8 and could_be_password(value)) else []


def _is_a_name(value: str) -> bool:
    """Tell whether a value is a placeholder such as `access_token` or `MQTT_PASS`."""
    return bool(re.fullmatch(r"[a-z]+_[a-z]+|[A-Z]+_[A-Z]+", value) and value_needed(value))


def _spellings(value: str) -> set[str]:
    """Return a value as written, and as YAML, JSON and URLs quote or unquote it."""
    if value.isalnum() and value.isascii():
        return {value}
    from urllib.parse import quote, unquote  # the guard seldom comes here, and it loads slowly

    plain = {value, value.replace("''", "'"), re.sub(r'\\(["\\/])', r"\1", value), unquote(value)}
    escaped = {json.dumps(one, ensure_ascii=only)[1:-1] for one in plain for only in (False, True)}
    quoted = {quote(one, safe="", errors="replace") for one in plain}
    return {*plain, *escaped, *quoted, *(one.replace("%20", "+") for one in quoted)}
