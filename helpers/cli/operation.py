"""A panel's operation as a process of its own, so that none can slow or swell the server.

`python -m MODULE OPERATION` reads JSON arguments, and prints JSON or exits with an error.
"""

import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import Paths

T = TypeVar("T")


def run_operation(operations: Iterable[Callable[[Paths, T], object]], kind: type[T]) -> None:
    paths, name = Paths.find(), sys.argv[1]
    try:
        operation = next((one for one in operations if one.__name__ == name), None)
        if not operation:
            raise UserError(f"There is no operation {name!r}.")
        result = operation(paths, msgspec.json.decode(sys.stdin.buffer.read() or b"{}", type=kind))
    except (UserError, OSError, msgspec.DecodeError) as error:
        from helpers.secrets.redactor import Redactor

        sys.exit(Redactor.for_home(paths).mask(str(error)))
    sys.stdout.buffer.write(msgspec.json.encode(result))
