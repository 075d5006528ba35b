"""Parses one markdown file into a page, without looking at any page but the partials it imports."""

import posixpath
import re
from collections.abc import Callable
from functools import cache

from pagefront.content import paths
from pagefront.content.blocks import parse_blocks
from pagefront.content.document import MAX_TITLE, Document, Heading, Notes, Reading, SourceFile
from pagefront.content.inline import plain_text
from pagefront.content.markdown import front_matter, mdx
from pagefront.content.markdown.headings import read_headings
from pagefront.content.markdown.links import mark_links, rooted
from pagefront.content.markdown.metadata import draft_reason, read_metadata
from pagefront.content.problems import ContentError, Problem
from pagefront.content.site import Site
from pagefront.content.text import MAX_FILE_BYTES, composed, decode, one_line

_MAX_IMPORT_DEPTH = 8
# A README often opens with a logo and a centred title.
_HTML_TITLE = re.compile(r"(?:\s*+<(?!h1)[^<>]*+>){0,20}+\s*+<h1\b[^<>]*+>(.{1,1000}?)</h1>", re.I | re.S)


def read_markdown(file: SourceFile, site: Site) -> Reading:
    path, page_id = file.path, paths.page_id(file.path)
    front, body = front_matter.split(decode(file.data))
    if reason := draft_reason(front):
        return Reading(notes=Notes(skipped=reason, retracted=page_id))
    meta, warnings = read_metadata(path, page_id, front, site.language)
    partials = _Partials(file.read_other)
    text = partials.expand(composed(path), body)
    warnings += [
        Problem(path, _line_of(source, front.source + body), "warning", f"Cannot import {source!r}: {cause}")
        for source, cause in partials.failures.items()
    ]
    is_mdx = path.lower().endswith(".mdx")
    text = text or _trimmed(meta.description)
    text, blocks = mark_links(text, parse_blocks(text, mdx=is_mdx))
    if not text:
        return Reading(notes=Notes(skipped="no body and no description"))
    headings = read_headings(text, blocks, site.anchors)
    title = meta.title or _heading_title(text, headings) or paths.file_title(page_id)
    return Reading([Document(page_id, meta._replace(title=title), text, headings, blocks)], Notes(warnings))


class _Partials:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._room = MAX_FILE_BYTES
        self.failures: dict[str, str] = {}

    def expand(self, path: str, body: str, depth: int = 0) -> str:
        @cache
        def load_once(source: str) -> str | None:
            try:
                return self._load(source, path, depth + 1)
            except ContentError as error:
                if self._room < 0:
                    raise
                self.failures[source] = error.message
                return None

        def load(source: str) -> str | None:
            partial = load_once(source)
            self._room -= 1000 + len(partial or "")  # Each use costs something, so that imports must end.
            if self._room < 0:
                raise ContentError("With its partials in place, the page is over the limit of 4 MiB.")
            return partial

        return _trimmed(mdx.clean(body, mdx=path.lower().endswith(".mdx"), load_partial=load))

    def _load(self, source: str, importer: str, depth: int) -> str:
        if depth > _MAX_IMPORT_DEPTH:
            raise ContentError(f"imports are nested past the limit of {_MAX_IMPORT_DEPTH}, or form a loop.")
        from_root = re.sub(r"^(@site|@|~)/", "/", source)
        path = posixpath.normpath(posixpath.join("/", posixpath.dirname(importer), from_root)).lstrip("/")
        data = self._read(path)
        if data is None:
            raise ContentError("it is not in the content folder, or it is excluded.")
        front, body = front_matter.split(decode(data))
        if draft_reason(front):
            raise ContentError("it is a draft.")
        text = self.expand(path, body, depth)
        blocks = parse_blocks(text, mdx=path.lower().endswith(".mdx"))
        return mark_links(text, blocks, lambda destination: rooted(destination, path))[0].strip()


def _trimmed(text: str) -> str:
    """Without blank lines at either end, and with one closing line break. Indentation stays."""
    indent = text[: len(text) - len(text.lstrip())].rpartition("\n")[2]
    return f"{indent}{text.strip()}\n" if text.strip() else ""


def _line_of(needle: str, text: str) -> int:
    return text.count("\n", 0, max(0, text.find(needle))) + 1


def _heading_title(text: str, headings: list[Heading]) -> str | None:
    if in_html := _HTML_TITLE.match(text):
        return one_line(plain_text(in_html[1]), MAX_TITLE)
    return next((heading.text for heading in headings if heading.level == 1), None)
