"""Queries of a parsed page, and small edits to it."""

from collections.abc import Iterator
from typing import cast

from selectolax.lexbor import LexborNode as Node

from pagefront.content.html.parsing import ParsedPage

HEADINGS = ":is(h1, h2, h3, h4, h5, h6)"
# Real pages nest less deeply. One that leaves thousands of tags open must not cost that for each element.
_MAX_ANCESTORS = 100


def page_of(node: Node) -> ParsedPage:
    return cast(ParsedPage, node.parser)


def select(node: Node, css: str) -> list[Node]:
    """Returns the matches in order, which may start with the node itself. Not for an owner's selector."""
    return node.css(narrowed) if (narrowed := page_of(node).inventory.narrowed(css)) else []


def first(node: Node, css: str) -> Node | None:
    return node.css_first(narrowed) if (narrowed := page_of(node).inventory.narrowed(css)) else None


def below(node: Node, css: str) -> list[Node]:
    """Returns the matches inside the node, in order."""
    found = select(node, css)
    return found[1:] if found and found[0].mem_id == node.mem_id else found


def ancestors(node: Node, limit: int = _MAX_ANCESTORS) -> Iterator[Node]:
    """Yields the elements around the node, the nearest first."""
    for _ in range(limit):
        if (parent := node.parent) is None or not parent.is_element_node:
            return
        yield (node := parent)


def attribute(node: Node, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def is_heading(node: Node) -> bool:
    return node.tag in ("h1", "h2", "h3", "h4", "h5", "h6")


def id_of(node: Node) -> str:
    """Returns the fragment that leads to the element, if any does."""
    return node.id or (node.attrs.get("name") or "" if node.tag == "a" else "")


def drop_id(node: Node) -> None:
    for key in {"id", "name"} & node.attributes.keys():
        del node.attrs[key]


def words(node: Node) -> str:
    return " ".join(node.text().split())


def has_text(node: Node) -> bool:
    """Stops at the first word, since the node may hold most of a page."""
    return any((each.text_content or "").strip() for each in node.traverse(include_text=True))


def drop(node: Node) -> None:
    node.decompose(recursive=False)  # Only unlinked, so that a list of nodes may still hold its children.


def element(near: Node, tag: str, *children: Node | str) -> Node:
    """Makes an element in the same page. Children that are nodes are moved, and texts stay text."""
    page = page_of(near)
    page.inventory.add(tag)
    made: Node = page.create_node(tag)
    for child in children:
        made.insert_child(child, move=True)
    return made


def children(node: Node) -> list[Node]:
    return list(node.iter(include_text=True))


def replace(node: Node, new: Node | str) -> None:
    node.insert_before(new, move=True)
    drop(node)


def retag(node: Node, tag: str) -> Node:
    """Replaces the element with one of another tag, which keeps its children and its id."""
    new = element(node, tag, *children(node))
    if node.id:
        new.attrs["id"] = node.id
    replace(node, new)
    return new


def embolden(node: Node) -> None:
    """Turns the element into a paragraph in bold, as a label is shown."""
    paragraph = retag(node, "div")
    paragraph.insert_child(element(node, "p", element(node, "strong", *children(paragraph))), move=True)
