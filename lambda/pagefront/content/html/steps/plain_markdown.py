"""Runs the library's converter, and keeps it to plain markdown.

Where markdown cannot say exactly what the page does, the converter would write HTML. An agent is better
served by the nearest markdown, and HTML would bring along attributes that no visitor sees.
"""

import re
from collections.abc import Sequence

from turbohtml import Comment, Element, Markdown, Node, Text

from pagefront.content.html import tree
from pagefront.content.html.steps import emphasis
from pagefront.content.html.steps.escapes import CONTAINER_MARKS, without_needless_escapes

_OPTIONS = Markdown(lists=Markdown.Lists(bullets="-*+"), tables=Markdown.Tables(cell_blocks="text"))
_SYNONYMS = {
    **dict.fromkeys(("i", "var", "dfn"), "em"),
    **dict.fromkeys(("kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("s", "strike"), "del"),
    **dict.fromkeys(("center", "form", "fieldset", "hgroup", "listing", "xmp"), "div"),
    "b": "strong",
    "dir": "ul",
    "menu": "ul",
}
_TABLE_PARTS = "table, thead, tbody, tfoot, tr, td, th"
_BLOCKS = (
    "p, div, li, ul, ol, dl, dt, dd, table, blockquote, hr, h1, h2, h3, h4, h5, h6, "
    "section, article, aside, header, footer, main, figure, figcaption, details, address"
)
_INLINE_AROUND_BLOCKS = f":not(a[href], {_BLOCKS}, {_TABLE_PARTS}):has({_BLOCKS})"
_NESTED_TOO_DEEPLY = ":is(ul, ol, blockquote) " * 9
# An earlier step may have made a row a tab's panel. The converter would pass over it.
_STRAY_IN_A_TABLE = f":is(table, thead, tbody, tfoot, tr) > :not({_TABLE_PARTS})"
_UNWRITABLE_ATTRIBUTES = ("style", "value", "reversed", "colspan", "rowspan")
_KEEPS_LINES = re.compile(r"(?i)white-space\s*:\s*(pre|break)")
_LEFT_AS_HTML = re.compile(rf"(?m)^{CONTAINER_MARKS.pattern}<(?:ul|ol|blockquote|table)[ >]")


def markdown_of(root: Element) -> str:
    # It may be a cell, a quotation or code, and only what is in it is converted.
    tree.retag(root, root.tag if root.tag in ("ul", "ol") else "div")
    for node in list(root.iter_elements(_SYNONYMS)):
        node.tag = _SYNONYMS[node.tag]
    _drop_attributes(root)
    _simplify_blocks(root)
    _simplify_inline(root)
    markdown = root.to_markdown(_OPTIONS)
    if "</" in markdown and _LEFT_AS_HTML.search(markdown):  # An odd shape is left. All become paragraphs.
        _flatten(root, f"ul, ol, li, blockquote, {_TABLE_PARTS}")
        markdown = root.to_markdown(_OPTIONS)
    return without_needless_escapes(emphasis.tokens_to_marks(markdown))


def _drop_attributes(root: Element) -> None:
    for styled in root.select('[style*="white-space" i]:not(code, code *)'):
        for text in list(styled.descendants) if _KEEPS_LINES.search(tree.attribute(styled, "style")) else ():
            if isinstance(text, Text) and "\n" in text.data.strip():
                text.replace_with(*_with_breaks([Text(line) for line in text.data.split("\n")]))
    for name in _UNWRITABLE_ATTRIBUTES:
        for node in root.select(f"[{name}]"):
            del node.attrs[name]
    for around in tree.ancestors(root):  # Their white-space would be inherited.
        around.attrs.pop("style", None)


def _simplify_blocks(root: Element) -> None:
    for container in root.select(_NESTED_TOO_DEEPLY):
        _flatten(container, ":scope, :scope > li")
    for block in list(root.iter_elements(("blockquote", *tree.HEADING_TAGS))):
        if not tree.has_text_or_image(block):
            block.tag = "div"
    for caption in list(root.iter_elements(("caption", "figcaption"))):
        caption.wrap_children(Element("em"))
        if caption.tag == "caption" and (table := tree.parent(caption)) and table != root:
            table.insert_before(tree.retag(caption, "div"))
    for stray in root.select(_STRAY_IN_A_TABLE) if root.select_one("table") else ():
        if tree.has_text(stray) and (table := stray.closest("table")):
            _flatten(table, _TABLE_PARTS)


def _flatten(node: Element, css: str) -> None:
    for each in tree.select(node, css):
        each.tag = "div"


def _simplify_inline(root: Element) -> None:
    root.strip_tags("span, wbr, a:not([href]), code code")
    for node in root.select(_INLINE_AROUND_BLOCKS):
        node.tag = "div"
    for code in root.select("code:has(br)"):
        for line_break in code.select("br"):
            line_break.replace_with(Text("\0"))  # No page has a NUL.
        lines = [Element("code", children=[Text(line.strip())]) for line in code.text.split("\0")]
        code.replace_with(*_with_breaks(lines))
    _join_neighbours(root, "em + em, strong + strong, del + del")
    emphasis.emphasis_to_tokens(root)
    _join_neighbours(root, "code + code")
    whole = root.text
    for text in root.descendants if "\xa0" in whole else ():
        if isinstance(text, Text) and "\xa0" in text.data:
            text.data = text.data.replace("\xa0", " ")
    for code in root.select("code") if "`" in whole else ():
        if (earlier := code.previous_sibling) and earlier.text.endswith("`"):
            code.insert_before(Text(emphasis.EMPTY))


def _join_neighbours(root: Element, css: str) -> None:
    """Markdown cannot end one run of marks where the next begins."""
    for node in root.select(css):
        earlier = node.previous_sibling
        while isinstance(earlier, Comment):
            earlier = earlier.previous_sibling
        if isinstance(earlier, Element):
            earlier.extend(node.extract().children)


def _with_breaks(lines: Sequence[Node]) -> list[Node]:
    return [node for line in lines for node in (Element("br"), line)][1:]
