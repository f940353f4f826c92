"""The commands that run unasked. Whatever is not spelt out here asks.

Left out on purpose: flags that write or run something, and those that cut a line into pieces
(`head -c`, `grep -o`), since masking would not know a piece of a secret.
"""

import re
from collections.abc import Callable

from helpers.guards.places import Places
from helpers.guards.shell import NotPlainError, expand, split_commands

TEXT_FILES = r"(\*\*/)?\*\.(yaml|yml|jinja|py|js|md|txt|log|\{yaml,yml\})"
ANY, NUMBER = r"(?s:.*)", r"\+?\d+"
CONTEXT = dict.fromkeys(("-A", "-B", "-C", "-m"), NUMBER)
# By program: its plain flags, and those that take a value, with what the value may be.
FLAGS: dict[str, tuple[str, dict[str, str]]] = {
    "cat": (r"-n", {}),
    "nl": (r"-ba", {}),
    "head": (r"-\d+", {"-n": NUMBER}),
    "tail": (r"-\d+", {"-n": NUMBER}),
    "wc": (r"-[lwc]+", {}),
    "sort": (r"-[nru]+", {}),
    "stat": (r"", {}),
    "yamllint": (r"-s", {}),
    "sed": (r"-n", {}),
    "ls": (r"-[1aAdFhlrSt]+", {}),
    "find": (
        r"-o|-not|-print",
        {"-type": "[fdl]", "-maxdepth": NUMBER, "-name": ANY, "-iname": ANY, "-path": ANY},
    ),
    "grep": (r"-[cEFHhiIlLnrsvwx]+", {**CONTEXT, "-e": ANY, "--include": TEXT_FILES}),
    "rg": (
        r"-[cFHiIlnNsSvwx]+|--(files|no-heading|line-number|ignore-case|fixed-strings)",
        {**CONTEXT, "-e": ANY, "-t": "yaml|py"}
        | dict.fromkeys(("-g", "--glob"), rf"!.*|{TEXT_FILES}"),  # others unhide files
    ),
}
# Commands that open no file by name. Their words are joined by tabs.
WITHOUT_FILES = (
    r"pwd|date|true|echo( .*)?"
    r"|git status( (-s|-sb|--short|--branch|--porcelain))*"
    r"|git log( (--oneline|--stat|-\d+|-n \d+))*"
    r"|git diff( --cached)? --(stat|name-only|name-status)"
    r"|ha-api (state|states|services|history|logbook|template)( .*)?"
    r"|ha-ws (entity-registry|device-registry|areas|exposed|target-info|traces)( .*)?"
    r"|ha-toolbox( --json)?( (orientation|tools|gitignore|states|services)( .*)?)?"
    r"|ha-toolbox audit-config( --offline| --json)*"
    r"|ha-site-memory (find|status|refresh)( .*)?"
    r"|(ha-mcp-status|ha-cli config|ha-monitor (status|once))( --json)?"
    r"|agent-terminal briefing( --guide| --json)*"
    r"|agent-terminal changes (list|diff|check)( \d+| --json| --limit \d+)*"
    r"|ha (info|core (info|check|logs( -n \d+)?)|(supervisor|os|resolution) info)( --raw-json)?"
    r"|supervisor-api GET /((core|supervisor|os|resolution)/)?info( --json)?"
    r"|(ha-(api|cli|monitor|site-memory|toolbox|ws)|supervisor-api|agent-terminal) --help"
).replace(" ", "\t")


def is_plain_read(line: str, places: Places) -> bool:
    return files_read(line, places) is not None


def files_read(line: str, places: Places) -> list[str] | None:
    """Return the files and folders whose contents a plain read shows, or None if it is not one."""
    try:
        commands = split_commands(line.strip(" \n"))
        if commands[0][1][0] == "cd" and commands[1:] and commands[1][0] == "&&":
            places = _enter(commands.pop(0)[1][1:], places)
        return [
            str(places.folder / file)
            for operator, words in commands
            for file in _opened(
                [part for word in words for part in expand(word, places.folder)], places, operator
            )
        ]
    except NotPlainError:
        return None


def _enter(words: list[str], places: Places) -> Places:
    match [part for word in words for part in expand(word, places.folder)]:
        case [name] if name[:1] not in "-~" and ".." not in name and places.may_read(name):
            if places.resolve(name).is_dir():
                return Places(places.paths, places.resolve(name))
    raise NotPlainError


def _opened(words: list[str], places: Places, operator: str) -> list[str]:
    """Return what one command shows the contents of. Raises NotPlainError unless it only reads."""
    files: list[str] = []
    match words:
        case _ if any("\t" in word or word.startswith("~") for word in words):
            is_plain = False
        case ["ha-ws", "validate", "--file", file, "--section", _]:
            is_plain = places.may_read(file)
        case ["git", "diff", "--", *files] if files:
            is_plain = all(
                places.may_read(file) and places.resolve(file).is_file() for file in files
            )
        case [program, *arguments] if program in FLAGS:
            flags, operands = _sort_arguments(arguments, *FLAGS[program])
            allows, named = _reach(program, flags, operands, places)
            only_lists = program in ("ls", "find")
            reads_pipe = operator == "|" and not only_lists and "r" not in flags
            named = named or ([] if reads_pipe else ["."])
            is_plain, files = all(map(allows, named)), [] if only_lists else named
        case _:
            is_plain = bool(re.fullmatch(WITHOUT_FILES, "\t".join(words))) and places.may_read(".")
    if not is_plain:
        raise NotPlainError
    return files


def _reach(
    program: str, flags: set[str], operands: list[str], places: Places
) -> tuple[Callable[[str], bool], list[str]]:
    """Return the test that a command's files must pass, and the files that it opens."""
    if program == "sed":
        if not operands or not re.fullmatch(r"(\d+(,(\d+|\$))?p;?)+", operands[0]):
            raise NotPlainError
        return places.may_read, operands[1:]
    if program in ("grep", "rg"):
        files = operands if flags & {"-e", "--files"} else operands[1:]
        sees_hidden = program == "grep" and "r" in flags and "--include" not in flags
        return lambda name: places.may_search(name, sees_hidden=sees_hidden), files
    return places.may_list if program in ("ls", "find") else places.may_read, operands


def _sort_arguments(
    arguments: list[str], plain: str, valued: dict[str, str]
) -> tuple[set[str], list[str]]:
    """Return the flags and the operands. Each letter of a plain flag counts by itself too."""
    flags: set[str] = set()
    operands = []
    rest = iter(arguments)
    for argument in rest:
        if not argument.startswith("-"):
            operands.append(argument)
        elif re.fullmatch(plain, argument):
            flags |= {argument, *("" if argument.startswith("--") else argument)}
        else:
            joined = re.fullmatch(r"(--[a-z]+)=(.*)", argument) or re.fullmatch(
                r"(-[A-Za-z])(\d+)", argument
            )
            flag, value = joined.groups() if joined else (argument, next(rest, None))
            if flag not in valued or value is None or not re.fullmatch(valued[flag], value):
                raise NotPlainError
            flags.add(flag)
    return flags, operands
