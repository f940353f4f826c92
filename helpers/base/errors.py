"""The one kind of error that is shown to people as it is."""


class UserError(Exception):
    """Something the user can understand and act on. The message names the cause, in one line."""

    exit_code = 1
