"""Writes emphasis. The converter would write all of a page's as HTML if any had a letter such as é.

So each element becomes a pair of tokens in the text, and those become marks once the converter has run.
"""

import re

from turbohtml import Element, Text

from pagefront.content.html import tree

TOKEN = "\ufdd4"  # The letter after it says which tag opens, or that one closes.
_CLOSE = f"{TOKEN}z"
_LETTERS = {"em": "a", "strong": "b", "del": "c", "q": "d", "rt": "e"}
_MARKS = {"a": ("*", "*"), "b": ("**", "**"), "c": ("~~", "~~"), "d": ('"', '"'), "e": ("(", ")")}
_INNERMOST = re.compile(rf"{TOKEN}([a-e])([^{TOKEN}]*+){_CLOSE}")
EMPTY = f"{TOKEN}a{_CLOSE}"  # It keeps two things apart while the converter runs, and leaves nothing.


def emphasis_to_tokens(root: Element) -> None:
    tags = ", ".join(_LETTERS)
    root.strip_tags(", ".join(f"{tag} {tag}, code {tag}" for tag in _LETTERS))
    for node in root.select(tags):
        if tree.has_text_or_image(node):
            node.insert(0, Text(TOKEN + _LETTERS[node.tag]))
            node.append(Text(_CLOSE))
    root.strip_tags(tags)


def tokens_to_marks(markdown: str) -> str:
    count = 1
    while count:
        markdown, count = _INNERMOST.subn(_marked, markdown)
    return markdown


def _marked(found: re.Match[str]) -> str:
    """Marks each line by itself, and leaves the spaces at its edges outside."""
    (opening, closing), text = _MARKS[found[1]], found[2]
    if text[:1] == " " and found.string[found.start() - 1 : found.start()].isspace() and "\n" not in text[:3]:
        text = text[1:]
    if text[-1:] == " " and not found.string[found.end() : found.end() + 1].strip():
        text = text[:-1]
    lines = text.split("\n")
    for number, line in enumerate(lines):
        # A later line opens with the marks of the quotations around it. An empty one is a backslash.
        bare = (line.lstrip(" >") if number else line).strip()
        if bare not in ("", "\\"):
            before, _, after = line.rpartition(bare)
            lines[number] = before + opening + bare + closing + after
    return "\n".join(lines)
