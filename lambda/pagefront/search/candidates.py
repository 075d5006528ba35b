"""The first stage: asks the engine for the passages that have the query's terms, and sorts them by page."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tantivy import DocAddress, FieldType, Index, Occur, Query

from pagefront.search.query import Weighted
from pagefront.search.records import Shown, engine_scale
from pagefront.search.scope import SUPERSEDED, Scope

# A heading's terms are in the body too. This is what they count for on top.
HEADING_BOOST = 0.3
# Passages asked of the engine. The fewer, the more weak matches it can skip.
_MIN_PASSAGES = 50
_PASSAGES_PER_HIT = 5
_MAX_ROUNDS = 4  # Each costs as much as a search.
# Up to this many pages, it is quicker to list a range's passages than to test each match against it.
_NARROW_RANGE = 4000
_OPENING_PASSAGES = 2  # A longer opening is no greeting.
_MAX_STEPS_BACK = 10  # To the start of a section. Each reads a stored passage, and few sections have more.
_COMPLETIONS = 3  # As auth stands for authentication, authorization and author.


class Match(NamedTuple):
    """A passage that has some of the query's terms."""

    score: float
    address: DocAddress
    row: int  # Of its vector.


@dataclass
class Candidate:
    """A page, with its matching passages, the best first. The later stages set the rest."""

    page: int
    group: int
    weight: float
    matches: list[Match] = field(default_factory=list)
    language: str = ""
    score: float = 0.0
    shown: DocAddress | None = None  # None for its first passage.


class Engine:
    """All that knows the query language and the fields of tantivy, which does the matching."""

    def __init__(self, folder: Path, facts: Mapping[str, Any]) -> None:
        index = Index.open(str(folder))
        index.config_reader("manual")  # The default polls the folder from a thread.
        self._schema = index.schema
        self._searcher = index.searcher()
        self._facts = facts  # Format 1 has none of those that are read here.
        self.frequency = self._searcher.doc_freq

    def completions(self, prefix: str) -> list[str]:
        return [term for term, _ in self._searcher.terms_with_prefix("body", prefix, limit=_COMPLETIONS)]

    def candidates(
        self, terms: list[Weighted], limit: int, scope: Scope, *, superseded: bool
    ) -> list[Candidate]:
        """At least `limit` pages, if that many match. They are all superseded, or none is."""
        matching = Query.boolean_query(
            [
                (
                    Occur.Should,
                    Query.boost_query(Query.term_query(self._schema, name, term, "freq"), boost * share),
                )
                for name, share in (("body", 1.0), ("heading", HEADING_BOOST))
                for term, _, boost in terms
            ]
        )
        filters = [(Occur.Must, Query.const_score_query(query, 0)) for query in self._filters(scope)]
        if self._facts.get("superseded"):
            having = Query.const_score_query(self._labelled(SUPERSEDED), 0)
            filters.append((Occur.Must if superseded else Occur.MustNot, having))
        wanted = max(_MIN_PASSAGES, _PASSAGES_PER_HIT * limit)
        pull = "pull" if self._facts.get("crowded") else None
        pages: dict[int, Candidate] = {}
        for _ in range(_MAX_ROUNDS):
            # A bare union of terms is the one query for which the engine can skip weak matches.
            query = Query.boolean_query([(Occur.Must, matching), *filters]) if filters else matching
            hits = self._searcher.search(query, wanted, count=False, weight_by_field=pull).hits
            before = set(pages)
            self._collect(hits, pages, is_pulled=bool(pull))
            if len(hits) < wanted or len({page.group for page in pages.values()}) >= limit:
                break
            # A few long pages filled the list, so look again without them.
            filters += [(Occur.MustNot, self._passages_of(page)) for page in pages.keys() - before]
        return list(pages.values())

    def shown(self, candidate: Candidate, is_named: Callable[[str], bool], *, skip_opening: bool) -> Shown:
        """A section whose heading `is_named` is shown from its start, where its definition is.

        With `skip_opening`, a page that is shown from its start is shown from its first heading.
        """
        if candidate.shown:
            best = self._stored(candidate.shown)
            return (
                self._start_of_section(candidate, best) if best.section and is_named(best.heading) else best
            )
        # Equal scores rank in the order of writing.
        wanted = _OPENING_PASSAGES + 1 if skip_opening else 1
        hits = self._searcher.search(self._passages_of(candidate.page), wanted, count=False).hits
        first = [self._stored(address) for _, address in hits]
        return next((shown for shown in first if shown.section), first[0])

    def _start_of_section(self, candidate: Candidate, shown: Shown) -> Shown:
        """A page's passages are stored in order, one after another."""
        assert candidate.shown
        segment, last = candidate.shown.segment_ord, candidate.shown.doc
        for number in reversed(range(max(0, last - _MAX_STEPS_BACK), last)):
            address = DocAddress(segment, number)
            if self._searcher.fast_field_values("number", [address]) != [candidate.page]:
                break
            if (earlier := self._stored(address)).section != shown.section:
                break
            shown = earlier
        return shown

    def _stored(self, address: DocAddress) -> Shown:
        return Shown(*json.loads(self._searcher.doc(address)["passage"][0]))

    def _collect(
        self, hits: list[tuple[float, DocAddress]], pages: dict[int, Candidate], *, is_pulled: bool
    ) -> None:
        addresses = [address for _, address in hits]

        def values(name: str, *, is_there: object = True, otherwise: int = 0) -> list[Any]:
            return self._searcher.fast_field_values(name, addresses) if is_there else [otherwise] * len(hits)

        rows = values("row", is_there=self._facts.get("dimensions"))
        weights = values("weight", is_there=self._facts.get("weighted"), otherwise=1)
        for (score, address), number, group, row, weight in zip(
            hits, values("number"), values("group"), rows, weights, strict=True
        ):
            if number not in pages:
                pages[number] = Candidate(number, group, weight)
            pages[number].matches.append(
                Match(score / engine_scale(weight) if is_pulled else score, address, row)
            )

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
