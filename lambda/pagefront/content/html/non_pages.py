"""Tells the HTML files that have nothing of their own to say: some are skipped, and indexes are unlisted."""

import re
from collections.abc import Iterable
from itertools import accumulate, takewhile
from urllib.parse import quote, unquote

from turbohtml import Element

from pagefront.content.document import Document
from pagefront.content.html import tree
from pagefront.content.html.addresses import host_of
from pagefront.content.html.steps.main_text import link_share
from pagefront.content.html.steps.members import HOLDER
from pagefront.content.html.themes import Role, selector
from pagefront.content.text.languages import split_marker
from pagefront.content.text.links import MARK

LIST_OF_PAGES = "a list of other pages"
NO_TEXT = "no text of its own; hidden text is left out, and scripts are not run"

# Matched against a page's id, less a closing /index.
_BY_NAME = {
    "an index of terms": re.compile(r"(^|/)(genindex(-[^/]+)?|\w+-modindex)$"),
    "a source listing": re.compile(r"(^|/)(_modules|src-html)(/|$)|_8[a-z]+_source$"),
    "an asset of the theme": re.compile(r"(^|/)(_static|_downloads|_next|_astro)/"),
    "a proof of ownership": re.compile(r"^(google[0-9a-f]{16}|yandex_[0-9a-f]{16})$"),
    LIST_OF_PAGES: re.compile(r"(^|/)page/\d+$"),
}
# A site about HTTP has a real page called 404, so these names count only on a page with little text.
_ERROR_NAME = re.compile(r"(^|/)(404|50\d|50x|_?not-found)$")
_SEARCH_NAME = re.compile(r"(^|/)search$")
_SHORT_CHARACTERS = 300
_LIST_NAME = re.compile(
    r"(^|/)(tags?|categor(y|ies)|archives?|authors?|series)(/|$)|(^|/)(\d{4}(/\d\d)?|page\d+)$"
)
# Excerpts of other pages: articles whose heading is a link, and links around a heading.
_EXCERPTS = f":is(article, a:has({tree.HEADINGS})):not(article article, article a)"
# An empty link is one that is laid over a whole card.
_TITLE_LINK = f"a[href]:is({tree.HEADINGS} *, :has({tree.HEADINGS})), article > a[aria-label]:empty"
# The links that name the site's own host, on a site whose generator writes whole URLs.
_LINKS_HOME = 'link:is([rel~="canonical" i], [rel~="alternate" i], [rel~="icon" i], [rel~="stylesheet" i])'
# The share of a page's text that has to be links or teasers for it to be a list: by its name, or regardless.
_NAMED_LIST_SHARE = 0.5
_LIST_SHARE = 0.85

_LINK = re.compile(r"\[((?>[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]\(([^\s)]*+)\)?")
# An entry in an index of names is a link to a place inside a page, with at most the name before it.
_ENTRY = re.compile(
    rf"(?:[-*#]++ ?+[^\s\[]+ ?[:,] |[-*|>#:, ]*+)\[[^\n\]]++\]\({MARK}([^#{MARK}]++#[^{MARK}]++)"
)
# An entry in a book's index is a term, a comma, and links to the chapters that have it.
_BOOK_ENTRY = re.compile(rf"[-*#][^\[]{{1,80}}, \[[^\n\]]++\]\({MARK}[^#].*{MARK}\)\**$")
_WORD = re.compile(r"\w")
_INDEX_SHARE = 0.8  # Of a page's letters that are in links.
_ENTRY_SHARE = 0.45  # Of its lines that are entries. Each may have a second line, which sums up its target.
_LETTERS_A_LINE = 60  # A paragraph counts as the lines that it fills.
_MIN_LINKS, _MIN_ENTRIES = 3, 10
_INTRODUCTION_LETTERS = 250  # So much text outside links and lists is worth finding.
_LISTING_SHARE = 0.9
# These generated pages quote too much of the pages that they list for their shape to tell.
_INDEX_NAME = re.compile(
    r"(^|/)(class-use/[^/]+|package-use|(package|overview)-tree|all(classes|packages)(-\w+)?|index-all"
    r"|index-files/[^/]+|deprecated-list|serialized-form|help-doc|doc-index(-\w+)?|(class|struct)[^/]+-members)$"
)
_MAX_LABEL_LETTERS = 30  # More than this is a sentence.
_TOOL_NAME = re.compile(r"(^|/)(help|settings)$")


def reason_by_name(page_id: str) -> str:
    name = page_id.removesuffix("/index")
    if split_marker(name).bare_id == "404":
        return "an error page"
    return next((reason for reason, pattern in _BY_NAME.items() if pattern.search(name)), "")


def has_search_form(page_id: str, root: Element) -> bool:
    return bool(_SEARCH_NAME.search(page_id.removesuffix("/index")) and root.select_one("form, input"))


