"""The operations of the consultants' settings, and of Mall Cop."""

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import replace

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.stored import updated
from helpers.consult import mall_cop, settings


class ConsultantInfo(Struct):
    name: str
    label: str
    vendor: str
    default_model: str
    efforts: list[str]
    choice: settings.ConsultantChoice


class ConsultantsState(Struct):
    consultants: list[ConsultantInfo]
    reviewer: str
    daily_review: bool


class ConsultantsChange(Struct, forbid_unknown_fields=True):
    """Only what is given changes, so a page that has long been open undoes nothing."""

    reviewer: str | UnsetType = UNSET
    daily_review: bool | UnsetType = UNSET
    name: str = ""  # whom the fields below are for
    enabled: bool | UnsetType = UNSET
    model: str | UnsetType = UNSET
    effort: str | UnsetType = UNSET


class ReviewState(Struct):
    review: mall_cop.Review | None
    due: bool
    running: bool


class ReviewOptions(Struct, forbid_unknown_fields=True):
    only_if_due: bool = False


def get(paths: Paths) -> ConsultantsState:
    """Return the consultants, with what the user has chosen for each."""
    chosen = settings.load(paths)
    consultants = [
        ConsultantInfo(
            name,
            one.cli.label,
            one.vendor,
            one.default_model(),
            list(one.efforts),
            chosen.choice(name),
        )
        for name, one in settings.CONSULTANTS.items()
    ]
    return ConsultantsState(consultants, chosen.reviewer, chosen.daily_review)


def change(paths: Paths, request: ConsultantsChange) -> None:
    """Change some of the consultants' settings."""
    with locked(settings.folder_of(paths) / "settings.lock"):
        chosen = updated(settings.load(paths), request)
        if request.name:
            choice = updated(chosen.choice(request.name), request)
            chosen = replace(chosen, consultants=chosen.consultants | {request.name: choice})
        settings.save(paths, chosen)


def review_state(paths: Paths) -> ReviewState:
    """Return Mall Cop's last review, and whether another is due or under way."""
    is_running = mall_cop.is_running(paths)  # first, so that one which has ended is not missed
    return ReviewState(mall_cop.remembered(paths).review, mall_cop.is_due(paths), is_running)


def review(paths: Paths, request: ReviewOptions) -> None:
    """Have Mall Cop write a review. This may take minutes."""
    mall_cop.review(paths, only_if_due=request.only_if_due)
