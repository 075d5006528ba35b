"""What a page's front matter and file name say about it."""

import re
from typing import Any

from pagefront.content.dates import date_in_path, parse_date
from pagefront.content.document import MAX_DESCRIPTION, MAX_TAGS, MAX_TITLE, Metadata
from pagefront.content.hiding import is_unlisted
from pagefront.content.languages import language_code, split_marker
from pagefront.content.markdown.front_matter import FrontMatter
from pagefront.content.problems import ContentError, Problem
from pagefront.content.text import composed, one_line

_MAX_ADDRESS = 1000
_YES = ("true", "yes", "on", "y", "1")
_NO = ("false", "no", "off", "n", "0")


def draft_reason(front: FrontMatter) -> str | None:
    for key in ("draft", "published"):
        if key in front.fields and len(lines := front.lines_of(key)) > 1:
            raise ContentError(f"{key} is set twice, so the page may be a draft. Remove one.", lines[1])
    value = front.fields.get("draft")
    flag = _text(value).lower()
    if flag in _YES:
        return "draft"
    if flag not in _NO and (flag or value):
        # It may be meant as a draft, so it is not published on a guess.
        raise ContentError(f"draft must be true or false, not {flag or 'a list'!r}.", front.line_of("draft"))
    return "published is false" if _text(front.fields.get("published")).lower() in _NO else None


def read_metadata(
    path: str, page_id: str, front: FrontMatter, language: str
) -> tuple[Metadata, list[Problem]]:
    fields = front.fields
    warnings: list[Problem] = []

    def warn(key: str, message: str) -> None:
        warnings.append(Problem(path, front.line_of(key), "warning", message))

    for key in ("title", "description"):
        if fields.get(key) and isinstance(fields[key], list | dict):
            warn(key, f"The {key} is not text, so it is ignored. Put it in quotes.")

    address = _address(fields)
    date = date_in_path(page_id) or date_in_path(address)
    for key in ("date", "pubdate", "publishdate", "published"):
        value = fields.get(key)
        written = _text(value.get("created") if isinstance(value, dict) else value, 100)  # As in MkDocs.
        if written and written.lower() not in (*_YES, *_NO):
            try:
                date = parse_date(written)
            except ValueError as error:
                date = None
                warn(key, f"The date {written!r} {error}, so the page has none. Write YYYY-MM-DD.")
            break

    language = split_marker(page_id).language or language
    if written := _text(fields.get("lang"), 100):
        if not language_code(written):
            warn("lang", f"lang is {written!r}, not a code such as en or pt-br, so {language} is used.")
        language = language_code(written) or language

    aliases = _items(fields.get("aliases")) + _items(fields.get("redirect_from"))
    metadata = Metadata(
        title=_text(fields.get("title"), MAX_TITLE),
        description=_text(fields.get("description"), MAX_DESCRIPTION),
        date=date,
        tags=_tags(fields),
        language=language,
        address=address,
        slug=_text(fields.get("slug")),
        aliases=[alias for item in aliases if (alias := _text(item))],
        fields={
            one_line(key, 100): _field(value) for key, value in fields.items() if value not in (None, "")
        },
    )
    return metadata._replace(listed=not is_unlisted(metadata.fields)), warnings


def _text(value: Any, limit: int = _MAX_ADDRESS) -> str:
    return "" if value is None or isinstance(value, list | dict) else composed(one_line(str(value), limit))


def _field(value: Any) -> str | list[str]:
    return [_text(item) for item in value] if isinstance(value, list) else _text(value)


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        return re.split(r"[,，、]", value)
    return value if isinstance(value, list) else [value]


def _tags(fields: dict[str, Any]) -> list[str]:
    taxonomies = fields.get("taxonomies")
    sources = [fields.get(key) for key in ("tags", "categories", "category")]
    sources += taxonomies.values() if isinstance(taxonomies, dict) else []
    tags: dict[str, str] = {}
    for source in sources:
        for item in _items(source):
            if tag := _text(item.get("label") if isinstance(item, dict) else item, 100):
                tags.setdefault(tag.casefold(), tag)
    return list(tags.values())[:MAX_TAGS]


def _address(fields: dict[str, Any]) -> str:
    for key in ("canonical", "canonical_url", "permalink", "url", "path"):
        address = _text(fields.get(key))
        # A template or a switch here is for the site's generator, and is no address.
        if not address or address.lower() in (*_YES, *_NO) or re.search(r"\{[{%]|(^|/):\w", address):
            continue
        if re.match(r"https?://[\w.-]+(:\d{1,5})?([/?#]|$)", address):
            return address
        if "://" in address:
            continue
        if key == "path" and not address.endswith((".html", "/")):
            address += "/"  # Zola gives every page a folder.
        return "/" + address.lstrip("/")
    return ""
