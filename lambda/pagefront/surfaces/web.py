"""The GET routes."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import mimeparse

from pagefront.protocol.exchange import MCP_PATHS
from pagefront.protocol.http import Request, Response, json_bytes
from pagefront.protocol.policy import DEPRECATION_PATH
from pagefront.release import keys
from pagefront.release.records import PageRecord, mirror_url
from pagefront.surfaces import article, discovery, feeds, html_pages, skills
from pagefront.surfaces.lookup import pages_at
from pagefront.surfaces.view import View

SHARED_HEADERS = {
    "access-control-allow-origin": "*",
    "access-control-expose-headers": "etag, link",
    "x-content-type-options": "nosniff",
    "content-security-policy": "sandbox; default-src 'none'",
}
_MARKDOWN = "text/markdown; charset=utf-8"
_PLAIN = "text/plain; charset=utf-8"
# A longer llms-full.txt comes from the bucket, which costs the server no CPU time.
_MAX_INLINE_BYTES = 256 * 1024


def plain(status: int, message: str) -> Response:
    return Response(status, {"content-type": _PLAIN}, f"{message}\n".encode())


NOT_FOUND = plain(404, "Not found. /llms.txt lists the pages.")


def needs_release(path: str) -> bool:
    """False for the probes that must get a 404 even when S3 is down, such as those for OAuth."""
    return not path.startswith("/.well-known/") or path in _ROUTES


def is_reserved(path: str) -> bool:
    return path in _ROUTES or path in MCP_PATHS


def get(view: View, request: Request) -> Response:
    path = unicodedata.normalize("NFC", unquote(request.path.encode(errors="replace")))
    if route := _ROUTES.get(path):
        return route(view, request)
    if not view.release.published:
        return NOT_FOUND
    catalog = view.release.catalog
    if path.endswith(".md") and (page := catalog.page_by_id(path[1:-3])):
        return _page(view, page, _MARKDOWN)
    page = catalog.page_by_id(path[1:]) or next(iter(pages_at(view, path)), None)
    page = page or catalog.page_by_id(path[1:].removesuffix("/"))
    if page is None:
        return NOT_FOUND
    if path.endswith(".md") and page.id != path[1:]:  # Such as /guide.md, for guide/index.
        return _page(view, page, _MARKDOWN)
    return _negotiated(view, request, page).with_headers({"vary": "Accept"})


def _negotiated(view: View, request: Request, page: PageRecord) -> Response:
    markdown, html = _qualities(request)
    if markdown >= html:
        return _page(view, page, _MARKDOWN)
    own_hosts = (urlsplit(view.base_url).netloc, request.headers.get("host"), *view.release.pointer.hosts)
    if urlsplit(page.url).netloc.lower().removesuffix(":443") in own_hosts:
        return _page(view, page, _PLAIN)  # There is no human page elsewhere. A browser can show this type.
    return Response(302, {"location": page.url.encode("ascii", "ignore").decode()})


def _qualities(request: Request) -> tuple[float, float]:
    """How much the client wants markdown, and HTML. Naming a type beats a wildcard of equal quality."""
    ranges = []
    for text in request.headers.get("accept", "").lower().split(",")[:32]:
        try:
            kind, subtype, parameters = mimeparse.parse_media_range(text)
        except ValueError:
            continue
        ranges.append((kind, subtype, {"q": parameters["q"]}))

    def quality(subtype: str) -> float:
        wanted = float(mimeparse.quality_parsed(f"text/{subtype}", ranges))
        return wanted + 0.0001 * (wanted > 0 and any(named == subtype for _, named, _ in ranges))

    return quality("markdown"), quality("html")


def _page(view: View, page: PageRecord, content_type: str) -> Response:
    view.notes.page = page.id
    links = [f'<{mirror_url(view.base_url, page.id)}>; rel="alternate"; type="text/markdown"']
    links += [f'<{page.url}>; rel="canonical"'] if page.url.isascii() else []
    headers = {"content-type": content_type, "content-language": page.language, "link": ", ".join(links)}
    return Response(200, headers, article.whole(view.release, page))


def _home(view: View, request: Request) -> Response:
    markdown, html = _qualities(request)
    if markdown <= html:
        response = html_pages.landing(view)
    elif view.release.published and (pages := pages_at(view, "/")):
        response = _page(view, pages[0], _MARKDOWN)
    else:
        response = _llms(view, request).with_headers({"content-type": _MARKDOWN})
    return response.with_headers({"vary": "Accept"})


def _llms(view: View, request: Request) -> Response:
    text = feeds.llms_text(view, number) if (number := _page_number(request)) else None
    return NOT_FOUND if text is None else Response(200, {"content-type": _PLAIN}, text.encode())


def _feed(view: View, request: Request) -> Response:
    feed = feeds.json_feed(view, number) if (number := _page_number(request)) else None
    return NOT_FOUND if feed is None else _json(feed, "application/feed+json; charset=utf-8")


def _full_text(view: View, request: Request) -> Response:
    site = view.release.manifest
    if site.full_text_bytes > _MAX_INLINE_BYTES:
        return Response(302, {"location": view.base_url + keys.public_path(site.public_id, keys.FULL_TEXT)})
    return Response(200, {"content-type": _PLAIN}, view.release.read_full_text())


def _page_number(request: Request) -> int | None:
    text = parse_qs(request.query).get("page", ["1"])[0]
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,5}", text) else None


def _json(value: dict[str, Any], content_type: str) -> Response:
    return Response(200, {"content-type": content_type}, json_bytes(value))


_ROUTES: dict[str, Callable[[View, Request], Response]] = {
    "/": _home,
    "/llms.txt": _llms,
    "/llms-full.txt": _full_text,
    "/posts.json": _feed,
    "/.well-known/agent-skills/index.json": lambda view, _: _json(skills.web_index(view), "application/json"),
    "/.well-known/ai-catalog.json": lambda view, _: _json(
        discovery.ai_catalog(view), "application/ai-catalog+json"
    ),
    discovery.CARD_PATH: lambda view, _: _json(discovery.server_card(view), discovery.CARD_TYPE),
    DEPRECATION_PATH: lambda view, _: html_pages.deprecation(view),
}
