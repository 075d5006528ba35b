"""Reads one HTML file as a browser would, but runs no script and fetches nothing."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple
from urllib.parse import quote, urljoin

from turbohtml import Element

from pagefront.content.document import Document, Notes, Reading, SourceFile
from pagefront.content.html import metadata, non_pages, themes, tree
from pagefront.content.html.addresses import Folder, host_of
from pagefront.content.html.frame import Edges
from pagefront.content.html.parsing import parse, without_colours
from pagefront.content.html.steps import hidden, main_text, members
from pagefront.content.html.steps.blocks import simplify, untitle_callouts
from pagefront.content.html.steps.convert import Conversion
from pagefront.content.html.steps.sections import find_sections
from pagefront.content.html.steps.tabs import pair_tabs, unfold_tabs
from pagefront.content.html.steps.verbatim import flatten_code
from pagefront.content.html.themes import Role, selector
from pagefront.content.problems import ContentError, Problem
from pagefront.content.settings.urls import escape_url
from pagefront.content.site import Site
from pagefront.content.text import paths
from pagefront.content.text.decoding import composed
from pagefront.content.text.links import MARK

_REFRESH = re.compile(r"""(?i)\s*[\d.]+\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""")
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
# Enough of a page's opening to tell a site's banner from its own first words.
_OPENING_CHARACTERS = 40
_MAX_BASE = 2000  # Each relative link grows by its length.
_NO_MATCH = "content under [html] matches nothing here, so the page's text was found in the usual way."


class HtmlFacts(NamedTuple):
    """What an HTML file is compared with the site's others by. A redirect has only its link."""

    canonical: str = ""
    full_title: str = ""
    first_heading: str = ""
    opening: str = ""  # Its first words, if nothing marked its own text off from the theme's.
    digest: str = ""  # Of its title and text, frame included, wherever its links lead.
    redirect: str = ""  # The link that it sends a browser on to.
    edges: Sequence[str] = ()  # Fingerprints of its first and last lines, the frame included.
    frame: Sequence[str] = ()  # The lines that were left out as the site's frame.
    why_unlisted: str = ""  # If its shape is that of an index.
    is_all_code: bool = False
    sources: Sequence[str] = ()  # Its links to source code.
    ignored: Sequence[str] = ()  # The selectors in `ignore` that match on it.


