"""Parses a page however deeply it nests, as it does when a template leaves a tag open in each of its posts.

Past 512 levels the parser puts an element's content beside it, where `hidden` would no longer hide it.
So what lies deeper is parsed by itself, and put in its place.
"""

import re

import turbohtml
from turbohtml import Element

from pagefront.content.html import tree
from pagefront.content.problems import ContentError

_LEVELS_AT_ONCE = 500
_OWN_LEVELS = 50  # Of the last post. The tags that are left open lie further out.
_LAST_LEVEL = "/".join("*" * _LEVELS_AT_ONCE)
_MAX_TABLES = 20  # One inside another, around a cut.
_TOO_DEEP = "The page nests its elements too deeply. Close the tags that it leaves open."
_MAX_STEPS = 600_000_000  # Tags times levels. A selector may look through every level at each tag.


def tree_of(text: str) -> Element:
    """Returns the page's <html>."""
    page = _parsed(text, with_places=False)
    return _parsed_in_pieces(text) if page.xpath_one(_LAST_LEVEL) else page


def _parsed(text: str, *, with_places: bool) -> Element:
    page = turbohtml.parse(
        text,
        positions=False,
        source_locations=with_places,
        scripting=True,  # Else an element in the head's <noscript> would end the head, and show its text.
        allow_declarative_shadow_roots=False,
    )
    assert page.root
    return page.root


def _parsed_in_pieces(text: str) -> Element:
    text = text.replace("\r\n", "\n")  # As the parser does before it counts places.
    page, max_pieces = _parsed(text, with_places=True), _MAX_STEPS // (text.count("<") * _LEVELS_AT_ONCE)
    pieces = [(page, page, text)]  # Each one's holder, its tree and its source.
    for _, piece, source in pieces:
        while isinstance(deepest := piece.xpath_one(_LAST_LEVEL), Element):
            if len(pieces) > max_pieces:
                raise ContentError(_TOO_DEEP)
            holder, inner = _cut_above(deepest, source)
            fragment = turbohtml.parse_fragment(inner, source_locations=True, scripting=True)
            pieces.append((holder, fragment, inner))
    for holder, piece, _ in pieces[1:]:
        holder.extend(piece.children)
    return page


def _cut_above(deepest: Element, source: str) -> tuple[Element, str]:
    """Empties an element some way above the deepest. Returns it, and the source of what belongs in it."""
    outer = list(tree.ancestors(deepest, _LEVELS_AT_ONCE))[_OWN_LEVELS:]
    holder = next(each for each in outer if each.tag not in ("table", "thead", "tbody", "tfoot", "tr"))
    if not holder.source_location:
        raise ContentError(_TOO_DEEP)
    start, end, tables = holder.source_location.start_tag.end_offset, len(source), 0
    holder.clear()
    for around in outer[outer.index(holder) :]:
        closed = around.source_location and around.source_location.end_tag
        like_tag = re.compile(rf"(?i)<{re.escape(around.tag)}\b")
        # Its end tag may be that of a like element past the last level. In doubt, more stays in the holder.
        if closed and not like_tag.search(source, start, closed.start_offset):
            end = closed.start_offset
            break
        tables += around.tag in ("td", "th")
        for later in list(around.next_siblings):
            later.extract()
    if tables > _MAX_TABLES:
        raise ContentError(_TOO_DEEP)
    # Outside a table the parser would pass over a later row's tag, and with it a `hidden`.
    return holder, "<table><tr><td>" * tables + source[start:end]
