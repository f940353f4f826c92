"""Reads a store of secrets line by line, however broken it is. All but its names is hidden."""

import re
from collections.abc import Iterator

from helpers.secrets.lines import indentation, lines_from
from helpers.secrets.positions import Found
from helpers.secrets.values import MASK, is_generated, is_wordy

LEAD = r"[\s\ufeff]*(?P<comment>#[#\s]*)?(?:- +)?"
NAME = (
    r"""(?:export )?["']?(?P<name>[\w.-]{1,100}(?: [a-z]{1,20}(?=:))?|<<)["']?"""
    r"(?P<sign>[ \t]*[:=](?!//|=|$)|[ \t]*:$|(?<=[a-z])[ \t](?=\s*\S))\s*"
)
BLOCK_HEADER = r"[|>][+-]?\d?"
STRUCTURE = rf"{BLOCK_HEADER}|[\[\]{{}},]*|---|\.\.\.|!include \S+\.ya?ml"
JSON_TOKEN = r'"((?:[^"\\]|\\.)*+)"(\s*:)?|([^\s{}\[\],:"]+)'


def find_hidden(text: str) -> Iterator[Found]:
    """Yield every value and comment. A comment has no name, since it may be an old password."""
    name, block_depth, open_quote = "", None, ""
    for start, line in lines_from(text):
        content, depth = line.strip(), indentation(line)
        if not content:
            continue
        if block_depth is not None and depth <= block_depth and not re.match(LEAD + NAME, line):
            block_depth = -1 if content[0] != "#" else None  # its lines have lost their indentation
        if block_depth is not None and (depth > max(block_depth, 0) or not _name_in(line)):
            yield Found(name, start + depth, start + depth + len(content))
        elif open_quote and depth:
            yield Found(name, start + depth, start + depth + len(content))
            open_quote = "" if content.endswith(open_quote) else open_quote
        else:
            own, position = _name_in(line) or ("", _end_of(LEAD, line, 0))
            is_comment = content.startswith("#")
            name = own or ("" if is_comment or not (depth or content[0] == "-") else name)
            value = line[position:].rstrip()
            block_depth = depth if re.fullmatch(rf"{BLOCK_HEADER}(\s+#.*)?", value) else None
            is_open = value[:1] in ("'", '"') and value.count(value[0]) == 1 and not is_comment
            open_quote = value[0] if is_open else ""
            yield from _in_value(name, value, start + position)


def _name_in(line: str) -> tuple[str, int] | None:
    """Return a line's name and where its value starts. What may be a password is no name."""
    if not (match := re.match(LEAD + NAME, line)):
        return None
    name, sign = match["name"], match["sign"].strip()
    is_proper = sign == ":" and not match["comment"] and match[0][-1] != ":" and " " not in name
    if is_proper and not indentation(line):
        return None if is_generated(name) and "_" not in name else (name, match.end())
    if not sign and "_" not in name:  # the colon is missing, or these are just words
        return None
    is_plain = re.fullmatch(r"[a-z0-9_. -]+|[A-Z0-9_]+|[A-Za-z_ -]+", name) and is_wordy(name)
    return (name, match.end()) if is_plain or name == "<<" else None


def _in_value(name: str, value: str, start: int) -> Iterator[Found]:
    """Yield a value and its comment. Quotes show, since they are often what is broken."""
    if re.match(r'[{\[]+\s*"', value):
        for token in re.finditer(JSON_TOKEN, value):
            if token[2]:
                name = token[1]
            elif token[token.lastindex or 0]:
                yield Found(name, *(start + at for at in token.span(token.lastindex or 0)))
        return
    quoted = re.match(r""""(?:[^"\\]|\\.)*+"(?=,?(?:\s|$))|'(?:[^']|'')*+'(?=\s|$)""", value)
    comment = re.compile(r"\s#+\s*").search(value, quoted.end() if quoted else 0)
    content = value[: comment.start()].rstrip() if comment else value
    if not re.fullmatch(STRUCTURE, content):
        first = _end_of(r"""(?:&[a-z_]+ +)?["'“‘]?""", content, 0)
        last = len(re.sub(r"""["'”’],?$""", "", content))
        if first < last and content[first:last] != MASK:
            yield Found(name, start + first, start + last)
    if comment and value[comment.end() :]:
        yield Found("", start + comment.end(), start + len(value))


def _end_of(pattern: str, text: str, start: int) -> int:
    match = re.compile(pattern).match(text, start)
    return match.end() if match else start
