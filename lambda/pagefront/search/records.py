"""What the index is given for each passage."""

import math
from typing import NamedTuple

# The engine can scale a score only by log2(2 + x), for an x from 0 to the largest 32-bit float.
_LIGHTEST, _HEAVIEST = 0.1, 10.0


class PageKeys(NamedTuple):
    """What a page is filtered, grouped and weighed by. Each of its passages carries them."""

    number: int
    id_rank: int
    group: int  # Pages that share one are a single hit, as translations and versions are.
    labels: list[str]
    weight: float


class Entry(NamedTuple):
    """What a passage is found by."""

    language: str
    heading_terms: str
    body_terms: str
    words: tuple[str, str, str] | None  # Of its body, its headings and its path, if it is to have a vector.


class Shown(NamedTuple):
    """What a hit shows: `opening`, then `length` bytes of the page's markdown from `start`, then `closing`.

    Format 1 has only the first three fields, and the whole text is in `opening`.
    """

    heading: str
    section: str
    opening: str
    closing: str = ""
    start: int = 0
    length: int = 0
    continues: int = 0  # 1 if the section goes on after it.
    checksum: int = 0


def engine_scale(weight: float) -> float:
    """What the engine multiplies the scores of a page of this weight by."""
    return min(max(weight, _LIGHTEST), _HEAVIEST) / _LIGHTEST


def engine_pull(weight: float) -> float:
    """The value that makes it do so."""
    return math.exp2(engine_scale(weight)) - 2
