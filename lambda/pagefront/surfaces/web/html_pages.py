"""The frame of every HTML page, and the simple pages. Each is self-contained, under a strict policy."""

import base64
import hashlib
import zlib
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from pagefront.protocol import routes
from pagefront.protocol.http import Response
from pagefront.protocol.policy import LEGACY, MODERN
from pagefront.release.reader import Release
from pagefront.release.records import PageRecord, mirror_url
from pagefront.render.page_text import MAX_RENDERED_AT_A_REQUEST, is_quick_to_render
from pagefront.surfaces.tools.arguments import MAX_TEXT_CHARACTERS
from pagefront.surfaces.view import View
from pagefront.surfaces.web.asked import without_dead_links

NO_INDEX = '<meta name="robots" content="noindex, nofollow">'

_FOOTER = {
    routes.LLMS: "llms.txt",
    routes.LLMS_FULL: "llms-full.txt",
    routes.FEED: "JSON Feed",
    routes.SKILLS_INDEX: "Skills index",
    routes.CARD: "Server card",
}
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"}


def respond(title: str, body: str, *, head: str = "", script: str = "") -> Response:
    """Puts `body` in the frame of a page. `title` is text, and `body` and `head` are HTML."""
    style = template("page.css").template
    scripts = f"<script>{script}</script>" if script else ""
    html = template("page.html").substitute(
        title=escape(title), head=head, style=style, body=body, scripts=scripts
    )
    scripting = f"script-src {_digest(script)}; connect-src 'self'; " if script else ""
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; {scripting}"
        "img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    )
    headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": policy}
    return Response(200, headers, html.encode())


def readable_page(view: View, page: PageRecord) -> Response | None:
    """Returns the page for a browser, or None if it has a human site or cannot be rendered."""
    release = view.release
    if (text := _readable_text(release, page)) is None:
        return None
    body = template("readable.html").substitute(
        masthead=masthead(view),
        facts=facts(page),
        language=language_attributes(page.language),
        text=without_dead_links(view, text),
        footer=footer(view),
    )
    head = f'<link rel="alternate" type="text/markdown" href="{escape(mirror_url(view.base_url, page.id))}">'
    is_listed = page.number < release.manifest.pages
    return respond(page.title, body, head=head + ("" if is_listed else NO_INDEX))


def _readable_text(release: Release, page: PageRecord) -> str | None:
    if release.manifest.format > 1 and (place := release.catalog.readable(page)):
        return zlib.decompress(release.read(*place)).decode()
    if page.length > MAX_RENDERED_AT_A_REQUEST or not page.url.endswith(mirror_url("", page.id)):
        return None
    if not is_quick_to_render(markdown := release.read(page.start, page.length)):
        return None
    from pagefront.render.safe_html import page_html  # Here, to spare other requests the renderer.

    return page_html(page.title, markdown, release.catalog.sections(page))


def deprecation(view: View) -> Response:
    body = template("deprecation.html").substitute(
        masthead=masthead(view),
        title=escape(view.release.manifest.title),
        modern=MODERN,
        legacy=", ".join(LEGACY),
        state=f"are still served, and support for them is planned to end on {view.policy.legacy_sunset}"
        if view.policy.legacy
        else "are no longer served",
    )
    return respond("Older MCP revisions are deprecated", body)


def not_found(view: View) -> Response:
    title = view.release.manifest.title
    home = view.mount.at(routes.MCP) if view.mount.offers(routes.MCP) else view.mount.at("/")
    body = template("not_found.html").substitute(
        masthead=masthead(view), title=escape(title), form=search_form(view), home=escape(home)
    )
    return respond(f"Page not found · {title}", body)._replace(status=404)


def search_form(view: View, query: str = "") -> str:
    """Returns the search box, or nothing if the site cannot be searched."""
    can_search = view.release.published and "search" in view.release.manifest.tools
    if not (can_search and view.mount.offers(routes.MCP)):
        return ""
    return template("search_form.html").substitute(
        endpoint=escape(view.mount.at(routes.MCP)), query=escape(query), longest_query=MAX_TEXT_CHARACTERS
    )


def masthead(view: View) -> str:
    """Links to llms.txt and to the landing page, which is at /mcp because / may be the owner's."""
    title = f"<bdi>{escape(view.release.manifest.title)}</bdi>"
    if view.mount.offers(routes.MCP):
        title = f'<a href="{escape(view.mount.at(routes.MCP))}">{title}</a>'
    index = f' <a href="{escape(view.mount.at(routes.LLMS))}">llms.txt</a>' * view.mount.offers(routes.LLMS)
    return f'<header class="masthead"><b>{title}</b>{index}</header>'


def footer(view: View) -> str:
    offered = {view.mount.at(path): label for path, label in _FOOTER.items() if view.mount.offers(path)}
    links = "\n".join(f'<a href="{escape(path)}">{label}</a>' for path, label in offered.items())
    return f"<footer>\n{links}\n</footer>"


def facts(page: PageRecord) -> str:
    """Shows a page's id, version, language and date on one line."""
    known = filter(None, [page.id, page.version, page.language, page.date])
    return f'<p class="facts">{" · ".join(f"<bdi>{escape(fact)}</bdi>" for fact in known)}</p>'


def language_attributes(language: str) -> str:
    """Gives `lang` and `dir`. A browser would misjudge a right-to-left page that opens with a Latin name."""
    direction = "rtl" if language.partition("-")[0] in _RIGHT_TO_LEFT else "auto"
    return f'lang="{escape(language)}" dir="{direction}"'


@cache
def template(name: str) -> Template:
    return Template((Path(__file__).parent / "templates" / name).read_text(encoding="utf-8"))


@cache
def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
