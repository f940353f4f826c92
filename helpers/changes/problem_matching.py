"""Tells the problems that a change brought from those that were there before it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from hashlib import sha1

from helpers.ha.yaml_values import ConfigProblem

Judged = list[tuple[ConfigProblem, bool]]  # and whether each is new


def tell_new_from_old(problems: list[ConfigProblem], former: list[ConfigProblem]) -> Judged:
    """Match each former problem with one of today's: where it was, or where it has moved."""
    old: list[ConfigProblem] = []
    matches: list[Callable[[ConfigProblem], Hashable]] = [lambda problem: problem, key_of, gist]
    for match in matches:
        spare, unmatched = Counter(map(match, former)), []
        for problem in problems:
            if spare[match(problem)]:
                spare[match(problem)] -= 1
                old.append(problem)
            else:
                unmatched.append(problem)
        by_match = {match(problem): problem for problem in former}
        problems, former = unmatched, [by_match[left] for left in spare.elements()]
    return [*((problem, True) for problem in problems), *((problem, False) for problem in old)]


def gist(problem: ConfigProblem) -> str:
    """Return a problem less what shifts with other changes: suggestions, lines and positions."""
    shifting = r"; (did you mean|this change).*|line \d+|\[\d+\]"
    return f"{problem.kind} {re.sub(shifting, '', problem.message)}"


def key_of(problem: ConfigProblem) -> str:
    return sha1(ascii((problem.file, gist(problem))).encode()).hexdigest()[:16]
