"""Finds the relative links in markdown, and marks them to be made absolute later."""

import posixpath
import re
from collections.abc import Callable
from itertools import pairwise

from markdown_it.common.utils import normalizeReference, unescapeAll

from pagefront.content.blocks import Blocks, RawHeading
from pagefront.content.inline import DESTINATION, LINK_TITLE, LITERAL
from pagefront.content.links import MARK
from pagefront.content.paths import PAGE_EXTENSION
from pagefront.content.problems import ContentError
from pagefront.content.text import MAX_FILE_BYTES
from pagefront.content.urls import escape_url

_INLINE = rf"(?P<open>\]\([ \t]*+)(?P<to>{DESTINATION})(?=(?:{LINK_TITLE})?[ \t]*+\))"
_ATTRIBUTE = r"""(?P<attribute>\s(?:href|src)=(?P<quote>["']))(?P<value>[^"'\n]{1,2000}+)(?=(?P=quote))"""
_REFERENCE = (
    r"\[(?P<text>(?:[^\[\]\\]|\\.|\[[^\[\]]{0,300}+\]){1,999}+)\](?:\[(?P<label>[^\[\]]{0,999}+)\]|(?![(\[]))"
)
_SHORTCODE = r"\{\{[<% ][^{}]{0,2000}+\}\}|\{%[^{}]{0,2000}+\}"
_MATH = r"\$\$[^$]{1,2000}+\$\$"
_LINKS = re.compile(f"{LITERAL}|{_SHORTCODE}|{_MATH}|{_INLINE}|{_ATTRIBUTE}")
_LINKS_AND_REFERENCES = re.compile(f"{_LINKS.pattern}|{_REFERENCE}")
_NOT_RELATIVE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|\{[{%]")


def mark_links(text: str, blocks: Blocks, rebase: Callable[[str], str] = str) -> tuple[str, Blocks]:
    """Marks relative destinations, and writes reference links inline so that a passage stands alone.

    It also gives the blocks at their new positions, which saves parsing the text again.
    """
    pattern = _LINKS_AND_REFERENCES if blocks.references else _LINKS
    room = MAX_FILE_BYTES

    def marked(destination: str, as_typed: str) -> str:
        is_final = MARK in destination or _NOT_RELATIVE.match(destination) or not destination
        return as_typed if is_final else MARK + rebase(destination).replace("\n", "%0A") + MARK

    def rewrite(found: re.Match[str]) -> str:
        nonlocal room
        if found["open"]:
            return found["open"] + marked(unescapeAll(found["to"].strip("<>")), found["to"])
        if found["attribute"]:
            return found["attribute"] + marked(found["value"], found["value"])
        if found[0][0] != "[":
            return found[0]
        destination = blocks.references.get(normalizeReference(found["label"] or found["text"]))
        if destination is None:
            return f"[{pattern.sub(rewrite, found[0][1:])}"
        if (room := room - len(destination)) < 0:
            raise ContentError("With its reference links written out, the page is over the limit of 4 MiB.")
        return f"[{_LINKS.sub(rewrite, found['text'])}]({marked(destination, escape_url(destination))})"

    code, definitions = dict(blocks.code), dict(blocks.definitions)
    points = {0, len(text), *blocks.starts, *code.values(), *definitions, *definitions.values()}
    pieces, moved = [], {0: 0}
    for start, end in pairwise(sorted(points)):
        piece = text[start:end]
        if start in definitions or not (moved[start] or piece.strip()):
            piece = ""
        elif start not in code and ("[" in piece or "=" in piece):
            piece = pattern.sub(rewrite, piece)
        pieces.append(piece)
        moved[end] = moved[start] + len(piece)
    result = "".join(pieces).rstrip()
    return f"{result}\n" if result else "", Blocks(
        starts=sorted({moved[start] for start in blocks.starts if moved[start] < len(result)}),
        code=[(moved[start], moved[end]) for start, end in blocks.code],
        headings=[
            RawHeading(moved[at], level, pattern.sub(rewrite, raw)) for at, level, raw in blocks.headings
        ],
    )


def rooted(destination: str, path: str) -> str:
    """A link to a markdown file, from the content folder's root. It then means the same in any page."""
    file, hash_mark, fragment = destination.partition("#")
    if not PAGE_EXTENSION.search(file) or file.startswith(("/", "@/")):
        return destination
    return f"@/{posixpath.normpath(posixpath.join(posixpath.dirname(path), file))}{hash_mark}{fragment}"
