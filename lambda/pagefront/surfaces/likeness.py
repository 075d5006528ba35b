"""How alike two names are, for suggestions."""

from itertools import pairwise

_COMPARED_CHARACTERS = 60  # The end of a name tells it from its neighbours.
_CONTAINED = 0.6  # A name inside another is offered, after those that differ by a slip.


def likeness(wanted: str, other: str) -> float:
    """From 0 to 1: the share of letter pairs that they have in common, which is far quicker than difflib."""
    pairs, other_pairs = _letter_pairs(wanted), _letter_pairs(other)
    shared = 2 * len(pairs & other_pairs) / (len(pairs) + len(other_pairs))
    return max(shared, _CONTAINED if len(wanted) > 2 and wanted in other else 0)


def _letter_pairs(name: str) -> set[tuple[str, str]]:
    return set(pairwise(f"/{name[-_COMPARED_CHARACTERS:]}/"))
