"""Mends the saved copies after a power cut or a disk fault, and says what was lost."""

import time

from helpers.changes.history import History
from helpers.changes.signals import announce
from helpers.changes.versions import read_version, shown

NOTICE_DAYS = 7
MAX_NAMED = 3


def ensure_intact(history: History) -> None:
    """Repair the copies if a quick look finds a fault. Else a lost copy would go unnoticed."""
    if not history.step and not history.blobs.repository.exists():
        history.blobs.create()
    elif not history.blobs.looks_intact(history.fact("packs", ())):
        repair(history)


def repair(history: History) -> None:
    """Keep every copy that can still be read, and copy again what is still on the disk."""
    blobs, needed = history.blobs, needed_blobs(history)
    blobs.unpack_all()
    lost = needed.keys() - blobs.existing(needed)
    with blobs.writing() as keep:
        for path in {needed[blob] for blob in lost}:
            now, content = read_version(history.paths.config / path)
            if now and now.blob in lost:
                keep(content)
                lost.remove(now.blob)
    history.forget_copies(lost)
    blobs.keep_only([blobs.pack({blob: path for blob, path in needed.items() if blob not in lost})])
    note_packs(history)
    names = sorted({shown(needed[blob]) for blob in lost})
    more = f" and {len(names) - MAX_NAMED:,} more" if names[MAX_NAMED:] else ""
    loss = f"Earlier versions of {', '.join(names[:MAX_NAMED])}{more} are lost."
    outcome = loss if lost else "None was lost."
    notice = f"The saved copies were damaged, and have been repaired. {outcome}"
    if lost or not current_notice(history):
        set_notice(history, notice)
    history.database.commit()


def note_packs(history: History) -> None:
    """Remember which packs there are, so that a missing one is noticed."""
    history.set_fact("packs", sorted(history.blobs.packs()))


def set_notice(history: History, text: str) -> None:
    """Have the page show a text for some days."""
    history.set_fact("notice", [time.time(), text])
    history.database.commit()
    announce(history.paths)


def current_notice(history: History) -> str:
    """Return what a recent repair or recovery has to say, if there was one."""
    moment, text = history.fact("notice", (0, ""))
    return text if time.time() - moment < NOTICE_DAYS * 86_400 else ""


def needed_blobs(history: History) -> dict[str, str]:
    """Return the path that each kept content belongs to. Newest first, as git likes for deltas."""
    versions = list(history.files().items())
    for change in reversed(list(history.log())):
        versions += [(change.path, side) for side in (change.after, change.before) if side]
    needed: dict[str, str] = {}
    for path, version in versions:
        needed.setdefault(version.blob, path)
    needed.pop("", None)
    return needed
