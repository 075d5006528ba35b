"""Matches a collection's items to the words of a query."""

import math
from functools import lru_cache, reduce
from operator import and_, or_

from pagefront.release.collection_index import ALL_TERMS, NAME_TERMS, CollectionIndex
from pagefront.release.offers import Collection
from pagefront.search.analyser import Analyser
from pagefront.search.question_words import question_words

_MAX_WORDS = 16  # Each is a look-up, and a query is seldom a third as long.
_RANKING_WORDS = 7  # Each may double the number of tiers.


def rank(
    index: CollectionIndex, collection: Collection, query: str, language: str, passing: int
) -> list[int]:
    """The matching items among those passing, as sets from the best to the worst."""
    words = _words(query, language)

    def having(field: str) -> dict[str, int]:
        return {
            word: reduce(or_, (index.having(collection, field, term) for term in terms))
            for word, terms in words.items()
        }

    anywhere = having(ALL_TERMS)
    if words and (complete := reduce(and_, anywhere.values(), passing)):
        named = reduce(and_, having(NAME_TERMS).values(), complete)
        return [named, complete ^ named]
    # No other error is an answer to "error 999", so a number must match.
    passing = reduce(and_, (items for word, items in anywhere.items() if word.isdigit()), passing)
    rarest = sorted((items for items in anywhere.values() if items & passing), key=int.bit_count)
    tiers = [(0.0, passing)]
    for items in rarest[:_RANKING_WORDS]:
        rarity = math.log(1 + collection.items / items.bit_count())
        split = [(score + rarity, tier & items) for score, tier in tiers]
        split += [(score, tier ^ inside) for (score, tier), (_, inside) in zip(tiers, split, strict=True)]
        tiers = [(score, tier) for score, tier in split if tier]
    return [tier for score, tier in sorted(tiers, key=lambda pair: -pair[0]) if score]


def _words(query: str, language: str) -> dict[str, list[str]]:
    """Each word with the terms that stand for it."""
    terms = _analyser(language).terms(query)
    whole = [term for term in terms if term.kind in ("word", "exact")] or terms
    asking = question_words(language)
    words: dict[str, list[str]] = {}
    for term in [term for term in whole if term.source not in asking] or whole:
        if len(words) < _MAX_WORDS and term.text not in words.setdefault(term.source, []):
            words[term.source].append(term.text)
    return words


@lru_cache(maxsize=2)
def _analyser(language: str) -> Analyser:
    return Analyser(language, language)
