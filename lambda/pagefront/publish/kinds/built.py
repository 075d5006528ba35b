"""A site as its generator built it. Only its pages together tell its URL, its name, and which repeat."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pagefront.content.html import addresses
from pagefront.content.html.addresses import Folder, below
from pagefront.content.html.crawl_files import CRAWL_FILE_NAME, CrawlFacts
from pagefront.content.html.frame import find_frame
from pagefront.content.html.metadata import halves, own_title
from pagefront.content.html.non_pages import reason_by_name
from pagefront.content.html.reader import HtmlFacts
from pagefront.content.problems import Problem
from pagefront.content.readers import CRAWL_FILE, HTML, Reader
from pagefront.content.settings.urls import escape_url
from pagefront.content.site import MAX_SITE_TITLE, SITE_FILE, Site
from pagefront.content.text.decoding import one_line
from pagefront.content.text.languages import unmarked_id
from pagefront.content.text.paths import HTML_EXTENSION, page_id
from pagefront.publish.build.resolve import Outline, PlannedPage, resolve
from pagefront.publish.kinds.kind import Layout, Part, Plan, SiteKind
from pagefront.publish.kinds.unlisted import why_unlisted

T = TypeVar("T", bound=Hashable)

_OTHER_DOCUMENT = re.compile(r"(?i)\.(pdf|ipynb|epub|docx?|pptx?|xlsx?|od[pst])$")
_MAX_FRAME_LINES = 20  # That `check` shows.
# Longer chains of redirects are loops.
_MAX_REDIRECTS = 8
# A description or keywords that pages of this many titles share are the theme's default.
_SHARED_BY = 3


class _Page(NamedTuple):
    head: PlannedPage
    built: HtmlFacts


class BuiltSite(SiteKind):
    name = "html"

    def reader_for(self, path: str) -> Reader | None:
        return HTML if HTML_EXTENSION.search(path) else CRAWL_FILE if CRAWL_FILE_NAME.search(path) else None

    def why_left_out(self, path: str) -> str:
        return reason_by_name(page_id(path))  # The generator has already left out its partials.

    def why_unread(self, path: str) -> str:
        return "not HTML; only a built site's HTML is read" if _OTHER_DOCUMENT.search(path) else ""

    def frame_of(self, outlines: Mapping[str, Outline]) -> tuple[str, ...]:
        # Versions of a page have one name, and copies of it one digest.
        distinct: dict[str, dict[str, Sequence[str]]] = defaultdict(dict)
        digests = set()
        for _, (pages, notes) in sorted(outlines.items(), key=lambda item: item[0]):
            if isinstance(facts := notes.facts, HtmlFacts) and facts.edges and facts.digest not in digests:
                digests.add(facts.digest)
                name = pages[0].id.removesuffix("/index").rpartition("/")[2]
                distinct[pages[0].meta.language].setdefault(name, facts.edges)
        return tuple(sorted({each for pages in distinct.values() for each in find_frame([*pages.values()])}))

    def matters(self, problem: Problem, layout: Layout) -> bool:
        """A link to a font or a script would not have been read anyway."""
        is_asset = re.search(r"\.\w+$", problem.path) and not HTML_EXTENSION.search(problem.path)
        return not is_asset or problem.path.startswith(tuple(layout.skills))

    def plan(self, part: Part, outlines: Mapping[str, Outline], base_url: str, now: float) -> Plan:
        facts = {path: outline.notes.facts for path, outline in outlines.items()}
        html = {path: each for path, each in facts.items() if isinstance(each, HtmlFacts)}
        crawl = {path: each for path, each in facts.items() if isinstance(each, CrawlFacts)}
        sitemap = [url for each in crawl.values() for url in each.sitemap]
        pages = {path: _Page(head, each) for path, each in html.items() for head in outlines[path].pages}
        folder = Folder(outlines)
        # The base URL that the site was built for, which its own links assume.
        stated = addresses.stated_base(folder, {path: _claims(page) for path, page in pages.items()}, sitemap)
        # A url that names only the host leaves the path to the pages.
        is_refinement = part.site.url in ("", addresses.origin_of(stated))
        # A site that names localhost was built for a preview, unless it was really fetched from there.
        is_real = addresses.is_public(stated) or addresses.FETCHED_SITEMAP in outlines
        url = stated if is_refinement and is_real else part.site.url
        redirects = dict(_redirects(html, folder, stated or url, pages))
        site = replace(part.site, url=url)
        placed = list(_placed(folder, pages, stated or url, sitemap))
        unlisted, problems = why_unlisted(placed, html, crawl, site)
        for head in placed:
            is_listed = site.list_unlisted or (head.meta.listed and head.path not in unlisted)
            meta = head.meta._replace(address=head.address, listed=is_listed)
            pages[head.path] = _Page(head._replace(meta=meta), html[head.path])
        site, heads = _compared(pages, site, redirects)
        settled = {path: outlines[path]._replace(pages=[head]) for path, head in heads.items()}
        planned, report = resolve({**outlines, **settled}, site, part.folder, base_url)
        report.problems += [*problems, *_repeated_openings(pages), *_idle_selectors(html, site)]
        report.why_unlisted = {page.id: unlisted[page.path] for page in planned if page.path in unlisted}
        lines = Counter(line for each in html.values() for line in each.frame)
        # Lines that differ only in their links, as "Next: [A]" does, are shown once.
        kinds = {re.sub(r"\[.*", "", line): line for line, _ in reversed(lines.most_common())}
        report.frame = sorted(kinds.values(), key=lambda line: (-lines[line], line))[:_MAX_FRAME_LINES]
        files = {page.path: page.url for page in planned if not page.meta.generated}
        files |= {path: files[target] for path, target in redirects.items() if target in files}
        links = addresses.BuiltLinks({page.id: page.url for page in planned}, files, url or base_url, stated)
        return Plan(part.folder, site, planned, links.url_of, part.layout.skills, report)


def _compared(
    pages: Mapping[str, _Page], site: Site, redirects: Mapping[str, str]
) -> tuple[Site, dict[str, PlannedPage]]:
    """Moves what the pages share, such as the end of their titles, to the site. Returns both."""
    aliases = defaultdict(list)
    for path, target in redirects.items():
        aliases[target].append(addresses.own_address(path))
    # An unlisted page says nothing about the site, but the site's name still comes off its title.
    listed = {path: page for path, page in pages.items() if page.head.meta.listed}
    names = _site_names(listed.values())
    title_names = _site_names(pages.values()) | {language: name for language, name in names.items() if name}
    descriptions = _shared(pages.values(), lambda head: head.meta.description)
    tags = _shared(
        pages.values(), lambda head: tuple(head.meta.tags) if "keywords" in head.meta.fields else ()
    )
    heads = {}
    originals: dict[str, str] = {}
    # A page with a name of its own comes before the index.html that repeats it.
    for path, (head, built) in sorted(pages.items(), key=lambda item: item[0].endswith("index.html")):
        meta, name = head.meta, title_names.get(head.meta.language)
        meta = meta._replace(
            title=(name and own_title(built.full_title, built.first_heading, name)) or meta.title,
            description="" if meta.description in descriptions else meta.description,
            tags=() if len(pages) > 1 and tags.get(tuple(meta.tags)) == len(pages) else meta.tags,
            aliases=[addresses.own_address(path), *aliases[path]],
        )
        # A page under /de/ is grouped as a translation even if its text is still English.
        group = unmarked_id(originals.setdefault(built.digest, head.id), meta.language)
        heads[path] = head._replace(meta=meta, group=group)

    home = listed.get("index.html")
    # A home page that has no title goes by its file's name, which is no name for a site.
    home_title = home.head.meta.title if home and (home.built.full_title or home.built.first_heading) else ""
    own = [page.head.meta.description for page in listed.values() if page.head.meta.language == site.language]
    defaults = _shared(listed.values(), lambda head: head.meta.description)
    site = replace(
        site,
        title=site.title or site.name or one_line(names.get(site.language) or home_title, MAX_SITE_TITLE),
        description=site.description
        or _commonest(text for text in own if text in defaults)
        or (home.head.meta.description if home else ""),
    )
    return site, heads


def _claims(page: _Page) -> list[str]:
    return [page.built.canonical, str(page.head.meta.fields.get("og:url", ""))]


def _placed(folder: Folder, pages: Mapping[str, _Page], base: str, urls: list[str]) -> Iterator[PlannedPage]:
    """Yields each page with its path from the base, or else its whole URL. `urls` are the sitemaps'."""
    in_sitemap: dict[str | None, str] = {}
    for address in filter(None, (below(base, url) for url in urls)):
        in_sitemap.setdefault(folder.file_at(address), address)
    texts_by_canonical = defaultdict(set)
    for _, built in pages.values():
        texts_by_canonical[built.canonical].add(built.digest)
    for path, page in pages.items():
        built = page.built
        canonical, shared = (below(base, url.partition("#")[0]) for url in _claims(page))
        if named := folder.file_at(canonical) if canonical else None:
            # An old version may name the newest, which has other text and anchors.
            is_real = named in pages and pages[named].built.digest == built.digest
        else:
            is_url = bool(canonical or addresses.origin_of(built.canonical))
            is_real = is_url and len(texts_by_canonical[built.canonical]) == 1
        if is_real:
            address = canonical or built.canonical.partition("#")[0]
        else:
            shared = shared if shared and folder.file_at(shared) == path else None
            address = in_sitemap.get(path) or shared or addresses.own_address(path)
        yield page.head._replace(address=escape_url(address))


