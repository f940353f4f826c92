"""Groups the records of a log that say the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# As Core, the Supervisor, bashio, Mosquitto, Zigbee2MQTT and Node-RED begin a line.
TIME = re.compile(
    r"\[?(\d{4}[-/]\d\d[-/]\d\d[ T]|\d\d? [A-Z][a-z]{2} )?\d\d:\d\d:\d\d([.,]\d+)?"
    r"(Z|[+-]\d\d:\d\d)?\]?|\d{10}(?=: )"
)
FROM_CORE = re.compile(r" [A-Z]+ \(")  # its messages may run over several lines
# What differs between two reports of one thing: the thread, a memory address, a connection.
INCIDENTAL = re.compile(r"(?<=SyncWorker_)\d+|(?<=Thread-)\d+| at 0x[0-9a-f]+|\[\d{12,}\]")
# Other numbers tell one device or error from another, so they keep records apart.
DURATION = re.compile(r"(?<![\w.])(\d+\.\d+)(?![\d.])(?= ?(?:s|ms|sec|seconds)\b)")
LEVELS = ("critical|fatal", "error|traceback|exception", "warn(ing)?")  # then all others
LEVEL_WITHIN = 60  # characters


@dataclass
class RecordGroup:
    first: str  # when
    last: str
    text: str  # of the last record, after its time
    ranges: list[tuple[str, str]]  # the least and most of each duration in it
    count: int = 0
    characters: int = 0  # of all its records

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        start = self.text[:LEVEL_WITHIN]
        found = (n for n, word in enumerate(LEVELS) if re.search(rf"(?i)\b({word})\b", start))
        return next(found, len(LEVELS))

    def __str__(self) -> str:
        ranges = (least if least == most else f"{least}…{most}" for least, most in self.ranges)
        head, newline, rest = DURATION.sub(lambda _: next(ranges), self.text).partition("\n")
        since = f" since {self.first.strip('[]')}" if self.first else ""
        repeats = f" [×{self.count}{since}]" if self.count > 1 else ""
        return f"{self.last}{head}{repeats}{newline}{rest}"


def grouped(log: str) -> list[RecordGroup]:
    """Return one group for each distinct record, in the order in which they last came."""
    groups: dict[tuple[str, ...], RecordGroup] = {}
    for time, text in records(log):
        parts = DURATION.split(text)
        numbers, key = parts[1::2], tuple(INCIDENTAL.sub("", words) for words in parts[::2])
        group = groups.pop(key, None) or RecordGroup(time, time, text, [(n, n) for n in numbers])
        group.ranges = [
            (min(least, number, key=float), max(most, number, key=float))
            for (least, most), number in zip(group.ranges, numbers, strict=True)
        ]
        group.last, group.text = time, text
        group.count += 1
        group.characters += len(time) + len(text) + 1
        groups[key] = group
    return list(groups.values())


def records(log: str) -> Iterator[tuple[str, str]]:
    """Yield each record's time, if it has one, and the rest of it, traceback included."""
    time, lines = "", list[str]()
    for line in COLOUR.sub("", log).splitlines():
        stamp = TIME.match(line)
        continues = lines and (line[:1] in " \t" or FROM_CORE.match(lines[0]))
        if stamp or not continues:
            if lines:
                yield time, "\n".join(lines)
            time, lines = stamp[0] if stamp else "", []
        lines.append(line[stamp.end() if stamp else 0 :])
    if lines:
        yield time, "\n".join(lines)


def fitting(groups: list[RecordGroup], room: int) -> list[RecordGroup]:
    """Return the groups that fit, in their order. The least grave go first, then the oldest."""
    kept = set[int]()
    for number in sorted(range(len(groups)), key=lambda n: (groups[n].rank, -n)):
        if (size := len(str(groups[number])) + 1) <= room or not kept:
            kept.add(number)
            room -= size
    return [groups[number] for number in sorted(kept)]
