"""Finds the members of a reference manual, such as functions and settings, by their shape.

A member is a line with a name or a signature, which an id leads to and a description follows.
"""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from html import escape
from itertools import chain, islice, takewhile
from urllib.parse import unquote

from turbohtml import Element, Node

from pagefront.content.html import tree

# These attributes mark a member's line, and an element that holds the line and its description.
MEMBER, HOLDER = "data-member", "data-holds-member"

_TARGETS = f":is([id], a[name]):not(pre, details, dt, dt *, sup, sup *, {tree.HEADINGS} *)"
_NO_LINE = f":is(p, pre, ul, ol, dl, table, blockquote, {tree.HEADINGS})"
_INLINE = frozenset(["a", "b", "code", "dfn", "em", "i", "kbd", "samp", "span", "strong", "tt", "var"])
_LINES = _INLINE | {"div", "p", "td", "th", "header", "summary", "section"}
_MAX_LINE = 1500  # Characters. A constructor may have twenty typed parameters.
_MAX_WRAPPERS = 6
_MAX_IDS = 3  # That are tried on one line.
_MAX_SIBLINGS = 50  # That are looked at for each id, so that thousands of ids in a row stay quick.
_MAX_MODIFIERS = 6  # Words before a name, as in "public static final int".
_WORD = re.compile(r"\w[\w-]*")
_AFTER_NAME = re.compile(r"[?!]? ?([(:=<\[{;→—]|->|$)")
_SIGNATURE = re.compile(r"(\S+ ){0,4}\S+\(.*\)|\S+ :: |\w+ \( .*\)")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_PROSE = re.compile(r"^[A-Z][a-z]* [a-z]+\b(?![(_])|(?:\b[a-z]{2,},? ){5}|\w[.。]$")
_VIEW_SOURCE = re.compile(r"(?i)((view|show|expand|toggle) source( code)?|source( code( in \S+)?)?)")
_DEFINITION = re.compile(r"(?m)^[\d\s]*(async |pub )?(def|class|fn|func|function|sub) |^\s*# File ")
# A heading in a <section> of its own may follow this much, such as the version that brought it.
_MAX_BADGES = 60


def drop_folded_source(root: Element) -> None:
    """Drops the source code that a manual folds under each function. A folded example defines nothing."""
    for control in root.select("summary, label[for]"):
        if not _VIEW_SOURCE.fullmatch(tree.words(control)) or (around := tree.parent(control)) is None:
            continue
        fold = (
            around
            if control.tag == "summary"
            else next(chain(_shown_after(control), _shown_after(around)), None)
        )
        if isinstance(fold, Element) and any(
            _DEFINITION.search(pre.text) for pre in tree.select(fold, "pre")
        ):
            control.extract()
            fold.extract()


def mark_members(root: Element) -> None:
    """Makes each member's line plain code with its ids in it, so that it can become a heading."""
    _free_headings(root)
    found: dict[Element, tuple[Element, Element]] = {}
    ids = {node.attr("id") for node in tree.page_of(root).select("[id]")}
    title: set[str] = set()
    tries: Counter[Node] = Counter()
    for target in root.select(f":is({tree.HEADINGS}, {_TARGETS})"):
        if tree.is_heading(target):
            title = set(_WORD.findall(tree.words(target))[:2]) if target.attr("id") else set()
            continue
        start = _start_of(target)
        tries[start] += 1
        line = _line_at(start) if tries[start] <= _MAX_IDS else None
        if line is None or line == root or not (name := _declared(line, target, ids)):
            continue
        if name in title:  # The heading above is already the member's.
            title = set()
            _as_code(line, target)
        else:
            found.setdefault(line, (line, target))
    # A member with no description still ends the section before it, if others like it have one.
    described = {
        _kind(line)
        for line, _ in found.values()
        if (after := next(_shown_after(line), None))
        and not (
            isinstance(after, Element) and (after.attr("id") or after in found or tree.is_heading(after))
        )
    }
    for line, target in found.values():
        if _kind(line) in described and (around := tree.parent(line)):
            if next(_shown(around)) == line:
                around.attrs[HOLDER] = ""
            _as_code(line, target).attrs[MEMBER] = ""


def _free_headings(root: Element) -> None:
    """Puts each heading at the start of what its id is on, and out of lists that only lay out the page."""
    for heading in root.select(f"section[id] > {tree.HEADINGS}:last-child:not(:first-child)"):
        section = tree.parent(heading)
        if section and len(tree.words(section)) - len(tree.words(heading)) <= _MAX_BADGES:
            section.insert(0, heading)
    lists = {
        above
        for heading in root.select(f"ul :is({tree.HEADINGS}, hr)")
        for above in tree.ancestors(heading)
        if above.tag == "ul" and above != root
    }
    for layout in lists:
        for node in (*(item for item in tree.child_elements(layout) if item.tag == "li"), layout):
            tree.retag(node, "div")


