"""Reads the search index. Only this module and writer.py know tantivy, the engine that does the matching."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from tantivy import DocAddress, FieldType, Index, Occur, Query

from pagefront.search.records import SUPERSEDED, Scope, Shown
from pagefront.search.statistics import rarity

# A heading's terms are in the body too. This is what they count for on top.
HEADING_BOOST = 0.3
# Passages asked of tantivy. The fewer, the more weak matches it can skip.
_MIN_PASSAGES = 50
_PASSAGES_PER_HIT = 5
_MAX_ROUNDS = 4  # Each costs as much as a search.
# Up to this many pages, it is quicker to list a range's passages than to test each match against it.
_NARROW_RANGE = 4000
_MAX_STEPS_BACK = 10  # To the start of a section. Each reads a stored passage, and few sections have more.
_COMPLETIONS = 3  # As auth stands for authentication, authorization and author.
# tantivy can scale a score only by log2(2 + x), for an x from 0 to the largest 32-bit float.
_LIGHTEST, _HEAVIEST = 0.1, 10.0
_CACHED_TERMS, _CACHED_PASSAGES = 8000, 2000
_ANY_PAGE = Scope()
_read_json = json.JSONDecoder().raw_decode  # Half the time of `loads`, which looks for spaces around it.

PassageId = tuple[int, int]  # A segment of the index, and a document in it.


class Match(NamedTuple):
    """A passage that has some of the query's terms, with its BM25 score and what ranking needs to know."""

    score: float
    passage: PassageId
    page: int
    group: int
    weight: float  # The page's. It is not part of the score.
    vector_row: int


