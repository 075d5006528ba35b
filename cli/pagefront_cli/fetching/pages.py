"""Turns a reply into the file that a built folder would have, and finds the links in such a file."""

import hashlib
import html
import re
from contextlib import suppress
from email.message import Message
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

import webencodings

from pagefront.content.html.parsing import parse, without_colours
from pagefront.content.problems import ContentError
from pagefront_cli.fetching.host import AGENT, HostReply

_START_OF_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s*<!doctype[^>]*>)?")
# Directives of X-Robots-Tag that take a value. Any other name before a colon is that of a crawler.
_CRAWLER = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")
_LINKS = 'a[href], area[href], link[href]:is([hreflang], [rel~="next" i], [rel~="prev" i])'
_REFRESH_TARGET = re.compile(r"""(?i)[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""")
# A link that ends like this is not worth a request. Anything else is told by its Content-Type.
_NOT_A_PAGE = re.compile(
    r"(?i)\.(png|jpe?g|gif|svg|webp|avif|ico|pdf|epub|zip|gz|tgz|bz2|xz|whl|exe|dmg|mp[34]|webm|woff2?|"
    r"css|txt|xml|rss|atom|md|rst|py|ipynb|csv)$"
)
# A form that every page has, for members or a newsletter, is in one of these.
_OWN_FIELD = "form input:not(*:is(header, footer, nav, aside, dialog, [hidden]) *)"
_SIGN_IN_NAME = re.compile(r"(?i)/(log|sign)[-_]?in(/|\.\w+)?$")
_SIGN_IN_CHARACTERS = 500  # A sign-in seldom says more.


class Scan(NamedTuple):
    """What the crawl needs to know of a page."""

    links: list[str]  # Whole URLs.
    fingerprint: str  # The same for one page at two paths, whatever scripts its host adds to each reply.
    canonical: str = ""
    language: str = ""
    generator: str = ""
    is_sign_in: bool = False
    refresh: str = ""  # The URL that the page sends a browser on to.


def says_noindex(reply: HostReply) -> bool:
    """Whether X-Robots-Tag keeps the page out of search, for every crawler or for this one."""
    for header in reply.headers.getlist("x-robots-tag"):
        crawler = ""
        for directive in header.lower().split(","):
            if named := _CRAWLER.match(directive):
                crawler, directive = named.groups()
            if crawler in ("", AGENT.lower()) and {"noindex", "none"} & set(directive.split()):
                return True
    return False


def as_file(reply: HostReply, base: str = "") -> bytes:
    """Returns the page with what its headers say written into it. `base` is where its links start from."""
    data, content_type = reply.body, Message()
    content_type["content-type"] = reply.headers["content-type"]
    if encoding := webencodings.lookup(content_type.get_content_charset("")):
        with suppress(UnicodeError):  # The build then goes by the page, and reports any fault.
            # The byte order mark outranks any <meta charset>, as the header did.
            data = webencodings.decode(data, encoding, "strict")[0].encode("utf-8-sig")
    tags = '<meta name="robots" content="noindex">' if says_noindex(reply) else ""
    tags += f'<base href="{html.escape(base)}">' if base else ""
    return _START_OF_PAGE.sub(lambda start: start[0] + tags.encode(), data, count=1) if tags else data


def redirect_file(link: str, language: str) -> bytes:
    """Returns a page that redirects, as generators write them, so that the old URL still opens the page."""
    refresh = f'<meta http-equiv="refresh" content="0; url={html.escape(link)}">'
    return f'<!doctype html><html lang="{html.escape(language)}">{refresh}'.encode()


def scan(data: bytes, url: str) -> Scan:
    try:
        page = parse(without_colours(data))
    except ContentError:  # The build reports it.
        return Scan([], hashlib.sha256(data).hexdigest())

    def values(selector: str, attribute: str) -> list[str]:
        return [node.attr(attribute) or "" for node in page.select(selector)]

    def first(selector: str, attribute: str) -> str:
        return next(iter(values(selector, attribute)), "")

    written = values(_LINKS, "href") + values("frame, iframe", "src")
    refreshes = values('meta[http-equiv="refresh" i]', "content")
    written += (onward := [found[1] for found in map(_REFRESH_TARGET.search, refreshes) if found])
    targets = sorted({link.partition("#")[0].partition("?")[0].strip() for link in set(written)} - {""})
    base = _joined(url, first("base[href]", "href"))
    folder = _joined(base, ".")
    text = page.remove("script, style").text
    fields = {kind.lower() for kind in values(_OWN_FIELD, "type")} & {"password", "email"}
    return Scan(
        links=[_joined(folder, target) for target in targets if not _NOT_A_PAGE.search(target)],
        fingerprint=hashlib.sha256("\0".join([text, *targets]).encode()).hexdigest(),
        canonical=_joined(base, first('link[rel~="canonical" i]', "href")),
        language=page.attr("lang") or "",
        generator=first('meta[name="generator" i]', "content"),
        is_sign_in=bool(fields) and _is_sign_in(url, text, asks_for_password="password" in fields),
        refresh=_joined(base, onward[0].strip()) if onward else "",
    )


def _is_sign_in(url: str, text: str, *, asks_for_password: bool) -> bool:
    """Judges a page with a form by two of three signs: docs too may show one, or have a page called login."""
    is_short = len(" ".join(text.split())) <= _SIGN_IN_CHARACTERS
    return asks_for_password + is_short + bool(_SIGN_IN_NAME.search(url)) >= 2


@lru_cache(maxsize=8192)  # The pages of one folder share most of their links.
def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:  # A browser could not follow it either.
        return ""
