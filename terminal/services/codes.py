"""The way in of last resort: a one-time code in the log, which only an administrator can read."""

import hmac
import logging
import math
import os
import time
from collections import deque

from helpers.base.errors import UserError

log = logging.getLogger(__name__)

ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"  # 32 signs, none easily taken for another
CODE_S = 15 * 60
ATTEMPTS_A_MINUTE = 10


class DeniedError(UserError):
    """Someone was not let in."""

    status = 403


class RateLimitError(DeniedError):
    status = 429


def new_code(groups: int) -> str:
    """Return a random code. Each group of four signs holds 20 bits."""
    return "-".join("".join(ALPHABET[b % 32] for b in os.urandom(4)) for _ in range(groups))


def same_code(typed: str, code: str) -> bool:
    cleaned = "".join(filter(str.isalnum, typed.upper()))
    return hmac.compare_digest(cleaned.encode(), code.replace("-", "").encode())


class RateLimit:
    def __init__(self) -> None:
        self._attempts = deque[float](maxlen=ATTEMPTS_A_MINUTE)

    def count(self) -> None:
        now = time.monotonic()
        if len(self._attempts) == ATTEMPTS_A_MINUTE and now - self._attempts[0] < 60:
            raise RateLimitError("Too many attempts. Wait a minute.")
        self._attempts.append(now)


class LogCode:
    def __init__(self, purpose: str) -> None:
        self._purpose, self._limit = purpose, RateLimit()
        self._code, self._expires = "", -math.inf

    def announce(self) -> None:
        """Log a new code unless the last is fresh: strangers must not void it or fill the log."""
        if time.monotonic() > self._expires - CODE_S / 2:
            self._code, self._expires = new_code(3), time.monotonic() + CODE_S
            log.warning("One-time code for %s: %s", self._purpose, self._code)

    def redeem(self, typed: str) -> None:
        self._limit.count()
        if time.monotonic() > self._expires or not same_code(typed, self._code):
            self.announce()
            raise DeniedError("That code is wrong, used or too old. Take the log's newest.")
        self._expires = -math.inf
