"""From a page's cleaned HTML to markdown, with the place of each heading and block.

What the converter must not touch stands aside as a numbered token until it has run.
"""

import re
from collections.abc import Callable
from functools import cache, partial

from turbohtml import Element, Text

from pagefront.content.document import Heading
from pagefront.content.html import tree
from pagefront.content.html.steps import emphasis, verbatim
from pagefront.content.html.steps.escapes import CONTAINER_MARKS
from pagefront.content.html.steps.plain_markdown import markdown_of
from pagefront.content.html.steps.sections import PageSection
from pagefront.content.problems import ContentError
from pagefront.content.text.blocks import Blocks
from pagefront.content.text.decoding import MAX_FILE_BYTES, composed

# Unicode keeps these characters for a program's own use.
_INLINE, _CODE, _HEADING, _END = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
_RESERVED = (_INLINE, _CODE, _HEADING, _END, emphasis.TOKEN)
_INLINE_TOKEN = re.compile(rf"{_INLINE}(\d+){_END}")
_BLOCK_TOKEN = re.compile(rf"([{_CODE}{_HEADING}])(\d+){_END}")
_LIST_ITEM = re.compile(r"[ >]*(?:[-*+]|\d+[.)]) ")
_TOO_LONG = "The page's text is over the limit of 4 MiB."


class Conversion:
    """One page on its way to markdown, with the texts that stand aside meanwhile."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._held: list[str] = []
        self._held_size = 0
        if any(map(root.text.__contains__, _RESERVED)):
            raise ContentError("The text has a Unicode noncharacter, from U+FDD0 to U+FDD4. Remove it.")

    def hold_maths(self) -> None:
        """Sets formulas aside. Call it before chrome is removed, since their TeX may be in a script."""
        verbatim.mark_typed_tex(self._root)
        for maths in self._root.select(f"{verbatim.MATHS}:not({verbatim.MATHS} *, pre *)"):
            if tex := verbatim.tex(maths):
                token = self._hold(_INLINE, tex)
                tree.replace(maths, tree.element(maths, "p", token) if tex.startswith("$$") else token)

    def _restored(self, text: str) -> str:
        """Returns the text with its formulas and links put back."""
        if _INLINE not in text:
            return text
        pieces = _INLINE_TOKEN.split(text)
        pieces[1::2] = [self._held[int(number)] for number in pieces[1::2]]
        if sum(map(len, pieces)) > MAX_FILE_BYTES:  # A link is held once, however often it occurs.
            raise ContentError(_TOO_LONG)
        return "".join(pieces)

    def finish(
        self, sections: list[PageSection], destination: Callable[[str], str]
    ) -> tuple[str, list[Heading], Blocks]:
        """`destination` gives what to write for a link's URL, or nothing for a link that leads nowhere."""
        for pre in self._root.select("pre"):
            code = verbatim.fenced(pre)
            tree.replace(pre, tree.element(pre, "p", self._hold(_CODE, code)) if code else "")
        for number, (node, _) in enumerate(sections):
            node.append(Text(f"{_HEADING}{number}{_END}"))
        self._hold_links(cache(partial(self._written, destination)))
        markdown = markdown_of(self._root)
        text, headings, blocks = self._lay_out(self._restored(composed(markdown)), sections)
        if len(text.encode()) > MAX_FILE_BYTES:
            raise ContentError(_TOO_LONG)
        return text, headings, blocks

    def _hold(self, kind: str, text: str) -> str:
        self._held.append(text)
        self._held_size += len(text)
        if self._held_size > MAX_FILE_BYTES:
            raise ContentError(_TOO_LONG)
        return f"{kind}{len(self._held) - 1}{_END}"

    def _written(self, destination: Callable[[str], str], url: str) -> str:
        """A URL that needs no change is left in place, so that a link which only shows it is written once."""
        written = destination(url := url.strip())
        return written if written in (url, "") else self._hold(_INLINE, written)

    def _hold_links(self, written: Callable[[str], str]) -> None:
        """Leaves each link and image only what markdown has a place for."""
        for link in self._root.select("a[href]"):
            url = written(link.attr("href") or "")
            link.attrs.clear()
            if url:
                link.attrs["href"] = url
        for image in self._root.select("img"):
            text = " ".join(tree.attribute(image, "alt").split())
            url = "" if image.closest(tree.HEADINGS) else written(image.attr("src") or "")
            image.replace_with(Element("img", {"src": url, "alt": text}) if url else Text(text))

    def _lay_out(self, markdown: str, sections: list[PageSection]) -> tuple[str, list[Heading], Blocks]:
        lines: list[str] = []
        headings, blocks = [], Blocks()
        position, after_blank = 0, True
        for line in markdown.rstrip().split("\n"):
            if not line.strip(" >"):
                # A paragraph of spaces leaves several blank lines.
                if lines and lines[-1] != (line := f"{line.rstrip()}\n"):
                    lines.append(line)
                    position, after_blank = position + len(line), True
                continue
            token = _BLOCK_TOKEN.search(line) if _END in line else None
            if after_blank or token or _LIST_ITEM.match(line):
                blocks.starts.append(position)
            if token and token[1] == _CODE:
                line = self._with_code(line)
                blocks.code.append((position, position + len(line) + 1))
            elif token:
                heading = sections[int(token[2])].heading
                headings.append(heading._replace(start=position, text=self._restored(heading.text)))
                line = _BLOCK_TOKEN.sub("", line).rstrip()
            lines.append(f"{line}\n")
            position, after_blank = position + len(line) + 1, False
        return "".join(lines), headings, blocks

    def _with_code(self, line: str) -> str:
        """Each line of the code takes the indentation of the list or quotation that it is in."""
        marks = CONTAINER_MARKS.match(line)
        assert marks
        indent = re.sub(r"[^>]", " ", marks[0])
        parts = _BLOCK_TOKEN.split(line[marks.end() :])
        parts[2::3] = [
            self._held[int(n)] if kind == _CODE else ""
            for kind, n in zip(parts[1::3], parts[2::3], strict=True)
        ]
        del parts[1::3]
        first, *rest = "\n".join(part for part in parts if part.strip(" *")).split("\n")
        return "\n".join([marks[0] + first, *(indent + each if each else indent.rstrip() for each in rest)])
