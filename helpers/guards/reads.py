"""Decides whether a command line only reads, by following it as the shell would.

Whatever is not spelt out here, or in the modules for each kind of program, is refused.
"""

import os
import re
import time
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from helpers.guards.arguments import (
    ANY,
    NUMBER,
    Listed,
    OptionRules,
    Unknown,
    expand_text,
    is_certain,
    known,
    require,
    sort_arguments,
)
from helpers.guards.git_reads import check_git
from helpers.guards.output import Output
from helpers.guards.own_commands import check_own, is_own_program
from helpers.guards.places import Places
from helpers.guards.programs import check_find, check_program, joined
from helpers.guards.shell import Compound, Loop, NotPlainError, Part, Script, Simple, Word, parse

MAX_SECONDS = 10
# Names that mean nothing to a shell. zsh ties `path` and its like to the environment.
VARIABLE_NAME = r"(?!.*(path|proxy|cmd|opt|module|prompt|argv|_$))[a-z][a-z0-9_]*|[A-Z]|FILES?|DIR"
SPLITS = r"""[\s*?\['"\\]"""  # in a value that is not quoted
XARGS = OptionRules("-[0r]|--no-run-if-empty", {"-n": NUMBER, "-I": ANY})
PRINTS_ANYTHING = ("echo", "basename", "dirname")
PRINTF_FORMAT = r"(?:[^%\\-]|\\[nt]|%%|%-?\d*s)(?:[^%\\]|\\[nt]|%%|%-?\d*s)*|-{3}[^%\\]*(?:\\n)*"
TEST = r"(! )?(-[defLnrswxz] [^\t]*|[^\t]* (=|==|!=) [^\t]*)".replace(" ", "\t")


class Scope(NamedTuple):
    """The shell's state at one command."""

    places: Places
    variables: Mapping[str, str]
    deadline: float

    def with_variable(self, name: str, value: str) -> "Scope":
        """Add a variable. None is set twice, so its value is certain wherever it is known."""
        require(re.fullmatch(VARIABLE_NAME, name))
        require(name not in self.variables and name not in os.environ)
        return self._replace(variables={**self.variables, name: value})


def plain_read(line: str, places: Places) -> Output | None:
    """Return what a command line shows, or None unless it is sure to do nothing but read."""
    try:
        scope = Scope(places, {"?": Unknown()}, time.monotonic() + MAX_SECONDS)
        return _script(parse(line), scope, None, may_move=True)
    except (NotPlainError, RecursionError, OSError, ValueError):
        return None


def _script(script: Script, scope: Scope, piped: Output | None, *, may_move: bool) -> Output:
    """Follow a list of pipelines. With `may_move`, a `cd` in it cannot affect what follows it."""
    outputs, is_reached = [], True
    for index, (operator, commands) in enumerate(script):
        is_reached = operator == ";" or (is_reached and operator == "&&")
        if change := len(commands) == 1 and _change_of_scope(commands[0], scope, may_move):
            # One that may be skipped must take all that follows with it.
            operators = {later.operator for later in script[index:]}
            require(is_reached or operators == {"&&"})
            scope, output = change
            is_reached &= not _substitutes(commands[0])  # which may fail
        else:
            is_reached, output = False, _command(commands[0], scope, piped)
            for command in commands[1:]:
                output = _command(command, scope, output)
        outputs.append(output)
    return reduce(Output.joined, outputs)


def _substitutes(command: Simple | Loop | Compound) -> bool:
    words = command.words if isinstance(command, Simple) else []
    return any(part.kind == "command" for word in words for part in word)


def _change_of_scope(
    command: Simple | Loop | Compound, scope: Scope, may_move: bool
) -> tuple[Scope, Output] | None:
    """Return the scope after a `cd` or an assignment, and what that read; None for another."""
    match command:
        case Simple([[Part("text", False, "cd")], target], None, False):
            folders, read = _expand([target], scope)
            require(may_move and len(known(folders)) == 1)
            return scope._replace(places=scope.places.entering(folders[0])), read
        case Simple([[Part("text", False, text), *rest]], None, False) if "=" in text:
            name, _, start = text.partition("=")
            require(not re.search("(^|:)=", start))  # zsh expands these
            word = [part._replace(is_quoted=True) for part in (Part("text", True, start), *rest)]
            (value,), read = _expand([word], scope)
            return scope.with_variable(name, value), read
    return None


