"""Narrows a selector to what one page has. The parser would try every alternative on every element."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, lru_cache

from selectolax.lexbor import LexborNode as Node

# An attribute's name and a part of its value. For a tag, its name and None.
_Need = tuple[str, str | None]

# The steps write these into a page after its inventory is taken, so any page may have them.
# The tags are those set through `inner_html`. `tree.element` adds its own.
_ADDED_TAGS = {"a", "code", "pre"}
_ADDED_ATTRIBUTES = {
    "class": "math display",
    "data-holds-member": "",
    "data-member": "",
    "href": "",
    "id": "",
    "role": "alert",
}
# A selector's pieces are parted by commas, and by the parentheses around a list of other selectors.
_ARGUMENT = r"(?<!:is)(?<!:has)(?<!:not)\([^()]*\)"  # As in :nth-child(2).
_PIECE = re.compile(rf"(?:\[[^\]]*\]|{_ARGUMENT}|\\.|[^(),])+|[(),]")
_SIMPLE_SELECTOR = re.compile(
    rf"""\[\s*(?P<attribute>[\w-]+)(?:[\s~^*$|]*=[\s"']*(?P<value>[\w-]*))?[^\]]*\]
    | (?P<mark>[.\#]?)(?P<name>(?:[\w-]|\\\W)+) | :[\w-]+ | {_ARGUMENT}""",
    re.VERBOSE,
)
_ATTRIBUTE_MARKS = {".": "class", "#": "id"}


class Inventory:
    """The tags and attributes of one page."""

    def __init__(self, root: Node) -> None:
        nodes = list(root.traverse())
        self._tags = _ADDED_TAGS | {node.tag for node in nodes}
        values: dict[str, list[str]] = defaultdict(list)
        attributes = {pair for node in nodes for pair in node.attributes.items()}
        for name, value in (*attributes, *_ADDED_ATTRIBUTES.items()):
            values[name.rpartition(":")[2]].append(value or "")  # The parser's [role] matches xlink:role too.
        # A page with no doctype ignores the case of classes, and so do some selectors.
        self._values = {name: " ".join(each).lower() for name, each in values.items()}
        self._narrowed: dict[str, str] = {}

    def add(self, tag: str) -> None:
        if tag not in self._tags:
            self._tags.add(tag)
            self._narrowed.clear()

    def narrowed(self, css: str) -> str:
        """Returns a selector with the same matches on this page, or nothing if it can have none."""
        if css not in self._narrowed:
            self._narrowed[css] = _narrowed(css, frozenset(filter(self._has, _needs(css))))
        return self._narrowed[css]

    def _has(self, need: _Need) -> bool:
        name, value = need
        return name in self._tags if value is None else name in self._values and value in self._values[name]


@cache
def _needs(css: str) -> frozenset[_Need]:
    needs: set[_Need] = set()
    for found in _SIMPLE_SELECTOR.finditer(css.lower()):
        if found["attribute"]:
            needs.add((found["attribute"], found["value"] or ""))
        elif found["mark"]:
            needs.add((_ATTRIBUTE_MARKS[found["mark"]], found["name"].replace("\\", "")))
        elif found["name"]:
            needs.add((found["name"], None))
    return frozenset(needs)


@lru_cache(4096)  # The pages of a site are much alike.
def _narrowed(css: str, present: frozenset[_Need]) -> str:
    return _possible(iter([*_PIECE.findall(css), ")"]), present)  # It ends as an inner list does.


def _possible(pieces: Iterator[str], present: Container[_Need]) -> str:
    """Reads a list of selectors up to its closing parenthesis, and returns those that may match."""
    kept, selector, is_possible = [], "", True
    while True:
        piece = next(pieces)
        if piece == "(":
            inner = _possible(pieces, present)
            is_possible &= bool(inner) or selector.endswith(":not")
            selector += f"({inner or 'no-such-element'})"  # An empty :not() would be invalid.
        elif piece in (",", ")"):
            kept += [selector.strip()] if is_possible else []
            if piece == ")":
                return ", ".join(kept)
            selector, is_possible = "", True
        else:
            is_possible &= all(need in present for need in _needs(piece))
            selector += piece
