"""Where a page is on the human site."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import regex

from pagefront.content.document import Metadata
from pagefront.content.markdown.headings import derive_anchor
from pagefront.content.settings import globs, parsers
from pagefront.content.settings.parsers import SettingError, setting
from pagefront.content.text.languages import marker_for

_PLACEHOLDER = re.compile(r"\{(\w+)(?::(slugify|github|zola|unnumbered))?\}")
_PLACEHOLDERS = ("path", "folder", "slug", "year", "month", "day", "language")
_DATE_PREFIX = re.compile(r"^\d{4}-\d\d-\d\d[-_]")
_NOT_IN_SLUG = regex.compile(r"[^\p{L}\p{M}\p{N}_.-]+")
_NUMBER_PREFIX = re.compile(r"^\d+(?![-_.]?\d)\s*[-_.]+\s*(?=[^-_.\s])")  # Not a date or a version.
_UNSAFE = re.compile(r"[^A-Za-z0-9_.%/:?#@!$&'*+,;=~-]+|%(?![0-9A-Fa-f]{2})")
# Each applies to one segment of a path.
_FILTERS: dict[str | None, Callable[[str], str]] = {
    None: str,
    "slugify": lambda text: _NOT_IN_SLUG.sub("", "-".join(text.lower().split())),
    "github": lambda text: derive_anchor(text, "github"),
    "zola": lambda text: derive_anchor(text, "zola"),
    "unnumbered": lambda text: _NUMBER_PREFIX.sub("", text),
}


def _pattern(key: str, value: Any) -> str:
    pattern = parsers.text(key, value)
    unknown = [found[0] for found in _PLACEHOLDER.finditer(pattern) if found[1] not in _PLACEHOLDERS]
    if unknown or re.search(r"[{}]|/:\w", _PLACEHOLDER.sub("", pattern)):
        known = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS)
        filters = ", ".join(f":{name}" for name in _FILTERS if name)
        advice = f"Use {known}, with one of {filters} if need be."
        raise SettingError(key, f"The pattern {pattern!r} has an unknown placeholder. {advice}")
    return pattern


@dataclass(frozen=True)
class UrlRule:
    """One of site.toml's [[urls]]."""

    match: str = setting(lambda key, value: parsers.glob(key, value).lstrip("/"))
    pattern: str = setting(_pattern)
    has: str = setting(lambda key, value: parsers.text(key, value).lower(), "")

    def fitted_to(self, path: str) -> "UrlRule | None":
        """Returns the rule with the glob that matches a path. A plain name may be a page's or a folder's."""
        folder = [] if globs.has_wildcard(self.match) else [f"{self.match}/**".lstrip("/")]
        match = next((each for each in (self.match, *folder) if globs.matches(each, path)), None)
        return None if match is None else replace(self, match=match)


_DEFAULT_RULE = UrlRule("**", "/{path}/")


def rule_for(path: str, meta: Metadata, rules: Sequence[UrlRule]) -> UrlRule | None:
    """Returns the rule that gives a page its address, unless the page states its own."""
    for rule in () if meta.address else rules:
        # A rule for other pages, such as **, would give a generated one an address that does not exist.
        matches = rule.match == path if meta.generated else rule.fitted_to(path)
        has_fields = not rule.has or rule.has in meta.fields
        if matches and has_fields and (meta.date or not re.search(r"\{(year|month|day)\b", rule.pattern)):
            return rule
    return None


def human_address(path: str, page_id: str, meta: Metadata, rule: UrlRule | None, language: str) -> str:
    """Returns a path from the site's base URL, or a whole URL. `language` is the site's."""
    if meta.address:
        return escape_url(meta.address)
    return _apply((rule and rule.fitted_to(path)) or _DEFAULT_RULE, page_id, meta, language)


def file_address(path: str, rules: Sequence[UrlRule]) -> str:
    """Returns where a generator that copies files as they are puts one: beside the pages of its folder."""
    neighbour = f"{path.rpartition('/')[0]}/page.md".lstrip("/")
    for rule in filter(None, (each.fitted_to(neighbour) for each in rules)):
        prefix = re.match(r"[^{}]*(?=\{(?:path|folder)\b)", rule.pattern)
        if prefix and not rule.has:
            address = escape_url(prefix[0]) + quote_path(path.removeprefix(globs.fixed_folder(rule.match)))
            return address if "://" in address else f"/{address.lstrip('/')}"
    return f"/{quote_path(path)}"


def quote_path(path: str) -> str:
    return quote(path, safe="/@+,=")


def escape_url(url: str) -> str:
    """Escapes what a URL, or a markdown link to it, cannot hold, and keeps the escapes that it has."""
    return _UNSAFE.sub(lambda found: quote(found[0], safe="?", errors="replace"), url)


def _apply(rule: UrlRule, page_id: str, meta: Metadata, site_language: str) -> str:
    marked = marker_for(page_id, meta.language)
    below = (marked.bare_id if marked.is_suffix else page_id).removeprefix(globs.fixed_folder(rule.match))
    segments = below.split("/")
    if segments[-1] in ("index", "_index"):
        segments.pop()
    if meta.slug:
        folders = [] if meta.slug.startswith("/") else segments[:-1]
        segments = [*folders, *meta.slug.strip("/").split("/")]
    slug = meta.slug.strip("/") or _DATE_PREFIX.sub("", segments[-1] if segments else "")
    values = dict(zip(("year", "month", "day"), (meta.date or "--").split("-"), strict=True))
    values |= {
        "path": "/".join(segments),
        "folder": "/".join(segments[:-1]),
        "slug": slug,
        "language": meta.language,
    }

    def fill(found: re.Match[str]) -> str:
        return quote_path("/".join(map(_FILTERS[found[2]], values[found[1]].split("/"))))

    address = re.sub(r"(?<!:)//+", "/", escape_url(_PLACEHOLDER.sub(fill, rule.pattern)))
    if "://" in address:
        return address
    # Hugo and Zola publish page.de.md as /de/page/.
    moved = marked.is_suffix and marked.language != site_language and "{language" not in rule.pattern
    return f"/{marked.language}/{address.lstrip('/')}" if moved else f"/{address.lstrip('/')}"
