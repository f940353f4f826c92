"""Masks a tool's output, keeping the shape that the agent expects it to have."""

import re
from collections.abc import Callable

from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

# A picture's bytes, and the fields by which an agent tells one kind of output from another.
NOT_TEXT = {"base64", "type", "mimeType", "media_type"}
PICTURE = re.compile(r"data:[\w/.+-]+;base64,[\w+/=]+")  # may look like a token by chance


def masked_output(paths: Paths, output: object) -> object:
    try:
        return _each_text(output, Redactor.for_home(paths).mask)
    except Exception as error:  # an agent goes on with the raw output when a hook fails
        notice = f"Agent Terminal withheld this: masking failed ({type(error).__name__})."
        return _each_text(output, lambda text: text and notice)


def _each_text(node: object, change: Callable[[str], str]) -> object:
    match node:
        case str() if not PICTURE.fullmatch(node):
            return change(node)
        case list():
            return [_each_text(item, change) for item in node]
        case {"type": "image"} | {"isImage": True}:
            return node
        case dict():
            return {
                key: value if key in NOT_TEXT else _each_text(value, change)
                for key, value in node.items()
            }
    return node
