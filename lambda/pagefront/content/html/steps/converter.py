"""Runs the library's converter, and keeps it to plain markdown.

Where markdown cannot say exactly what the page does, the converter would write HTML. An agent is better
served by the nearest markdown, and HTML would bring along attributes that no visitor sees.
"""

import re
from functools import partial

from turbohtml import Element, Markdown, Node, Text

from pagefront.content.html import tree
from pagefront.content.html.steps.escapes import CONTAINER_MARKS, without_needless_escapes
from pagefront.content.problems import ContentError

_SYNONYMS = {
    **dict.fromkeys(("i", "var", "dfn"), "em"),
    **dict.fromkeys(("kbd", "samp", "tt"), "code"),
    "b": "strong",
    "s": "del",
    "strike": "del",
}
# Left to itself, the converter writes all of a page's emphasis as HTML if any has a letter such as é.
_MARKS = {"em": ("*", "*"), "strong": ("**", "**"), "del": ("~~", "~~"), "rt": ("(", ")")}
_BLOCKS = "p, div, ul, ol, li, dl, table, blockquote, pre, hr, h1, h2, h3, h4, h5, h6"
_NESTED_TOO_DEEPLY = ":is(ul, ol, menu, blockquote) " * 9
_UNWRITABLE_ATTRIBUTES = ("style", "value", "reversed", "colspan", "rowspan")
_LEFT_AS_HTML = re.compile(rf"(?m)^{CONTAINER_MARKS.pattern}<(?:ul|ol|menu|blockquote|table)[ >]")
_NUMBERED_SPACES_AT_EDGES = re.compile(r"\A(?:&#\d+; ?)+|(?<!\\)(?:&#\d+; ?)+\Z")


def markdown_of(root: Element) -> str:
    _simplify_blocks(root)
    _simplify_inline(root)
    converters = {tag: partial(_between, *marks) for tag, marks in _MARKS.items()}
    options = Markdown(
        lists=Markdown.Lists(bullets="-*+"), tables=Markdown.Tables(cell_blocks="text"), converters=converters
    )
    markdown = root.to_markdown(options)
    if "</" in markdown and _LEFT_AS_HTML.search(markdown):
        raise ContentError("A list, quotation or table has a shape that markdown cannot hold.")
    return without_needless_escapes(markdown).replace("\xa0", " ")


def _simplify_blocks(root: Element) -> None:
    for name in _UNWRITABLE_ATTRIBUTES:
        for node in root.select(f"[{name}]"):
            del node.attrs[name]
    for container in root.select(_NESTED_TOO_DEEPLY):
        for node in (container, *container.select(":scope > li")):
            node.tag = "div"
    for quotation in root.select("blockquote"):
        if not (tree.has_text(quotation) or quotation.select_one("img")):
            quotation.tag = "div"
    for caption in list(root.iter_elements(("caption", "figcaption"))):
        caption.wrap_children(Element("em"))
        if caption.tag == "caption" and (table := caption.parent) and table != root:
            table.insert_before(tree.retag(caption, "div"))


def _simplify_inline(root: Element) -> None:
    for node in list(root.iter_elements(_SYNONYMS)):
        node.tag = _SYNONYMS[node.tag]
    root.strip_tags("span")
    root.strip_tags(f"em em, strong strong, del del, :is(em, strong, del, code):has({_BLOCKS})")
    for code in root.select("code:has(br)"):
        _split_at_breaks(code)
    # Markdown cannot end one run where the next begins.
    for node in root.select("em + em, strong + strong, del + del, code + code"):
        if isinstance(earlier := node.previous_sibling, Element):
            earlier.extend(node.extract().children)


def _split_at_breaks(code: Element) -> None:
    for line_break in code.select("br"):
        line_break.replace_with(Text("\0"))  # No page has a NUL.
    parts: list[Node] = []
    for line in code.text.split("\0"):
        parts += [Element("br"), Element("code", children=[Text(line.strip())])]
    code.replace_with(*parts[1:])


def _between(opening: str, closing: str, node: Element, text: str) -> str:
    """Spaces must stay outside the marks. The converter has moved only the ordinary ones."""
    text = _NUMBERED_SPACES_AT_EDGES.sub(" ", text) if "&#" in text else text
    return text.replace(bare, opening + bare + closing) if (bare := text.strip()) else text
