"""What a built page says about itself."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from turbohtml import Element

from pagefront.content.document import MAX_DESCRIPTION, MAX_TAGS, MAX_TITLE, Metadata
from pagefront.content.hiding import is_unlisted
from pagefront.content.html import themes, tree
from pagefront.content.html.themes import Role
from pagefront.content.text.dates import date_in_path, parse_date
from pagefront.content.text.decoding import composed, one_line
from pagefront.content.text.languages import language_code, split_marker

# What a theme puts between a page's title and the site's name.
_TITLE_SEPARATOR = re.compile(r"(\s[|·•»«‹›–—:/-]{1,2}\s|\s?｜\s?)")
_TITLE_CUT = re.compile(f"{_TITLE_SEPARATOR.pattern}|: ")

_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "date",
    "dc.date",
    "dcterms.date",
    "dcterms.created",
)
_TAG_LINKS = 'a[rel~="tag"]:not(nav *, aside *)'
_PUBLISHED = 'time:is([pubdate], [itemprop~="datePublished"], .dt-published, .published)'
_ANY_TIME = 'time:not([itemprop~="dateModified"], td *, li li *, pre *)'
# A <time> dates the page if it is in a byline, and not if a paragraph mentions it.
_BYLINE_CHARACTERS = 100
_MAX_FIELDS = 200
_NOINDEX = 'meta[name="robots" i]:is([content*="noindex" i], [content*="none" i])'  # However many come first.


def read_metadata(body: Element, page_id: str, language: str) -> Metadata:
    """Reads the title, dates, tags and other fields. Call it before chrome is removed."""
    page = tree.page_of(body)
    tags = _meta_tags(page)
    data = list(_linked_data(page))

    def first(*names: str) -> str:
        return next((tags[name][0] for name in names if name in tags), "")

    def described(key: str) -> list[str]:
        values = (item.get(key) for item in data)
        return [
            each
            for value in values
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, str)
        ]

    title = page.select_one("title:not(svg *)")
    fields = {name: values if len(values) > 1 else values[0] for name, values in tags.items()}
    keywords = _split([*tags.get("keywords", []), *described("keywords")])
    tag_links = themes.find(page, Role.TAG, _TAG_LINKS)
    labels = _split([*tags.get("article:tag", []), *map(tree.words, tag_links)])
    dates = [
        *map(first, _DATE_NAMES),
        *described("datePublished"),
        *map(_moment, page.select(_PUBLISHED)[:1]),
    ]
    return Metadata(
        title=_line(
            (title and tree.words(title)) or first("og:title") or "".join(described("headline")[:1]),
            MAX_TITLE,
        ),
        language=language_of(page, split_marker(page_id).language or language, language),
        description=first("description", "og:description") or _line("".join(described("description")[:1])),
        date=_first_date(dates),
        tags=labels or keywords,
        keywords=keywords if labels else (),
        version=one_line(first("docusaurus_version"), 100),
        listed=not is_unlisted(fields) and not themes.find(page, Role.UNLISTED),
        fields=fields,
    )


def language_of(page: Element, default: str, site_language: str = "") -> str:
    written = tree.attribute(page, "lang") or tree.attribute(page, "xml:lang")
    code = language_code(written) or default
    # en and en-us on one site are one language.
    is_sites = f"{code}-".startswith(f"{site_language}-") or site_language.startswith(f"{code}-")
    return site_language if is_sites else code


def date_in_text(root: Element, page_id: str) -> str | None:
    bylines = (
        node
        for node in root.select(_ANY_TIME)[:1]
        if node.parent and len(tree.words(node.parent)) <= _BYLINE_CHARACTERS
    )
    return _first_date(map(_moment, bylines)) or date_in_path(page_id)


def own_title(title: str, first_heading: str, site_name: str) -> str:
    """Returns the title without the site's name, as far as one page can tell it."""
    parts = _TITLE_SEPARATOR.split(title)
    openings = ("".join(parts[:end]) for end in range(1, len(parts) + 1, 2))
    own = _without_name(title, site_name)
    # Once the name is off, the rest may tell apart two pages with one heading, as in "Install - Linux".
    candidates = [own] if own and own != title else openings
    if first_heading != site_name and _letters(first_heading) in map(_letters, candidates):
        return first_heading
    return own or first_heading


def halves(title: str) -> Iterator[tuple[str, str]]:
    """Yields each way to cut a title in two, of which either part may be the site's name."""
    for cut in _TITLE_CUT.finditer(title):
        yield title[: cut.start()], title[cut.end() :]
    for cut in re.finditer(r" \(", title) if title.endswith(")") else ():
        yield title[: cut.start()], title[cut.end() : -1]


def _without_name(title: str, site_name: str) -> str:
    for before, after in halves(title):
        if site_name in (before, after):
            return before if after == site_name else after
    return "" if title == site_name else title


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.casefold())


def _meta_tags(page: Element) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    found = page.select("meta[content]")
    for tag in (
        found if len(found) <= _MAX_FIELDS else found[:_MAX_FIELDS] + page.select(_NOINDEX)[:_MAX_FIELDS]
    ):
        name = (
            tree.attribute(tag, "name") or tree.attribute(tag, "property") or tree.attribute(tag, "itemprop")
        )
        if name and (value := _line(tree.attribute(tag, "content"))):
            values = tags.setdefault(one_line(name.lower(), 100), [])
            values += [] if value in values else [value]
    return tags


def _linked_data(page: Element) -> Iterator[dict[str, Any]]:
    """Yields the JSON-LD items that are about this page."""
    for script in page.select('script[type="application/ld+json"]'):
        with suppress(ValueError, RecursionError):  # A browser shows the page regardless.
            data = json.loads(script.text)
            items = data.get("@graph", data) if isinstance(data, dict) else data
            for item in items if isinstance(items, list) else [items]:
                if isinstance(item, dict) and re.search("Article|Post|Page|Recipe", str(item.get("@type"))):
                    yield item


def _moment(time: Element) -> str:
    return tree.attribute(time, "datetime") or tree.words(time)


def _first_date(texts: Iterable[str]) -> str | None:
    for text in filter(None, texts):
        with suppress(ValueError):
            date = parse_date(text[:100])
            return date if date > "0001-01-01" else None  # Hugo's date for a page that has none.
    return None


def _split(texts: list[str]) -> list[str]:
    items = (_line(item, 100).removeprefix("#") for text in texts for item in re.split(r"[,，、]", text))
    return list({item.casefold(): item for item in items if item}.values())[:MAX_TAGS]


def _line(text: str, limit: int = MAX_DESCRIPTION) -> str:
    return composed(one_line(text, limit))