def _redirects(
    html: Mapping[str, HtmlFacts], folder: Folder, base: str, pages: Mapping[str, _Page]
) -> Iterator[tuple[str, str]]:
    for path in (path for path, facts in html.items() if facts.redirect):
        target: str | None = path
        for _ in range(_MAX_REDIRECTS):
            if target and target in html and (link := html[target].redirect):
                address = below(base, link)
                # With no base to go by, a whole URL can only be matched by its end.
                ends = () if base else (file for _, file in folder.splits(link) if file != "index.html")
                target = folder.file_at(address) if address else next(iter(ends), None)
        if target and target in pages:
            yield path, target


def _site_names(pages: Iterable[_Page]) -> dict[str, str]:
    """Returns for each language the longest ending, or else opening, that most titles share."""
    by_language = defaultdict(list)
    for head, built in pages:
        by_language[head.meta.language].append(
            (built.full_title, str(head.meta.fields.get("og:site_name", "")))
        )
    names = {}
    for language, titles in by_language.items():
        endings: Counter[str] = Counter()
        openings: Counter[str] = Counter()
        for title in (distinct := {title for title, _ in titles}):
            befores, afters = zip((title, title), *halves(title), strict=True)
            endings.update(set(afters))
            openings.update(set(befores))
        needed = max(2, len(distinct) * 2 // 3)
        only_title = titles[0][0] if len(distinct) == 1 < len(titles) else ""
        names[language] = (
            _longest(endings, needed)
            or _longest(openings, needed)
            or _commonest(name for _, name in titles)
            or only_title
        )
    return names


def _longest(counts: Counter[str], needed: int) -> str:
    common = (name for name, count in counts.items() if count >= needed)
    return max(common, key=lambda name: (len(name), name), default="")


def _shared(pages: Iterable[_Page], value_of: Callable[[PlannedPage], T]) -> dict[T, int]:
    """Returns the values that unlike pages share, with how many pages have each."""
    titles, heads = defaultdict(list), [page.head for page in pages]
    for head in heads:
        titles[value_of(head)].append(head.meta.title)
    return {
        value: len(each)
        for value, each in titles.items()
        if value and (len(set(each)) >= _SHARED_BY or 1 < len(each) == len(heads))
    }


def _commonest(texts: Iterable[str]) -> str:
    return next((text for text, _ in Counter(filter(None, texts)).most_common(1)), "")


def _idle_selectors(html: Mapping[str, HtmlFacts], site: Site) -> Iterator[Problem]:
    """A slip in `ignore` publishes what was meant to stay out."""
    matched = {css for facts in html.values() for css in facts.ignored}
    for css in site.html.ignore:
        if css not in matched:
            message = f"{css!r} in ignore under [html] matches on no page. Correct or remove it."
            yield Problem(SITE_FILE, 1, "warning", message)


def _repeated_openings(pages: Mapping[str, _Page]) -> Iterator[Problem]:
    openings = Counter({page.built.digest: page.built.opening for page in pages.values()}.values())
    for opening, count in openings.most_common(1):
        if opening and count > max(1, openings.total() / 2):
            fault = f"{count:,} pages have no <main> and open with the same text, {opening!r}."
            advice = "If it is navigation, set content or ignore under [html]."
            yield Problem(SITE_FILE, 1, "warning", f"{fault} {advice}")