def reason_by_content(page_id: str, root: Element, *, has_form: bool) -> str:
    """Says why the cleaned text under `root` is no page, if so. `has_form` is from before the cleaning."""
    name = page_id.removesuffix("/index")
    if not tree.has_text(root):
        return "" if root.select_one("img") else NO_TEXT  # An image's alt text may be all that a page has.
    if _ERROR_NAME.search(name) and _is_short(root):
        return "an error page"
    if _SEARCH_NAME.search(name) and _is_short(root) and (has_form or not root.select_one("p, li, pre")):
        return "a search page"

    def is_teaser(node: Element) -> bool:
        return _leads_to_another_page(tree.first(node, _TITLE_LINK), name)

    teasers = list(filter(is_teaser, root.select(_EXCERPTS)))
    if not (teasers or _LIST_NAME.search(name)):
        return ""
    length = len(tree.words(root))
    teased = sum(len(tree.words(teaser)) for teaser in teasers) / length
    if _LIST_NAME.search(name):
        body = length - sum(len(tree.words(node)) for node in root.select(f":is({tree.HEADINGS}, time)"))
        if max(teased, link_share(root) * length / max(body, 1)) >= _NAMED_LIST_SHARE or body <= 0:
            return LIST_OF_PAGES
        if (subheadings := root.select("h2") or root.select("h3")) and all(map(is_teaser, subheadings)):
            return LIST_OF_PAGES
    is_home = split_marker(page_id).bare_id == "index"
    return LIST_OF_PAGES if len(teasers) > 1 and teased >= _LIST_SHARE and not is_home else ""


def _is_short(root: Element) -> bool:
    return len(tree.words(root)) <= _SHORT_CHARACTERS


def why_unlisted(page: Document, path: str, root: Element) -> str:
    """Says why a page is taken for an index or the like, if it is. `root` is its cleaned HTML."""
    if split_marker(page.id).bare_id == "index" or page.blocks.code:
        return ""
    every_line = list(filter(_WORD.search, page.text.split("\n")))
    lines = [line for line in every_line if not line.startswith("#")]
    if _TOOL_NAME.search(page.id) and sum(map(_unlinked_letters, lines)) < _MAX_LABEL_LETTERS:
        return "a help or settings page that needs scripts"
    # A page that defines something may do so in links alone, as for a union of types.
    name = re.split("[/.]", page.id)[-1]
    openings = tuple(name + mark for mark in (":", "=", " :", " ="))
    if root.select_one(f"[{HOLDER}]") or any(line.startswith(openings) for line in lines[:3]):
        return ""
    if _is_nearly_all_links(lines, path, root) or _is_list_of_entries(every_line, path):
        return "an index: nearly all links to other pages"
    is_named = _INDEX_NAME.search(page.id) or root.select_one(selector(Role.INDEX))
    return "an index or a help page, by its name" if is_named else ""


def is_all_code(page: Document) -> bool:
    return any(end - start >= _LISTING_SHARE * len(page.text) for start, end in page.blocks.code)


def _is_nearly_all_links(lines: list[str], path: str, root: Element) -> bool:
    if _has_prose(lines):
        return False
    links = _LINK.findall(markdown := "\n".join(lines))
    if len(links) < _MIN_LINKS:
        return False
    letters = _letters("".join(text for text, _ in links)) + _unlinked_letters(markdown)
    hosts, here = _own_hosts(root), (f"{MARK}#", f"{MARK}@/{quote(path)}#")
    inward = [(text, url) for text, url in links if url.startswith(MARK) or host_of(url) in hosts]
    # An index links to its own letters too, but a page that only links to itself is no index.
    leaving = sum(not url.startswith(here) for _, url in inward)
    share = _letters("".join(text for text, _ in inward)) / (letters or 1)
    return share >= _INDEX_SHARE and leaving >= max(_MIN_LINKS, len(inward) / 2)


def _is_list_of_entries(lines: list[str], path: str) -> bool:
    targets = {entry[1] for entry in map(_ENTRY.match, lines) if entry}
    entries = sum(not target.startswith(f"@/{quote(path)}#") for target in targets)
    entries = max(entries, sum(map(bool, map(_BOOK_ENTRY.match, lines))))
    if entries < _MIN_ENTRIES:
        return False
    wrapped = sum(_unlinked_letters(line) // _LETTERS_A_LINE for line in lines if not _ENTRY.match(line))
    is_mostly_entries = entries >= _ENTRY_SHARE * (len(lines) + wrapped)
    return is_mostly_entries and not _has_prose(takewhile(lambda line: not _ENTRY.match(line), lines))


def _has_prose(lines: Iterable[str]) -> bool:
    counts = (_unlinked_letters(line) for line in lines if line[0].isalpha())
    totals = accumulate(count for count in counts if count > _MAX_LABEL_LETTERS)
    return any(total >= _INTRODUCTION_LETTERS for total in totals)


def _unlinked_letters(line: str) -> int:
    return _letters(_LINK.sub("", line))


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _own_hosts(node: Element) -> set[str]:
    return {host_of(tree.attribute(link, "href")) for link in tree.page_of(node).select(_LINKS_HOME)} - {""}


def _leads_to_another_page(link: Element | None, name: str) -> bool:
    """Tells a teaser's link from a post's link to itself, and from a changelog's link to another site."""
    if link is None:
        return False
    url = tree.attribute(link, "href")
    path = re.sub(r"(/index)?\.html?$", "", re.split(r"[?#]", unquote(url))[0])
    is_own = not (host := host_of(url)) or host in _own_hosts(link)
    return is_own and path.rstrip("/").rpartition("/")[2] not in ("", ".", name.rpartition("/")[2])
