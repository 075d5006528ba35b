"""A page's headings, with the anchors that the human site gives them."""

import re
from bisect import bisect_right
from collections import Counter

import regex
from anyascii import anyascii

from pagefront.content.blocks import Blocks
from pagefront.content.document import MAX_ANCHOR, MAX_TITLE, Heading
from pagefront.content.inline import plain_text
from pagefront.content.text import one_line

_MAX_MARKDOWN = 2000
_ATTRIBUTE_ID = re.compile(r"\\?\{:?\s*(?:\.[\w-]+\s+)*#([^\s{}\\]+)[^{}]*\}\s*$")
_HTML_ANCHOR = re.compile(r"""<a\s(?:[^<>]{0,200}?\s)?(?:name|id)=["']?([^\s"'<>]{1,200}+)""")
_ANCHOR_LINE = re.compile(rf"^{_HTML_ANCHOR.pattern}[^<>]*>(?:</a>)?\s*\Z", re.MULTILINE)
_NOT_IN_GITHUB_ANCHOR = regex.compile(r"[^\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc} -]")


def read_headings(text: str, blocks: Blocks, style: str) -> list[Heading]:
    headings = []
    repeats: Counter[str] = Counter()
    taken: set[str] = set()
    for start, level, markdown in blocks.headings:
        markdown = markdown[:_MAX_MARKDOWN]
        attribute = _ATTRIBUTE_ID.search(markdown)
        visible = plain_text(markdown[: attribute.start()] if attribute else markdown)
        if not visible:
            continue
        own = (
            attribute
            or _HTML_ANCHOR.search(markdown)
            or _ANCHOR_LINE.search(text, max(0, start - 300), start)
        )
        anchor = stem = (own[1] if own else derive_anchor(visible, style))[:MAX_ANCHOR]
        while anchor in taken:
            repeats[stem] += 1
            anchor = f"{stem}-{repeats[stem]}"
        taken.add(anchor)
        headings.append(Heading(start, level, one_line(visible, MAX_TITLE), anchor, []))
    starts = [heading.start for heading in headings]
    for found in _HTML_ANCHOR.finditer(text):
        if found[1] not in taken and (position := bisect_right(starts, found.start())):
            taken.add(found[1])
            headings[position - 1].other_anchors.append(found[1])
    return headings


def derive_anchor(text: str, style: str) -> str:
    if style == "zola":
        # Zola spells letters in ASCII, and punctuation, curly quotes included, only separates.
        return re.sub(r"[^a-z0-9]+", "-", anyascii(text).lower()).strip("-")
    return _NOT_IN_GITHUB_ANCHOR.sub("", text.lower()).replace(" ", "-")