class Engine:
    """The index of one release. `facts` are what its writer said of it."""

    def __init__(self, folder: Path, facts: Mapping[str, Any]) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")  # The default polls the folder from a thread.
        self._schema = index.schema
        self._searcher = index.searcher()
        self._facts = facts  # Format 1 has only "passages".
        self._total = sum(facts["passages"].values())
        # A query asks for these several times, and its other phrasings for many of the same.
        self.frequency = lru_cache(_CACHED_TERMS)(self._searcher.doc_freq)
        self.shown = lru_cache(_CACHED_PASSAGES)(self._read_shown)

    def completions(self, prefix: str) -> list[str]:
        return [term for term, _ in self._searcher.terms_with_prefix("body", prefix, limit=_COMPLETIONS)]

    def matches(
        self, weights: Mapping[str, float], limit: int, scope: Scope, *, superseded: bool, brief: bool = False
    ) -> list[Match]:
        """Returns the best passages, from `limit` groups of pages or more if that many match.

        Each term counts by its weight, in place of BM25's rarity. The pages are all superseded, or none is.
        A `brief` search asks for half as many passages, and only once.
        """
        matching = self._any_of(weights)
        filters = [(Occur.Must, Query.const_score_query(query, 0)) for query in self._filters(scope)]
        if self._facts.get("superseded"):
            having = Query.const_score_query(self._labelled(SUPERSEDED), 0)
            filters.append((Occur.Must if superseded else Occur.MustNot, having))
        wanted = max(_MIN_PASSAGES, _PASSAGES_PER_HIT * limit) // (2 if brief else 1)
        found: list[Match] = []
        for _ in range(_MAX_ROUNDS):
            # A bare union of terms is the one query for which tantivy can skip weak matches.
            query = Query.boolean_query([(Occur.Must, matching), *filters]) if filters else matching
            found += (best := self._best(query, wanted))
            if brief or len(best) < wanted or len({match.group for match in found}) >= limit:
                break
            # A few long pages filled the list, so look again without them.
            filters += [(Occur.MustNot, self._passages_of(page)) for page in {match.page for match in best}]
        return found

    def _read_shown(self, passage: PassageId) -> Shown:
        return Shown(*_read_json(self._searcher.doc(DocAddress(*passage))["passage"][0].decode())[0])

    def first_passages(self, page: int, count: int, scope: Scope = _ANY_PAGE) -> list[PassageId]:
        """Returns a page's opening passages. tantivy ranks equal scores in the order of writing."""
        parts = [(Occur.Must, part) for part in (self._passages_of(page), *self._filters(scope))]
        query = Query.const_score_query(Query.boolean_query(parts), 1)
        hits = self._searcher.search(query, count, count=False).hits
        return [(address.segment_ord, address.doc) for _, address in hits]

    def any_has_all(self, terms: Iterable[str], scope: Scope) -> bool:
        """Whether one passage has all these terms."""
        having = [Query.term_query(self._schema, "body", term, "basic") for term in terms]
        query = Query.boolean_query([(Occur.Must, part) for part in (*having, *self._filters(scope))])
        return bool(having and self._searcher.search(query, 1, count=False).hits)

    def group_of(self, passage: PassageId) -> int:
        return int(self._searcher.fast_field_values("group", [DocAddress(*passage)])[0] or 0)

    def start_of_section(self, passage: PassageId, page: int) -> PassageId:
        """Returns the first passage of this one's section. tantivy numbers them in the order of writing."""
        (segment, last), section = passage, self.shown(passage).section
        for number in reversed(range(max(0, last - _MAX_STEPS_BACK), last)):
            if self._searcher.fast_field_values("number", [DocAddress(segment, number)]) != [page]:
                break
            if self.shown((segment, number)).section != section:
                break
            passage = segment, number
        return passage

    def _any_of(self, weights: Mapping[str, float]) -> Query:
        # tantivy multiplies a term's score by its rarity, which the boost cancels.
        boosts = {term: weights[term] / rarity(self.frequency("body", term), self._total) for term in weights}
        terms = (
            Query.boost_query(Query.term_query(self._schema, name, term, "freq"), boost * share)
            for name, share in (("body", 1.0), ("heading", HEADING_BOOST))
            for term, boost in boosts.items()
            if self.frequency(name, term)
        )
        return Query.boolean_query([(Occur.Should, term) for term in terms])

    def _best(self, query: Query, wanted: int) -> list[Match]:
        # Where many pages are weighted, tantivy weighs as it searches, or they would crowd out the rest.
        pull = "pull" if self._facts.get("crowded") else None
        hits = self._searcher.search(query, wanted, count=False, weight_by_field=pull).hits
        addresses = [address for _, address in hits]

        def values(name: str, *, is_there: object = True, otherwise: int = 0) -> list[Any]:
            return self._searcher.fast_field_values(name, addresses) if is_there else [otherwise] * len(hits)

        weights = values("weight", is_there=self._facts.get("weighted"), otherwise=1)
        rows = values("row", is_there=self._facts.get("dimensions"))
        scores = [
            score / _scale(weight) if pull else score
            for (score, _), weight in zip(hits, weights, strict=True)
        ]
        passages = [(address.segment_ord, address.doc) for address in addresses]
        return list(map(Match, scores, passages, values("number"), values("group"), weights, rows))

    def _filters(self, scope: Scope) -> list[Query]:
        filters = [self._labelled(label) for label in scope.labels]
        if scope.before is not None:
            filters.append(self._range("number", range(scope.before)))
        if scope.id_ranks is not None:
            filters.append(self._range("id_rank", range(*scope.id_ranks)))
        return filters

    def _labelled(self, label: str) -> Query:
        return Query.term_query(self._schema, "tag", label, "basic")

    def _passages_of(self, page: int) -> Query:
        return self._range("number", range(page, page + 1))

    def _range(self, name: str, allowed: range) -> Query:
        if not allowed:
            return Query.empty_query()
        narrow = len(allowed) <= _NARROW_RANGE
        return Query.range_query(
            self._schema, name, FieldType.Integer, allowed[0], allowed[-1], use_inverted_index=narrow
        )


def pull_for(weight: float) -> float:
    """Inverts tantivy's log2(2 + x) boost: returns the x that scales a page's scores by its weight."""
    return math.exp2(_scale(weight)) - 2


def _scale(weight: float) -> float:
    return min(max(weight, _LIGHTEST), _HEAVIEST) / _LIGHTEST
