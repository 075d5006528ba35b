"""What a page's own HTML has. It shares no rule with Pagefront's reader, and knows no theme."""

import re
from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAIN = ("[data-pagefind-body]", "main article", "[role=main]", "main", "article", "body")
_NOT_TEXT = (
    "script, style, template, noscript, svg, nav, [role=navigation], footer, button:not([role=tab]), "
    "[aria-hidden=true], [hidden]:not([role=tabpanel])"
)
_INLINE = ["a", "abbr", "b", "code", "em", "i", "kbd", "mark", "span", "strong", "sub", "sup", "u", "wbr"]
# Scripts without spaces count by the character.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)


class Truth(NamedTuple):
    words: Counter[str]
    code: list[str]
    headings: dict[str, Counter[str]]  # Each heading's words, by its id.
    ids: set[str]


def truth_of(html: bytes) -> Truth:
    page = LexborHTMLParser(html, encoding=True)
    ids = {node.id or node.attributes.get("name") or "" for node in page.css("[id], a[name]")}
    main = next(found[0] for css in _MAIN if len(found := page.css(css)) == 1)
    for node in main.css(_NOT_TEXT):
        node.decompose(recursive=False)
    code = [text for pre in main.css("pre") if (text := _code(pre)).strip()]
    headings: dict[str, Counter[str]] = {}
    for heading in main.css("h1, h2, h3, h4, h5, h6, dt.sig"):
        opened = heading.parent if heading.parent and heading.parent.tag == "section" else heading
        if name := heading.id or (opened.css_first("h1, h2, h3, h4, h5, h6") == heading and opened.id):
            headings.setdefault(name, words_in(heading.html or ""))
    return Truth(words_in(main.html or ""), code, headings, ids)


def words_in(html: str) -> Counter[str]:
    page = LexborHTMLParser(html)
    page.unwrap_tags(_INLINE)
    page.merge_text_nodes()
    return Counter(_WORD.findall(normalize("NFC", page.text(separator=" "))))


def _code(pre: LexborNode) -> str:
    html = re.sub(r"<br>(</div>)?|(?<!\n)</div>(?=<div)", "\n", pre.html or "")
    return LexborHTMLParser(html).text().strip("\n")
