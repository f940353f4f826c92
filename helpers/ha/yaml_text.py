"""One YAML text on its own. A tag is not followed: it stays a string such as "!secret name"."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from helpers.ha.yaml_parser import Parser

TAGGED = re.compile(r"(!(?:secret|env_var|input|include\w*)) (\S.*)")
NEVER_FOLD = 1 << 30


def parse(text: str, file: Path = Path()) -> Any:
    return Parser(file, lambda tag, argument, _: f"{tag} {argument}", lambda *_: None).parse(text)


def dump(value: Any, *, flow: bool = False) -> str:
    """Return YAML in the style of Home Assistant's own editor, without the final newline."""
    text: str = yaml.dump(
        value,
        Dumper=_Dumper,
        allow_unicode=True,
        sort_keys=False,
        width=NEVER_FOLD,
        default_flow_style=flow,
    )
    return text.removesuffix("\n").removesuffix("\n...")


def fingerprint(value: Any) -> str:
    """Return a text to compare values by. It ignores the order of keys, and tells 1 from true."""
    if isinstance(value, dict):
        pairs = sorted(f"{fingerprint(key)}:{fingerprint(item)}" for key, item in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(fingerprint, value))}]"
    return json.dumps(value, default=str)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> str:
        style: str = super().choose_scalar_style()
        event: Any = self.event  # PyYAML would quote the name after a tag
        return "" if event.tag[0] == "!" and re.fullmatch(r"[\w./-]+", event.value) else style

    def _text(self, text: str) -> yaml.ScalarNode:
        if tagged := TAGGED.fullmatch(text):
            return self.represent_scalar(tagged[1], tagged[2])
        style = None
        if not text.isprintable():  # a block of lines reads best, where it is exact at any indent
            tidy = text.replace("\n", "").isprintable() and re.fullmatch(r"(?s)\S.*\S\n?", text)
            style = "|" if tidy else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)


_Dumper.add_representer(str, _Dumper._text)
_Dumper.add_multi_representer(str, _Dumper._text)
_Dumper.add_multi_representer(dict, _Dumper.represent_dict)
