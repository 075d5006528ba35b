"""Removes from a page all that a visitor cannot see, so that no later step has to remember a rule.

What a visitor can open stays: tabs, accordions, and the content that React streams in after the page.
"""

import re
from collections.abc import Container

from selectolax.lexbor import LexborNode as Node

from pagefront.content.hiding import HIDING_STYLE, SHOWING_CLASS
from pagefront.content.html import tree
from pagefront.content.html.themes import Role, selector

_NEVER_SHOWN = (
    "template, noscript, canvas, iframe, object, embed, audio, video, dialog, rp, datalist, select, "
    '*:is(pre, code) :is([popover], [class*="popup"], [class*="tooltiptext"], [class*="tooltip-text"]), '
    f'textarea, [role="tooltip"], [data-pagefind-ignore]:not({selector(Role.FILE_TREE)})'
)
_HIDDEN = '[hidden]:not([hidden="until-found" i])'
_STYLED = '[style]:is([style*="none" i], [style*="visibility" i])'
_UNSPOKEN = f'[aria-hidden="true" i]:not({selector(Role.CALLOUT_TITLE)})'
_REACT_MOVE = re.compile(r"""\$R([CRS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")
# React sends a slow page's <head> tags late, in a hidden element. A robots tag counts wherever it is.
_LATE_HEAD = 'body > div[hidden] > :is(title, meta[name], meta[property], link), meta[name="robots" i]'
_MAX_PLACEHOLDER = 30  # Characters, as in "Loading…". A longer fallback may be real text.
_MAX_FOLDS = 8  # Accordions and tabs, one inside the other.


def place_streamed_content(body: Node) -> None:
    """Does what React's inline scripts do: each puts a hidden element's children in a placeholder's place."""
    if not tree.first(body, "template:is([id], [data-dgst])"):
        return
    for gap in body.css("template[data-dgst]"):  # Only a browser renders this part, so nothing follows.
        end = gap.next and gap.next.next
        if end and end.comment_content == "/$" and len(tree.words(gap.next or end)) <= _MAX_PLACEHOLDER:
            _drop_fallback(gap)
    by_id = {node.id: node for node in body.css("template[id], [hidden][id], [hidden] > [id]")}
    for kind, *ids in _REACT_MOVE.findall(" ".join(script.text() for script in body.css("script"))):
        place, content = (by_id.pop(name, None) for name in (reversed(ids) if kind == "S" else ids))
        if place and content and place.tag == "template" and not _is_inside(place, {content.mem_id}):
            if kind != "S":  # A segment fills a gap, and has no fallback.
                _drop_fallback(place)
            for child in tree.children(content):
                place.insert_before(child, move=True)


def _drop_fallback(place: Node) -> None:
    """Drops what follows a placeholder, up to the comment that closes its boundary."""
    depth = 0
    while (node := place.next) is not None:
        mark = node.comment_content or "" if node.is_comment_node else ""
        depth += mark.startswith("$") - (mark == "/$")
        if depth < 0:
            return
        tree.drop(node)


def remove_hidden(body: Node, ignored: list[Node], content: str, tab_of: dict[int, Node]) -> None:
    """Takes what `ignore` matches, the selector in `content`, and each panel's tab by the panel's mem_id."""
    for tag in tree.select(body, _LATE_HEAD):
        (body.parser.head or body).insert_child(tag, move=True)
    exempt = {node.mem_id for node in body.css(f":is({content})")} if content else set()

    def below(css: str) -> list[Node]:
        return [node for node in tree.below(body, css) if node.mem_id not in exempt]

    def found(css: str) -> list[Node]:
        # An <input> has no text, and tells later steps what its label is for.
        return below(f"{css}:not(input, {selector(Role.FOLDED)})")

    styled = (node for node in found(_STYLED) if HIDING_STYLE.search(tree.attribute(node, "style")))
    classed = found(selector(Role.HIDING_CLASS))
    classed = [node for node in classed if not SHOWING_CLASS.search(tree.attribute(node, "class"))]
    unseen = {node.mem_id: node for node in (*found(_HIDDEN), *styled, *classed)}
    closed = unseen | {node.mem_id: node for node in found(_UNSPOKEN)}
    _open_what_visitors_can(body, closed, tab_of)
    for node in (*ignored, *below(f":is({_NEVER_SHOWN})")):
        tree.drop(node)
    for key, node in closed.items():
        if key not in unseen and node.tag in ("a", "i", "span", "svg"):
            node.inner_html = ""  # It may still be a heading's anchor, or the icon that is all of a cell.
        else:
            tree.drop(node)


def _open_what_visitors_can(body: Node, closed: dict[int, Node], tab_of: dict[int, Node]) -> None:
    """Takes out of `closed` each element whose control is not itself hidden."""
    by_id = {node.id: key for key, node in closed.items() if node.id}
    controls = [(tab, key) for key, tab in tab_of.items()]
    for control in body.css("[aria-controls]") if by_id else ():
        names = tree.attribute(control, "aria-controls").split()
        controls += [(control, by_id[name]) for name in names if name in by_id]
    for _ in range(_MAX_FOLDS):
        for control, key in controls:
            if key in closed and not _is_inside(control, closed):
                del closed[key]


def _is_inside(node: Node, mem_ids: Container[int]) -> bool:
    return any(each.mem_id in mem_ids for each in (node, *tree.ancestors(node)))
