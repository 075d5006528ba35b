"""Cuts a page into the passages that search returns."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from pagefront.content.blocks import Blocks
from pagefront.content.document import Heading
from pagefront.content.links import MARK

PASSAGE_CHARACTERS = 1500
# A marked link grows when it is made absolute.
_LINK_ALLOWANCE = 50
_BREAKS = [re.compile(pattern) for pattern in (r"\n", r"[.!?](?=\s)\s|[。！？]", r"\s")]
_FENCE = re.compile(r"(?P<closing>[ \t>]{0,40}+(?:`{3,20}+|~{3,20}+))[^\n]{0,100}+\n")
_TABLE_HEAD = re.compile(r"[^\n]{1,500}+\n(?=[^\n]*\|)[ \t:|-]{3,1000}+\n")


def passage_starts(text: str, headings: list[Heading], blocks: Blocks) -> list[int]:
    starts = []
    for start, end in pairwise(sorted({0, *(heading.start for heading in headings), len(text)})):
        inside = blocks.starts[bisect_left(blocks.starts, start + 1) : bisect_left(blocks.starts, end)]
        starts += _cut_section(text, [start, *inside, end])
    return starts


def _cut_section(text: str, starts: list[int]) -> list[int]:
    """Takes the starts of a section's blocks and its end. Gives the starts of its passages, of even size."""
    total = _size(text, starts[0], starts[-1])
    if total <= PASSAGE_CHARACTERS:
        return starts[:1]
    target = total / -(-total // PASSAGE_CHARACTERS)
    cuts, filled = starts[:1], 0
    for block in pairwise(starts):
        for start, end in _pieces(text, *block):
            size = _size(text, start, end)
            # A heading or a short lead-in stays with what follows it.
            room = PASSAGE_CHARACTERS + (100 if filled < 100 else 0)
            if filled and (filled + size > room or filled >= target):
                cuts.append(start)
                filled = 0
            filled += size
    return cuts


def fits_a_passage(text: str, start: int, end: int) -> bool:
    return _size(text, start, end) <= PASSAGE_CHARACTERS


def frame(text: str, blocks: Blocks, start: int, end: int) -> tuple[str, str]:
    """What a piece of a long table or code block needs before and after it, to be read alone."""

    def cut_block(point: int, pattern: re.Pattern[str]) -> re.Match[str] | None:
        position = bisect_left(blocks.starts, point)
        if not position or blocks.starts[position : position + 1] == [point] or point == len(text):
            return None
        return pattern.match(text, blocks.starts[position - 1], point)

    opening = cut_block(start, _FENCE) or cut_block(start, _TABLE_HEAD)
    unclosed = cut_block(end, _FENCE)
    return re.sub(
        "-{4,}", "---", opening[0]
    ) if opening else "", f"\n{unclosed['closing']}" if unclosed else ""


def _size(text: str, start: int, end: int) -> int:
    return end - start + text.count(MARK, start, end) // 2 * _LINK_ALLOWANCE


def _pieces(text: str, start: int, end: int, depth: int = 0) -> Iterator[tuple[int, int]]:
    """A block that is too long, as lines, else sentences, else words, else characters."""
    if fits_a_passage(text, start, end):
        yield start, end
        return
    if depth < len(_BREAKS):
        points = [found.end() for found in _BREAKS[depth].finditer(text, start, end)]
    else:
        points = list(range(start + PASSAGE_CHARACTERS // 2, end, PASSAGE_CHARACTERS // 2))
    for point in [*points, end]:
        if point > start and text.count(MARK, start, point) % 2 == 0:  # Never inside a marked link.
            yield from _pieces(text, start, point, depth + 1) if depth < len(_BREAKS) else [(start, point)]
            start = point
