"""Resolves a phrase such as "Ring lights" or "küche lampe" to ranked entities."""

import re
import time
from collections import defaultdict
from difflib import get_close_matches

from helpers import ha
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.words import search_words
from helpers.house import site_memory
from helpers.house.report import Report
from helpers.house.site_memory import SiteMemory

STALE_AFTER_SECONDS = 3_600
MAX_PHRASE_CHARACTERS = 200
MAX_NOTE_LINES = 5
# What a match is worth: by how the word matched, and by what it says about the entity.
EXACT, PREFIX, PART, TYPO = 1.0, 0.7, 0.5, 0.4
NOTE, DOMAIN, NAME, CONTEXT = 4.0, 3.5, 3.0, 2.5
MINOR_FACTOR = 0.8
FILLER = set(search_words("the a an in of on at my all and der die das im le la de het el"))
DOMAIN_WORDS = {
    "light": "lamp bulb lampe lampen licht lichter leuchte lumière luz luces luce lampara",
    "switch": "plug socket outlet steckdose schalter prise stekker enchufe",
    "cover": "blind shade shutter curtain rollo rollladen jalousie volet rolluik persiana",
    "climate": "thermostat heating radiator heizung chauffage verwarming calefacción",
    "media_player": "tv television speaker fernseher lautsprecher",
    "lock": "schloss serrure cerradura",
    "fan": "lüfter ventilator ventilateur",
    "vacuum": "staubsauger saugroboter aspirateur stofzuiger",
    "camera": "cam kamera",
}
DOMAINS = {
    word: domain
    for domain, others in DOMAIN_WORDS.items()
    for word in search_words(f"{domain.replace('_', '')} {others}")
}


def find(paths: Paths, phrase: str) -> Report:
    """Rank the entities that a phrase may mean. Only those that match the most words are listed."""
    typed = list(dict.fromkeys(search_words(phrase)))
    wanted = [word for word in typed if word not in FILLER] or typed
    if not wanted or len(phrase) > MAX_PHRASE_CHARACTERS:
        raise UserError(f"Give a phrase of words, of at most {MAX_PHRASE_CHARACTERS} characters.")
    memory, facts = _recent_memory(paths)
    notes = _matching_notes(site_memory.read_notes(paths), wanted)
    entities = memory["entities"]
    hits, totals = [0] * len(entities), [0.0] * len(entities)
    for word in wanted:
        for number, score in _scores(memory, word, notes).items():
            hits[number] += 1
            totals[number] += score
    for number in memory["minor"]:
        totals[number] *= MINOR_FACTOR
    most = max(hits, default=0)
    ranked = [number for number, count in enumerate(hits) if most and count == most]
    # Of two equals, the shorter name has less in it that was not asked for.
    ranked.sort(key=lambda number: (-totals[number], len(entities[number][1])))
    if 0 < most < len(wanted):
        facts["partial"] = f"nothing matches all {len(wanted)} words; these match {most}"
    if notes:
        facts["notes"] = [line[:300] for line in list(notes)[:MAX_NOTE_LINES]]
    columns = (*site_memory.COLUMNS, "score")
    rows = [dict(zip(columns, (*entities[n], round(totals[n], 1)), strict=True)) for n in ranked]
    return Report(rows, facts, failed=not rows)


def _recent_memory(paths: Paths) -> tuple[SiteMemory, dict[str, object]]:
    memory = site_memory.load(paths)
    if memory and time.time() - memory["refreshed"] < STALE_AFTER_SECONDS:
        return memory, {}
    try:
        with ha.core.Core.from_environment() as core:
            return site_memory.refresh(core, paths), {}
    except UserError as error:
        if not memory:
            raise
        return memory, {"stale": f"as of {site_memory.refreshed_at(memory)}. {error}"}


def _matching_notes(notes: str, wanted: list[str]) -> dict[str, set[str]]:
    """Return the lines that hold any of the words, best first, each with the words it holds."""
    lines = {line.strip(): set(search_words(line)) & set(wanted) for line in notes.splitlines()}
    return {line: held for line, held in sorted(lines.items(), key=lambda x: -len(x[1])) if held}


def _scores(memory: SiteMemory, word: str, notes: dict[str, set[str]]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    similar = _similar_words(word, {*memory["names"], *memory["context"], *DOMAINS})
    for other, quality in similar.items():
        for index, weight in ((memory["names"], NAME), (memory["context"], CONTEXT)):
            for number in index.get(other, ()):
                scores[number] = max(scores[number], quality * weight)
    # Being a light counts for more than having the word in a name; both together for most.
    domains = {DOMAINS[other]: quality for other, quality in similar.items() if other in DOMAINS}
    noted = {
        entity_id
        for line, held in notes.items()
        if word in held
        for entity_id in re.findall(r"[a-z_]+\.[a-z0-9_]+", line)
    }
    for number, row in enumerate(memory["entities"] if domains or noted else ()):
        if row[0] in noted:
            scores[number] = NOTE + DOMAIN
        elif quality := domains.get(row[0].partition(".")[0], 0):
            scores[number] = quality * DOMAIN + scores[number] / NAME
    return scores


def _similar_words(word: str, vocabulary: set[str]) -> dict[str, float]:
    similar = {}
    if len(word) >= 3 and not word.isdigit():
        may_be_compound = word not in vocabulary
        for other in vocabulary:
            is_part = len(word) >= 5 and word in other  # lampe in Küchenlampe; no ring in string
            has_part = may_be_compound and len(other) >= 4 and other in word
            if other.startswith(word):
                similar[other] = PREFIX
            elif is_part or has_part:
                similar[other] = PART
        if not similar:
            candidates = [other for other in vocabulary if other[0] == word[0]]
            similar = dict.fromkeys(get_close_matches(word, candidates, cutoff=0.78), TYPO)
    similar[word] = EXACT
    return dict(sorted(similar.items(), key=lambda pair: pair[1]))  # so the best comes last
