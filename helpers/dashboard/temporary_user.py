"""A read-only user that lasts for one check.

Run as a module, this is the process that removes it: when its stdin closes, as it does however
the check ends. What a power cut leaves behind, the next check removes.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import own_module
from helpers.ha.core import Core

NAME = "Agent Terminal dashboard check"
GROUPS = ["system-read-only"]
TRIES, RETRY_S = 120, 5  # Core may be restarting
REMOVAL_S = 20


class Login(NamedTuple):
    username: str
    password: str


@contextmanager
def temporary_user() -> Iterator[Login]:
    """Create the user, and remove it afterwards. Only one may exist at a time."""
    key = os.urandom(4).hex()
    credentials = Login(f"agent-terminal-{key}", os.urandom(24).hex())
    remove("[0-9a-f]{8}")
    remover = subprocess.Popen(
        [*own_module(__name__), key],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        with Core.from_environment() as core:
            user = core.ws("config/auth/create", name=f"{NAME} {key}", group_ids=GROUPS)["user"]
            login = {"user_id": user["id"], **credentials._asdict()}
            core.ws("config/auth_provider/homeassistant/create", **login)
        yield credentials
    finally:
        try:
            remover.communicate(timeout=REMOVAL_S)
        except subprocess.TimeoutExpired:
            raise UserError("Core is away. The temporary user goes when it is back.") from None
        if remover.returncode:
            raise UserError(f"The user “{NAME} {key}” could not be removed. Remove it by hand.")


def remove(key_pattern: str) -> None:
    with Core.from_environment() as core:
        for user in core.ws("config/auth/list"):
            is_ours = re.fullmatch(f"{NAME} {key_pattern}", user["name"] or "")
            if is_ours and user["group_ids"] == GROUPS:
                core.ws("config/auth/delete", user_id=user["id"])


def _remove_afterwards(key: str) -> int:
    sys.stdin.read()
    for _ in range(TRIES):
        try:
            remove(key)
            return 0
        except UnreachableError:
            time.sleep(RETRY_S)
    return 1


if __name__ == "__main__":
    sys.exit(_remove_afterwards(sys.argv[1]))
