"""The options, for modules that hooks import: their slow loading waits until they are wanted."""

from typing import TYPE_CHECKING

from helpers.base.paths import Paths

if TYPE_CHECKING:
    from helpers.base.options import Options


def options_or_defaults(paths: Paths) -> "Options":
    """Return the options, with the default in place of a bad one."""
    from helpers.base.options import load_options

    return load_options(paths)
