"""Finds and removes a site's frame: the lines that most of its pages repeat before and after their own text.

Each page gives fingerprints of its outermost paragraphs and lists. Those that most pages share are peeled
off from the outside in, so a line that an author repeats inside the text stays.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pagefront.content.document import Document
from pagefront.content.text.blocks import Blocks
from pagefront.content.text.decoding import one_line
from pagefront.content.text.links import MARK

MIN_PAGES = 10  # Fewer may be alike by chance.

_MAX_DEPTH = 16  # Paragraphs and lists from either end.
_OWN_LINK = re.compile(rf"(?<!!)\[((?>[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]\({MARK}([^{MARK}]*){MARK}\)")
_TARGET = re.compile(r"\]\([^)\n]*+\)")
# The time in a line such as "Generated at 19:47:30" changes while a site is being built.
_TIME = re.compile(r"\d\d:\d\d(?::\d\d)?")
_PUNCTUATION = re.compile(r"[^\w\0 ]+")
_LIST_ITEM = re.compile(r"[-*+] |\d+[.)] | ")
_TABLE_MARKS = re.compile(r"(?m)^\|[-| ]*|\|$")
_MAX_LINE = 200  # Characters. A longer paragraph is compared as it is, which is quicker.
_MAX_LABEL = 40  # Characters of a line such as "On this page".
_LINK_LIST_SHARE = 0.8
_CONTENTS = "links within the page"
_PASSABLE = "?"  # Opens the fingerprints of a table of contents, which need not be on every page.


class _Unit(NamedTuple):
    """A paragraph, heading or whole list near one end of a page."""

    start: int
    end: int
    prints: str  # Fingerprints, joined by commas.


class Edges:
    """The outermost paragraphs and lists of one page, from each end inwards."""

    def __init__(self, page: Document) -> None:
        self._page = page
        starts = page.blocks.starts
        items = [bool(_LIST_ITEM.match(page.text, start)) for start in starts]
        starts = [start for n, start in enumerate(starts) if not (n and items[n] and items[n - 1])]
        spans = list(pairwise([*starts, len(page.text)]))
        first, last = spans[:_MAX_DEPTH], spans[-_MAX_DEPTH:]
        self._pieces = {start: _pieces(page.text[start:end]) for start, end in {*first, *last}}
        self._sides = [list(self._units(first, 1)), list(self._units(last, -1))]

    def fingerprints(self) -> list[str]:
        """Returns a string for each end, which takes little memory while the whole site is compared."""
        return [" ".join(unit.prints for unit in side) for side in self._sides]

    def without(self, frame: Collection[str]) -> tuple[Document, list[str]]:
        """Returns the page without the frame, and the lines that went. A page is never left empty."""
        page, text = self._page, self._page.text
        before, after = (side[: _peeled([unit.prints for unit in side], frame)[0]] for side in self._sides)
        headings = {heading.start for heading in page.headings}
        if before and before[-1].start in headings and before[-1].end not in headings:
            before.pop()  # A heading that every page opens with, such as NAME, heads the page's own text.
        start, end = before[-1].end if before else 0, after[-1].start if after else len(text)
        if start >= end or not (before or after):
            return page, []
        blocks = Blocks()
        blocks.starts.extend(each - start for each in page.blocks.starts if start <= each < end)
        own = text[start:end].rstrip("\n") + "\n"
        blocks.code.extend((first - start, last - start) for first, last in page.blocks.code)
        kept = [
            each._replace(start=each.start - start) for each in page.headings if start <= each.start < end
        ]
        gone = (_TARGET.sub("]", text[unit.start : unit.end]) for unit in (*before, *after))
        lines = [one_line(_TABLE_MARKS.sub(" ", line), 80) for line in gone if re.search(r"\w", line)]
        return page._replace(text=own, headings=kept, blocks=blocks), lines

    def _units(self, spans: list[tuple[int, int]], direction: int) -> Iterator[_Unit]:
        text, headings = self._page.text, self._page.headings
        pieces = {start: self._pieces[start] for start, _ in spans}
        seen: Counter[str] = Counter()
        for start, end in spans[::direction]:
            if "```" in text[start:end]:
                return
            is_title = bool(headings) and headings[0].start == start
            is_label = end - start <= _MAX_LABEL and pieces.get(end) == [_CONTENTS] and not is_title
            # Each is numbered, so that a site's one line of links takes one such line from a page.
            seen.update(pieces[start])
            prints = (
                f"{zlib.crc32(f'{direction} {seen[each]} {each}'.encode()):x}" for each in pieces[start]
            )
            is_passable = is_label or pieces[start] == [_CONTENTS]
            yield _Unit(start, end, _PASSABLE * is_passable + ",".join(prints))


def find_frame(pages: Sequence[Sequence[str]]) -> set[str]:
    """Takes the fingerprints of distinct pages in one language, and returns those of their frame."""
    frame: set[str] = set()
    for side in zip(*pages, strict=True) if len(pages) >= MIN_PAGES else ():
        while True:
            counts = Counter(each for prints in side for each in _peeled(prints.split(), frame)[1])
            if not (shared := {each for each, count in counts.items() if count > len(pages) / 2}):
                break
            frame |= shared
    return frame


def _peeled(units: list[str], frame: Collection[str]) -> tuple[int, set[str]]:
    """Returns how many of the units are the frame's, and the fingerprints that stand in the way of more."""
    depth, others = 0, set()
    for position, unit in enumerate(units):
        unknown = {each for each in unit.removeprefix(_PASSABLE).split(",") if each not in frame}
        others |= unknown
        if not unknown:
            depth = position + 1
        elif not unit.startswith(_PASSABLE):
            break
    return depth, others


def _pieces(markdown: str) -> list[str]:
    """Returns what must be the same on other pages. The links in "Next: A, Up: B" need not be."""
    if len(markdown) > _MAX_LINE and MARK not in markdown:
        return [markdown.strip()]
    markdown = markdown[:20_000]
    parts = [markdown] if markdown.startswith("#") or MARK not in markdown else _OWN_LINK.split(markdown)
    if len(unlinked := "".join(parts[::3]).strip()) > _MAX_LINE and "\n" not in unlinked:
        return [unlinked]
    links = list(zip(parts[1::3], parts[2::3], strict=True))
    text = _TARGET.sub("]", "\0".join(parts[::3]))
    text = _PUNCTUATION.sub("", _TIME.sub("", text) if ":" in text else text)
    labels = text.replace(" ", "").split("\0")[:200]
    labels = list(dict.fromkeys(label for label in labels if label and not (links and label.isdigit())))
    if not links:
        return labels or [""]
    linked = sum(len(shown) for shown, _ in links)
    if linked < _LINK_LIST_SHARE * (linked + sum(map(len, labels))) or (
        labels and "\n" not in markdown.strip()
    ):
        return labels[:8] if len(labels) <= 8 else ["".join(labels)]
    if all(url.startswith("#") for _, url in links):
        return [_CONTENTS]
    # A menu opens with the same link on every page, and a list of related pages does not.
    return [f"list {links[0][0].partition(' ')[0]}" if _LIST_ITEM.match(markdown) else "line of links"]
