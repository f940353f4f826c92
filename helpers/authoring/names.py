"""Checks the names in something that is about to be saved."""

from typing import Any

from helpers.base.errors import UserError
from helpers.ha.core import Core
from helpers.house.references import KnownNames
from helpers.house.validation import unknown_names


def require_known(core: Core, value: Any, allow_unknown: bool) -> list[str]:
    """Raise for unknown entities and actions, and return warnings about the doubtful ones."""
    errors, warnings = unknown_names(KnownNames.from_core(core), value)
    if errors and not allow_unknown:
        raise UserError(f"Nothing was saved: {' | '.join(errors)}")
    return errors + warnings
