"""The kinds of file that pages come from."""

from collections.abc import Callable
from typing import NamedTuple

from pagefront.content.document import Reading, SourceFile
from pagefront.content.markdown.reader import read_markdown
from pagefront.content.openapi.reader import read_openapi
from pagefront.content.paths import PAGE_EXTENSION
from pagefront.content.site import Site
from pagefront.content.structured import MAX_STRUCTURED_BYTES
from pagefront.content.text import MAX_FILE_BYTES, composed


class Reader(NamedTuple):
    """Turns one file into documents, without looking at other pages. It raises ContentError for a fault."""

    name: str
    read: Callable[[SourceFile, Site], Reading]
    # All that it uses of site.toml. A cached reading is good for as long as this and its files are the same.
    settings: Callable[[Site], object]
    max_bytes: int = MAX_FILE_BYTES


MARKDOWN = Reader("markdown", read_markdown, lambda site: (site.language, site.anchors))
OPENAPI = Reader("openapi", read_openapi, lambda site: site.language, MAX_STRUCTURED_BYTES)


def reader_for(path: str, site: Site) -> Reader | None:
    if site.openapi and composed(path) in site.openapi:
        return OPENAPI
    return MARKDOWN if PAGE_EXTENSION.search(path) else None
