"""Turns what a search found into its results: each page's best passage, and more while the budget lasts."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from pagefront.protocol.http import json_bytes
from pagefront.release.reader import Piece, Release
from pagefront.release.records import PageRecord
from pagefront.render import page_text
from pagefront.search.records import Hit, SearchOutcome, Shown

# The size that a reply is filled to. Five pages cost an agent about 2,700 tokens.
_BASE_BUDGET, _BUDGET_PER_PAGE = 2500, 1650
_FIELD_NAMES = 80  # About the bytes of JSON around a passage's values.
_ESCAPED = 1.03  # JSON escapes line breaks and quotes.
_FURTHER_PER_PAGE = 5  # Passages tried for each page of the limit. Each is read from the index.
_SHORTENED_PASSAGE = 200  # Enough to tell whether the page is worth opening.

Result = dict[str, Any]


def results_for(found: SearchOutcome, limit: int, release: Release) -> list[Result]:
    """Passages are chosen by their sizes before any is read, so that one round of reads fetches them all."""
    page_of = release.catalog.page
    further = _further(found, limit, page_of)
    hits = [*found.hits, *(hit for hit, _ in further)]
    pieces = [Piece(page_of(page).start + each.start, each.length, each.checksum) for page, each in hits]
    texts = dict(zip(hits, release.read_together(pieces), strict=True))
    results: list[Result] = []
    for hit in found.hits:
        page = page_of(hit.page)
        details = {"date": page.date, "version": page.version}
        details |= {"language": page.language} if len(release.manifest.languages) > 1 else {}
        own = [(other.shown, texts[other][:size]) for other, size in further if other.page == hit.page]
        shown = hit.shown if results else _at_own_anchor(hit.shown, found.defined, page, release)
        more = [_passage(page, *each) for each in _joined(own)]
        results.append(
            {
                "id": page.id,
                "title": page.title,
                **{name: value for name, value in details.items() if value},
                **_passage(page, shown, texts[hit]),
                **({"more": more} if more else {}),
            }
        )
    return results


def shorten(results: list[Result], excess: int) -> None:
    """Cuts `excess` bytes from the results: further passages first, then the last ones' text, then pages."""
    for result in reversed(results):
        if excess > 0 and "more" in result:
            excess -= len(json_bytes(result.pop("more")))
    for result in reversed(results):
        if excess > 0 and len(result["text"]) > _SHORTENED_PASSAGE:
            excess -= len(json_bytes(result))
            result |= {"text": result["text"][:_SHORTENED_PASSAGE] + "…", "continues": True}
            excess += len(json_bytes(result))
    while excess > 0:
        excess -= len(json_bytes(results.pop()))


def _further(found: SearchOutcome, limit: int, page_of: Callable[[int], PageRecord]) -> list[tuple[Hit, int]]:
    """Returns the further passages that fit, each with how many of its bytes no other passage shows."""

    def cost(hit: Hit, size: int) -> float:
        shown = hit.shown
        around = page_of(hit.page).url + shown.heading + 2 * shown.section + shown.under + shown.opening
        return _FIELD_NAMES + len(around.encode()) + size * _ESCAPED

    room = _BASE_BUDGET + _BUDGET_PER_PAGE * limit - sum(cost(hit, hit.shown.length) for hit in found.hits)
    room -= sum(len(page_of(page).id + page_of(page).title) for page, _ in found.hits)
    chosen = [(hit, hit.shown.length) for hit in found.hits]
    least = _FIELD_NAMES + min((len(page_of(page).url) for page, _ in found.hits), default=0)
    for hit in islice(found.further, _FURTHER_PER_PAGE * limit):
        if room < least:
            break
        # A short passage is shown with those that follow it, so two may overlap.
        start = hit.shown.start
        taken = [(other.shown.start, size) for other, size in chosen if other.page == hit.page]
        if any(first <= start < first + size for first, size in taken):
            continue
        size = min([hit.shown.length, *(first - start for first, _ in taken if first > start)])
        if (price := cost(hit, size)) <= room:
            room -= price
            chosen.append((hit, size))
    return chosen[len(found.hits) :]


def _joined(passages: list[tuple[Shown, bytes]]) -> list[tuple[Shown, bytes]]:
    """Puts one page's passages in its order, with neighbours in one section as one."""
    joined: list[tuple[Shown, bytes]] = []
    for shown, text in sorted(passages, key=lambda each: each[0].start):
        if len(text) < shown.length:
            shown = shown._replace(closing="", continues=1)
        last, before = joined[-1] if joined else (shown, b"")
        if before and last.start + len(before) == shown.start and last.section == shown.section:
            joined[-1] = last._replace(closing=shown.closing, continues=shown.continues), before + text
        else:
            joined.append((shown, text))
    return joined


def _at_own_anchor(shown: Shown, name: str, page: PageRecord, release: Release) -> Shown:
    """Cites a defined name at its own anchor, which a table's row or a term may have."""
    key = name.lower().strip("-")
    if not key or key in shown.heading.lower():
        return shown
    sections = (each for each in release.catalog.sections(page) if each.start < shown.start + shown.length)
    anchors = [anchor for each in sections if each.end > shown.start for anchor in each.other_anchors]
    own = [anchor for anchor in anchors if anchor.lower().endswith(key)]
    return shown._replace(section=min(own, key=len)) if own else shown


def _passage(page: PageRecord, shown: Shown, markdown: bytes) -> Result:
    return {
        "url": page_text.cite(page, shown.section),
        **({"under": shown.under} if shown.under else {}),
        "heading": shown.heading,
        "section": shown.section or ("" if shown.heading == page.title else shown.heading),
        **({"midSection": True} if shown.is_mid_section else {}),
        "text": shown.opening + markdown.decode().strip("\n").rstrip() + shown.closing,
        **({"continues": True} if shown.continues else {}),
    }
