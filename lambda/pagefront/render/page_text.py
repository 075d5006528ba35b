"""A whole page as the text that is served, and the most that one result may hold."""

from typing import Any
from urllib.parse import quote

from pagefront.release.records import PageRecord

MAX_RESULT_BYTES = 40_000  # About 10,000 tokens, past which clients warn of a result or cut it.
# Of markdown. This much takes a few milliseconds to render for a browser.
MAX_RENDERED_AT_A_REQUEST = 64 * 1024
_MAX_MARKS_AT_A_REQUEST = 2500  # Lines, tags and links. They take more of the time than words do.


def is_quick_to_render(markdown: bytes) -> bool:
    """Whether the server renders the page when a browser asks. Else the build does."""
    marks = sum(map(markdown.count, (b"\n", b"<", b"[")))
    return len(markdown) <= MAX_RENDERED_AT_A_REQUEST and marks <= _MAX_MARKS_AT_A_REQUEST


def cite(page: PageRecord, anchor: str) -> str:
    return f"{page.url.partition('#')[0]}#{quote(anchor)}" if anchor else page.url


def header(page: PageRecord, anchor: str = "") -> str:
    return f"Title: {page.title}\nURL: {cite(page, anchor)}\n" + (f"Date: {page.date}\n" if page.date else "")


def document(page: PageRecord, markdown: bytes) -> bytes:
    return f"{header(page)}\n".encode() + markdown


def page_contents(uri: str, document: bytes) -> dict[str, Any]:
    return {"uri": uri, "mimeType": "text/markdown", "text": document.decode()}
