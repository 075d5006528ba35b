"""Makes each passage's vector. Words are weighed by their rarity on the site, so this comes last."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import count, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagefront.search.meaning import UNIT, typed_words, word_weight
from pagefront.search.token_vectors import DIMENSIONS, token_vectors

# Of the body, of the title with the headings, and of the path, which often names the product.
_SHARES = (1.0, 0.5, 0.5)
# On a large site, whole vectors would be most of a cold start's download. They are shortened to fit this,
# down to a length that still ranks nearly as well.
_BUDGET_BYTES, _MIN_DIMENSIONS = 8_000_000, 96
_BATCH = 2000  # Passages. Each step then takes long enough for another thread to run meanwhile.
_THREADS = 2
_WORD_BATCH = 2000
_MAX_WAITING = 5000  # Pages whose words are not numbered yet. Theirs take about 10 MB more until then.

_Vectors = NDArray[np.float32]


class PageWords(NamedTuple):
    """The words of a page's passages. Unlike their vectors, these depend on no other page."""

    distinct: str  # In lower case and joined by spaces. One that is typed in two ways is here twice.
    words: bytes  # The page's different parts end to end, each word as its position among the distinct ones.
    ends: list[int]  # Of each of those parts.
    parts: list[int]  # For each passage, which of them are its body, headings and path.


def page_words(passages: Iterable[tuple[str, str, str]]) -> PageWords:
    """Takes the texts of each passage's three parts."""
    numbers: dict[bytes, int] = defaultdict(count().__next__)
    texts: dict[str, int] = defaultdict(count().__next__)  # Passages share their path, and often headings.
    parts = [texts[part] for passage in passages for part in passage]
    words, ends = array("I"), []
    for text in texts:
        words.extend(map(numbers.__getitem__, typed_words(text)))
        ends.append(len(words))
    return PageWords(b" ".join(numbers).lower().decode(), words.tobytes(), ends, parts)


class PassageVectors:
    """Gathers the whole site's words, in the same form as PageWords has a page's."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        self._words, self._ends, self._parts = array("I"), array("I", [0]), array("I")
        self._waiting: list[PageWords] = []
        self._rows = 0
        # Each word's tokens. A build may put in those of the last one, since finding them is slow.
        self.tokens: dict[str, list[int]] = {}
        self._word_vectors: _Vectors = np.zeros((0, 0), np.float32)

    def add(self, page: PageWords) -> int:
        """Returns the row of the page's first passage."""
        if len(self._waiting) == _MAX_WAITING:
            self._number_words()
        self._waiting.append(page)
        row, self._rows = self._rows, self._rows + len(page.parts) // len(_SHARES)
        return row

    def look_up_words(self) -> None:
        """Does all that needs no rarity, so that it can run while the index is saved. `write` comes next."""
        self._number_words()
        self.tokens = {word: self.tokens.get(word) or token_vectors().tokens(word) for word in self._numbers}
        if not self._words:
            return
        size = min(max(_BUDGET_BYTES // self._rows, _MIN_DIMENSIONS), DIMENSIONS)
        table = np.frombuffer(token_vectors().table, "<f2").reshape(-1, DIMENSIONS)[:, :size]
        tokens = list(self.tokens.values())
        self._word_vectors = np.zeros((len(tokens), size), np.float32)
        for first in range(0, len(tokens), _WORD_BATCH):
            batch = slice(first, first + _WORD_BATCH)
            rows = self._word_vectors[batch]
            # Each column has every word's token at one position, or -1 past the word's end.
            for column in np.array(list(zip_longest(*tokens[batch], fillvalue=-1))):
                rows[column >= 0] += table[column[column >= 0]]

    def write(self, path: Path, rarity: Callable[[str], float]) -> int:
        """Returns the number of dimensions, or 0 if no passage has a word and nothing was written."""
        if not self._words:
            return 0
        weights = [word_weight(rarity(word)) for word in self._numbers]
        self._word_vectors *= np.array(weights, np.float32)[:, None]
        size: int = self._word_vectors.shape[1]
        total = np.zeros((1, size), np.float32)
        with path.open("wb") as file, ThreadPoolExecutor(_THREADS) as threads:
            for rows in threads.map(self._passage_vectors, range(0, self._rows, _BATCH)):
                total += rows.sum(0)
                file.write(_stored(rows))
            file.write(_stored(_unit(total)))
        return size

    def _number_words(self) -> None:
        for page in self._waiting:
            first_part, first_word = len(self._ends) - 1, len(self._words)
            numbers = np.fromiter(map(self._numbers.__getitem__, page.distinct.split()), np.uint32)
            self._words.frombytes(numbers.take(np.frombuffer(page.words, np.uint32)).tobytes())
            self._ends.extend([first_word + end for end in page.ends])
            self._parts.extend([first_part + part for part in page.parts])
        self._waiting.clear()

    def _passage_vectors(self, first: int) -> _Vectors:
        """Returns those of the batch that starts at this row."""
        parts = len(_SHARES)
        used, order = np.unique(self._parts[first * parts : (first + _BATCH) * parts], return_inverse=True)
        units = _unit(self._sums(used))[order.reshape(-1, parts)]
        return _unit((units * np.array(_SHARES, np.float32)[:, None]).sum(1))

    def _sums(self, parts: NDArray[np.integer]) -> _Vectors:
        """Adds up each part's words: every first word at once, then every second, and so on."""
        words, ends = np.asarray(self._words), np.asarray(self._ends)
        lengths = (ends[parts + 1] - ends[parts]).astype(int)
        longest_first = np.argsort(-lengths)
        starts = ends[parts[longest_first]]
        sums = np.zeros((len(parts), self._word_vectors.shape[1]), np.float32)
        for position in range(lengths.max()):
            unfinished = np.count_nonzero(lengths > position)
            sums[:unfinished] += self._word_vectors.take(words.take(starts[:unfinished] + position), 0)
        return sums.take(np.argsort(longest_first), 0)


def _stored(units: _Vectors) -> bytes:
    return np.rint(units * UNIT).astype(np.int8).tobytes()


def _unit(rows: _Vectors) -> _Vectors:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    units: _Vectors = rows / lengths.clip(min=np.finfo(np.float32).tiny)  # A part may have no word.
    return units
