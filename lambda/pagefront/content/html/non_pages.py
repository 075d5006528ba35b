"""The files of a built site that are HTML and yet have nothing of their own to say."""

import re
from urllib.parse import unquote

from selectolax.lexbor import LexborNode as Node

from pagefront.content.html import tree
from pagefront.content.html.main_text import link_share
from pagefront.content.languages import split_marker

LIST_OF_PAGES = "a list of other pages"
NO_TEXT = "no text without its scripts"

# Matched against a page's id, less a closing /index.
_BY_NAME = {
    "an index of terms": re.compile(r"(^|/)(genindex(-[^/]+)?|\w+-modindex)$"),
    "a source listing": re.compile(r"(^|/)(_modules|src-html)(/|$)|_8[a-z]+_source$"),
    "an asset of the theme": re.compile(r"(^|/)(_static|_downloads|_next|_astro)/"),
    "a proof of ownership": re.compile(r"^(google[0-9a-f]{16}|yandex_[0-9a-f]{16})$"),
    LIST_OF_PAGES: re.compile(r"(^|/)page/?\d+$"),
}
# A site about HTTP has a real page called 404, so these names count only on a page with little text.
_BY_NAME_IF_SHORT = {
    "an error page": re.compile(r"(^|/)(404|50\d|50x|_?not-found)$"),
    "a search page": re.compile(r"(^|/)search$"),
}
_SHORT_CHARACTERS = 300
_LIST_NAME = re.compile(r"(^|/)(tags?|categor(y|ies)|archives?|authors?|series)(/|$)|(^|/)\d{4}(/\d\d)?$")
# An empty link is one that is laid over a whole card.
_TITLE_LINK = f"a[href]:is({tree.HEADINGS} *, :has({tree.HEADINGS})), article > a[aria-label]:empty"
# The share of a page's text that has to be links or teasers for it to be a list: by its name, or regardless.
_NAMED_LIST_SHARE = 0.5
_LIST_SHARE = 0.85


def reason_by_name(page_id: str) -> str:
    name = page_id.removesuffix("/index")
    if split_marker(name).bare_id == "404":
        return "an error page"
    return next((reason for reason, pattern in _BY_NAME.items() if pattern.search(name)), "")


def reason_by_content(page_id: str, root: Node) -> str:
    """`root` is the page's own text."""
    name, length = page_id.removesuffix("/index"), len(tree.words(root))
    if not length:
        return "" if root.css_first("img") else NO_TEXT  # An image's alt text may be all that a page has.
    for reason, pattern in _BY_NAME_IF_SHORT.items():
        if pattern.search(name) and length <= _SHORT_CHARACTERS:
            return reason
    teasers = _teasers(root, name)
    teased = sum(len(tree.words(teaser)) for teaser in teasers) / length
    if _LIST_NAME.search(name):
        body = length - sum(len(tree.words(node)) for node in root.css(f":is({tree.HEADINGS}, time)"))
        if max(teased, link_share(root) * length / max(body, 1)) >= _NAMED_LIST_SHARE or body <= 0:
            return LIST_OF_PAGES
    is_home = split_marker(page_id).bare_id == "index"
    return LIST_OF_PAGES if len(teasers) > 1 and teased >= _LIST_SHARE and not is_home else ""


def _teasers(root: Node, name: str) -> list[Node]:
    """Excerpts of other pages: articles whose heading is a link, and links around a heading."""
    found = []
    for node in tree.below(root, f":is(article, a:has({tree.HEADINGS})):not(article article, article a)"):
        link = node.css_first(_TITLE_LINK)
        # A post's title often links to the post itself.
        if link and _last_name(tree.attribute(link, "href")) not in ("", ".", name.rpartition("/")[2]):
            found.append(node)
    return found


def _last_name(link: str) -> str:
    path = re.sub(r"(/index)?\.html?$", "", re.split(r"[?#]", unquote(link))[0])
    return path.rstrip("/").rpartition("/")[2]
