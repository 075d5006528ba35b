"""From a file's bytes to a tree, within limits."""

import re
from collections import Counter

import turbohtml
import webencodings
from turbohtml import Element

from pagefront.content.html.nesting import tree_of
from pagefront.content.problems import ContentError

# HTML is about ten times its text, and a page's text may have 4 MiB.
MAX_HTML_BYTES = 16 * 1024 * 1024
# The tree takes some hundred bytes for each. 16 MiB of highlighted code has about two thirds as many.
_MAX_TAGS = 1_000_000
# The parser copies the <b> and <font> that are left open into every later paragraph, up to this many.
_COPIED_AT_ONCE = 16
_MAX_COPIES = 4_000_000
_COPIED = re.compile(r"(?i)<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]")
# The parser's time grows with the square of the levels that a page closes. This many take two seconds.
_MAX_END_TAGS = 20_000
_END_TAGS_IN_A_ROW = re.compile(r"</[^<]*+(?></[^<]*+){20,}+")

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
    page = tree_of(text)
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
    opening = turbohtml.parse(data[:1024])
    known = as_declared(data, opening.encoding or "") if opening.encoding_confidence == "certain" else data
    try:  # A byte-order mark may still say UTF-16.
        text = known if isinstance(known, str) else str(webencodings.decode(known, "utf-8", "strict")[0])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        advice = "Save the file as UTF-8, or name its charset in a <meta> tag in its first 1,024 bytes."
        raise ContentError(f"Not UTF-8 (byte 0x{error.object[error.start]:02x}). {advice}", line) from None
    if b"\0" in data and "<\0" in text:
        raise ContentError("Not UTF-8 text: it has NUL bytes, as UTF-16 does. Save the file as UTF-8.")
    return text.removeprefix("\ufeff")  # A template that was saved with one may be included in another.


def _check_size(text: str) -> None:
    if len(text) < _MAX_COPIES // _COPIED_AT_ONCE:  # Too short to matter, even if it is all tags.
        return
    if (tags := text.count("<")) > _MAX_TAGS:
        raise ContentError(f"The page is over the limit of {_MAX_TAGS:,} tags. Split it.")
    if any(run.count("<") > _MAX_END_TAGS for run in _END_TAGS_IN_A_ROW.findall(text)):
        raise ContentError(f"The page is over the limit of {_MAX_END_TAGS:,} end tags in a row.")
    if tags * _COPIED_AT_ONCE > _MAX_COPIES:
        marks = Counter(_COPIED.findall(text))
        if tags * (marks[""] - marks["/"]) > _MAX_COPIES:
            raise ContentError("The page is very long, and leaves tags such as <b> open. Close them.")
