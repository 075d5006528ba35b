"""Cuts a page into passages, each with what it is found by."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from pagefront.content.document import Document, Heading
from pagefront.content.text.inline import searchable_text
from pagefront.content.text.links import without_navigation
from pagefront.content.text.passages import Frames, fits_a_passage, lead_in_start, passage_starts
from pagefront.render.page_text import MAX_RESULT_BYTES
from pagefront.search import definitions
from pagefront.search.analyser import Analyser
from pagefront.search.meaning import has_meaning, words_of

# Enough to cut a long page at a block, without making its outline slow to read.
_MIN_CUT_DISTANCE = 400
# A passage this short rarely holds an answer, so it is shown with as much of its section as fits.
_SHORT_PASSAGE = 400
# And a lead-in of a few sentences is shown with the start of its first subsection, even if that does not fit.
_LEAD_IN = 700
_MAX_FOLLOWING = 4  # Pieces that may be added to a short passage. This keeps a page of tiny sections linear.
_MAX_UNDER = 150  # Characters of the headings above a passage that are shown with it.
# A section inherits the terms of the title and of the headings above it. Together, a page's sections inherit
# at most this many characters, and this many times the page's size. Only long headings over many tiny
# subsections come near that, and unbounded they take a thousand times their size.
_INHERITED_FREELY, _INHERITED_TIMES = 50_000, 8
# Generators number the anchors of a name's overloads and implementations, which follow its definition.
_NUMBERED_ANCHOR = re.compile(r"-\d\w?$")


class Passage(NamedTuple):
    """A stretch of a page that search can find and show."""

    start: int
    end: int
    heading: str
    section: str
    opening: str  # What is shown before and after it.
    closing: str
    continues: bool  # Whether its section goes on after it.
    heading_terms: str
    body_terms: str
    heading_words: str  # For its vector.
    searchable: str  # Its body without markup, also for its vector.
    under: str  # The headings above its own.
    is_mid_section: bool
    definitions: list[str]  # The labels of the names that it defines.


def passages_of(page: Document, analyser: Analyser) -> list[Passage]:
    meta, text, headings = page.meta, page.text, page.headings
    ends = section_ends(headings, len(text))
    words = words_of if has_meaning(meta.language) else lambda _: ""
    term_trails = list(_trails(page, analyser.index_text))
    word_trails = list(_trails(page, words))
    outline = list(_with_ancestors(headings))
    title_names = definitions.title_definitions(meta.title, page.id)
    heading_names = _heading_definitions(outline, title_names)
    pieces, frames = list(_pieces(page)), Frames(text, page.blocks)
    passages = []
    for number, (start, own_end, position, body, _) in enumerate(pieces):
        # The page's own title needs no anchor.
        is_top = position < 0 or (
            position == 0 and headings[0].level == 1 and not text[: headings[0].start].strip()
        )
        heading, section = (
            (meta.title, "") if is_top else (headings[position].text, headings[position].anchor)
        )
        section_end = len(text) if is_top else ends[position]
        following = pieces[number + 1 : number + 1 + _MAX_FOLLOWING]
        end = _shown_end(text, pieces[number], [piece for piece in following if piece.end <= section_end])
        is_mid_section = number > 0 and pieces[number - 1].heading == position
        names = definitions.row_definitions(text[start:own_end])
        start = pieces[number - 1].lead_in if is_mid_section else start  # It is shown with its lead-in.
        opening, closing = frames.around(start, end)
        opening = page.preface + opening if number else opening
        heading_terms, heading_words = term_trails[position + 1], word_trails[position + 1]
        if not is_mid_section:
            names |= title_names if is_top else heading_names[position]
        above = [] if is_top else [other.text for other in outline[position][:-1] if other.text != meta.title]
        passages.append(
            Passage(
                start, end, heading, section, opening, closing, end < section_end,
                heading_terms, analyser.index_text(body), heading_words, body,
                " › ".join(above)[-_MAX_UNDER:], is_mid_section, definitions.labels_for(names),
            )
        )  # fmt: skip
    return passages


class _Piece(NamedTuple):
    start: int
    end: int
    heading: int  # The position of the one that it is under, or -1.
    searchable: str
    lead_in: int  # The start of its last words if they lead on, as "Run this:" does. Else its end.


def _pieces(page: Document) -> Iterator[_Piece]:
    text, headings = page.text, page.headings
    starts = [heading.start for heading in headings]
    for start, end in pairwise([*passage_starts(text, headings, page.blocks), len(text)]):
        position = bisect_right(starts, start) - 1
        body = text[start:end]
        if position >= 0 and starts[position] == start:
            body = body.partition("\n")[2]  # The heading is among the heading terms.
            # One with only subsections is found through them. But a page may be shown from its first section,
            # and a name from its heading.
            is_first_section = position == 0 and start > 0
            is_kept = is_first_section or definitions.looks_like_code(headings[position].text)
            if not body.strip(" \n=-") and not _is_leaf(headings, position) and not is_kept:
                continue
        lead_in = lead_in_start(text, page.blocks, start, end)
        yield _Piece(start, end, position, searchable_text(without_navigation(body)), lead_in)


def _shown_end(text: str, piece: _Piece, following: list[_Piece]) -> int:
    """Returns where a piece ends as it is shown. `following` are the next pieces of its section."""
    ends, size = [piece.end], piece.end - piece.start
    if size < _SHORT_PASSAGE:
        ends += [later.end for later in following if fits_a_passage(text, piece.start, later.end)]
    later = following[0] if following else None
    if later and (piece.lead_in < piece.end or (size < _LEAD_IN and later.heading != piece.heading)):
        ends.append(later.lead_in if later.lead_in > later.start else later.end)  # Not up to another colon.
    return max(ends)


def section_ends(headings: list[Heading], length: int) -> list[int]:
    """Returns where each heading's section ends: at the next heading that is not below it."""
    ends, by_level = [], dict.fromkeys(range(1, 7), length)
    for heading in reversed(headings):
        ends.append(by_level[heading.level])
        by_level |= dict.fromkeys(range(heading.level, 7), heading.start)
    return ends[::-1]


