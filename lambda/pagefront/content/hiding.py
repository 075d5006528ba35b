"""The conventions by which a page is hidden or unlisted, for every reader."""

from collections.abc import Mapping

# Names of <meta> tags or front matter keys, whose value is a list of directives for search engines.
_ROBOTS_KEYS = ("robots",)
_ROBOTS_UNLISTED = {"noindex", "none"}


def is_unlisted(fields: Mapping[str, str | list[str]]) -> bool:
    values = [fields.get(key, "") for key in _ROBOTS_KEYS]
    words = " ".join(value if isinstance(value, str) else " ".join(value) for value in values)
    return not _ROBOTS_UNLISTED.isdisjoint(words.lower().replace(",", " ").split())