def _start_of(target: Element) -> Node:
    """Returns the block that an inline target is in, or the one that an empty anchor stands before."""
    if target.tag not in _INLINE:
        return target
    *_, node = target, *takewhile(lambda above: above.tag in _INLINE, tree.ancestors(target, _MAX_WRAPPERS))
    around = tree.parent(node)
    if around and not any(map(_is_block, islice(tree.child_elements(around), _MAX_SIBLINGS))):
        return around
    return node if tree.has_text(node) else next(_shown_after(node), node)


def _line_at(node: Node) -> Element | None:
    """Returns the line that the node is, or opens with."""
    for _ in range(_MAX_WRAPPERS):
        if not isinstance(node, Element) or tree.is_heading(node):
            return None
        first, second = [*islice(_shown(node), 2), None, None][:2]
        if first is None:
            return None
        # A decorator may be a block of its own, inside the line.
        is_wrapper = _is_block(first) and (second is None or _is_block(second) or node.tag == "tr")
        if not (is_wrapper or (isinstance(first, Element) and second and second.matches("p, ul, pre"))):
            return node if node.tag in _LINES and not node.select_one(_NO_LINE) else None
        node = first
    return None


def _declared(line: Element, target: Element, ids: Container[str | None]) -> str:
    """Returns the name that the line declares, or its first word if it is a signature, or else nothing."""
    text = tree.words(line)
    if len(text) > _MAX_LINE or _PROSE.search(_QUOTED.sub("", text)):
        return ""
    if line.tag == "a" and "#" not in (line.attr("href") or "#"):
        return ""  # It is defined on the page that it links to, as in a tree of classes.
    if _leads_elsewhere_on_the_page(target, ids) and tree.words(target) == text:
        return ""  # An entry in a table of contents, whose id lets its heading link back.
    if line.tag in ("td", "th"):
        if not line.matches(":first-child"):
            return ""
        if "_" in text and _WORD.fullmatch(text) and not line.select_one("a[href]"):
            return text
    spelt = "_" + re.sub(r"\W", "_", re.sub(r"\(.*|-\d+$", "", tree.id_of(target)))
    for word in islice(_WORD.finditer(text), _MAX_MODIFIERS + 1):
        name = "_" + word[0].replace("-", "_")
        # An id may have a name in lower case, but "Example" is no name for having the id "example".
        is_named = spelt.endswith(name) or (not word[0].istitle() and spelt.lower().endswith(name.lower()))
        is_set_off = _AFTER_NAME.match(text, word.end()) or tree.words(target) == word[0]
        if is_named and is_set_off and not word[0].isdigit():
            return word[0]
    is_plain_text = line.tag in ("p", "td", "th") and not line.select("code, a[id]:not(:empty)")
    return text.split()[0] if _SIGNATURE.match(text) and not is_plain_text else ""


def _leads_elsewhere_on_the_page(link: Element, ids: Container[str | None]) -> bool:
    page, _, fragment = unquote(tree.attribute(link, "href")).partition("#")
    is_other = bool(fragment) and not page and fragment != link.attr("id")
    return is_other and fragment in ids


def _as_code(line: Element, target: Element) -> Element:
    names = [tree.id_of(target), *map(tree.id_of, tree.select(line, ":is([id], a[name])"))]
    for node in (target, line):
        tree.drop_id(node)
    plain = tree.element(line, "div")
    code = tree.words(line).replace("( ", "(")
    plain.set_inner_html(
        "".join(f'<a id="{escape(name)}"></a>' for name in names) + f"<code>{escape(code)}</code>"
    )
    if line.tag in ("td", "th"):
        line.clear()
        line.append(plain)
    else:
        tree.replace(line, plain)
    return plain


def _kind(line: Element) -> str:
    return f"{line.tag} {tree.attribute(line, 'class').partition(' ')[0]}"


def _is_block(node: Node) -> bool:
    return (
        isinstance(node, Element) and node.tag not in _INLINE and node.tag not in ("br", "wbr", "img", "sup")
    )


def _shown(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yields those of the first nodes that have text."""
    return filter(tree.has_text, islice(nodes, _MAX_SIBLINGS))


def _shown_after(node: Node) -> Iterator[Node]:
    return _shown(node.next_siblings)
