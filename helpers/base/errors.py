"""The errors that are shown to people as they are."""


class UserError(Exception):
    """Something the user can understand and act on. The message names the cause, in one line."""

    exit_code = 1


class UnreachableError(UserError):
    """No answer: not configured, down, or too slow."""

    exit_code = 3


def is_damage(error: BaseException) -> bool:
    """Tell whether an error is SQLite's word that a database is damaged."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
