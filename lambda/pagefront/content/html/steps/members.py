"""Finds the members of a reference manual, such as functions and settings, by their shape.

A member is a line with a name or a signature, which an id leads to and a description follows.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import chain, islice, takewhile
from urllib.parse import unquote

from selectolax.lexbor import LexborNode as Node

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


def drop_folded_source(root: Node) -> None:
    """Drops the source code that a manual folds under each function. A folded example defines nothing."""
    for control in tree.select(root, "summary, label[for]"):
        if not _VIEW_SOURCE.fullmatch(tree.words(control)) or (around := control.parent) is None:
            continue
        fold = (
            around
            if control.tag == "summary"
            else next(chain(_shown_after(control), _shown_after(around)), None)
        )
        if fold and any(_DEFINITION.search(pre.text()) for pre in fold.css("pre")):
            tree.drop(control)
            tree.drop(fold)


def mark_members(root: Node) -> None:
    """Makes each member's line plain code with its ids in it, so that it can become a heading."""
    _free_headings(root)
    found: dict[int, tuple[Node, Node]] = {}
    title: set[str] = set()
    tries: Counter[int] = Counter()
    for target in tree.below(root, f":is({tree.HEADINGS}, {_TARGETS})"):
        if tree.is_heading(target):
            title = set(_WORD.findall(tree.words(target))[:2]) if target.id else set()
            continue
        start = _start_of(target)
        tries[start.mem_id] += 1
        line = _line_at(start) if tries[start.mem_id] <= _MAX_IDS else None
        if line is None or line.mem_id == root.mem_id or not (name := _declared(line, target)):
            continue
        if name in title:  # The heading above is already the member's.
            title = set()
            _as_code(line, target)
        else:
            found.setdefault(line.mem_id, (line, target))
    # A member with no description still ends the section before it, if others like it have one.
    described = {
        _kind(line)
        for line, _ in found.values()
        if (after := next(_shown_after(line), None))
        and not (after.id or after.mem_id in found or tree.is_heading(after))
    }
    for line, target in found.values():
        if _kind(line) in described and (around := line.parent):
            if next(_shown(around.child)).mem_id == line.mem_id:
                around.attrs[HOLDER] = ""
            _as_code(line, target).attrs[MEMBER] = ""


def _free_headings(root: Node) -> None:
    """Puts each heading at the start of what its id is on, and out of lists that only lay out the page."""
    for heading in tree.select(root, f"section[id] > {tree.HEADINGS}:last-child:not(:first-child)"):
        section = heading.parent
        if section and section.child and len(tree.words(section)) - len(tree.words(heading)) <= _MAX_BADGES:
            section.child.insert_before(heading, move=True)
    lists = {
        above.mem_id: above
        for heading in tree.select(root, f"ul :is({tree.HEADINGS}, hr)")
        for above in tree.ancestors(heading)
        if above.tag == "ul" and above.mem_id != root.mem_id
    }
    for layout in lists.values():
        for node in (*(item for item in layout.iter() if item.tag == "li"), layout):
            tree.retag(node, "div")


def _start_of(target: Node) -> Node:
    """Returns the block that an inline target is in, or the one that an empty anchor stands before."""
    if target.tag not in _INLINE:
        return target
    *_, node = target, *takewhile(lambda above: above.tag in _INLINE, tree.ancestors(target, _MAX_WRAPPERS))
    if node.parent and not any(map(_is_block, islice(node.parent.iter(), _MAX_SIBLINGS))):
        return node.parent
    return node if node.text(strip=True) else next(_shown_after(node), node)


def _line_at(node: Node) -> Node | None:
    """Returns the line that the node is, or opens with."""
    for _ in range(_MAX_WRAPPERS):
        if not node.is_element_node or tree.is_heading(node):
            return None
        first, second = [*islice(_shown(node.child), 2), None, None][:2]
        if first is None:
            return None
        # A decorator may be a block of its own, inside the line.
        is_wrapper = _is_block(first) and (second is None or _is_block(second) or node.tag == "tr")
        if not (is_wrapper or (first.is_element_node and second and second.tag in ("p", "ul", "pre"))):
            return node if node.tag in _LINES and not tree.below(node, _NO_LINE) else None
        node = first
    return None


def _declared(line: Node, target: Node) -> str:
    """Returns the name that the line declares, or its first word if it is a signature, or else nothing."""
    text = tree.words(line)
    if len(text) > _MAX_LINE or _PROSE.search(_QUOTED.sub("", text)):
        return ""
    if line.tag == "a" and "#" not in (line.attrs.get("href") or "#"):
        return ""  # It is defined on the page that it links to, as in a tree of classes.
    if _leads_elsewhere_on_the_page(target) and tree.words(target) == text:
        return ""  # An entry in a table of contents, whose id lets its heading link back.
    if line.tag in ("td", "th"):
        if line.parent is None or next(line.parent.iter()).mem_id != line.mem_id:
            return ""
        if "_" in text and _WORD.fullmatch(text) and not line.css_first("a[href]"):
            return text
    spelt = "_" + re.sub(r"\W", "_", re.sub(r"\(.*|-\d+$", "", tree.id_of(target)))
    for word in islice(_WORD.finditer(text), _MAX_MODIFIERS + 1):
        name = "_" + word[0].replace("-", "_")
        # An id may have a name in lower case, but "Example" is no name for having the id "example".
        is_named = spelt.endswith(name) or (not word[0].istitle() and spelt.lower().endswith(name.lower()))
        is_set_off = _AFTER_NAME.match(text, word.end()) or tree.words(target) == word[0]
        if is_named and is_set_off and not word[0].isdigit():
            return word[0]
    is_plain_text = line.tag in ("p", "td", "th") and not tree.below(line, "code, a[id]:not(:empty)")
    return text.split()[0] if _SIGNATURE.match(text) and not is_plain_text else ""


def _leads_elsewhere_on_the_page(link: Node) -> bool:
    page, _, fragment = unquote(tree.attribute(link, "href")).partition("#")
    is_other = bool(fragment) and not page and fragment != link.id
    return is_other and fragment in tree.page_of(link).ids


def _as_code(line: Node, target: Node) -> Node:
    names = [tree.id_of(target), *map(tree.id_of, line.css(":is([id], a[name])"))]
    for node in (target, line):
        tree.drop_id(node)
    plain = tree.element(line, "div")
    code = tree.words(line).replace("( ", "(")
    plain.inner_html = (
        "".join(f'<a id="{escape(name)}"></a>' for name in names) + f"<code>{escape(code)}</code>"
    )
    if line.tag in ("td", "th"):
        line.inner_html = ""
        line.insert_child(plain, move=True)
    else:
        tree.replace(line, plain)
    return plain


def _kind(line: Node) -> str:
    return f"{line.tag} {tree.attribute(line, 'class').partition(' ')[0]}"


def _is_block(node: Node) -> bool:
    return node.is_element_node and node.tag not in _INLINE and node.tag not in ("br", "wbr", "img", "sup")


def _shown(first: Node | None) -> Iterator[Node]:
    """Yields the node and its later siblings, but for those with no text."""
    for _ in range(_MAX_SIBLINGS):
        if first is None:
            return
        if not first.is_comment_node and first.text(strip=True):
            yield first
        first = first.next


def _shown_after(node: Node) -> Iterator[Node]:
    return _shown(node.next)
