"""Puts the real values back into something that was read masked, edited, and is to be saved."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.secrets.redactor import MASK, Redactor

Route = tuple[Any, ...]  # keys and indexes
CONTEXT = 8  # characters before a marker, by which one of several in a text is recognised


class _Masked(NamedTuple):
    route: Route
    shown: str
    real: Any


def holds_mask(value: Any) -> bool:
    return MASK in json.dumps(value, default=str)


def restore_masked(edited: Any, stored: Any, redactor: Redactor) -> Any:
    """Return `edited` with each marker replaced by what it stood for in `stored`.

    Items may have been added, moved or removed. Raises UserError rather than guess.
    """
    shown = redactor.mask_data(stored)
    originals: dict[str, list[_Masked]] = {}
    for masked in _masked_leaves(shown, stored, ()):
        originals.setdefault(_name(masked.route), []).append(masked)
    old, new = _Document(shown), _Document(edited)

    def restore(value: Any, route: Route) -> Any:
        if isinstance(value, dict) and not holds_mask(list(value)):
            return {key: restore(item, (*route, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [restore(item, (*route, index)) for index, item in enumerate(value)]
        if not holds_mask(value):
            return value
        scored = [
            (new.likeness(route, old, original.route), json.dumps(real, default=str), real)
            for original in originals.get(_name(route), [])
            if isinstance(value, str) and (real := _filled(value, original)) is not None
        ]
        best = max((score for score, _, _ in scored), default=None)
        reals = {text: real for score, text, real in scored if score == best}
        if len(reals) != 1:
            reason = (
                "could stand for several values"
                if reals
                else "stands for nothing that is saved there"
            )
            raise UserError(
                f"Nothing was saved: the {MASK} at {'.'.join(map(str, route))} {reason}. "
                "Keep each marker under its key, and move or remove one item at a time."
            )
        return reals.popitem()[1]

    return restore(edited, ())


class _Document:
    def __init__(self, root: Any) -> None:
        self._root = root
        self._leaves: dict[Route, frozenset[tuple[str, str]]] = {}

    def likeness(self, route: Route, other: "_Document", other_route: Route) -> tuple[int, ...]:
        """Rate two places by their surroundings, the nearest first, and then by their position."""
        shared = [
            len(self._leaves_at(route[:-up]) & other._leaves_at(other_route[:-up]))
            if up <= min(len(route), len(other_route))
            else 0
            for up in range(1, 5)
        ]
        lists = [route[:at] for at, step in enumerate(route) if isinstance(step, int)]
        is_in_place = route == other_route and (
            not lists or len(self._at(lists[-1])) == len(other._at(lists[-1]))
        )
        return (*shared, is_in_place)

    def _at(self, route: Route) -> Any:
        value = self._root
        for step in route:
            value = value[step]
        return value

    def _leaves_at(self, route: Route) -> frozenset[tuple[str, str]]:
        """Return a mapping's own plain values. What is nested deeper belongs to other items."""
        if route not in self._leaves:
            value = self._at(route)
            items = value.items() if isinstance(value, dict) else ()
            self._leaves[route] = frozenset(
                (str(key), json.dumps(item, default=str, sort_keys=True))
                for key, item in items
                if not (isinstance(item, dict | list) and holds_mask(item))
            )
        return self._leaves[route]


def _masked_leaves(shown: Any, real: Any, route: Route) -> Iterator[_Masked]:
    if isinstance(shown, dict):
        for key in shown.keys() & real.keys():
            yield from _masked_leaves(shown[key], real[key], (*route, key))
    elif isinstance(shown, list):
        for index, item in enumerate(shown):
            yield from _masked_leaves(item, real[index], (*route, index))
    elif isinstance(shown, str) and MASK in shown and shown != real:
        yield _Masked(route, shown, real)


def _name(route: Route) -> str:
    return next((step for step in reversed(route) if isinstance(step, str)), "")


def _filled(edited: str, original: _Masked) -> Any:
    """Return the real value of an edited text, or None if its markers are not the original's."""
    if edited == original.shown:
        return original.real
    old, new = original.shown.split(MASK), edited.split(MASK)
    if [piece[-CONTEXT:] for piece in old[:-1]] != [piece[-CONTEXT:] for piece in new[:-1]]:
        return None
    secrets: list[str] = []
    rest = str(original.real).removeprefix(old[0]).removesuffix(old[-1])
    for between in old[1:-1]:
        if rest.count(between) != old[len(secrets) + 1 : -1].count(between):
            return None  # a secret holds that text too, so there is no telling where it ends
        secret, _, rest = rest.partition(between)
        secrets.append(secret)
    return "".join(piece + secret for piece, secret in zip(new, [*secrets, rest, ""], strict=True))
