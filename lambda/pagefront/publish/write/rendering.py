"""Renders each page into the parse cache: its text with absolute links, its HTML, and its index entries.

A page is rendered again only if its file, its place, a link's URL or a setting that it uses has changed.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import msgspec
from isal import isal_zlib

from pagefront.content.document import Document
from pagefront.content.problems import ContentError, Problem, as_the_files_fault
from pagefront.content.site import Site
from pagefront.content.text.decoding import MAX_FILE_BYTES
from pagefront.content.text.languages import unmarked_id
from pagefront.content.text.links import MARK, with_urls
from pagefront.protocol.http import json_bytes
from pagefront.publish.build.analysed import Passage, cuts_of, passages_of, section_ends
from pagefront.publish.build.resolve import PlannedPage, names_of
from pagefront.publish.kinds.kind import Plan
from pagefront.publish.sources.parse_cache import ParseCache, pack, unpack
from pagefront.publish.sources.read import Progress
from pagefront.publish.workers import run_tasks
from pagefront.release.records import PageRecord, Section
from pagefront.render import page_text, payload
from pagefront.render.safe_html import page_html
from pagefront.search.analyser import Analyser
from pagefront.search.meaning import has_meaning
from pagefront.search.records import PassageTerms, Shown
from pagefront.search.writer import PreparedPage, prepare

_TOO_LARGE = "With its links made absolute and its text escaped, the page is over the 6 MB limit of a reply."

_analyser_for = cache(Analyser)


class RenderedPage(NamedTuple):
    """All that a release holds of a page, but for its number and its standing among the others."""

    markdown: bytes
    digest: str  # Of the page as it is served.
    outline: str  # Its sections, as JSON.
    cuts: str  # Where a long page may be cut, as JSON.
    html: bytes  # Compressed. Only a long page with no human site to be read on has any.
    names: list[tuple[str, int]]
    passages: PreparedPage


class _Task(NamedTuple):
    page: PlannedPage
    urls: dict[str, str]  # By link.
    packed_body: bytes
    inputs: bytes  # A digest of all that the result depends on, besides the body.


def render_pages(
    site: Site, plans: list[Plan], cache: ParseCache, workers: int, progress: Progress
) -> tuple[list[PlannedPage], list[Problem]]:
    """Returns the pages that are rendered, as the whole site names them, and the errors of the others."""
    # Rendering sees no other setting, so that an edit to synonyms or weights renders nothing again.
    site = Site(url=site.url, language=site.language, meaning=site.meaning)
    total, settings = sum(len(plan.pages) for plan in plans), hashlib.sha256(repr(site).encode()).digest()
    pages: list[PlannedPage] = []
    errors: dict[str, Problem] = {}

    def stale() -> Iterator[_Task]:
        for plan in plans:
            for own in plan.pages:
                progress("Linking", len(pages), total)
                pages.append(page := own.below(plan.folder))
                links = cache.links(page.path, page.position)
                if _outgrows_a_reply(len(links), page):
                    errors[page.id] = ContentError(_TOO_LARGE).at(page.path)
                    continue
                urls = {link: plan.url_of(link, own.id) for link in links}
                inputs = hashlib.sha256(msgspec.msgpack.encode((page, urls, settings))).digest()
                if inputs != cache.rendered_from(page.path, page.position):
                    yield _Task(page, urls, cache.packed_body(page.path, page.position), inputs)

    def render(task: _Task, _: object) -> bytes:
        with as_the_files_fault():
            return pack(_rendered(task.page, unpack(task.packed_body, Document), task.urls, site))

    with closing(run_tasks(render, stale(), workers)) as results:
        for task, result in results:
            if isinstance(result, ContentError):
                errors[task.page.id] = result.at(task.page.path)
            else:
                cache.put_rendered(task.page.path, task.page.position, task.inputs, result)
    return [page for page in pages if page.id not in errors], sorted(errors.values())


def record_of(page: PlannedPage, number: int = 0, group: int = 0, version: str = "") -> PageRecord:
    """Returns the page's row of the catalog, with no place in the pack yet."""
    meta = page.meta
    summary = meta.description or page.opening
    return PageRecord(
        *(number, page.id, meta.title, page.url, meta.language, meta.description, summary),
        *(meta.date, list(meta.tags), group, 0, 0, version),
    )


