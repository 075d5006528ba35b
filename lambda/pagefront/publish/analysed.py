"""A page with its search terms: the costly part of a build, and so the part that is cached."""

import re
from bisect import bisect_right
from itertools import pairwise
from typing import NamedTuple

from pagefront.content.document import Document, Heading
from pagefront.content.inline import searchable_text
from pagefront.content.languages import split_marker
from pagefront.content.links import without_navigation
from pagefront.content.passages import fits_a_passage, frame, passage_starts
from pagefront.search.analyser import Analyser
from pagefront.surfaces.article import MAX_RESULT_BYTES

# Enough to cut a long page at a block, without making its outline slow to read.
_MIN_CUT_DISTANCE = 400
_SHORT_PASSAGE = 400
_MAX_FOLLOWING = 6


class Passage(NamedTuple):
    start: int
    end: int
    heading: str
    section: str
    heading_terms: str
    body_terms: str
    opening: str  # What is shown before and after it.
    closing: str


class AnalysedPage(NamedTuple):
    text: str
    headings: list[Heading]
    cuts: list[int]
    passages: list[Passage]
    place_terms: str


def analyse(page: Document, analyser: Analyser) -> AnalysedPage:
    meta, text, headings = page.meta, page.text, page.headings
    starts = [heading.start for heading in headings]
    trails = [analyser.index_text(trail) for trail in (meta.title, *_trails(headings, meta.title))]
    bounds = [*passage_starts(text, headings, page.blocks), len(text)]
    passages: list[Passage] = []
    for number, (start, end) in enumerate(pairwise(bounds)):
        position = bisect_right(starts, start) - 1
        heading = headings[position] if position >= 0 else None
        body = text[start:end]
        if heading and heading.start == start:
            body = body.partition("\n")[2]  # The heading is among the heading terms.
            if not body.strip(" \n=-") and not _is_leaf(headings, position):
                continue
        if not passages:
            # With the title once more, so that a query for the page's subject gets its introduction.
            description = meta.description if meta.description != text.strip() else ""
            body = " ".join([meta.title, description, *meta.tags, body])
        if heading and position == 0 and heading.level == 1 and not text[: heading.start].strip():
            heading = None  # The page's own title needs no anchor.
        if end - start < _SHORT_PASSAGE:
            # A lead-in rarely holds the answer, so it is shown with what follows it in its section.
            following = headings[position + 1 : position + _MAX_FOLLOWING]
            limit = next((h.start for h in following if heading and h.level <= heading.level), len(text))
            ends = bounds[number + 1 : number + _MAX_FOLLOWING - 1]
            end = max([end, *(e for e in ends if e <= limit and fits_a_passage(text, start, e))])
        label = (heading.text, heading.anchor) if heading else (meta.title, "")
        passages.append(
            Passage(
                start,
                end,
                *label,
                trails[position + 1],
                analyser.index_text(searchable_text(without_navigation(body))),
                *frame(text, page.blocks, start, end),
            )
        )
    return AnalysedPage(text, headings, _cuts(page), passages, _place_terms(page.id, trails[0], analyser))


def _place_terms(page_id: str, title_terms: str, analyser: Analyser) -> str:
    """Folders often name the product, which its pages take for granted."""
    words = [word for word in re.findall(r"[^\W_]+", split_marker(page_id).bare_id) if not word.isdigit()]
    in_title = set(title_terms.split())
    return " ".join(
        t for t in dict.fromkeys(analyser.index_text(" ".join(words)).split()) if t not in in_title
    )


def _is_leaf(headings: list[Heading], position: int) -> bool:
    return position + 1 == len(headings) or headings[position + 1].level <= headings[position].level


def _trails(headings: list[Heading], title: str) -> list[str]:
    """For each heading: the title, the headings above it, and itself."""
    trails = []
    above: list[Heading] = []
    for heading in headings:
        above = [*(other for other in above if other.level < heading.level), heading]
        trails.append(" ".join(dict.fromkeys([title, *(other.text for other in above)])))
    return trails


def _cuts(page: Document) -> list[int]:
    # Links grow when they are made absolute, so a page well under the limit may still need cutting.
    if len(page.text.encode()) < MAX_RESULT_BYTES // 4:
        return []
    cuts = [0]
    for start, end in pairwise([*page.blocks.starts, len(page.text)]):
        if start > cuts[-1] and end - cuts[-1] >= _MIN_CUT_DISTANCE:
            cuts.append(start)
    return cuts
