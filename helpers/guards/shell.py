"""Parses the part of shell syntax that means the same in bash and zsh, and refuses the rest."""

import re
from typing import Literal, NamedTuple

MAX_LENGTH = 8_000
SPACE = r"(?:[ \t]|\\\n)*+(?:#.*)?"
LINES = rf"(?:{SPACE}\n)*+{SPACE}"
WORD_END = r"(?![^ \t\n;|&)])"
# zsh expands a leading =, and both expand a ~ that starts a word or follows = or :.
BARE = r"(?:[\w./:,=+@%*?^!{}\]-]|(?<=\w)~|\[(?= ))+"
VARIABLE = r"\$(?:\{([A-Za-z]\w*)\}|([A-Za-z]\w*+)(?!\[|:[\w&]))"  # zsh has $a[1] and $a:h
IN_QUOTES = r"""(?:[^"\\$`]|\\[^"\\$`\n]|\$(?=["|)/ ,]))+"""
DISCARDS = rf"(?:[12&]?> ?/dev/null|2>&1){WORD_END}"
HERE_DOCUMENT = r"""<< ?(['"])(\w+)\1 *\n(?:(?!\2$).*\n)*+\2$"""
CLOSERS = rf"\Z|\)|(?:do|done|then|elif|else|fi|\}}){WORD_END}"


class NotPlainError(Exception):
    """The command is not known to be a plain read."""


class Part(NamedTuple):
    """A piece of a word."""

    kind: Literal["text", "variable", "command"]
    is_quoted: bool
    text: str = ""  # or the variable's name
    script: "Script" = ()


class Simple(NamedTuple):
    words: "list[Word]"
    input_file: "Word | None" = None
    has_document: bool = False  # a here-document, in which nothing is expanded
    shows_errors: bool = False  # by 2>&1


class Loop(NamedTuple):
    variable: str
    values: "list[Word] | None"  # None for `while read`
    body: "Script"


class Compound(NamedTuple):
    """A subshell, braces, or the conditions and branches of an `if`."""

    scripts: "list[Script]"
    is_subshell: bool = False


class Pipeline(NamedTuple):
    operator: str  # before it: `&&`, `||`, or `;` for any other
    commands: list[Simple | Loop | Compound]


Word = list[Part]
Script = tuple[Pipeline, ...]


def parse(line: str) -> Script:
    if len(line) > MAX_LENGTH or re.search(r"[\0\r]", line):
        raise NotPlainError
    parser = _Parser(line)
    script = parser.script()
    parser.expect(r"\Z")
    return script


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0

    def peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern, re.ASCII | re.MULTILINE).match(self.text, self.position)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.peek(pattern):
            self.position = found.end()
        return found

    def expect(self, pattern: str) -> re.Match[str]:
        if not (found := self.take(pattern)):
            raise NotPlainError
        return found

    def script(self) -> Script:
        pipelines: list[Pipeline] = []
        operator = ";"
        while self.take(LINES) and not (operator == ";" and pipelines and self.peek(CLOSERS)):
            commands = [self.command()]
            while self.take(r"\|(?![|&])") and self.take(LINES):
                commands.append(self.command())
            pipelines.append(Pipeline(operator, commands))
            if not (separator := self.take(r"&&|\|\||[;\n]")):
                break
            operator = separator[0].replace("\n", ";")
        return tuple(pipelines)

    def command(self) -> Simple | Loop | Compound:
        command: Loop | Compound
        if self.take(r"\((?!\()"):
            command = Compound([self.script_until(r"\)")], is_subshell=True)
        elif self.take(r"\{(?=\s)"):
            command = Compound([self.script_until(rf"\}}{WORD_END}")])
        elif self.take("if "):
            command = Compound([self.script()])
            while self.take(r"(?:then|elif|else)(?=\s)"):
                command.scripts.append(self.script())
            self.expect(f"fi{WORD_END}")
        elif loop := self.take(r"for (\w+) in |while (?:IFS= )?read (?:-r )?(\w+) *"):
            values = self.simple().words if loop[1] else None
            self.expect(r"[;\n]\s*do(?=\s)")
            command = Loop(loop[1] or loop[2], values, self.script_until(f"done{WORD_END}"))
        else:
            return self.simple()
        while self.take(SPACE) and self.take(DISCARDS):
            pass
        return command

    def script_until(self, closer: str) -> Script:
        script = self.script()
        self.expect(closer)
        return script

    def simple(self) -> Simple:
        command = Simple([])
        while self.take(SPACE) and not self.peek(r"[\n;|)]|&&|\Z"):
            if redirection := self.take(DISCARDS):
                command = command._replace(
                    shows_errors=command.shows_errors or "&1" in redirection[0]
                )
            elif not command.input_file and self.take(HERE_DOCUMENT):
                command = command._replace(has_document=True)
            elif not command.input_file and self.take("< *"):
                command = command._replace(input_file=self.word())
            else:
                command.words.append(self.word())
        if not command.words:
            raise NotPlainError
        return command

    def word(self) -> Word:
        if self.peek(rf"=(?!=?\s|==)|{WORD_END}"):
            raise NotPlainError
        parts = []
        while not self.peek(WORD_END):
            if bare := self.take(BARE):
                parts.append(Part("text", False, bare[0]))
            elif quoted := self.take(r"'([^']*)'|\\([^\n])"):
                parts.append(Part("text", True, quoted[1] or quoted[2] or ""))
            elif self.take('"'):
                parts += self.double_quoted()
            else:
                parts.append(self.expansion(is_quoted=False))
        return parts

    def double_quoted(self) -> Word:
        parts = []
        while not self.take('"'):
            if text := self.take(rf'({IN_QUOTES})|\\(["\\$`])'):
                parts.append(Part("text", True, text[1] or text[2]))
            else:
                parts.append(self.expansion(is_quoted=True))
        return parts or [Part("text", True)]

    def expansion(self, *, is_quoted: bool) -> Part:
        if variable := self.take(VARIABLE):
            return Part("variable", is_quoted, variable[1] or variable[2])
        if self.take(r"\$\?(?![\w\[:{])"):
            return Part("variable", is_quoted, "?")
        self.expect(r"\$\((?!\()")
        start, script = self.position, self.script_until(r"\)")
        if re.search(r"<<|\s#", self.text[start : self.position]):
            raise NotPlainError  # shells differ on where such a substitution ends
        return Part("command", is_quoted, script=script)
