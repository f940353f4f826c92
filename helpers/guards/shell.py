"""Reads the small part of shell syntax that means the same in every shell, and refuses the rest."""

import glob
import re
from itertools import islice
from pathlib import Path

MAX_LENGTH = 4_000
MAX_MATCHES = 500
BARE = r"[\w./:,=+@%*?-]"
# Between double quotes: no expansion, and no backslash that the shell would remove.
QUOTED = r"""'[^'\0]*'|"(?:[^"\\$`!\0]|\\[^"\\$`!\n\0])*\""""
TOKEN = re.compile(
    r"(?:2>/dev/null|2>&1)(?![^ ;|&\n])"
    r"|(?P<operator>&&|\|\||[|;\n])"
    rf"|(?P<word>(?!=)(?:{BARE}|{QUOTED})++)(?![^ ;|&\n])"
    r"| +"
)


class NotPlainError(Exception):
    pass


def split_commands(line: str) -> list[tuple[str, list[str]]]:
    """Each command's words, still quoted, with the operator that precedes it."""
    if len(line) > MAX_LENGTH:
        raise NotPlainError
    commands: list[tuple[str, list[str]]] = [("", [])]
    position = 0
    while position < len(line):
        if not (token := TOKEN.match(line, position)):
            raise NotPlainError
        if token["operator"]:
            commands.append((token["operator"], []))
        elif token["word"]:
            commands[-1][1].append(token["word"])
        position = token.end()
    if not all(words for _, words in commands):
        raise NotPlainError
    return commands


def expand(word: str, folder: Path) -> list[str]:
    """Return the arguments that a shell in `folder` makes of one word."""
    has_quotes = "'" in word or '"' in word  # else the pattern need not be compiled
    unquoted = re.sub(QUOTED, "", word) if has_quotes else word
    if "*" not in unquoted and "?" not in unquoted:
        return [re.sub(QUOTED, lambda quoted: quoted[0][1:-1], word) if has_quotes else word]
    # Shells disagree on ** and on whether .* finds the parent folder.
    if unquoted != word or "**" in word or re.search(r"(^|/)\.[^/]*[*?]|^/[^/]*[*?]", word):
        raise NotPlainError
    matches = list(islice(glob.iglob(word, root_dir=folder), MAX_MATCHES + 1))
    if len(matches) > MAX_MATCHES:
        raise NotPlainError
    return sorted(matches) or [word]
