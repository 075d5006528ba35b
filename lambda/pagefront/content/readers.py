"""The kinds of file that pages come from."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from pagefront.content.data.structured import MAX_STRUCTURED_BYTES
from pagefront.content.document import Reading, SourceFile
from pagefront.content.html.crawl_files import MAX_CRAWL_FILE_BYTES, CrawlFacts, read_crawl_file
from pagefront.content.html.parsing import MAX_HTML_BYTES
from pagefront.content.html.reader import HtmlFacts, read_html
from pagefront.content.markdown.reader import MarkdownFacts, read_for_its_section, read_markdown
from pagefront.content.markdown.switches import may_hide
from pagefront.content.site import Site
from pagefront.content.text.decoding import MAX_FILE_BYTES


class Reader(NamedTuple):
    """Turns one file into documents, without looking at other pages. It raises ContentError for a fault."""

    name: str
    read: Callable[[SourceFile, Site], Reading]
    # All that it uses of site.toml. A cached reading is good for as long as this and its files are the same.
    settings: Callable[[Site], object]
    max_bytes: int = MAX_FILE_BYTES
    facts: type = object  # The type of the facts in its notes, by which the parse cache restores them.
    # Its facts about a file that it could not finish, which may hide other pages.
    facts_in_doubt: Callable[[bytes], object] = lambda data: None


def _read_openapi(file: SourceFile, site: Site) -> Reading:
    from pagefront.content.openapi.reader import read_openapi  # Here, so that other builds start sooner.

    return read_openapi(file, site)


MARKDOWN = Reader(
    "markdown",
    read_markdown,
    lambda site: (site.language, site.anchors),
    facts=MarkdownFacts,
    facts_in_doubt=lambda data: MarkdownFacts(*may_hide(data)),
)
LONE_TWIN = MARKDOWN._replace(name="lone twin", read=partial(read_markdown, trusts_marker=False))
SECTION = MARKDOWN._replace(name="section", read=read_for_its_section)
HTML = Reader("html", read_html, lambda site: (site.language, site.html), MAX_HTML_BYTES, HtmlFacts)
CRAWL_FILE = Reader("crawl file", read_crawl_file, lambda site: None, MAX_CRAWL_FILE_BYTES, CrawlFacts)
OPENAPI = Reader("openapi", _read_openapi, lambda site: site.language, MAX_STRUCTURED_BYTES)
