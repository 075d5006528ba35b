"""Writes pages into a release: their text with its links absolute, their catalog rows and their passages."""

import hashlib
import json
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from pagefront.content.links import MARK, LinkResolver
from pagefront.content.problems import ContentError
from pagefront.content.site import Site
from pagefront.content.text import MAX_FILE_BYTES
from pagefront.protocol.http import json_bytes
from pagefront.publish.analysed import AnalysedPage
from pagefront.publish.names import names_of
from pagefront.publish.output import Output
from pagefront.publish.parse_cache import ParseCache
from pagefront.publish.read import Progress, read_body
from pagefront.publish.report import Report
from pagefront.publish.resolve import PlannedPage
from pagefront.release.catalog import sort_key
from pagefront.release.records import PageRecord, Section, name_key
from pagefront.search.writer import PageKeys
from pagefront.surfaces import article, payload
from pagefront.surfaces.resources import page_contents

_TOO_LARGE = "With its links made absolute and its text escaped, the page is over the 6 MB limit of a reply."


def write_pages(
    pages: list[PlannedPage],
    links: LinkResolver,
    cache: ParseCache,
    site: Site,
    output: Output,
    report: Report,
    progress: Progress,
) -> Counter[str]:
    """Gives the number of passages in each language."""
    id_ranks = {page_id: rank for rank, page_id in enumerate(sorted(page.id for page in pages))}
    groups: dict[str, int] = {}
    passages: Counter[str] = Counter()
    for done, page in enumerate(sorted(pages, key=_order)):
        progress("Indexing", done, len(pages))
        body, meta = read_body(cache, page.path, page.position), page.meta
        number, group = len(report.pages), groups.setdefault(page.group, len(groups))
        record = PageRecord(
            *(number, page.id, meta.title, page.url, meta.language, meta.description, page.summary),
            *(meta.date, list(meta.tags), group, 0, 0),
        )
        try:
            text = _linked(record, body, links)
        except ContentError as error:
            report.problems.append(error.at(page.path))
            continue
        report.pages[page.id] = page.url
        report.digests[page.id] = hashlib.sha256(article.document(record, text.markdown)).hexdigest()[:16]
        _store(record, body, text, output)
        output.insert("names", [(name, kind.value, number) for name, kind in names_of(page, site)])
        if not meta.listed:
            report.unlisted.add(page.id)
            continue
        keys = PageKeys(number, id_ranks[page.id], group, [tag.casefold() for tag in meta.tags])
        _list(record, keys, text, output)
        _index(record, keys, body, text, links, output)
        passages[meta.language] += len(body.passages)
    return passages


def _order(page: PlannedPage) -> tuple[bool, tuple[int, str]]:
    """Unlisted pages come last, so that every list is a range of numbers."""
    return not page.meta.listed, sort_key(page.meta.date, page.id)


class _Linked(NamedTuple):
    """A page's markdown with its links absolute."""

    markdown: bytes
    offsets: dict[int, int]  # From positions in the page as it was read, to bytes here.


def _linked(page: PageRecord, body: AnalysedPage, links: LinkResolver) -> _Linked:
    if body.text.count(MARK) // 2 * len(page.url) > 4 * MAX_FILE_BYTES:
        raise ContentError(_TOO_LARGE)
    # The text is linked piece by piece, so that each position is known in the result too.
    points = {0, len(body.text), *body.cuts, *(heading.start for heading in body.headings)}
    points |= {point for passage in body.passages for point in passage[:2]}
    offsets, markdown = {0: 0}, bytearray()
    for start, end in pairwise(sorted(points)):
        markdown += links.resolve(body.text[start:end], page.id).encode()
        offsets[end] = len(markdown)
    document = article.document(page, bytes(markdown))
    if payload.may_not_fit(len(document)) and not payload.fits(json_bytes(page_contents("", document))):
        raise ContentError(_TOO_LARGE)
    return _Linked(bytes(markdown), offsets)


def _store(page: PageRecord, body: AnalysedPage, text: _Linked, output: Output) -> None:
    """What it takes to open the page."""
    markdown, offsets = text
    stored = page._replace(start=output.pack(markdown), length=len(markdown))
    output.insert("pages", [["\n".join(value) if isinstance(value, list) else value for value in stored]])
    cuts = [offsets[cut] for cut in body.cuts] if len(markdown) > article.MAX_RESULT_BYTES // 4 else []
    output.insert(
        "outlines", [(page.number, json_bytes(_sections(body, offsets)).decode(), json.dumps(cuts))]
    )


def _list(page: PageRecord, keys: PageKeys, text: _Linked, output: Output) -> None:
    """What puts the page in lists and suggestions."""
    document = article.document(page, text.markdown)
    output.full_text.write(b"\n---\n\n" + document if page.number else document)
    output.insert("facets", [(page.number, keys.id_rank, page.language)])
    output.insert("tags", [(tag, page.number) for tag in keys.tags])
    output.insert("endings", [(name_key(page.id)[::-1], page.number)])


def _index(
    page: PageRecord, keys: PageKeys, body: AnalysedPage, text: _Linked, links: LinkResolver, output: Output
) -> None:
    markdown, offsets = text
    for passage in body.passages:
        piece = markdown[offsets[passage.start] : offsets[passage.end]].decode().strip("\n").rstrip()
        shown = links.resolve(passage.opening, page.id) + piece + passage.closing
        terms = f"{passage.body_terms} {body.place_terms}"
        output.index.add(keys, passage.heading_terms, terms, (passage.heading, passage.section, shown))


def _sections(body: AnalysedPage, offsets: dict[int, int]) -> list[Section]:
    """Each heading's section runs to the next heading that is not below it."""
    sections: list[Section] = []
    ends = dict.fromkeys(range(1, 7), offsets[len(body.text)])
    for start, level, text, anchor, other_anchors in reversed(body.headings):
        sections.append(Section(anchor, text, level, offsets[start], ends[level], other_anchors))
        ends |= dict.fromkeys(range(level, 7), offsets[start])
    return sections[::-1]