def _is_leaf(headings: list[Heading], position: int) -> bool:
    return position + 1 == len(headings) or headings[position + 1].level <= headings[position].level


def _with_ancestors(headings: list[Heading]) -> Iterator[list[Heading]]:
    """Yields for each heading the headings above it, and last itself."""
    above: list[Heading] = []
    for heading in headings:
        yield (above := [*(other for other in above if other.level < heading.level), heading])


def _heading_definitions(
    outline: list[list[Heading]], title_names: dict[str, definitions.Tier]
) -> list[dict[str, definitions.Tier]]:
    """Returns the names that each heading defines."""
    names: dict[int, dict[str, definitions.Tier]] = {}  # By the heading's start.
    earlier: set[str] = set()
    for *above, heading in outline:
        owners = [*title_names, *(names[above[-1].start] if above else ())]
        simple = [owner for owner in owners if owner.isidentifier()]
        found = definitions.heading_definitions(heading.text, heading.anchor, simple)
        if _NUMBERED_ANCHOR.search(heading.anchor):
            found |= dict.fromkeys(earlier & found.keys(), definitions.Tier.LISTED)
        earlier |= found.keys()
        names[heading.start] = found
    return list(names.values())


def _trails(page: Document, terms_of: Callable[[str], str]) -> Iterator[str]:
    """Yields the title's terms. Then, for each heading: those, the terms of those above it, and its own."""
    title, headings, terms_of = page.meta.title, page.headings, cache(terms_of)
    allowance = (_INHERITED_FREELY + _INHERITED_TIMES * len(page.text)) // (len(headings) or 1)
    yield terms_of(title)
    for above in _with_ancestors(headings):
        *inherited, own = map(terms_of, dict.fromkeys([title, *(other.text for other in above)]))
        yield " ".join([*(_first_terms(terms, allowance // len(inherited)) for terms in inherited), own])


def _first_terms(terms: str, characters: int) -> str:
    return terms if len(terms) <= characters else terms[: characters + 1].rpartition(" ")[0]


def cuts_of(page: Document) -> list[int]:
    """Returns the places where a long page may be cut into parts."""
    # Links grow when they are made absolute, so a page well under the limit may still need cutting.
    if len(page.text.encode()) < MAX_RESULT_BYTES // 4:
        return []
    cuts = [0]
    for start, end in pairwise([*page.blocks.starts, len(page.text)]):
        if start > cuts[-1] and end - cuts[-1] >= _MIN_CUT_DISTANCE:
            cuts.append(start)
    return cuts
