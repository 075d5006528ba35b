"""Markdown as HTML that is safe to show. A build renders pages with it, and the server search results."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape

import pyromark
from pyromark import Options
from turbohtml.clean import OnDisallowed, Policy, Sanitizer

from pagefront.release.records import Section
from pagefront.render.callouts import as_commonmark

# A longer page would take the server over 10 ms to send.
_MAX_PAGE_BYTES = 1024 * 1024
# An HTML parser's time grows with the square of the depth. Browsers give up at 512 too.
_MAX_DEPTH = 512
_MIN_SECTIONS_FOR_CONTENTS = 4  # Fewer are seen at a glance.

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_DEFINITION_LIST
)
# None that would pass for the frame around the text, and no image, which would call another host.
_TAG_NAMES = """
a abbr acronym aside b bdi bdo blockquote br caption center cite code col colgroup data dd del details dfn div
dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hgroup hr i ins kbd li mark ol p pre q rp rt rtc ruby s samp
small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr
"""
_TAGS = frozenset(_TAG_NAMES.split())
_TAG_START = re.compile(r"<(/?[a-zA-Z][\w.:-]*+)")
# These need no closing tag, so they say nothing of the depth.
_NOT_NESTING = {"p", "li", "dd", "dt", "td", "th", "tr", "br", "wbr", "hr", "col"}
_IMAGE = re.compile(r"<img\s[^<>]*+>", re.IGNORECASE)
_IMAGE_ATTRIBUTE = re.compile(r"""\s(src|alt)=(?:"([^"]*+)"|'([^']*+)')""")
# What is before a heading's text on its line: the marks of quotes and lists, and its own.
_BEFORE_HEADING = re.compile(rb"(?>[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*+(?:#{1,6}+[ \t]++)?")
_HEADING_ID = re.compile(r"[{[](?:(?<=\{)[:% ]*+(?:#|\.|id=)[^{}<>]*+\}|#[^\s\[\]]++\]) *+(?=</h[1-6]>)")
_END_OF_HEADING_ID = re.compile(r"</h(?<=[}\] ]</h)")  # Much quicker to look for.
# A placeholder typed as &lt;url\&gt; was meant as <url>, though the backslash spoils its end.
_SPOILT_PLACEHOLDER = re.compile(r"(&lt;[\w-]++)&amp;gt;(?=[^<]{0,200}+(?:</h[1-6]>|\Z))")


def page_html(title: str, markdown: bytes, sections: Sequence[Section]) -> str | None:
    """Renders a page with its title and the anchors that results cite. None if it is too large or deep."""
    if len(markdown) > _MAX_PAGE_BYTES:
        return None
    has_title = bool(sections) and sections[0].level == 1 and not markdown[: sections[0].start].strip()
    html = _rendered(_anchored(markdown, sections), _cleaner(anchors=True))
    if html is None:
        return None
    heading, end, text = html.partition("</h1>") if has_title else (f"<h1>{escape(title)}", "</h1>", html)
    return heading + end + _contents(sections[has_title:]) + text


def passage_html(markdown: str) -> str:
    """Renders a passage without ids, which would clash with those of other passages and of the page."""
    return _rendered(markdown, _cleaner(anchors=False)) or f"<pre>{escape(markdown)}</pre>"


def heading_html(text: str) -> str:
    """Escapes a heading's text, to be shown apart from its page."""
    return _SPOILT_PLACEHOLDER.sub(r"\1&gt;", escape(text))


def _rendered(markdown: str, cleaner: Sanitizer) -> str | None:
    html = pyromark.html(as_commonmark(markdown), options=_OPTIONS)
    html = _IMAGE.sub(_image_link, _SPOILT_PLACEHOLDER.sub(r"\1&gt;", html))
    if _END_OF_HEADING_ID.search(html):
        html = _HEADING_ID.sub("", html)
    tags = _TAG_START.findall(html)
    distinct = set(tags)
    # A tag that is never closed, as in Vec<T>, is prose, which the cleaner would drop.
    unknown = (tag for tag in distinct if tag[0] != "/" and tag.lower() not in _TAGS)
    stray = {name for name in unknown if f"/{name}" not in distinct}
    if _is_too_deep(tags, distinct - stray):
        return None
    if stray:
        html = _TAG_START.sub(lambda tag: escape(tag[0]) if tag[1] in stray else tag[0], html)
    # The cleaner comes last, so that no slip before it can let anything through.
    return cleaner.sanitize(html)


def _anchored(markdown: bytes, sections: Sequence[Section]) -> str:
    pieces, position = [], 0
    for section in sections:
        before = _BEFORE_HEADING.match(markdown, section.start)
        assert before  # It may be empty.
        anchors = filter(None, [section.anchor, *section.other_anchors])
        marks = [f'<a id="{_attribute(anchor)}"></a>' for anchor in anchors]
        if section.anchor:
            marks.append(f'<a href="#{_attribute(section.anchor)}" class="anchor" title="Link to here"></a>')
        pieces += [markdown[position : before.end()].decode(), *marks]
        position = before.end()
    return "".join([*pieces, markdown[position:].decode()])


def _attribute(text: str) -> str:
    """Escapes an attribute's value for HTML inside markdown, where a bar could start a table."""
    return escape(text).replace("|", "&#124;")


def _contents(sections: Sequence[Section]) -> str:
    top = min((section.level for section in sections), default=1)
    items = [
        f'<li class="depth-{section.level - top}"><a href="#{escape(section.anchor)}">'
        f"{heading_html(section.heading)}</a></li>"
        for section in sections
        if section.anchor and section.level <= top + 1
    ]
    if len(items) < _MIN_SECTIONS_FOR_CONTENTS:
        return ""
    return (
        f'<details class="contents"><summary lang="en">Contents</summary><ul>{"".join(items)}</ul></details>'
    )


def _image_link(image: re.Match[str]) -> str:
    given = {name: double or single for name, double, single in _IMAGE_ATTRIBUTE.findall(image[0])}
    return f'<a href="{given.get("src", "")}">[{given.get("alt") or "Image"}]</a>'


def _is_too_deep(tags: list[str], elements: set[str]) -> bool:
    """Takes each tag's name, after a slash if it closes. Those that are not in `elements` are only text."""
    nesting = (tag for tag in elements if tag.lstrip("/").lower() not in _NOT_NESTING)
    steps = {tag: -1 if tag[0] == "/" else 1 for tag in nesting}
    depth = 0
    for step in filter(None, map(steps.get, tags)):
        if depth + step >= 0:  # A closing tag may have nothing to close.
            depth += step
        if depth > _MAX_DEPTH:
            return True
    return False


@cache
def _cleaner(*, anchors: bool) -> Sanitizer:
    spans = {"colspan", "rowspan"}
    attributes = {
        "*": {"lang", "dir", "title", *["id"] * anchors},
        "a": {"href", "class"},
        "b": {"class"},
        "ol": {"start"},
        "td": spans,
        "th": spans,
    }
    policy = Policy(
        tags=_TAGS,
        attributes={tag: frozenset(names) for tag, names in attributes.items()},
        attribute_values={"a": {"class": frozenset(["anchor"])}, "b": {"class": frozenset(["label"])}},
        url_schemes=frozenset(["http", "https", "mailto"]),
        allow_relative_urls=anchors,  # Away from its page, a relative link leads astray.
        on_disallowed_tag=OnDisallowed.STRIP,
        remove_with_content=frozenset(["script", "style"]),
    )
    return Sanitizer(policy)
