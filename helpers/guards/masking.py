"""Masks a tool's output, keeping the shape that the agent expects it to have."""

import os
import re
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from helpers.guards.call import GuardedCall
from helpers.guards.output import FROM_GIT
from helpers.guards.places import Places
from helpers.secrets.files import file_kind, syntax_of
from helpers.secrets.home import read_text
from helpers.secrets.redactor import Redactor

# A picture's bytes, and the fields by which an agent tells one kind of output from another.
NOT_TEXT = {"base64", "type", "mimeType", "media_type"}
PICTURE = r"data:[\w/.+-]+;base64,[\w+/=]+"  # may look like a token by chance
MAX_WORDS = 300
MAX_CHECKED_BYTES = 32 << 20


def are_free_of_secrets(places: Places, names: tuple[str, ...]) -> bool:
    """Tell whether masking would leave each of these files as it is."""
    files = {file for file in map(places.resolve, names) if file.exists()}
    if FROM_GIT in names or not all(map(Path.is_file, files)):
        return False
    if sum(file.stat().st_size for file in files) > MAX_CHECKED_BYTES:
        return False
    others = (file for file in files if not file.is_relative_to(places.paths.config))
    redactor = Redactor.for_home(places.paths, other_files=others)
    texts = ((str(file), read_text(file)) for file in files)
    return all(
        redactor.mask_file(name, text, redactor.file_kind(name, text)) == text
        for name, text in texts
    )


def masked_output(guarded: GuardedCall, output: object) -> object:
    try:
        return _each_text(output, _masker(guarded))
    except Exception as error:  # an agent goes on with the raw output when a hook fails
        notice = f"Agent Terminal withheld this: masking failed ({type(error).__name__})."
        return _each_text(output, lambda text: text and notice)


def _masker(guarded: GuardedCall) -> Callable[[str], str]:
    """Return the masking for this call's output, going by the files that the call names."""
    call, places, read = guarded.call, guarded.places, guarded.read
    files = None if call.kind == "shell" else call.files
    if read and not read.cut_files and FROM_GIT not in read.files:
        files = read.files
    names = re.findall(r"[\w./*?~-]+", call.text)[:MAX_WORDS] if files is None else [*files]
    names += [*read.files, *read.cut_files] if read and files is None else []
    stores = [places.resolve(name) for name in names if file_kind(name) == "store"]
    roots = places.paths.other_folders  # too large to be learnt whole
    named = [
        path
        for path in map(places.resolve, names if roots else ())
        if any(map(path.is_relative_to, roots))
    ]
    redactor = Redactor.for_home(places.paths, other_files=filter(Path.is_file, {*stores, *named}))
    if files is None:
        may_show_store = bool(stores) or _may_reach(call.text, names, redactor.stores)
    else:  # a folder that is searched, or a symlink, leads to a store too
        reached = tuple(f"{places.resolve(name)}/" for name in files)
        may_show_store = any(f"{store}/".startswith(reached) for store in redactor.stores)
    syntaxes = set(map(syntax_of, files or ()))
    return partial(
        redactor.mask_output,
        may_show_store=may_show_store,
        may_be_cut=files is None,
        syntax=syntaxes.pop() if len(syntaxes) == 1 else "mixed",
    )


def _may_reach(command: str, words: list[str], stores: list[Path]) -> bool:
    """Tell whether a command searches folders, or has a word that could name a store."""
    patterns = {os.path.basename(word) for word in words}
    if "rg" in patterns or ("grep" in patterns and re.search(r" -\w{0,9}[rR]", command)):
        return True
    return any(
        fnmatch(store.name, pattern) if "*" in pattern else store.name == pattern
        for store in stores
        for pattern in patterns
    )


def _each_text(node: object, change: Callable[[str], str]) -> object:
    match node:
        case str() if not (node.startswith("data:") and re.fullmatch(PICTURE, node)):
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
