"""A page's headings, each with the id that leads to it. An anchor is never made up."""

from collections.abc import Iterator
from html import escape
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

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


class PageSection(NamedTuple):
    node: Node
    heading: Heading  # Its start is not known yet.


def find_sections(root: Node) -> list[PageSection]:
    """Lists the page's sections. Members, and terms that have an id, become headings on the way."""
    _drop_repeated_ids(root)
    for signature in tree.select(root, selector(Role.SIGNATURE)):
        targets = "".join(f'<a id="{escape(name)}"></a>' for name in _ids_in(signature))
        signature.inner_html = f"{targets}<code>{escape(tree.words(signature))}</code>"
    starts = {node.mem_id for node in tree.select(root, f":is({_STARTS})") if node.text(strip=True)}
    has_holders = tree.first(root, f"[{HOLDER}], dd > {tree.HEADINGS}") is not None
    sections: list[PageSection] = []
    taken: set[str] = set()  # An element that several headings open gives its id to the first.
    loose: dict[str, int] = {}  # Ids that no heading has, each with the position of its section.
    level = 1
    for node in tree.select(root, f":is({_STARTS}, {_TARGETS})"):
        if node.mem_id not in starts:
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
            depth = min(6, max(int(str(node.tag)[1]), level + nesting + 1))
        else:
            depth = level = int(str(node.tag)[1])
        if node.tag != f"h{depth}":
            node = tree.retag(node, f"h{depth}")
        sections.append(PageSection(node, Heading(0, depth, _heading_text(node), "".join(ids[:1]), ids[1:])))
    for name, position in loose.items():
        if position >= 0 and name not in taken and 0 < len(name) <= _MAX_ID:
            sections[position].heading.other_anchors.append(name)
    return sections


def _drop_repeated_ids(root: Node) -> None:
    """Keeps each id on its first element. The parser itself repeats that of an <a/> that XHTML left open."""
    seen = set()
    for node in tree.select(root, _TARGETS):
        if (name := tree.id_of(node)) in seen:
            tree.drop_id(node)
        seen.add(name)


def _heading_text(node: Node) -> str:
    for line_break in node.css("br"):
        tree.replace(line_break, " ")
    return composed(one_line(tree.words(node).strip("\u200b"), MAX_TITLE))


def _ids_in(node: Node) -> list[str]:
    return [tree.id_of(target) for target in tree.below(node, _TARGETS)]


def _ids_for(heading: Node) -> Iterator[str]:
    """Yields the ids on a heading, inside it, on what it opens, and just before it. The first is cited."""
    opened, before = [], []
    node: Node | None = heading
    for _ in range(_MAX_STEPS):
        earlier = node.prev if node else None
        while earlier is not None and not earlier.is_element_node and not earlier.text(strip=True):
            earlier = earlier.prev
        if node is None or (earlier is not None and _shows_something(earlier)):
            break
        node = earlier or node.parent
        if earlier is not None:
            before += [tree.id_of(earlier), *_ids_in(earlier)]
        elif node is not None and node.tag in ("section", "div", "article", "header", "hgroup"):
            opened.append(node)
        else:
            break
    # A <section> is named for its heading. A <div> further out may be only the theme's frame.
    sections = [
        node.id or "" for node in opened if node.tag == "section" or "sect" in tree.attribute(node, "class")
    ]
    return chain(
        [tree.id_of(heading)], _ids_in(heading), sections[:1], before, (node.id or "" for node in opened)
    )


def _shows_something(node: Node) -> bool:
    return not node.is_element_node or tree.has_text(node) or tree.first(node, "img, hr") is not None
