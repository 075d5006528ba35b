"""From a file's bytes to a tree, within limits."""

import re
from collections import Counter

import turbohtml
import webencodings
from turbohtml import Element

from pagefront.content.html import tree
from pagefront.content.problems import ContentError

# HTML is about ten times its text, and a page's text may have 4 MiB.
MAX_HTML_BYTES = 16 * 1024 * 1024
# The tree takes some hundred bytes for each. 16 MiB of highlighted code has about two thirds as many.
_MAX_TAGS = 1_000_000
# The parser copies the <b> and <font> that are left open into every later paragraph, up to this many.
_COPIED_AT_ONCE = 16
_MAX_COPIES = 4_000_000
_COPIED = re.compile(r"(?i)<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]")
# At 512 levels the parser puts an element's content beside it, where `hidden` would no longer hide it.
_LEVELS_AT_ONCE = 500
_MAX_STEPS = 600_000_000  # Tags times levels. A selector may look through every level at each tag.
_LAST_LEVEL = "/".join("*" * _LEVELS_AT_ONCE)

_CHARSET = 'meta:is([charset], [http-equiv="content-type" i][content*="charset" i])'
_SAYS_UTF8 = re.compile(rb"""(?i)<meta [^<>]*charset=["']?utf-8""")
# One token of highlighted code, as Pygments, Chroma and Prism write it, or Shiki. Line numbers are "ln".
# A minifier leaves & and < bare before a tag. Joined to the next token, they would become markup.
_COLOURED = re.compile(
    rb'<span (?<![&<]<span )(?:class="(?:pre|(?!ln)[a-z][a-z0-9]?|token [a-z -]++)"(?: style=color:#\w++)?'
    rb'|style="(?>(?:color|--shiki-\w++):#\w++;?)++")>((?>[^<&]++|&#?\w++;)++)</span>'
)


def parse(data: bytes) -> Element:
    """Returns the page's <html>."""
    text = _decoded(data)
    _check_size(text)
    page = _tree_of(text)
    if _first_at_the_last_level(page):
        page = _parse_in_pieces(text)
    for template in page.select("template"):
        template.clear()  # A browser neither shows nor obeys what is in it.
    return page


def without_colours(data: bytes) -> bytes:
    """Unwraps the tokens of highlighted code, which every later query of the tree would have to pass."""
    return b"".join(_COLOURED.split(data))


def as_declared(data: bytes, label: str) -> str | bytes:
    """Decodes a legacy charset by the table of labels that browsers use. Other bytes are left as they are."""
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name.startswith(("utf-", "replacement")):
        return data
    return str(webencodings.decode(data, encoding)[0])


def _decoded(data: bytes) -> str:
    meta = None if _SAYS_UTF8.search(data[:1024]) else turbohtml.parse(data[:1024]).select_one(_CHARSET)
    label = (meta.attr("charset") or meta.attr("content") or "") if meta else ""
    known = as_declared(data, label.rpartition("=")[2].strip("\"'; "))
    try:  # A byte-order mark may still say UTF-16.
        text = known if isinstance(known, str) else str(webencodings.decode(known, "utf-8", "strict")[0])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = "Save the file as UTF-8, or name its charset in a <meta> tag in its first 1,024 bytes."
        raise ContentError(f"Not UTF-8 (byte 0x{error.object[error.start]:02x}). {advice}", line) from None
    if b"\0" in data and "<\0" in text:
        raise ContentError("Not UTF-8 text: it has NUL bytes, as UTF-16 does. Save the file as UTF-8.")
    return text


def _check_size(text: str) -> None:
    if len(text) * _COPIED_AT_ONCE < _MAX_COPIES:
        return
    if (tags := text.count("<")) > _MAX_TAGS:
        raise ContentError(f"The page is over the limit of {_MAX_TAGS:,} tags. Split it.")
    if tags * _COPIED_AT_ONCE > _MAX_COPIES:
        marks = Counter(_COPIED.findall(text))
        if tags * (marks[""] - marks["/"]) > _MAX_COPIES:
            raise ContentError("The page is very long, and leaves tags such as <b> open. Close them.")


def _tree_of(text: str, *, with_places: bool = False) -> Element:
    page = turbohtml.parse(
        text,
        positions=False,
        source_locations=with_places,
        scripting=True,  # Else an element in the head's <noscript> would end the head, and show its text.
        allow_declarative_shadow_roots=False,
    )
    assert page.root
    return page.root


def _parse_in_pieces(text: str) -> Element:
    """Parses a page that leaves hundreds of tags open. What follows such a tag is parsed anew, inside it."""
    text = text.replace("\r\n", "\n")  # As the parser does before it counts places.
    pieces, holders = [_tree_of(text, with_places=True)], list[Element]()
    max_levels = _MAX_STEPS // text.count("<")
    while deepest := _first_at_the_last_level(pieces[-1]):
        places = ((each, each.source_location) for each in tree.ancestors(deepest))
        left_open = next(((each, place) for each, place in places if place and not place.end_tag), None)
        if not left_open or len(pieces) * _LEVELS_AT_ONCE > max_levels:
            raise ContentError("The page nests its elements too deeply, or leaves thousands of them open.")
        holder, place = left_open
        for later in [
            *holder,
            *(each for above in (holder, *holder.ancestors) for each in above.next_siblings),
        ]:
            later.extract()
        holders.append(holder)
        text = text[place.start_tag.end_offset :]
        pieces.append(turbohtml.parse_fragment(text, source_locations=True, scripting=True))
    for holder, piece in zip(holders, pieces[1:], strict=True):
        holder.extend(piece.children)
    return pieces[0]


def _first_at_the_last_level(node: Element) -> Element | None:
    found = node.xpath_one(_LAST_LEVEL)
    return found if isinstance(found, Element) else None
