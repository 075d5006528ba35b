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
    "legend": "div",
}
# Left to itself, the converter writes all of a page's emphasis as HTML if any has a letter such as é.
_MARKS = {"em": ("*", "*"), "strong": ("**", "**"), "del": ("~~", "~~"), "q": ('"', '"'), "rt": ("(", ")")}
_BLOCKS = (
    "p, div, li, ul, ol, menu, dl, dt, dd, table, blockquote, hr, h1, h2, h3, h4, h5, h6, "
    "section, article, aside, header, footer, main, figure, figcaption, details, form, address, center"
)
# Inside one of these, the converter would join a block to the emphasis that follows it.
_INLINE_AROUND_BLOCKS = f":not(a[href], {_BLOCKS}, td, th, tr, thead, tbody, tfoot):has({_BLOCKS})"
_NESTED_TOO_DEEPLY = ":is(ul, ol, menu, blockquote) " * 9
_UNWRITABLE_ATTRIBUTES = ("style", "value", "reversed", "colspan", "rowspan")
_LEFT_AS_HTML = re.compile(rf"(?m)^{CONTAINER_MARKS.pattern}<(?:ul|ol|menu|blockquote|table)[ >]")
_SPACE_AS_HTML = re.compile(r"(?m)^(?:&#\d+; ?|<br>)+|(?<!\\)(?:&#\d+; ?|<br>)+(?= *$)")


def markdown_of(root: Element) -> str:
    tree.retag(root, "div")  # It may be a cell, a quotation or code, and only what is in it is converted.
    _simplify_blocks(root)
    _simplify_inline(root)
    converters = {tag: partial(_between, *marks) for tag, marks in _MARKS.items()}
    options = Markdown(
        lists=Markdown.Lists(bullets="-*+"), tables=Markdown.Tables(cell_blocks="text"), converters=converters
    )
    markdown = root.to_markdown(options)
    if "</" in markdown and _LEFT_AS_HTML.search(markdown):
        raise ContentError("A list, quotation or table has a shape that markdown cannot hold.")
    return without_needless_escapes(markdown)


def _simplify_blocks(root: Element) -> None:
    for name in _UNWRITABLE_ATTRIBUTES:
        for node in root.select(f"[{name}]"):
            del node.attrs[name]
    for around in tree.ancestors(root):  # Their white-space would be inherited.
        around.attrs.pop("style", None)
    for container in root.select(_NESTED_TOO_DEEPLY):
        for node in (container, *container.select(":scope > li")):
            node.tag = "div"
    for block in list(root.iter_elements(("blockquote", *tree.HEADING_TAGS))):
        if not (tree.has_text(block) or block.select_one("img")):
            block.tag = "div"
    for caption in list(root.iter_elements(("caption", "figcaption"))):
        caption.wrap_children(Element("em"))
        if caption.tag == "caption" and (table := tree.parent(caption)) and table != root:
            table.insert_before(tree.retag(caption, "div"))


def _simplify_inline(root: Element) -> None:
    for node in list(root.iter_elements(_SYNONYMS)):
        node.tag = _SYNONYMS[node.tag]
    root.strip_tags("span")
    for text in root.descendants if "\xa0" in root.text else ():
        if isinstance(text, Text) and "\xa0" in text.data:
            text.data = text.data.replace("\xa0", " ")
    for node in root.select(_INLINE_AROUND_BLOCKS):
        node.tag = "div"
    root.strip_tags("em em, strong strong, del del, code code")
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
    """Marks each line by itself, and leaves the spaces at its edges outside."""
    text = _SPACE_AS_HTML.sub(" ", text) if "&#" in text or "<br>" in text else text
    lines = ((line, line.strip()) for line in text.split("\n"))
    return "\n".join(
        line if bare in ("", "\\") else line.replace(bare, opening + bare + closing) for line, bare in lines
    )
