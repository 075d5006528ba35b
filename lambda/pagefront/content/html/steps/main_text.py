"""Finds a page's own text, and takes out all that a reader would not count as part of it."""

import re
from itertools import filterfalse

from turbohtml import Element, Text

from pagefront.content.html import themes, tree
from pagefront.content.html.themes import Role, selector

_MARKED = "[data-pagefind-body]"
# The first that matches once.
_CONTAINERS = ('[role="main"]', "main", selector(Role.CONTENT))
_NEVER_TEXT = 'script, style, svg, input, img:is(:not([alt]), [alt=""])'
_AROUND_THE_TEXT = (
    'nav, search, [role]:is([role="navigation"], [role="search"], [role="banner"], [role="contentinfo"], '
    '[role="complementary"], [role="dialog"], [role="menu"], [role="toolbar"], [role="doc-toc"]), '
    'footer:not(blockquote *, figure *, [role="doc-endnotes"], [class*="footnote"], :has(ol > li[id]))'
)
# One that opens a part of the page is that part's heading.
_BUTTONS = f"button:not([aria-controls], dt > [aria-expanded], {selector(Role.FOLDED)})"
_UNSELECTABLE = re.compile(r"(?i)user-select\s*:\s*none")
# All that a permalink, a footnote's way back or a link around an icon shows.
_MARKS = re.compile(r"[\s#¶§◆🔗⚓↩\u200b\ufe0e\ufe0f\ue000-\uf8ff]*")
_ICONS = "td :is(svg, [data-icon], [icon], i[class]:empty, span[class]:empty)"
# The name of an icon follows its set's, as do the names of its style and size.
_ICON_CLASS = re.compile(
    r"(?<![\w-])(?:fa|bi|mdi|ti|ri|lucide|\w*icon)-+(?>tabler-)?+"
    r"(?!(?:solid|regular|light|brands|fw|xs|sm|md|lg|xl|small|large|icon|tabler)(?:\s|$))([a-z][\w-]*)"
)
_PAGER_LINKS = 'a:is([rel~="next"], [rel~="prev"], [rel~="up"])'
_SOURCE_LINK = re.compile(r"(?i).{0,20}\b(source|src)\b.{0,25}")
_SOURCE_BUTTON = re.compile(r"Source|\[(source|src)\]")
_LINE_OF_CODE = re.compile(r"#(?<=[^#]#)(?i:l|line-?)?\d+(-L?\d+)?$")
# An <aside> is a callout or a footnote, unless this much of it is links.
_SIDEBAR_LINK_SHARE = 0.7


def chosen_by(page: Element, css: str) -> Element | None:
    """Returns all that the selector matches, joined in one element."""
    found = tree.select(page, f":is({css}):not(:is({css}) *)")
    if len(found) < 2:
        return next(iter(found), None)
    (tree.body_of(page) or page).append(joined := tree.element(page, "div", *found))
    return joined


def find_container(page: Element) -> Element | None:
    if page.select(_MARKED):
        return chosen_by(page, _MARKED)
    main = next((found[0] for css in _CONTAINERS if len(found := page.select(css)) == 1), None)
    around = main or tree.body_of(page)
    if around is None or len(articles := around.select("article:not(article *)")) != 1:
        return main
    # A lone article may be just a card or a comment beside the text, or lack the page's title.
    article = articles[0]
    excess = _length(around) - 2 * _length(article)
    is_most = excess <= 0 or excess <= _linked_length(around) + sum(
        map(_length, around.select("script, style"))
    )
    has_title = article.select_one("h1") is not None
    if main:
        return article if is_most and (has_title or not main.select_one("h1")) else main
    return article if is_most or has_title else None  # Outside a <main>, an <h1> may be the site's name.


