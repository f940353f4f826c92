"""A `.gitignore` that keeps a home's secrets, databases and bulk out of git."""

import re
from pathlib import Path

from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

TEMPLATE = Path(__file__).with_name("texts") / "gitignore.txt"


def gitignore(paths: Paths) -> str:
    """Return the usual patterns, and a line for each store of secrets in this home."""
    files = (file for file in Redactor.for_home(paths).stores if file.is_relative_to(paths.config))
    stores = (str(file.relative_to(paths.config)) for file in files)
    lines = sorted("/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", name) for name in stores)
    own = "\n".join(["\n# This home's stores of secrets", *lines, ""]) if lines else ""
    return f"\n{TEMPLATE.read_text()}{own}"  # on a line of its own, if it is appended