def _rendered(page: PlannedPage, body: Document, urls: Mapping[str, str], site: Site) -> RenderedPage:
    if _outgrows_a_reply(body.text.count(MARK) // 2, page):
        raise ContentError(_TOO_LARGE)
    passages = passages_of(body, _analyser_for(body.meta.language, site.language)) if page.meta.listed else []
    cuts = cuts_of(body)
    markdown, offsets = _linked(
        body, urls, [*cuts, *(point for passage in passages for point in passage[:2])]
    )
    document = page_text.document(record_of(page), markdown)
    is_large = payload.may_not_fit(len(document))
    if is_large and not payload.fits(json_bytes(page_text.page_contents("", document))):
        raise ContentError(_TOO_LARGE)
    sections = _sections(body, offsets)
    is_cited_at_its_mirror = page.url not in (page.address, site.url + page.address)
    is_rendered_now = is_cited_at_its_mirror and not page_text.is_quick_to_render(markdown)
    html = is_rendered_now and page_html(page.meta.title, markdown, sections)
    entries = _index_entries(page, body, passages, site)
    shown = (_shown(passage, markdown, offsets, urls) for passage in passages)
    is_long = len(markdown) > page_text.MAX_RESULT_BYTES // 4
    return RenderedPage(
        markdown=markdown,
        digest=hashlib.sha256(document).hexdigest()[:16],
        outline=msgspec.json.encode(sections).decode(),
        cuts=json.dumps([offsets[cut] for cut in cuts] if is_long else []),
        html=isal_zlib.compress(html.encode(), 1) if html else b"",
        names=[(name, kind.value) for name, kind in names_of(page, site)],
        passages=prepare(list(zip(entries, shown, strict=True))),
    )


def _outgrows_a_reply(links: int, page: PlannedPage) -> bool:
    """Tells before they are resolved that a page's links would fill the memory."""
    return links * len(page.url) > 4 * MAX_FILE_BYTES


def _linked(body: Document, urls: Mapping[str, str], places: list[int]) -> tuple[bytes, dict[int, int]]:
    """Returns the markdown with absolute links, and where the places and the headings have come to be."""
    points = {0, len(body.text), *places, *(heading.start for heading in body.headings)}
    offsets, markdown = {0: 0}, bytearray()
    for start, end in pairwise(sorted(points)):
        markdown += with_urls(body.text[start:end], urls).encode()
        offsets[end] = len(markdown)
    return bytes(markdown), offsets


def _shown(passage: Passage, markdown: bytes, offsets: dict[int, int], urls: Mapping[str, str]) -> Shown:
    start, end = offsets[passage.start], offsets[passage.end]
    return Shown(
        *(passage.heading, passage.section, with_urls(passage.opening, urls), passage.closing),
        *(start, end - start, int(passage.continues), zlib.crc32(markdown[start:end])),
        *(passage.under, int(passage.is_mid_section)),
    )


def _sections(body: Document, offsets: dict[int, int]) -> list[Section]:
    ends = section_ends(body.headings, len(body.text))
    return [
        Section(anchor, text, level, offsets[start], offsets[end], other_anchors)
        for (start, level, text, anchor, other_anchors), end in zip(body.headings, ends, strict=True)
    ]


def _index_entries(
    page: PlannedPage, body: Document, passages: list[Passage], site: Site
) -> Iterator[PassageTerms]:
    """Yields what each passage is found by: its own text, and what the page's metadata and place add."""
    meta, analyser = page.meta, _analyser_for(page.meta.language, site.language)
    # Folders often name the product, which its pages take for granted.
    names = re.findall(r"[^\W_]+", unmarked_id(page.id, meta.language))
    place = " ".join(name for name in names if not name.isdigit())
    in_title = set(analyser.index_text(meta.title).split())
    place_terms = " ".join(t for t in dict.fromkeys(analyser.index_text(place).split()) if t not in in_title)
    # These go with the first passage, title and all, so that a query for the page's subject gets that one.
    description = meta.description if meta.description != body.text.strip() else ""
    about = " ".join([meta.title, description, *meta.tags, *meta.keywords])
    for passage in passages:
        terms = f"{analyser.index_text(about)} {passage.body_terms} {place_terms}"
        words = (f"{about} {passage.searchable}", passage.heading_words, place)
        for_vector = words if site.meaning and has_meaning(meta.language) else None
        yield PassageTerms(meta.language, passage.heading_terms, terms, for_vector, passage.definitions)
        about = ""
