"""How near a query's meaning is to a passage's. Each is a weighted sum of its words' vectors."""

import math
import re
from array import array
from collections.abc import Callable, Iterable
from itertools import repeat
from operator import mul
from pathlib import Path

from pagefront.search.token_vectors import mapped, token_vectors

# Beside the engine's files: one row of signed bytes for each passage, and last the direction of their mean.
VECTORS_FILE = "vectors"
NO_ROW = -1  # Of a passage that has no vector.
UNIT = 127  # The length of a row.
_QUERY_UNIT = 2**29  # The length of a query's vector.
_RAISED_BY = 128
_RAISED = bytes((byte + _RAISED_BY) % 256 for byte in range(256))  # Makes a signed byte an unsigned one.
_QUERY_WORDS = 32  # Further words cost time, and blur the sum.
# The parts of camelCase are words. Bare numbers are not: their tokens are single digits.
# The branches are for word, Word and WORD. They follow the first letter, which makes the search quicker.
_WORD = re.compile(rb"[A-Za-z](?:(?<=[a-z])[a-z]{0,23}+|[a-z]{1,24}+|[A-Z]{0,23}(?![a-z]))[0-9]{0,4}+")
# Python 3.11 lacks sumprod.
_dot: Callable[..., float] = getattr(math, "sumprod", lambda a, b: sum(map(mul, a, b)))


def has_meaning(language: str) -> bool:
    """Whether a language is ranked by meaning. The vectors are English, and in others gained nothing."""
    return language.partition("-")[0] == "en"


def words_of(text: str) -> str:
    """Returns the lower-case words, joined by spaces."""
    return b" ".join(typed_words(text)).lower().decode()


def typed_words(text: str) -> list[bytes]:
    """Returns the words in their own case. Bytes are quicker to search, and every word is ASCII."""
    return _WORD.findall(text.encode("ascii", "replace"))


def word_weight(rarity: float) -> float:
    """A token's vector is already longer the more it says, so the site's own statistics count gently."""
    return math.sqrt(rarity)


class Meaning:
    """The vectors of one release's passages."""

    def __init__(self, folder: Path, dimensions: int) -> None:
        self._dimensions = dimensions
        self._rows = mapped(folder / VECTORS_FILE)
        self._common = list(map(float, array("b", self._rows[-dimensions:])))

    def cosines(self, query: str, rarity: Callable[[str], float], rows: Iterable[int]) -> list[float]:
        """Returns the cosine between the query and the passage in each row."""
        whole = self._query_vector(query, rarity)
        size, excess = self._dimensions, _RAISED_BY * sum(whole)

        def cosine(row: int) -> float:
            raised = self._rows[row * size : (row + 1) * size].translate(_RAISED)
            return (_dot(whole, raised) - excess) / (_QUERY_UNIT * UNIT)

        return [cosine(row) if whole and row != NO_ROW else 0 for row in rows]

    def _query_vector(self, query: str, rarity: Callable[[str], float]) -> list[int]:
        """It is in whole numbers: those times unsigned bytes are several times as quick as floats."""
        model, weights, vectors = token_vectors(), [], []
        for word in words_of(query).split()[:_QUERY_WORDS]:
            tokens = model.tokens(word)
            weights += [word_weight(rarity(word))] * len(tokens)
            vectors += [model.vector(token, self._dimensions) for token in tokens]
        if not vectors:
            return []
        total = list(map(_dot, repeat(weights), zip(*vectors, strict=True)))
        # What all of a site's passages are about tells none from another.
        shared = _dot(total, self._common) / UNIT**2
        own = [value - shared * common for value, common in zip(total, self._common, strict=True)]
        scale = _QUERY_UNIT / (math.hypot(*own) or 1)
        return [int(value * scale) for value in own]