def read_html(file: SourceFile, site: Site) -> Reading:
    page_id = paths.page_id(file.path)
    page = parse(file.data if site.html.ignore else without_colours(file.data))  # `ignore` may name a token.
    from_root = _link_rebaser(page, file.path)
    refresh = page.select('meta[http-equiv="refresh" i]')
    if refresh and (target := _REFRESH.match(tree.attribute(refresh[0], "content"))):
        link = from_root(target[1].strip())
        # A page may only reload itself. A whole URL that ends like its own is a move to another host.
        if host_of(link) or not Folder([file.path]).file_at(link.removeprefix("@") or file.path):
            return Reading(notes=Notes(skipped="a redirect", facts=HtmlFacts(redirect=link)))
    if (body := tree.body_of(page)) is None:
        return Reading(notes=Notes(skipped="a set of frames"))
    if page.matches(selector(Role.NOT_A_PAGE)) or themes.find(page, Role.NOT_A_PAGE):
        return Reading(notes=Notes(skipped=non_pages.LIST_OF_PAGES))
    hidden.place_streamed_content(body)
    tab_of = pair_tabs(body)
    ignored = {css: nodes for css in site.html.ignore if (nodes := page.select(f"body :is({css})"))}
    hidden.remove_hidden(body, [*chain(*ignored.values())], site.html.content, tab_of)

    meta = metadata.read_metadata(body, page_id, site.language)
    canonical = page.select_one('link[rel~="canonical" i][href]')
    facts = HtmlFacts(ignored=list(ignored))
    chosen = main_text.chosen_by(page, site.html.content) if site.html.content else None
    root = chosen or main_text.find_container(page) or body
    has_search_form = non_pages.has_search_form(page_id, root)
    conversion = Conversion(root)
    conversion.hold_maths()
    unfold_tabs(root, tab_of)
    sources = main_text.remove_chrome(root)
    members.drop_folded_source(root)
    flatten_code(root)
    if reason := non_pages.reason_by_content(page_id, root, has_form=has_search_form):
        return Reading(notes=Notes(skipped=reason, facts=facts))
    date = meta.date or metadata.date_in_text(root, page_id)
    opening = tree.words(root)[:_OPENING_CHARACTERS] if root.tag == "body" else ""
    untitle_callouts(root)
    members.mark_members(root)
    sections = find_sections(root)
    simplify(root)
    text, headings, blocks = conversion.finish(sections, partial(_destination, from_root))
    if not text:
        return Reading(notes=Notes(skipped=non_pages.NO_TEXT, facts=facts))

    digest = hashlib.sha256("".join([meta.title, *text.split(MARK)[::2]]).encode()).hexdigest()[:32]
    edges = Edges(Document(page_id, meta, text, headings, blocks))
    document, frame = edges.without(() if chosen else site.html.frame)
    site_name = str(meta.fields.get("og:site_name", ""))
    first_heading = min(document.headings[:3], key=lambda each: each.level).text if document.headings else ""
    title = (
        metadata.own_title(meta.title, first_heading, site_name) or meta.title or paths.file_title(page_id)
    )
    facts = facts._replace(
        canonical=from_root(tree.attribute(canonical, "href")) if canonical else "",
        full_title=meta.title,
        first_heading=first_heading,
        opening="" if frame else opening,
        digest=digest,
        edges=() if chosen else edges.fingerprints(),
        frame=frame,
        why_unlisted=non_pages.why_unlisted(document, file.path, root),
        is_all_code=non_pages.is_all_code(document),
        sources=sorted(set(map(from_root, set(sources)))),
    )
    warnings = [Problem(file.path, 1, "warning", _NO_MATCH)] if site.html.content and not chosen else []
    document = document._replace(meta=meta._replace(title=title, date=date))
    return Reading([document], Notes(warnings, facts=facts))


def _link_rebaser(page: Element, path: str) -> Callable[[str], str]:
    """Returns a function that makes a link mean the same on any page. `@/` is the top of the folder."""
    base = page.select("base[href]")
    start = tree.attribute(base[0], "href") if base else ""
    if len(start) > _MAX_BASE:
        raise ContentError(f"The page's <base href> is over the limit of {_MAX_BASE:,} characters.")
    address = quote(composed(path))
    folder = address[: address.rfind("/") + 1]

    def from_root(url: str) -> str:
        url, hash_mark, fragment = url.partition("#")
        here = address if url.startswith("?") else folder
        return (url and _target(url, here, start)) + hash_mark + "".join(fragment.splitlines())

    return from_root


# The pages of one folder share most of their links, and urljoin is a tenth of an API page's cost.
@lru_cache(maxsize=4096)
def _target(url: str, here: str, start: str) -> str:
    url = re.sub(r"[\t\n\r]", "", url)
    try:
        url = urljoin(start, url) if start else url
        if url.startswith("/") or _SCHEME.match(url):
            return url
        # Any host would do. It lets urljoin treat the path as a browser does.
        below_top = urljoin(f"http://folder/{here}", url).removeprefix("http://folder")
        # On a site below a path, a link may climb out of the folder to another part of the host.
        climbs = posixpath.normpath(here + url.partition("?")[0]).split("/").count("..")
        return "@" + "/.." * climbs + below_top
    except ValueError:
        return ""


def _destination(from_root: Callable[[str], str], url: str) -> str:
    url = from_root(url) if url.strip("#") else ""
    if scheme := _SCHEME.match(url):
        return "" if scheme[1].lower() in ("javascript", "data", "blob") else escape_url(url)
    return url and MARK + url + MARK
