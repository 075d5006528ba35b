"""Removes from a page all that a visitor cannot see, so that no later step has to remember a rule.

What a visitor can open stays: tabs, accordions, and the content that React streams in after the page.
"""

import re
from collections.abc import Container, Iterable

from turbohtml import Comment, Element

from pagefront.content.hiding import HIDING_STYLE, SHOWING_CLASS
from pagefront.content.html import themes, tree
from pagefront.content.html.themes import Role, selector

_NEVER_SHOWN = (
    "template, noscript, canvas, iframe, object, embed, audio, video, dialog, rp, datalist, select, "
    'textarea, :is(pre, code) [popover], [role="tooltip"], '
    f"[data-pagefind-ignore]:not({selector(Role.FILE_TREE)})"
)
_HIDDEN = '[hidden]:not([hidden="until-found" i])'
_STYLED = '[style]:is([style*="none" i], [style*="visibility" i])'
_UNSPOKEN = f'[aria-hidden="true" i]:not({selector(Role.CALLOUT_TITLE)})'
# An <input> has no text, and tells later steps what its label is for.
_NEVER_HIDDEN = selector(Role.FOLDED, "input")
_REACT_MOVE = re.compile(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
# React sends a slow page's <head> tags late, in a hidden element. A robots tag counts wherever it is.
_LATE_HEAD = 'body > div[hidden] > :is(title, meta[name], meta[property], link), meta[name="robots" i]'
_MAX_PLACEHOLDER = 30  # Characters, as in "Loading…". A longer fallback may be real text.
_MAX_FOLDS = 8  # Accordions and tabs, one inside the other.


def place_streamed_content(body: Element) -> None:
    """Does what React's inline scripts do: each puts a hidden element's children in a placeholder's place."""
    if not body.select_one("template:is([id], [data-dgst])"):
        return
    for gap in body.select("template[data-dgst]"):  # Only a browser renders this part, so nothing follows.
        end = gap.next_sibling and gap.next_sibling.next_sibling
        if (
            isinstance(end, Comment)
            and end.data == "/$"
            and len(tree.words(gap.next_sibling or end)) <= _MAX_PLACEHOLDER
        ):
            _drop_fallback(gap)
    by_id = {node.attr("id"): node for node in body.select("template[id], [hidden][id], [hidden] > [id]")}
    for kind, *ids in _REACT_MOVE.findall(" ".join(script.text for script in body.select("script"))):
        place, content = (by_id.pop(name, None) for name in (reversed(ids) if kind == "S" else ids))
        # One that was in a fallback has gone with it.
        if (
            place
            and place.parent
            and content
            and place.tag == "template"
            and not _is_inside(place, {content})
        ):
            if kind != "S":  # A segment fills a gap, and has no fallback.
                _drop_fallback(place)
            place.insert_before(*content.children)


def _drop_fallback(place: Element) -> None:
    """Drops what follows a placeholder, up to the comment that closes its boundary."""
    depth = 0
    while (node := place.next_sibling) is not None:
        mark = node.data if isinstance(node, Comment) else ""
        depth += mark.startswith("$") - (mark == "/$")
        if depth < 0:
            return
        node.extract()


def remove_hidden(
    body: Element, ignored: list[Element], content: str, tab_of: dict[Element, Element]
) -> None:
    """Takes what `ignore` matches, the selector in `content`, and the tab of each panel."""
    for tag in body.select(_LATE_HEAD):
        (tree.page_of(body).select_one("head") or body).append(tag)
    exempt = set(body.select(content) if content else ())

    def hideable(nodes: Iterable[Element]) -> set[Element]:
        return {node for node in nodes if not node.matches(_NEVER_HIDDEN)} - exempt

    styled = [node for node in body.select(_STYLED) if HIDING_STYLE.search(tree.attribute(node, "style"))]
    classed = themes.find(body, Role.HIDING_CLASS)
    classed = [node for node in classed if not SHOWING_CLASS.search(tree.attribute(node, "class"))]
    unseen = hideable([*body.select(_HIDDEN), *styled, *classed])
    closed = unseen | hideable(body.select(_UNSPOKEN))
    _open_what_visitors_can(body, closed, tab_of)
    for node in (*ignored, *(set(themes.find(body, Role.HOVER_TEXT, _NEVER_SHOWN)) - exempt)):
        node.extract()
    for node in closed:
        if node not in unseen and node.tag in ("a", "i", "span", "svg"):
            node.clear()  # It may still be a heading's anchor, or the icon that is all of a cell.
        else:
            node.extract()


def _open_what_visitors_can(body: Element, closed: set[Element], tab_of: dict[Element, Element]) -> None:
    """Takes out of `closed` each element whose control is not itself hidden."""
    by_id = {node.attr("id"): node for node in (body.select("[id]") if closed else ()) if node in closed}
    controls = [(tab, panel) for panel, tab in tab_of.items()]
    for control in body.select("[aria-controls]") if by_id else ():
        names = tree.attribute(control, "aria-controls").split()
        controls += [(control, by_id[name]) for name in names if name in by_id]
    for _ in range(_MAX_FOLDS):
        for control, panel in controls:
            if panel in closed and not _is_inside(control, closed):
                closed.remove(panel)


def _is_inside(node: Element, elements: Container[Element]) -> bool:
    return any(each in elements for each in (node, *tree.ancestors(node)))
