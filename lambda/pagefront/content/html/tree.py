"""Queries of a parsed page, and small edits to it."""

from collections.abc import Iterator

from turbohtml import Element, Node, Text

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS = f":is({', '.join(HEADING_TAGS)})"
# Real pages nest less deeply. One that leaves thousands of tags open must not cost that for each element.
_MAX_ANCESTORS = 100


def page_of(node: Element) -> Element:
    """Returns the <html> around the element."""
    return node.closest("html") or node


def body_of(page: Element) -> Element | None:
    return next((child for child in child_elements(page) if child.tag == "body"), None)


def first(node: Element, css: str) -> Element | None:
    """Returns the element itself if it matches, or else the first match inside it."""
    return node if node.matches(css) else node.select_one(css)


def select(node: Element, css: str) -> list[Element]:
    """Returns the matches in order, which may start with the element itself."""
    return [node, *node.select(css)] if node.matches(css) else node.select(css)


def parent(node: Node) -> Element | None:
    return above if isinstance(above := node.parent, Element) else None


def ancestors(node: Node, limit: int = _MAX_ANCESTORS) -> Iterator[Element]:
    """Yields the elements around the node, the nearest first."""
    for _ in range(limit):
        if not isinstance(above := node.parent, Element):
            return
        yield (node := above)


def child_elements(node: Element) -> Iterator[Element]:
    return (child for child in node if isinstance(child, Element))


def attribute(node: Element, name: str) -> str:
    return (node.attr(name) or "").strip()


def is_heading(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in HEADING_TAGS


def id_of(node: Element) -> str:
    """Returns the fragment that leads to the element, if any does."""
    return node.attr("id") or (node.attr("name") or "" if node.tag == "a" else "")


def drop_id(node: Element) -> None:
    node.attrs.pop("id", None)
    node.attrs.pop("name", None)


def words(node: Node) -> str:
    return " ".join(node.text.split())


def has_text(node: Node) -> bool:
    """Stops at the first word, since the node may hold most of a page."""
    return any(map(str.strip, node.strings if isinstance(node, Element) else [node.text]))


def has_text_or_image(node: Element) -> bool:
    return has_text(node) or node.select_one("img") is not None


def element(near: Element, tag: str, *children: Node | str) -> Element:
    """Makes an element in the same page. Children that are nodes are moved, and texts stay text."""
    near.append(made := Element(tag))  # Made apart from the page, it would copy its children there and back.
    made.extract().extend(map(_as_node, children))
    return made


def replace(node: Node, new: Node | str) -> None:
    if node.parent:
        node.replace_with(_as_node(new))


def retag(node: Element, tag: str) -> Element:
    """Gives the element another tag. Of its attributes, it keeps only its id."""
    node.tag = tag
    for name in set(node.attrs) - {"id"}:
        del node.attrs[name]
    return node


def embolden(node: Element) -> None:
    """Turns the element into a paragraph in bold, as a label is shown."""
    retag(node, "div").wrap_children(Element("p")).wrap_children(Element("strong"))


def _as_node(node: Node | str) -> Node:
    return Text(node) if isinstance(node, str) else node
