"""The history together with what is on the disk now. Looking takes no checkpoint."""

from functools import cached_property

from helpers.base.errors import UserError
from helpers.base.paths import STORAGE
from helpers.changes.history import Entry, History
from helpers.changes.survey import Survey, survey
from helpers.changes.versions import Change, Version, net, read_version

PENDING = 0  # the id of the changes since the latest checkpoint


class NothingChangedError(UserError):
    """There is no latest change."""


def is_routine(entry: Entry, changes: list[Change]) -> bool:
    """Core saving its own state, as it does all day."""
    in_storage = all(f"{change.path}/".startswith(STORAGE) for change in changes)
    return bool(changes) and in_storage and entry.kind in ("outside", "pending")


class Present:
    def __init__(self, history: History) -> None:
        self.history, self.paths = history, history.paths

    @cached_property
    def survey(self) -> Survey:
        return survey(self.history)

    @cached_property
    def recorded(self) -> list[Entry]:
        return self.history.entries()

    @cached_property
    def entries(self) -> list[Entry]:
        """Newest first. Unrecorded changes belong to what is running, or else stand alone."""
        if self.survey.changes and not self.history.running():
            return [Entry(PENDING, "pending", "", 0, self.history.step), *self.recorded]
        return self.recorded

    def entry(self, wanted: int | None) -> Entry:
        if wanted is None:
            if latest := self.latest():
                return latest
            raise NothingChangedError("No changes have been recorded.")
        for entry in self.entries if wanted == PENDING else self.recorded:
            if entry.id == wanted:
                return entry
        raise UserError(f"There is no checkpoint {wanted}; `agent-terminal changes list` has them.")

    def latest(self) -> Entry | None:
        """The newest change, passing over what Core wrote by itself if there is another."""
        cores_own = None
        for entry in self.entries:
            changes = self.changes(entry)
            if is_routine(entry, changes):
                cores_own = cores_own or entry
            elif changes:
                return entry
        return cores_own

    def changes(self, entry: Entry) -> list[Change]:
        if entry.stop is None:
            return self.changes_since(entry.start)
        return self.history.changes(entry.start, entry.stop)

    def changes_since(self, step: int) -> list[Change]:
        return net([*self.history.changes(step), *self.survey.changes])

    def overlapping(self, entry: Entry) -> list[Entry]:
        """Other turns that ran at the same time: nobody can tell which wrote what."""
        last = self.history.step + 1
        return [
            other
            for other in self.recorded
            if entry.kind == other.kind == "turn"
            and other.id != entry.id
            and max(entry.start, other.start) < min(entry.stop or last, other.stop or last)
        ]

    def content(self, path: str, version: Version | None) -> bytes:
        """From the disk if it is still there, as it is when no checkpoint has it yet."""
        if not version or not version.blob:
            return b""
        on_disk, content = read_version(self.paths.config / path)
        if on_disk and on_disk.blob == version.blob:
            return content
        return self.history.blobs.read([version.blob])[version.blob]
