"""What Settings and Mall Cop ask of the consultants, one operation to a process, as in `desk`."""

import sys
from collections.abc import Callable

import msgspec

from helpers.agents.consultants import CONSULTANTS
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.consult import mall_cop, settings


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """Only what is given changes, so a page that has long been open undoes nothing."""

    name: str = ""
    choice: dict[str, object] = {}
    review: dict[str, object] = {}


def describe(paths: Paths, _: bytes = b"") -> object:
    chosen = settings.load(paths)
    consultants = [
        {
            "name": name,
            "label": consultant.cli.label,
            "vendor": consultant.vendor,
            "default_model": consultant.default_model(),
            "efforts": consultant.efforts,
            "choice": chosen.choice(name),
        }
        for name, consultant in CONSULTANTS.items()
    ]
    review = {"reviewer": chosen.reviewer, "daily_review": chosen.daily_review}
    return {"consultants": consultants, "review": review}


def change(paths: Paths, arguments: bytes) -> object:
    wish = msgspec.json.decode(arguments, type=Change)
    with locked(settings.folder_of(paths) / "settings.lock"):
        fields = msgspec.to_builtins(settings.load(paths))
        if wish.name:
            fields["consultants"].setdefault(wish.name, {}).update(wish.choice)
        settings.save(paths, msgspec.convert(fields | wish.review, settings.Settings))
    return describe(paths)


def last(paths: Paths, _: bytes) -> object:
    return {"review": mall_cop.remembered(paths).review, "due": mall_cop.is_due(paths)}


OPERATIONS: dict[str, Callable[[Paths, bytes], object]] = {
    "describe": describe,
    "change": change,
    "last": last,
    "ask": lambda paths, _: mall_cop.review(paths),
    "daily": lambda paths, _: mall_cop.review(paths, only_if_due=True),
}


def main(name: str) -> str | None:
    try:
        result = OPERATIONS[name](Paths.find(), sys.stdin.buffer.read())
    except (UserError, OSError, msgspec.DecodeError) as error:
        return str(error)
    sys.stdout.buffer.write(msgspec.json.encode(result))
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
