"""Three-way merge of parsed YAML or JSON. Items of a list are told apart by their id or name."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from helpers.ha.yaml_text import fingerprint

T = TypeVar("T")
IDENTITY_KEYS = ("id", "unique_id", "path", "alias", "name", "title", "entity", "entity_id")
ABSENT: Any = object()


class Merged(NamedTuple, Generic[T]):
    """The result for either way of settling collisions. With none, the two are equal."""

    ours: T
    theirs: T

    @property
    def collides(self) -> bool:
        return fingerprint(self.ours) != fingerprint(self.theirs)


def merge(base: Any, ours: Any, theirs: Any) -> Merged[Any]:
    """Return `ours` with the changes that lead from `base` to `theirs`."""
    return Merged(_merge(base, ours, theirs, False), _merge(base, ours, theirs, True))


def _merge(base: Any, ours: Any, theirs: Any, theirs_wins: bool) -> Any:
    if _same(base, theirs) or _same(ours, theirs):
        return ours
    if _same(base, ours):
        return theirs
    if all(isinstance(side, dict) for side in (base, ours, theirs)):
        merged = {
            key: _merge(
                base.get(key, ABSENT), ours.get(key, ABSENT), theirs.get(key, ABSENT), theirs_wins
            )
            for key in ours | theirs
        }
        return {key: value for key, value in merged.items() if value is not ABSENT}
    if all(isinstance(side, list) for side in (base, ours, theirs)):
        return _merge_lists(base, ours, theirs, theirs_wins)
    return theirs if theirs_wins else ours


def _merge_lists(
    base: list[Any], ours: list[Any], theirs: list[Any], theirs_wins: bool
) -> list[Any]:
    in_base = _pair(ours, base)
    in_theirs = _pair(base, theirs)
    # What both sides have added is one item, too.
    added_by_them = {at: item for at, item in enumerate(theirs) if at not in in_theirs.values()}
    added_by_us = {at: item for at, item in enumerate(ours) if at not in in_base}
    in_both = _pair_by_looks(added_by_us, added_by_them)
    slots: list[tuple[int | None, Any]] = []  # each with its place in theirs
    for at, item in enumerate(ours):
        origin = in_base.get(at)
        place = in_both.get(at) if origin is None else in_theirs.get(origin)
        in_their_list = ABSENT if place is None else theirs[place]
        merged = _merge(
            ABSENT if origin is None else base[origin], item, in_their_list, theirs_wins
        )
        if merged is not ABSENT:
            slots.append((place, merged))
    if list(in_base.values()) == sorted(in_base.values()):  # we moved nothing, so their order holds
        ordered = iter(
            sorted((slot for slot in slots if slot[0] is not None), key=lambda s: s[0] or 0)
        )
        slots = [slot if slot[0] is None else next(ordered) for slot in slots]
    for place in sorted(added_by_them.keys() - in_both.values()):
        earlier = [at for at, (other, _) in enumerate(slots) if other is not None and other < place]
        slots.insert(earlier[-1] + 1 if earlier else 0, (place, theirs[place]))
    return [item for _, item in slots]


def _pair(one: list[Any], other: list[Any]) -> dict[int, int]:
    """Return, in order, the place in `other` of each item of `one` that is still there."""
    pairs = _pair_by_looks(dict(enumerate(one)), dict(enumerate(other)))
    # What is left was edited, if as many are left on both sides after the same neighbour.
    gaps: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    taken, neighbour = set(pairs.values()), -1
    for at in range(len(one)):
        neighbour = pairs.get(at, neighbour)
        gaps[neighbour][0].extend([] if at in pairs else [at])
    neighbour = -1
    for at in range(len(other)):
        neighbour = at if at in taken else neighbour
        gaps[neighbour][1].extend([] if at in taken else [at])
    for left, right in gaps.values():
        if len(left) == len(right):
            pairs |= {
                a: b for a, b in zip(left, right, strict=True) if _may_be_edited(one[a], other[b])
            }
    return dict(sorted(pairs.items()))


def _pair_by_looks(one: dict[int, Any], other: dict[int, Any]) -> dict[int, int]:
    """Pair the items that are equal, and then those with the same id or name."""
    pairs: dict[int, int] = {}
    marks: list[Callable[[Any], Hashable]] = [fingerprint, _identity]
    for mark_of in marks:
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for at in sorted(other.keys() - pairs.values()):
            free[mark_of(other[at])].append(at)
        for at in sorted(one.keys() - pairs.keys()):
            if (mark := mark_of(one[at])) is not None and free[mark]:
                pairs[at] = free[mark].popleft()
    return pairs


def _identity(item: Any) -> Hashable:
    keys = (key for key in IDENTITY_KEYS if isinstance(item, dict) and key in item)
    return next(((key, fingerprint(item[key])) for key in keys), None)


def _may_be_edited(one: Any, other: Any) -> bool:
    """Tell whether two items can be one. Those with different ids, and plain values, cannot."""
    return isinstance(one, dict) and isinstance(other, dict) and not ("id" in one and "id" in other)


def _same(one: Any, other: Any) -> bool:
    if one is ABSENT or other is ABSENT:
        return one is other
    return bool(one == other) and fingerprint(one) == fingerprint(other)
