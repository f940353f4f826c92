"""The options, for modules that hooks import: their slow loading waits until they are wanted."""

from typing import TYPE_CHECKING

from helpers.base.errors import UserError
from helpers.base.paths import Paths

if TYPE_CHECKING:
    from helpers.base.options import Options


def options_or_defaults(paths: Paths) -> "Options":
    """Broken options mean the defaults, and the page says so."""
    from helpers.base.options import Options, load_options

    try:
        return load_options(paths)
    except UserError:
        return Options()
