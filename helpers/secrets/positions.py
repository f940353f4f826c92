"""Finds credentials by where they stand: beside a name such as `password`, in any syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from helpers.secrets.files import Syntax
from helpers.secrets.lines import PREFIX, Span, indentation, lines_from, one_byte_each
from helpers.secrets.names import CUES, is_credential, value_needed
from helpers.secrets.values import could_be_password, is_wordy

NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_.-"
MAX_NAME, MAX_LEAD = 80, 240
MAX_DOUBTFUL_VALUE = 600  # beside a name such as `key`, which most often has an ordinary value
MAX_VALUE = 1 << 16
MAX_BLOCK_LINES = 500
# The end of a name, and what joins it to its value.
ASSIGNMENT = (
    rf"(?:{'|'.join(CUES)})[\w-]{{0,40}}+(?P<quote>\\?[\"']\]?)?"
    r"(?:(?P<sign>[ \t]{0,40}(?::(?![:/]/)|=>?(?!=))| is |>)"
    r"|(?P<pair>,?\s{1,80}+(?:\S{0,200}\d[\t:-]\s*)?|,)[\"']?(?P<key>value)[\"']?[ \t]*:)"
).encode()
BEFORE_VALUE = r"[ \t\xa0]*(?:(?:&[\w-]+|!!\w+|str =(?= [\"'])) +)?"
QUOTED = (
    r"""[brf]?(?:"(?P<a>(?:[^"\\\n]|\\.)*+)"|'(?P<b>(?:[^'\n]|'')*+)'|\\"(?P<c>[^"\n]*)\\")"""
    r"""|["'](?P<unclosed>[^\s),;.+][^\r\n]*)"""
)
BLOCK_HEADER = r"([|>][+-]?\d?)?[ \t]*(#[^\n]*)?\r?\n"
LINE_START = rf"{PREFIX}[+<>\ufeff]?[\s#-]*(?:export )?[\"']?"
BARE = {
    "line": r"(?:[^\s#]|(?<=\S)#|[ \t]++(?=[^\s#]))*+",
    "flow": r"""[^\s,}\]"'\\]*+""",
    "word": r"""[^\s&;,"'`<>()\\]*+""",
    "variable": r"[^\s;]*+",
}
JSON_SCALAR = r"(?:true|false|null|\d++)[,}\]]"
TYPE = r"(str|int|bool|bytes|any|Any|string|Optional|Final)($|[ ,;)\[])"
EXPRESSION = r"(await|new|not) |[a-z_]+\.[a-z_]|[A-Za-z_.]*\d{0,2}[(\[]"


class Found(NamedTuple):
    name: str
    start: int
    end: int


def find_assigned(text: str, syntax: Syntax = "mixed") -> Iterator[Found]:
    """Yield the values of credentials' names."""
    lowered = one_byte_each(text).lower()
    search, position = re.compile(ASSIGNMENT).search, 0
    while match := search(lowered, position):
        position = match.end()
        head = lowered[max(0, match.start() - MAX_NAME) : match.start()]
        start = match.start() - len(head) + len(head.rstrip(NAME_CHARACTERS))
        end = next(match.start(part) for part in ("quote", "sign", "pair") if match[part])
        if value_needed(name := text[start:end]):
            if match["pair"]:  # `name: DB_PASSWORD`, and then `value:`
                start, end = match.span("key")
            assignment = _Assignment(
                text, name, (start, end), (match["sign"] or b":").decode(), syntax
            )
            for found in assignment.values(match.end()):
                position = found.end
                yield found
            position = max(position, assignment.end)


class _Assignment:
    """One name, its sign, and the reading of what follows."""

    def __init__(self, text: str, name: str, key: Span, sign: str, syntax: Syntax) -> None:
        start, end = key
        self.text, self.name, self.sign, self.syntax = text, name, sign, syntax
        self.lead = text[max(0, start - MAX_LEAD) : start].rpartition("\n")[2]
        self.starts_line = bool(re.fullmatch(LINE_START, self.lead))
        self.end = end  # of what has been read
        self.is_certain = value_needed(self.name) == "anything"
        self.has_quotes = text[end] in "\\\"'"
        # Inside a string, as in `-H "X-Api-Key: abc"`, the next quote ends the value.
        self.in_string = self.lead[-1:] in ("'", '"') and not self.has_quotes

    def values(self, position: int) -> Iterator[Found]:
        text = self.text
        position += len(_match(BEFORE_VALUE, text, position, position + MAX_LEAD))
        limit = position + (MAX_VALUE if self.is_certain else MAX_DOUBTFUL_VALUE)
        first = text[position : position + 1]
        if self.sign == ">":
            if self.lead.endswith("<"):
                yield from self._judged(position, _match(r"[^<\n]*+", text, position, limit))
        elif quoted := first in "\"'\\brf" and re.compile(QUOTED).match(text, position, limit):
            value = quoted[quoted.lastgroup or 0]
            closed_a_string = re.match(r" ?[+~%,)] |\)|\.format", value)
            has_variable = re.match(r'f.*\{|"\$[A-Za-z_]+\b', quoted[0])
            if not closed_a_string and not has_variable:
                yield from self._judged(quoted.start(quoted.lastgroup or 0), value)
        elif first == "[":
            yield from self._flow_list(position)
        elif header := first in "|>#\r\n" and re.compile(BLOCK_HEADER).match(text, position):
            if self.sign == ":" and self.starts_line:
                yield from self._block(header.end(), is_scalar=bool(header[1]))
        elif self.syntax != "code":
            yield from self._bare(position, limit)

    def _judged(self, start: int, value: str) -> Iterator[Found]:
        scheme = _match(r"(?i)(?:bearer|basic|token|digest)(?: +|$)", value, 0, MAX_NAME)
        if is_credential(self.name, value[len(scheme) :]):
            yield Found(self.name, start + len(scheme), start + len(value))

    def _bare(self, start: int, limit: int) -> Iterator[Found]:
        has_spaces = self.sign != "=" or self.text[start - 1] != "="
        is_prose = self.sign == " is " or (
            has_spaces and not self.starts_line and not re.search(r"[{,\"']\s*$", self.lead[-9:])
        )
        is_json = self.has_quotes and _match(JSON_SCALAR, self.text, start, limit)
        if self.starts_line and not (self.in_string or is_prose or is_json):
            style = "line" if has_spaces else "variable"
        else:
            style = "word" if is_prose or "=" in self.sign else "flow"
            start += len(_match(r"(?i)(?:bearer|basic|token) +", self.text, start, limit))
        if self.text.startswith(("!secret", "{", "$(", "${"), start):
            return
        value = _match(BARE[style], self.text, start, limit)
        if len(value) > MAX_LEAD:  # a name at every few characters must not read it anew
            self.end = start + len(value)
        if is_prose:
            value = value.rstrip(".!?:")
            if not could_be_password(value) and not re.fullmatch(r"\d{4,}", value):
                return
        following = self.text[start + len(value) : start + len(value) + 1]
        if self.syntax == "settings" or not self._is_expression(value, following):
            yield from self._judged(start, value)

    def _is_expression(self, value: str, following: str) -> bool:
        """Tell whether a value without quotes is a program's code."""
        if re.match(TYPE, value):
            return True
        if self.sign == ":" and self.starts_line and not self.has_quotes:  # YAML, or JavaScript
            return bool(re.fullmatch(r"[A-Za-z_.]+([(\[].*)?[,;]", value))
        if self.lead[-1:] in ("?", "&") or (self.sign == "=" and self.name.isupper()):
            return False  # in a URL or a shell
        if not re.fullmatch(r"[A-Za-z_]+;?", value):
            return bool(re.match(EXPRESSION, value + following))
        is_variable = "_" in value or value.rstrip(";").lower() in self.name.lower()
        is_argument = self.sign == "=" and following in (",", ")")
        return is_variable or is_argument or self.has_quotes or following == "("

    def _flow_list(self, position: int) -> Iterator[Found]:
        inside = _match(r"[^\[\]]*+(?=\])", self.text, position + 1, position + MAX_VALUE)
        items = [
            (position + 1 + item.start(item.lastindex or 0), item[item.lastindex or 0])
            for item in re.finditer(
                r"""["']([^"'\n]+)["']|\b(\w+)(?=[ \t\r]*(?:[,\n]|$))""", inside
            )
        ]
        if "{" not in inside:
            yield from self._items(items)

    def _block(self, position: int, *, is_scalar: bool) -> Iterator[Found]:
        """Yield the lines of a block scalar or the items of a list below the name."""
        lead = re.sub(PREFIX, "", self.lead, count=1)
        is_diff = lead[:1] == "+" or lead[:3] == "-  "
        depth, items = len(lead), list[tuple[int, str]]()
        for start, whole in lines_from(self.text, position):
            skipped = len(_match(PREFIX, whole, 0, MAX_LEAD))
            line = " " + whole[skipped + 1 :] if is_diff else whole[skipped:]
            content, indent = line.strip(), indentation(line)
            is_item = not is_scalar and content.startswith("- ") and indent >= depth - is_diff
            if content and not is_item and (indent <= depth or len(items) > MAX_BLOCK_LINES):
                break
            if not is_scalar and re.match(r"""(- )?["']?[\w<. -]+["']?:(\s|$)|#""", content):
                break
            if value := content.removeprefix("- " * is_item).strip(" \"'"):
                items.append((start + skipped + line.index(value, indent), value))
        if not any("{{" in value or "{%" in value for _, value in items):
            yield from self._items(items)

    def _items(self, items: list[tuple[int, str]]) -> Iterator[Found]:
        is_bytes = len(items) >= 8 and all(re.fullmatch(r"\d{1,3}|0x\w\w?", v) for _, v in items)
        for start, value in items:
            if is_bytes and "key" in self.name.lower():
                yield Found(self.name, start, start + len(value))
            elif self.is_certain and not (self.syntax == "code" and is_wordy(value)):
                yield from self._judged(start, value)


def _match(pattern: str, text: str, start: int, end: int) -> str:
    found = re.compile(pattern).match(text, start, end)
    return found[0] if found else ""