def _command(command: Simple | Loop | Compound, scope: Scope, piped: Output | None) -> Output:
    require(time.monotonic() < scope.deadline)
    match command:
        case Compound(scripts, may_move):
            outputs = [_script(script, scope, piped, may_move=may_move) for script in scripts]
        case Loop(variable, words, body):
            require(not (words and piped))
            values, read = _expand(words, scope) if words else (_names(piped), piped or Output())
            require(words or not any(re.search(r"\\|^\s|\s$", value) for value in values))
            scopes = (scope.with_variable(variable, _as_one(value)) for value in values)
            outputs = [read, *(_script(body, one, None, may_move=False) for one in scopes)]
        case Simple(words, input_file, has_document, shows_errors):
            require(not (piped and _substitutes(command)))
            arguments, read = _expand(words, scope)
            if input_file:
                files, also_read = _expand([input_file], scope)
                piped = check_program(["cat", "--", *known(files)], scope.places, piped)
                piped = piped.joined(also_read)
            elif has_document:
                piped = (piped or Output()).joined(Output())
            output = _program(arguments, scope, piped)
            # An error message among names could pose as any of them.
            return output.joined(read) if read.cut_files or shows_errors else output
    return reduce(Output.joined, outputs, Output())


def _program(words: list[str], scope: Scope, piped: Output | None) -> Output:
    require(time.monotonic() < scope.deadline and not any(word.startswith("~") for word in words))
    (program,), rest = known(words[:1]), words[1:]
    if program in PRINTS_ANYTHING:
        return Output()
    if program == "printf":
        formats = known(rest[1:2] if rest[:1] == ["--"] else rest[:1])
        require(formats and re.fullmatch(PRINTF_FORMAT, formats[0]))
        return Output()
    require(not any(isinstance(word, Unknown) for word in rest))
    if program in ("test", "["):
        require(re.fullmatch(TEST + ("\t]" if program == "[" else ""), joined(rest)))
        return Output()
    if program == "xargs":
        return _xargs(rest, scope, piped)
    if program == "find" and "-exec" in rest:
        require(not piped)
        return _find_exec(rest, scope)
    if program == "git":
        require(is_certain(rest))
        return check_git(rest, scope.places)
    if is_own_program(program):
        check_own(words, scope.places)
        return Output((), piped.cut().cut_files if piped else ())
    return check_program(words, scope.places, piped)


def _xargs(words: list[str], scope: Scope, piped: Output | None) -> Output:
    start = 0
    while start < len(words) and words[start].startswith("-"):
        start += 2 if words[start] in ("-n", "-I") else 1
    given, command = sort_arguments(words[:start], XARGS), known(words[start:]) or ["echo"]
    require(not given.operands and len(given.values("-I")) + given.has("-n") <= 1)
    if command == ["echo"] and piped:
        return piped.cut()
    names = _names(piped)
    require(given.has("-0") or not any(re.search(SPLITS, name) for name in names))
    if marks := given.values("-I"):
        output = _for_each(command, marks[0], names, scope)
    else:
        output = _program([*command, *names], scope, None)
    return output.joined(piped or Output())


def _find_exec(words: list[str], scope: Scope) -> Output:
    """Follow a `find` that ends in one `-exec`."""
    at = words.index("-exec")
    tests, (*command, end) = words[:at], known(words[at + 1 :]) or [""]
    require(end in (";", "+") and not {";", "+"} & set(command) and "-print" not in tests)
    names = _names(check_find([*tests, "-print0"], scope.places))
    if end == ";":
        return _for_each(command, "{}", names, scope)
    require(command[1:] and command[-1] == "{}")
    return _program([*command[:-1], *names], scope, None)


def _for_each(command: list[str], mark: str, names: list[str], scope: Scope) -> Output:
    require(command and mark and mark not in command[0])
    commands = ([word.replace(mark, name) for word in command] for name in names)
    return reduce(Output.joined, (_program(one, scope, None) for one in commands), Output())


def _names(output: Output | None) -> list[str]:
    """Return each name that may be in a list of files. One stands in for an empty list."""
    if not output or not output.names:
        raise NotPlainError
    names = output.names() or ["none"]
    require(not any(name.startswith("-") for name in names))
    return [Listed(name) for name in names]


def _as_one(value: str) -> str:
    """Return a loop's value. In its own round, a listed name is certain."""
    return value if isinstance(value, Unknown) else str(value)


def _expand(words: list[Word], scope: Scope) -> tuple[list[str], Output]:
    """Return the arguments that the words become, and what their substitutions read."""
    arguments: list[str] = []
    read = Output()
    for word in words:
        parts, output = [], None
        for part in word:
            if part.kind == "command":
                output = _script(part.script, scope, None, may_move=True)
                read, value = read.joined(output.cut()), Unknown()
                parts.append(Part("text", True, value))
            else:
                parts.append(_variable(part, scope) if part.kind == "variable" else part)
        if output and output.names and len(word) == 1 and not word[0].is_quoted:
            arguments += (names := _names(output))
            require(not any(re.search(SPLITS, name) for name in names))
        elif any(isinstance(part.text, Unknown) for part in parts):
            arguments.append(Unknown())
        else:
            arguments += expand_text(parts, scope.places.folder)
    return arguments, read


def _variable(part: Part, scope: Scope) -> Part:
    require(part.text in scope.variables)
    value = scope.variables[part.text]
    stays_whole = value and not re.search(SPLITS, value)  # bash splits it, and zsh does not
    require(part.is_quoted or isinstance(value, Unknown) or stays_whole)
    return Part("text", True, value)
