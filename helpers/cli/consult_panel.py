"""What Settings and Mall Cop ask of the consultants."""

import msgspec

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.cli.operation import run_operation
from helpers.consult import mall_cop, settings
from helpers.consult.settings import CONSULTANTS


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """Only what is given changes, so a page that has long been open undoes nothing."""

    name: str = ""
    choice: dict[str, object] = {}
    review: dict[str, object] = {}


def describe(paths: Paths, _: Change) -> object:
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


def change(paths: Paths, wish: Change) -> object:
    with locked(settings.folder_of(paths) / "settings.lock"):
        fields = msgspec.to_builtins(settings.load(paths))
        if wish.name:
            fields["consultants"].setdefault(wish.name, {}).update(wish.choice)
        settings.save(paths, msgspec.convert(fields | wish.review, settings.Settings))
    return describe(paths, wish)


def last(paths: Paths, _: Change) -> object:
    return {"review": mall_cop.remembered(paths).review, "due": mall_cop.is_due(paths)}


def ask(paths: Paths, _: Change) -> None:
    mall_cop.review(paths)


def daily(paths: Paths, _: Change) -> None:
    mall_cop.review(paths, only_if_due=True)


if __name__ == "__main__":
    run_operation([describe, change, last, ask, daily], Change)
