"""Writes the search index: one document and one vector for each passage."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from msgspec import json

from pagefront.search.engine import pull_for
from pagefront.search.meaning import NO_ROW, VECTORS_FILE
from pagefront.search.passage_vectors import PageWords, PassageVectors, page_words
from pagefront.search.records import SUPERSEDED, PageKeys, PassageTerms, Shown
from pagefront.search.statistics import Statistics

_HEAP_BYTES = 300_000_000  # Used only as needed. It holds the largest site, so no segments need merging.
_BALLAST_TERMS = 1_000_000  # In one document.
# Weighing while it searches keeps the engine from skipping weak matches. With under this share of
# passages weighted, they cannot crowd out the rest, and weighing the candidates is enough.
_CROWD = 0.02


class PreparedPage(NamedTuple):
    """A page's passages in the form that is quickest to add, which a build keeps for the next."""

    # Each one's language, terms, heading terms, definitions, what a hit shows, and whether it has a vector.
    passages: list[tuple[str, str, str, Sequence[str], bytes, bool]]
    words: PageWords


def prepare(passages: Sequence[tuple[PassageTerms, Shown]]) -> PreparedPage:
    prepared = []
    for (language, heading_terms, body_terms, words, definitions), shown in passages:
        terms = f"{heading_terms} {body_terms}"
        prepared.append((language, terms, heading_terms, definitions, json.encode(shown), bool(words)))
    return PreparedPage(prepared, page_words(entry.words for entry, _ in passages if entry.words))


class IndexWriter:
    def __init__(self, folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        # The analyser has already made the terms, and no query needs their positions.
        for name in ("body", "heading"):
            schema.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
        schema.add_text_field("tag", tokenizer_name="raw", index_option="basic")
        for name in ("number", "id_rank"):
            schema.add_integer_field(name, fast=True, indexed=True)
        for name in ("group", "row"):
            schema.add_integer_field(name, fast=True)
        for name in ("weight", "pull"):
            schema.add_float_field(name, fast=True)
        schema.add_bytes_field("passage", stored=True)
        folder.mkdir()
        self._folder = folder
        self._ballast_due = 0  # In terms.
        self._passages: Counter[str] = Counter()  # By language.
        self._weights: Counter[float] = Counter()
        self._has_superseded = False
        self.vectors = PassageVectors()
        self._index = tantivy.Index(schema.build(), path=str(folder))
        self._index.config_reader("manual")
        # One thread keeps the passages in order, so that equal scores rank alike in every build.
        self._writer = self._index.writer(_HEAP_BYTES, num_threads=1)

    def add(self, page: PageKeys, prepared: PreparedPage) -> None:
        rows, pull = count(self.vectors.add(prepared.words)), pull_for(page.weight)
        for language, terms, heading_terms, definitions, stored, has_vector in prepared.passages:
            document = tantivy.Document()
            document.add_text("body", terms)
            document.add_text("heading", heading_terms)
            for label in (*page.labels, *definitions):
                document.add_text("tag", label)
            document.add_integer("number", page.number)
            document.add_integer("id_rank", page.id_rank)
            document.add_integer("group", page.group)
            document.add_integer("row", next(rows) if has_vector else NO_ROW)
            document.add_float("weight", page.weight)
            document.add_float("pull", pull)
            document.add_bytes("passage", stored)
            self._writer.add_document(document)
            self._ballast_due += terms.count(" ")
            self._passages[language] += 1
        if prepared.passages:
            self._weights[page.weight] += len(prepared.passages)
            self._has_superseded |= SUPERSEDED in page.labels
        while self._ballast_due >= _BALLAST_TERMS:  # Now, while the engine's thread has time to spare.
            self._add_ballast()

    def finish(self, site_language: str) -> tuple[list[Path], dict[str, Any]]:
        """Returns the files that make up the index, and the facts that its reader needs."""
        if self._ballast_due:
            self._add_ballast()
        with ThreadPoolExecutor(1) as other_core:
            committed = other_core.submit(self._writer.commit)
            self.vectors.look_up_words()
            committed.result()
        self._writer.wait_merging_threads()
        self._index.reload()
        passages = dict(sorted(self._passages.items()))
        statistics = Statistics(passages, site_language, self._index.searcher().doc_freq)
        lighter = self._weights.total() - self._weights[max(self._weights, default=1)]
        facts = {
            "passages": passages,
            "dimensions": self.vectors.write(self._folder / VECTORS_FILE, statistics.english_rarity),
            "weighted": any(weight != 1 for weight in self._weights),
            "crowded": lighter > _CROWD * self._passages.total(),
            "superseded": self._has_superseded,
        }
        return sorted(path for path in self._folder.iterdir() if not path.name.startswith(".")), facts

    def close(self) -> None:
        """Stops the engine's threads, which would go on writing in a folder that is being deleted."""
        with suppress(RuntimeError):  # `finish` has stopped them already.
            self._writer.wait_merging_threads()

    def _add_ballast(self) -> None:
        """Doubles the average length with a term that no query has.

        The engine's BM25 is fixed at k1 = 1.2 and b = 0.75. This makes it score as with 0.75 and 0.6,
        so that having more of a query's words counts for more than repeating one, or being short.
        """
        terms = min(self._ballast_due, _BALLAST_TERMS)
        self._writer.add_document(tantivy.Document(body="_ " * terms))
        self._ballast_due -= terms
