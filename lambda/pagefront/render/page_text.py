"""A whole page as the text that is served, and the most that one result may hold."""

from typing import Any
from urllib.parse import quote

from pagefront.release.records import PageRecord

MAX_RESULT_BYTES = 40_000  # About 10,000 tokens, past which clients warn of a result or cut it.
# Of markdown. This much takes a few milliseconds to render for a browser. The build renders a longer page.
MAX_RENDERED_AT_A_REQUEST = 64 * 1024


def cite(page: PageRecord, anchor: str) -> str:
    return f"{page.url.partition('#')[0]}#{quote(anchor)}" if anchor else page.url


def header(page: PageRecord, anchor: str = "") -> str:
    return f"Title: {page.title}\nURL: {cite(page, anchor)}\n" + (f"Date: {page.date}\n" if page.date else "")


def document(page: PageRecord, markdown: bytes) -> bytes:
    return f"{header(page)}\n".encode() + markdown


def page_contents(uri: str, document: bytes) -> dict[str, Any]:
    return {"uri": uri, "mimeType": "text/markdown", "text": document.decode()}
