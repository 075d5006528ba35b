"""Makes a page's relative links absolute, once every page's URL is known.

Until then a destination stands between two NUL characters, which no page can contain.
So a parsed page depends on no other page, and a build can reuse it.
"""

import re
from collections.abc import Mapping

MARK = "\0"

_NAVIGATION = re.compile(
    rf"\n[ \t]*+(?:[-+*]|\d+\.) \[[^\n{MARK}]*+{MARK}[^{MARK}]*+{MARK}\)[ \t]*$", re.MULTILINE
)


def without_navigation(text: str) -> str:
    """Drops a list of bare links into the site. Its words describe other pages, which have the answer."""
    rest, count = _NAVIGATION.subn("\n", f"\n{text}") if MARK in text else (text, 0)
    return rest[1:] if count >= 3 else text


def links_in(text: str) -> list[str]:
    """Returns a text's marked links, each once."""
    return list(dict.fromkeys(text.split(MARK)[1::2]))


def with_urls(text: str, urls: Mapping[str, str]) -> str:
    """Replaces each marked link by its URL."""
    pieces = text.split(MARK)
    pieces[1::2] = [urls[link] for link in pieces[1::2]]
    return "".join(pieces)
