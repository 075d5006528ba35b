"""A page's first paragraph that says something, for a page with no description."""

import re
from itertools import pairwise

from pagefront.content.blocks import Blocks
from pagefront.content.inline import plain_text
from pagefront.content.text import one_line

_SUMMARY_CHARACTERS = 200
# Up to this long and with no full stop, such as "Added in: v9", a paragraph is a poor summary.
_LABEL_CHARACTERS = 40
# A table, the title of an admonition or a tab of MkDocs, or an include.
_NO_SENTENCE = re.compile(r" *+(?:\||!!!|\?\?\?|===|--8<--|<<<|::: |\{\{#)")
_ADMONITION = re.compile(r"^:::++ ?\w.*?^:::", re.M | re.S)


def summarise(text: str, blocks: Blocks) -> str:
    not_prose = {start for start, _ in blocks.code} | {heading.start for heading in blocks.headings}
    asides = [range(*found.span()) for found in _ADMONITION.finditer(text, 0, 3000)]
    label = ""
    for start, end in pairwise([*blocks.starts[:20], len(text)]):
        if start in not_prose or _NO_SENTENCE.match(text, start) or any(start in aside for aside in asides):
            continue
        paragraph = plain_text(text[start : min(end, start + 2000)])
        if len(paragraph) > _LABEL_CHARACTERS or (paragraph and not paragraph[-1].isalnum()):
            return one_line(paragraph, _SUMMARY_CHARACTERS)
        label = label or paragraph
    return one_line(label, _SUMMARY_CHARACTERS)
