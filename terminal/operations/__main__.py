"""Runs one operation as a process: reads the request, and prints the reply or exits with why."""

import sys

import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor
from terminal.operations.table import OPERATIONS


def main(name: str) -> None:
    paths = Paths.find()
    try:
        reply = OPERATIONS[name].bind({Paths: paths}, sys.stdin.buffer.read())()
    except (UserError, OSError, msgspec.DecodeError) as error:
        sys.exit(Redactor.for_home(paths).mask(str(error)))
    sys.stdout.buffer.write(msgspec.json.encode(reply))


if __name__ == "__main__":
    main(sys.argv[1])
