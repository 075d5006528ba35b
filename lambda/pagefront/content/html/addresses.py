"""Where the files of a built site are on the web, going by what its pages and sitemaps say."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin

from pagefront.content.settings.urls import escape_url
from pagefront.content.text.decoding import composed

# The command writes this file into a site that it fetches, with the URL of each page.
FETCHED_SITEMAP = "sitemap-of-fetched-pages.xml"

_WEB_URL = re.compile(r"(?i)(https?://[\w.-]+(?::\d{1,5})?)(/[^#]*)?(#.*)?")
_LOOPBACK = re.compile(r"(?i)//(localhost|127(\.\d+){3}|0\.0\.0\.0)(:|/|$)")
# What a host tries after a path, in order, and after one that ends in a slash.
_ENDS = (".html", "/index.html", ".htm", "/index.htm")
_FOLDER_ENDS = ("/index.html", "/index.htm", ".html")
_CACHED_TARGETS = 10_000  # A page links to many places in the same few pages.


class Folder:
    """Finds the file that a static host would give for a path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = {composed(path): path for path in paths}

    def file_at(self, address: str) -> str | None:
        path = composed(unquote(re.split(r"[?#]", address)[0])).lstrip("/")
        bare = path.rstrip("/")
        forms = [path, *((bare + end).lstrip("/") for end in (_ENDS if path == bare else _FOLDER_ENDS))]
        return next((self._paths[form] for form in forms if form in self._paths), None)

    def splits(self, url: str) -> Iterator[tuple[str, str]]:
        """Yields each base under which the URL is a file of this folder, shortest first, with that file."""
        if found := _WEB_URL.fullmatch(url):
            origin, path = found[1].lower(), found[2] or "/"
            for cut in [*(slash.start() for slash in re.finditer("/", path[:500])), len(path)]:
                if file := self.file_at(path[cut:]):
                    yield origin + path[:cut].rstrip("/"), file


def own_address(path: str) -> str:
    """Returns the path that any static host serves the file at. S3 would read a bare + as a space."""
    return "/" + quote(re.sub(r"(^|/)index\.html?$", r"\1", composed(path)), safe="/@,=")


def stated_base(folder: Folder, claims: Mapping[str, list[str]], sitemap: list[str]) -> str:
    """Returns the base URL that most pages and sitemaps agree on. `claims` has each file's own URLs."""
    votes: Counter[str] = Counter()
    for path, urls in claims.items():
        votes.update({base for url in urls for base, file in folder.splits(url) if file == path})
    # Any URL at all could be a home page's, so an entry counts only for its shortest base.
    votes.update(base for url in sitemap for base, _ in list(folder.splits(url))[:1])
    return min(votes, key=lambda base: (-votes[base], len(base), base), default="")


def is_public(base: str) -> bool:
    return not _LOOPBACK.search(base)


def origin_of(url: str) -> str:
    found = _WEB_URL.fullmatch(url)
    return found[1].lower() if found else ""


def host_of(link: str) -> str:
    """Returns the link's host, or nothing for a relative link."""
    found = re.match(r"(?i)(?:https?:)?//([^/?#]+)", link)
    return found[1].lower() if found else ""


def below(base: str, url: str) -> str | None:
    """Returns the part of a URL, or of a link that a reader has rebased, that is under the base."""
    if url.startswith("@/"):
        return url[1:]
    if url.startswith("/") and not url.startswith("//"):
        base = base.removeprefix(origin_of(base))
    elif not base:
        return None
    else:  # A link may well differ from the base in its scheme.
        base, url = base.partition("//")[2], url.partition("//")[2]
    rest = url[len(base) :]
    is_below = url.lower().startswith(base.lower()) and rest[:1] in "/?#"
    return f"/{rest.removeprefix('/')}" if is_below else None


class BuiltLinks:
    """Makes links absolute as a browser would, and leads those to a page to the URL that it is cited by."""

    def __init__(self, urls: Mapping[str, str], files: Mapping[str, str], base: str, stated: str) -> None:
        """Takes each page's URL by id and by file. `stated` is the base that the site was built for."""
        self._urls = urls
        self._files = files
        self._folder = Folder(files)
        self._base = base
        self._stated = stated
        self._url = lru_cache(_CACHED_TARGETS)(self._target_url)

    def url_of(self, link: str, page_id: str) -> str:
        target, hash_mark, fragment = link.partition("#")
        return (self._url(target) if target else self._urls[page_id]) + hash_mark + escape_url(fragment)

    def _target_url(self, target: str) -> str:
        if target.startswith("//"):
            return f"https:{escape_url(target)}"
        if target.startswith("@/../"):
            target = urljoin(f"{self._base}/", target[2:])
        address = below(self._stated or self._base, target)
        if address is None:
            return urljoin(f"{self._base}/", escape_url(target))
        file = None if "?" in address else self._folder.file_at(address)
        return self._files[file] if file else self._base + escape_url(address)