def remove_chrome(root: Element) -> list[str]:
    """Returns the targets of the page's links to source code. One that only says "Source" is chrome."""
    for box in root.select('li input[type="checkbox"]'):
        tree.replace(box, "[x] " if "checked" in box.attrs else "[ ] ")
    for icon in root.select(_ICONS):  # As in a table of features.
        cell = next((above for above in tree.ancestors(icon, 4) if above.tag == "td"), None)
        is_spoken = icon.tag == "svg" and "aria-label" in icon.attrs and "aria-hidden" not in icon.attrs
        is_alone = cell and _length(cell) == _length(icon)
        if (is_spoken or is_alone) and (name := _icon_name(icon)):
            tree.replace(icon, name)
    for line in themes.find(root, Role.OWN_LINE, f"{tree.HEADINGS} > code + span"):
        line.insert_before(Text(" "))
    controls = filterfalse(_is_part_of_the_text, root.select(_BUTTONS))
    numbers = filter(_is_line_number, root.select('pre [style*="user-select" i]'))
    for node in [
        *themes.find(root, Role.CHROME, _NEVER_TEXT, _AROUND_THE_TEXT),
        *controls,
        *numbers,
    ]:
        node.extract()
    for aside in root.select("aside"):
        if link_share(aside) > _SIDEBAR_LINK_SHARE and len(aside.select("a")) > 2:
            aside.extract()
    if root.tag == "body":
        _remove_page_frame(root)
    for around in dict.fromkeys(map(tree.parent, root.select(_PAGER_LINKS))):
        if around and around != root and _is_pager(around):
            around.extract()
    sources = []
    for link in root.select("a[href]"):
        text, url = link.text, tree.attribute(link, "href")
        if is_source := ("rc" in text.lower() and _SOURCE_LINK.fullmatch(text)) or _LINE_OF_CODE.search(url):
            sources.append(url.partition("#")[0])
        is_button = is_source and _SOURCE_BUTTON.fullmatch(text) and re.search("src|source", url)
        if is_button or (_MARKS.fullmatch(text) and not link.select_one("img, code")):
            link.attrs.pop("href", None)  # The link itself stays, since it may be a heading's anchor.
            link.clear()
    return sources


def _icon_name(icon: Element) -> str:
    classes = _ICON_CLASS.findall(tree.attribute(icon, "class"))
    stated = (tree.attribute(icon, name) for name in ("aria-label", "title", "data-icon", "icon"))
    sprites = (
        (use.attr("href") or use.attr("xlink:href") or "").partition("#")[2] for use in icon.select("use")
    )
    return next(filter(None, (*stated, *map(tree.words, icon.select("title")), *classes, *sprites)), "")


def _is_pager(line: Element) -> bool:
    """Tells a line such as "Next: A, Previous: B" from a sentence with a link to the next page."""
    unlinked = re.findall(r"\w+", "".join(child.data for child in line if isinstance(child, Text)))
    is_line = all(child.tag in ("a", "br") for child in tree.child_elements(line))
    return is_line and len(unlinked) <= len(line.select("a[rel]"))


def _is_part_of_the_text(button: Element) -> bool:
    """A button is text if it is all that a heading says, or if a sentence names it."""
    if (parent := tree.parent(button)) is None:
        return False
    if tree.is_heading(parent) and tree.words(parent) == tree.words(button):
        return True
    return parent.tag in ("p", "li", "td") and all(
        isinstance(side, Text) and tree.has_text(side)
        for side in (button.previous_sibling, button.next_sibling)
    )


def _remove_page_frame(body: Element) -> None:
    """Drops the asides and headers that HTML-AAM gives to the site, but not the page's title."""
    for node in body.select(":is(header, aside):not(article *, section *)"):
        if node.tag == "aside" or not node.select_one("h1") or node.select_one("h1 a, a h1"):
            node.extract()


def _is_line_number(node: Element) -> bool:
    """A number that cannot be copied from code is its line's."""
    return bool(_UNSELECTABLE.search(tree.attribute(node, "style"))) and node.text.strip().isdigit()


def link_share(node: Element) -> float:
    return _linked_length(node) / (_length(node) or 1)


def _length(node: Element) -> int:
    return len("".join(map(str.strip, node.strings)))


def _linked_length(node: Element) -> int:
    return sum(map(_length, node.select('a[href]:not([href^="#"]), nav a[href^="#"], li > a[href^="#"]')))
