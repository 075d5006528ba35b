"""Ranks what a search found: each query's pages by words, title, meaning and weight, then all as one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple, TypeVar

from pagefront.search.definitions import Tier
from pagefront.search.engine import Match, PassageId
from pagefront.search.meaning import Meaning, has_meaning
from pagefront.search.queries.query import Query

# A page with a second good passage is more likely to be about the query.
SECOND_PASSAGE_SHARE = 0.1
# A page in another language than the query's most likely shares only a name with it.
OTHER_LANGUAGE_SHARE = 0.6
# A query names a page or a section if it is this much of its title. A page then gains up to this share.
NAMED = 0.5
_TITLE_BOOST = 0.3
_TITLES_COMPARED = 10  # Each is read from the catalog and analysed.
# What a cosine of 1 adds, where the best page's words are worth 1. Past 1, near misses overtake exact words.
_MEANING_SHARE = 0.9

# An item scores 1 / (this + its rank) in each ranking. So small a number lets each query's best through.
_RANK_OFFSET = 2

_Item = TypeVar("_Item")


Place = tuple[int, PassageId]  # A page, and a passage of it.


@dataclass(slots=True)
class Candidate:
    """A page that one query matches."""

    page: int
    group: int
    weight: float
    language: str
    matches: list[Match] = field(default_factory=list)  # The best by words first.
    score: float = 0.0
    passages: dict[PassageId, float] = field(default_factory=dict)  # Their scores, comparable across pages.
    is_named: bool = False  # Whether the query is its title.
    definition: PassageId | None = None  # Of the name that the query is.
    tier: Tier = Tier.NONE


def score_by_words(candidate: Candidate, query: Query) -> float:
    matches = candidate.matches
    score = matches[0].score + (matches[1].score * SECOND_PASSAGE_SHARE if len(matches) > 1 else 0)
    return score * _language_share(candidate, query)


def rerank(
    candidates: list[Candidate], query: Query, meaning: Meaning | None, title_of: Callable[[int], str]
) -> list[Candidate]:
    """Adds to each candidate's score by words, scores its passages, and returns the best page first."""
    if not candidates:
        return []
    for candidate in _ranked(candidates)[:_TITLES_COMPARED]:
        if (share := query.title_share(candidate.language, title_of(candidate.page))) >= NAMED:
            candidate.score *= 1 + _TITLE_BOOST * share
            candidate.is_named = True
    rows = [match.vector_row for candidate in candidates for match in candidate.matches]
    cosines: Iterator[float] = repeat(0)
    if meaning and has_meaning(query.language) and not query.is_identifier:
        cosines = iter(meaning.cosines(query.corrected(), query.word_rarity, rows))
    best_page = max(candidate.score for candidate in candidates)
    best_passage = max(candidate.matches[0].score for candidate in candidates) or 1
    for candidate in candidates:
        scale, best_gain = _language_share(candidate, query) / best_passage, 0.0
        for match, cosine in zip(candidate.matches, cosines, strict=False):
            gain = _MEANING_SHARE * cosine if cosine > 0 else 0
            candidate.passages[match.passage] = (match.score * scale + gain) * candidate.weight
            best_gain = max(best_gain, gain)
        candidate.score += best_page * best_gain
        # A word such as "install" may be defined in passing, and be the subject of another page.
        if candidate.is_named and query.name.isalpha() and query.definitions:
            candidate.tier = max(candidate.tier, Tier.MEMBER)
    return _ranked(candidates)


def _language_share(candidate: Candidate, query: Query) -> float:
    return 1 if candidate.language == query.language else OTHER_LANGUAGE_SHARE


def _ranked(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (-each.tier, -each.score * each.weight, each.page))


class Ranking(NamedTuple):
    """What one query found, the best first."""

    pages: dict[int, int]  # By group, since a page's versions and translations are one hit.
    passages: list[Place]
    is_exact: bool = False  # Whether its first passage is the very thing that the query names.


def merge(rankings: Sequence[Ranking], limit: int) -> tuple[list[Place], list[Place]]:
    """Returns the best passage of each of the best pages, and then those pages' other passages."""
    page_of: dict[int, int] = {}
    for ranking in reversed(rankings):
        page_of |= ranking.pages
    pages = [page_of[group] for group in _fused([ranking.pages for ranking in rankings])]
    passages = _fused([ranking.passages for ranking in rankings])
    if rankings[0].is_exact:
        exact = rankings[0].passages[0]
        pages, passages = list(dict.fromkeys([exact[0], *pages])), list(dict.fromkeys([exact, *passages]))
    best: dict[int, Place | None] = dict.fromkeys(pages[:limit])
    others = []
    for place in passages:
        if best.get(page := place[0]):
            others.append(place)
        elif page in best:
            best[page] = place
    return [place for place in best.values() if place], others


def _fused(rankings: Sequence[Iterable[_Item]]) -> list[_Item]:
    """Reciprocal rank fusion. Of equal items, the earlier query's comes first."""
    if len(rankings) == 1:
        return list(rankings[0])
    scores: dict[_Item, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, 1):
            scores[item] += 1 / (_RANK_OFFSET + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)
