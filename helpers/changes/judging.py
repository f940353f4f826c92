"""Tells the problems that a change brought from those that were there before it."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from hashlib import sha1

from helpers.ha.yaml_values import ConfigProblem

Judged = list[tuple[ConfigProblem, bool]]  # and whether each is new


def judge(problems: list[ConfigProblem], former: list[ConfigProblem]) -> Judged:
    """Each former problem accounts for one of today's: where it was, or where it has moved."""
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


def may_stem_from(complaint: ConfigProblem, touched: set[str], configured: set[str]) -> bool:
    """Core cannot check the past, so we go by the integrations that its complaint names."""
    named = configured.intersection(re.findall(r"(?:'|error: )(\w+)", complaint.message))
    return not named or not touched.isdisjoint({*named, "custom_components"})


def gist(problem: ConfigProblem) -> str:
    """Without what shifts when other things change: suggestions, lines and list positions."""
    shifting = r"; (did you mean|this change).*|line \d+|\[\d+\]"
    return f"{problem.kind} {re.sub(shifting, '', problem.message)}"


def key_of(problem: ConfigProblem) -> str:
    return sha1(ascii((problem.file, gist(problem))).encode()).hexdigest()[:16]
