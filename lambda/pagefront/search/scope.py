"""Which pages to look at, in terms that both the catalog and the search index can apply quickly."""

from typing import NamedTuple


class Scope(NamedTuple):
    """The pages that a call's filters leave. By default, all."""

    before: int | None = None  # Pages are numbered newest first, so `since` is an upper bound.
    id_ranks: tuple[int, int] | None = None  # An id prefix is a range in id order, end excluded.
    labels: tuple[str, ...] = ()  # A page must have them all.
    languages: tuple[str, ...] | None = None


def label(kind: str, value: str) -> str:
    """What a page is filed under. A tag is one line of text, so no other kind can be mistaken for one."""
    return value.casefold() if kind == "tag" else f"{kind}\n{value.casefold()}"


# Of a page that a preferred version also has.
SUPERSEDED = label("superseded", "")
