"""Masks secrets in whatever is logged, shown or sent to a model: text, files and JSON."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from helpers.base.paths import Paths
from helpers.base.text import single_line
from helpers.secrets.files import FileKind, Syntax, file_kind, syntax_of
from helpers.secrets.home import MAX_OTHER_BYTES, is_other_peoples, learn_home, read_text
from helpers.secrets.known import KnownSecrets, Secret
from helpers.secrets.lines import Span
from helpers.secrets.matching import Matcher
from helpers.secrets.names import is_credential, value_needed
from helpers.secrets.positions import find_assigned
from helpers.secrets.shapes import find_shaped
from helpers.secrets.store_output import StoreOutput
from helpers.secrets.stores import find_hidden
from helpers.secrets.values import MASK as MASK

CREDENTIAL_VARIABLES = ("TOKEN", "KEY", "PASSWORD", "PASS", "SECRET")  # by their endings


class Redactor:
    def __init__(
        self,
        secrets: Iterable[Secret] = (),
        known: KnownSecrets | None = None,
        stores: Iterable[Path] = (),
    ) -> None:
        self._known, self.stores = known or KnownSecrets(), list(stores)
        for name, value in secrets:
            self._known.add_credential(name, value)

    @classmethod
    def for_home(
        cls, paths: Paths, former_stores: Iterable[str] = (), other_files: Iterable[Path] = ()
    ) -> "Redactor":
        """Return one that knows the secrets as they are now: make a new one for each job.

        `former_stores` are the texts of old versions. `other_files` may lie outside the home.
        """
        known, names = learn_home(paths)
        stores = [paths.config / name for name in names]
        for text in former_stores:
            known.learn("", text, "store")
        for file in [file for file in other_files if file not in stores]:
            kind = file_kind(file.name, text := read_text(file, MAX_OTHER_BYTES), known.store_names)
            known.learn(file.name, text, kind)
            stores += [file] if kind == "store" else []
        known.resolve_variables()
        variables = [
            (name, value)
            for name, value in os.environ.items()
            if name.endswith(CREDENTIAL_VARIABLES) and is_credential(name, value)
        ]
        return cls(variables, known, stores)

    @property
    def fingerprint(self) -> int:
        """A number that changes when the known secrets do."""
        return zlib.crc32(ascii(self._known.as_lists()).encode())

    def mask(self, text: str) -> str:
        """Mask a text of unknown origin. Every line keeps its place."""
        return self.mask_output(text, may_show_store=False, may_be_cut=True)

    def mask_line(self, text: str, length: int) -> str:
        """Mask a text, and only then cut it to one line."""
        return single_line(self.mask(text), length)

    def mask_output(
        self, text: str, *, may_show_store: bool, may_be_cut: bool, syntax: Syntax = "mixed"
    ) -> str:
        """Mask what a command printed. `may_be_cut` says that values may have lost their names."""
        pairs = list(self._matcher.beside_names(text))
        spans = [*pairs, *self._credentials(text, syntax)]
        if may_be_cut:
            in_stores = self._store_output.values() if may_show_store else set()
            spans += self._matcher.whole_lines(text, in_stores | self._known.common)
        if may_show_store or (may_be_cut and (pairs or self._store_output.is_named_in(text))):
            spans += self._store_output.spans(text)
        return _replace(text, spans)

    def mask_file(self, path: str, text: str, kind: FileKind) -> str:
        """Mask a file's content, or some of its lines. `kind` is from `file_kind`."""
        if kind == "key":
            return _replace(text, [(0, len(text))])
        if kind == "store":
            return _replace(text, [found[1:] for found in find_hidden(text)])
        syntax = syntax_of(path)
        return self.mask_output(text, may_show_store=False, may_be_cut=False, syntax=syntax)

    def mask_data(self, value: Any, name: str = "") -> Any:
        """Mask parsed JSON value by value, since quoting would disguise a secret."""
        if isinstance(value, dict):
            label = value.get("name") or value.get("key")  # {name: DB_PASSWORD, value: …}
            return {
                self.mask_data(key): self.mask_data(
                    item, str(label if key == "value" and label else key)
                )
                for key, item in value.items()
            }
        if isinstance(value, list | tuple):
            is_bytes = len(value) >= 8 and all(type(item) is int for item in value)
            if is_bytes and value_needed(name):
                return MASK
            return [self.mask_data(item, name) for item in value]
        if value is None or isinstance(value, bool):
            return value
        text = str(value)
        if is_credential(name, text) or text in self._matcher.values_by_name.get(name, ()):
            return MASK
        masked = self._masked_values.get(text)
        if masked is None:  # a listing repeats its keys and most of its values
            masked = self.mask_output(text, may_show_store=False, may_be_cut=False)
            self._masked_values[text] = masked
        return value if isinstance(value, int | float) and masked == text else masked

    def file_kind(self, path: str, text: str) -> FileKind:
        return file_kind(path, text, self._known.store_names)

    def credentials_in(self, path: str, text: str) -> set[str]:
        """Return an ordinary file's credentials. In other people's code only known ones count."""
        if is_other_peoples(path):
            spans = self._matcher.credentials(text)
        else:
            spans = self._credentials(text, syntax_of(path))
        return {text[start:end] for start, end in spans}

    def may_continue(self, text: str) -> bool:
        """Tell whether the text stops in what could be the middle of a secret."""
        in_key = re.search(r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\w+/=]*+\Z", text)
        return bool(in_key) or self._matcher.is_unfinished(text)

    def _credentials(self, text: str, syntax: Syntax) -> Iterator[Span]:
        yield from self._matcher.credentials(text)
        for found in (*find_assigned(text, syntax), *find_shaped(text)):
            yield found.start, found.end

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._known)

    @cached_property
    def _store_output(self) -> StoreOutput:
        return StoreOutput(self.stores, self._known.store_names)

    @cached_property
    def _masked_values(self) -> dict[str, str]:
        return {}


def _replace(text: str, spans: list[Span]) -> str:
    """Put the marker in place of each stretch, once on each line that it covers."""
    merged: list[list[int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(end, merged[-1][1])
        else:
            merged.append([start, end])
    pieces, done = [], 0
    for start, end in merged:
        lines = text[start:end].split("\n")
        hidden = (line.replace(line.strip(), MASK, 1) if line.strip() else line for line in lines)
        pieces += [text[done:start], "\n".join(hidden)]
        done = end
    return "".join([*pieces, text[done:]])
