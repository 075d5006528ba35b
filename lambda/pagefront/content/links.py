"""Makes a page's relative links absolute, once every page's URL is known.

Until then a destination stands between two NUL characters, which no page can contain.
So a parsed page depends on no other page, and a build can reuse it.
"""

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from urllib.parse import unquote, urljoin

from pagefront.content.paths import PAGE_EXTENSION
from pagefront.content.text import composed
from pagefront.content.urls import escape_url

MARK = "\0"

_NAVIGATION = re.compile(
    rf"^[ \t]*+(?:[-+*]|\d+\.) \[[^\n{MARK}]*+{MARK}[^{MARK}]*+{MARK}\)[ \t]*$", re.MULTILINE
)


def without_navigation(text: str) -> str:
    """Drops a list of bare links into the site. Its words describe other pages, which have the answer."""
    rest, count = _NAVIGATION.subn("", text) if MARK in text else (text, 0)
    return rest if count >= 3 else text


class LinkResolver(ABC):
    def resolve(self, text: str, page_id: str) -> str:
        pieces = text.split(MARK)
        absolute = {link: self._absolute(link, page_id) for link in set(pieces[1::2])}
        pieces[1::2] = [absolute[link] for link in pieces[1::2]]
        return "".join(pieces)

    @abstractmethod
    def _absolute(self, link: str, page_id: str) -> str: ...


class MarkdownLinks(LinkResolver):
    def __init__(
        self,
        urls: Mapping[str, str],
        addresses: Mapping[str, str],
        base: str | None,
        files: Mapping[str, str],
    ) -> None:
        """Takes each page's URL and human address by id, and the URIs of other served files by path.

        `base` is this server, if URLs are mirrors.
        """
        self._urls = urls
        self._files = files
        self._addresses = addresses
        self._base = base
        self._by_address = {unquote(address).strip("/"): page_id for page_id, address in addresses.items()}

    def _absolute(self, link: str, page_id: str) -> str:
        target, hash_mark, fragment = link.partition("#")
        fragment = hash_mark + escape_url(fragment)
        if not target:
            return self._urls[page_id] + fragment
        if linked := self._linked_page(target, page_id):
            return self._urls[linked] + fragment
        target = target.removeprefix("@") if target.startswith("@/") else target
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(page_id), composed(unquote(target))))
        return self._files.get(path[1:]) or urljoin(self._urls[page_id], escape_url(target)) + fragment

    def _linked_page(self, target: str, page_id: str) -> str | None:
        path = composed(unquote(target.partition("?")[0]))
        bare = PAGE_EXTENSION.sub("", path)
        folder = page_id.rpartition("/")[0]
        beside = posixpath.normpath(posixpath.join("/", folder, bare.removeprefix("@"))).lstrip("/")
        if bare != path:
            # Docusaurus also looks from the root of the docs folder, which is one of the page's ancestors.
            parts = folder.split("/")
            above = ["/".join([*parts[:depth], bare.lstrip("/")]) for depth in range(len(parts), -1, -1)]
            as_typed = posixpath.normpath(posixpath.join(folder, PAGE_EXTENSION.sub("", target)))
            return next((found for found in (beside, as_typed, *above) if found in self._urls), None)
        if self._base is None:
            return None
        # There is no human site to link to, so a link to a page's human address leads to its mirror.
        address = unquote(urljoin(self._addresses[page_id], escape_url(path))).strip("/")
        return self._by_address.get(address) or (beside if beside in self._urls else None)
