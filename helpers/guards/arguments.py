"""A command's arguments, as far as they can be known before it runs."""

import glob
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from helpers.guards.shell import NotPlainError, Pipeline, Simple, Word, parse

MAX_MATCHES = 5_000
ANY, NUMBER = r"(?s:.*)", r"[+-]?\d+"


class Unknown(str):
    """What a command will print. It can only be printed again."""


class Matched(str):
    """One of a pattern's matches. Their order is not certain, so it can only name a file."""


class Listed(Matched):
    """A file's name that a command may print, or may not."""


class OptionRules(NamedTuple):
    """The options that a program may be given."""

    plain: str = ""  # a pattern; letters that are joined count one by one
    valued: Mapping[str, str] = {}  # with a pattern for the value, by a pattern for the option


class Arguments(NamedTuple):
    options: list[tuple[str, str | None]]
    operands: list[str]
    after_dashes: int = -1  # the first operand that follows `--`

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, option) for option, _ in self.options)

    def values(self, pattern: str) -> list[str]:
        return [value or "" for option, value in self.options if re.fullmatch(pattern, option)]

    def option_words(self) -> list[str]:
        return [word for pair in self.options for word in pair if word is not None]


def require(condition: object) -> None:
    if not condition:
        raise NotPlainError


def known(words: list[str]) -> list[str]:
    """Return the words, which must be exactly what the program will get."""
    require(all(type(word) is str for word in words))
    return words


def is_certain(words: list[str]) -> bool:
    """Tell whether the program is sure to get all of these words."""
    return not any(isinstance(word, Listed) for word in words)


def expand_text(word: Word, folder: Path) -> list[str]:
    """Return the arguments that a shell in `folder` makes of a word with no `$` in it."""
    require(all(part.kind == "text" for part in word))
    for index, part in enumerate(word):
        if not part.is_quoted and re.search("[{}]", part.text.replace("{}", "")):
            braces = re.fullmatch(r"([^{}]*)\{([^{},]+(?:,[^{},]+)+)\}([^{}]*)", part.text)
            if not braces or len(word) > 3:
                raise NotPlainError
            texts = (braces[1] + choice + braces[3] for choice in braces[2].split(","))
            words = ([*word[:index], part._replace(text=one), *word[index + 1 :]] for one in texts)
            return [found for one in words for found in expand_text(one, folder)]
    text = "".join(part.text for part in word)
    bare = "".join(part.text for part in word if not part.is_quoted)
    require("{}" not in bare or not re.search(r",|\.\.", bare))  # bash expands a{},b}
    if "*" not in bare and "?" not in bare:
        return [text]
    # Shells disagree on ** and on whether .* finds the parent folder.
    require(not re.search(r"\*\*|(^|/)\.[^/]*[*?]|^/[^/]*[*?]", text))
    pattern = "".join(glob.escape(part.text) if part.is_quoted else part.text for part in word)
    matches = list(islice(glob.iglob(pattern, root_dir=folder), MAX_MATCHES + 1))
    require(len(matches) <= MAX_MATCHES and not any(name.startswith("-") for name in matches))
    return [Matched(name) for name in sorted(matches)] if matches[1:] else matches or [text]


def sort_arguments(words: list[str], allowed: OptionRules) -> Arguments:
    """Tell options from operands as getopt does. An option that is not allowed is refused."""
    found, rest = Arguments([], []), list(reversed(words))
    while rest:
        word = rest.pop()
        if word == "--":
            return Arguments(found.options, found.operands + rest[::-1], len(found.operands))
        if word == "-" or not word.startswith("-"):
            found.operands.append(word)
            continue
        if re.fullmatch(allowed.plain, word):
            found.options.append((word, None))
            continue
        option, equals, value = word.partition("=") if word[1] == "-" else (word[:2], "", word[2:])
        pattern = next((v for k, v in allowed.valued.items() if re.fullmatch(k, option)), None)
        if pattern is None:
            require(word[1] != "-" and value[:1] != "-" and re.fullmatch(allowed.plain, option))
            found.options.append((option, None))
            rest.append(f"-{value}")
            continue
        if not value and not equals:
            require(rest)
            (value,) = known([rest.pop()])
        require(re.fullmatch(pattern, value))
        found.options.append((option, value))
    return found


def words_of(line: str, folder: Path) -> list[str]:
    """Return the arguments of a line that is one simple command, with no expansion but globs."""
    match parse(line):
        case [Pipeline(_, [Simple(words, None, False)])]:
            return [str(argument) for word in words for argument in expand_text(word, folder)]
    raise NotPlainError
