"""A page's headings, each with the id that leads to it. An anchor is never made up."""

from collections.abc import Iterator
from html import escape
from itertools import chain
from typing import NamedTuple

from turbohtml import Element, Node

from pagefront.content.document import MAX_TITLE, Heading
from pagefront.content.html import tree
from pagefront.content.html.steps.members import HOLDER, MEMBER
from pagefront.content.html.themes import Role, selector
from pagefront.content.text.decoding import composed, one_line

# An API's signatures and a glossary's terms. Where several share a definition, the first heads them all.
_TERMS = "dt:is([id], :has([id], a[name]), a[name]:empty + dt):not(dt + dt, .label, td *, li *, nav *)"
_STARTS = f"{tree.HEADINGS}, {_TERMS}, [{MEMBER}]"
_TARGETS = ":is([id], a[name])"
# Longer than any id that a heading gives, even percent-encoded.
_MAX_ID = 1000
# Wrappers and empty anchors between a heading and the id that is meant for it.
_MAX_STEPS = 8
_OPENED = ("section", "div", "article", "header", "hgroup")


class PageSection(NamedTuple):
    node: Element
    heading: Heading  # Its start is not known yet.


def find_sections(root: Element) -> list[PageSection]:
    """Lists the page's sections. Members, and terms that have an id, become headings on the way."""
    _drop_repeated_ids(root)
    for signature in root.select(selector(Role.SIGNATURE)):
        targets = "".join(f'<a id="{escape(name)}"></a>' for name in _ids_in(signature))
        signature.set_inner_html(f"{targets}<code>{escape(tree.words(signature))}</code>")
    starts = {node for node in root.select(f":is({_STARTS})") if tree.has_text(node)}
    has_holders = root.select_one(f"[{HOLDER}], dd > {tree.HEADINGS}") is not None
    sections: list[PageSection] = []
    taken: set[str] = set()  # An element that several headings open gives its id to the first.
    loose: dict[str, int] = {}  # Ids that no heading has, each with the position of its section.
    level = 1
    for node in root.select(f":is({_STARTS}, {_TARGETS})"):
        if node not in starts:
            loose.setdefault(tree.id_of(node), len(sections) - 1)
            continue
        ids = [
            name for name in dict.fromkeys(_ids_for(node)) if name not in taken and 0 < len(name) <= _MAX_ID
        ]
        taken.update(ids)
        around = tree.ancestors(node) if has_holders or not tree.is_heading(node) else ()
        nesting = sum(HOLDER in above.attrs or above.tag == "dl" for above in around)
        if not tree.is_heading(node):
            depth = min(6, level + max(1, nesting))
        elif nesting:  # A heading in a member's description is below the member.
            depth = min(6, max(int(node.tag[1]), level + nesting + 1))
        else:
            depth = level = int(node.tag[1])
        if node.tag != f"h{depth}":
            node = tree.retag(node, f"h{depth}")
        sections.append(PageSection(node, Heading(0, depth, _heading_text(node), "".join(ids[:1]), ids[1:])))
    for name, position in loose.items():
        if position >= 0 and name not in taken and 0 < len(name) <= _MAX_ID:
            sections[position].heading.other_anchors.append(name)
    return sections


def _drop_repeated_ids(root: Element) -> None:
    """Keeps each id on its first element. The parser itself repeats that of an <a/> that XHTML left open."""
    seen = set()
    for node in root.select(_TARGETS):
        if (name := tree.id_of(node)) in seen:
            tree.drop_id(node)
        seen.add(name)


def _heading_text(node: Element) -> str:
    for line_break in node.select("br"):
        tree.replace(line_break, " ")
    return composed(one_line(tree.words(node).strip("\u200b"), MAX_TITLE))


def _ids_in(node: Element) -> list[str]:
    return [tree.id_of(target) for target in node.select(_TARGETS)]


def _ids_for(heading: Element) -> Iterator[str]:
    """Yields the ids on a heading, inside it, on what it opens, and just before it. The first is cited."""
    opened, before = [], []
    node = heading
    for _ in range(_MAX_STEPS):
        earlier: Node | None = node.previous_sibling
        while not (earlier is None or isinstance(earlier, Element) or tree.has_text(earlier)):
            earlier = earlier.previous_sibling
        if isinstance(earlier, Element) and not _shows_something(earlier):
            before += [tree.id_of(node := earlier), *_ids_in(earlier)]
        elif earlier is None and (around := tree.parent(node)) and around.tag in _OPENED:
            opened.append(node := around)
        else:
            break
    # A <section> is named for its heading. A <div> further out may be only the theme's frame.
    sections = [
        node.attr("id") or ""
        for node in opened
        if node.tag == "section" or "sect" in tree.attribute(node, "class")
    ]
    return chain(
        [tree.id_of(heading)],
        _ids_in(heading),
        sections[:1],
        before,
        (node.attr("id") or "" for node in opened),
    )


def _shows_something(node: Element) -> bool:
    return tree.has_text(node) or tree.first(node, "img, hr") is not None
