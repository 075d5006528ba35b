"""From a file's bytes to a tree, within limits."""

import re
from collections import defaultdict
from functools import cached_property

import webencodings
from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagefront.content.html.inventory import Inventory
from pagefront.content.problems import ContentError

# HTML is about ten times its text, and a page's text may have 4 MiB.
MAX_HTML_BYTES = 16 * 1024 * 1024
# The tree takes some hundred bytes for each. 16 MiB of highlighted code has about two thirds as many.
_MAX_TAGS = 1_000_000
_MAX_ATTRIBUTES = 1000
# The parser looks through the open elements at each tag. This many steps take it about a second.
_MAX_STEPS = 300_000_000
# It also copies each open <b> or <font> into every later paragraph, which costs this many steps.
_COPY_STEPS = 200
# Too few for one tag's attributes to take a second.
_FEW_BYTES = 200_000

_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)")
_CROWDED_TAG = re.compile(
    rb"""<[a-zA-Z][^\s/<>]*+(?>[\s/]*+[^\s/=>]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?){%d}""" % _MAX_ATTRIBUTES
)
# Passes far sooner over tags with no room for _MAX_ATTRIBUTES: 20 quoted values, and 40 bytes around each.
_ORDINARY_TAGS = re.compile(rb"""(?>[^<]*+<[^>"']{0,40}+(?>(?<==)"[^"]*+"[^>"']{0,40}+){0,20}+>)++""")
_END_THEMSELVES = frozenset(
    b"a area base br col dd dt embed hr img input li link meta option p source td th tr track wbr".split()
)
# This reads HTML that is in lower case.
_COPIED = re.compile(rb"<(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*+")
_CHARSET = 'meta:is([charset], [http-equiv="content-type" i][content*="charset" i])'
_SAYS_UTF8 = re.compile(rb"""(?i)<meta [^<>]*charset=["']?utf-8""")
# One token of highlighted code, as Pygments, Chroma and Prism write it, or Shiki. Line numbers are "ln".
# A minifier leaves & and < bare before a tag. Joined to the next token, they would become markup.
_COLOURED = re.compile(
    rb'<span (?<![&<]<span )(?:class="(?:pre|(?!ln)[a-z][a-z0-9]?|token [a-z -]++)"(?: style=color:#\w++)?'
    rb'|style="(?>(?:color|--shiki-\w++):#\w++;?)++")>((?>[^<&]++|&#?\w++;)++)</span>'
)
_VERBATIM = re.compile(rb"(?is)<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)")


class ParsedPage(LexborHTMLParser):
    """A page's tree. Each of its nodes has it as `parser`."""

    @cached_property
    def inventory(self) -> Inventory:
        """Its tags and attributes when first asked."""
        assert self.root
        return Inventory(self.root)

    def matches(self, css: str) -> list[LexborNode]:
        """Like `css`, but quicker. An owner's selector may use any of CSS, so it goes to `css` itself."""
        return self.css(narrowed) if (narrowed := self.inventory.narrowed(css)) else []

    @cached_property
    def ids(self) -> frozenset[str | None]:
        """Its elements' ids when first asked."""
        return frozenset(node.id for node in self.css("[id]"))


def parse(data: bytes) -> ParsedPage:
    _refuse_if_slow(data)
    meta = None if _SAYS_UTF8.search(data[:1024]) else LexborHTMLParser(data[:1024]).css_first(_CHARSET)
    label = (meta.attrs.get("charset") or meta.attrs.get("content") or "") if meta else ""
    # With scripts off, an element in the head's <noscript> would end the head, and show its text.
    page = ParsedPage(
        as_declared(data, label.rpartition("=")[2].strip("\"'; ")), encoding=True, scripting=True
    )
    advice = "Save the file as UTF-8, or name its charset in a <meta> tag in its first 1,024 bytes."
    try:
        page.raw_html.decode()
    except UnicodeDecodeError as error:
        line = page.raw_html.count(b"\n", 0, error.start) + 1
        raise ContentError(f"Not UTF-8 (byte 0x{error.object[error.start]:02x}). {advice}", line) from None
    if b"<\0" in page.raw_html:
        raise ContentError("Not UTF-8 text: it has NUL bytes, as UTF-16 does. Save the file as UTF-8.")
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


def _refuse_if_slow(data: bytes) -> None:
    tags = data.count(b"<")
    # Most files would be quick even with all their tags left open, and need no closer look.
    is_short = tags * tags * (1 + _COPY_STEPS) <= _MAX_STEPS
    copies = tags if is_short else len(set(_COPIED.findall(data.lower())))
    may_nest = tags * (tags + _COPY_STEPS * copies) > _MAX_STEPS
    if len(data) <= _FEW_BYTES and not may_nest:
        return
    markup = _VERBATIM.sub(b"", data)
    if markup.count(b"<") > _MAX_TAGS:
        raise ContentError(f"The page is over the limit of {_MAX_TAGS:,} tags. Split it.")
    ordinary = _ORDINARY_TAGS.match(markup)
    if _CROWDED_TAG.search(markup, ordinary.end() if ordinary else 0):
        raise ContentError(f"A tag is over the limit of {_MAX_ATTRIBUTES:,} attributes.")
    if may_nest and _parsing_steps(markup) > _MAX_STEPS:
        raise ContentError("The page nests its elements too deeply, or leaves thousands of them open.")


def _parsing_steps(data: bytes) -> int:
    costs: dict[bytes, list[int]] = defaultdict(list)  # Of each open element, by name.
    copied: set[bytes] = set()
    depth = steps = 0
    for is_end, name, attributes in map(re.Match.groups, _TAG.finditer(data.lower())):
        steps += depth
        if is_end:
            depth -= costs[name].pop() if costs[name] else 0
        elif name not in _END_THEMSELVES:
            # Only three that are alike are ever copied.
            is_new = attributes not in copied and _COPIED.match(b"<" + name + attributes)
            if is_new:
                copied.add(attributes)
            costs[name].append(_COPY_STEPS if is_new else 1)
            depth += costs[name][-1]
    return steps
