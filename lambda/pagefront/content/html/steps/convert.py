"""From a page's cleaned HTML to markdown, with the place of each heading and block.

What the converter must not touch stands aside as a numbered token until it has run.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from html import escape, unescape
from urllib.parse import quote

import html_to_markdown
from turbohtml import Element, Text

from pagefront.content.document import Heading
from pagefront.content.html import tree
from pagefront.content.html.steps import verbatim
from pagefront.content.html.steps.sections import PageSection
from pagefront.content.problems import ContentError
from pagefront.content.text.blocks import Blocks
from pagefront.content.text.decoding import MAX_FILE_BYTES, composed

# Unicode keeps these characters for a program's own use.
_RESERVED = _INLINE, _CODE, _HEADING, _END, _ESCAPE = ("\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3", "\ufdd4")
# The converter percent-encodes the token that stands for a link.
_INLINE_TOKEN = re.compile(rf"(?:{_INLINE}|{quote(_INLINE)})(\d+)(?:{_END}|{quote(_END)})")
_BLOCK_TOKEN = re.compile(rf"([{_CODE}{_HEADING}])(\d+){_END}")
_CONTAINER_MARKS = re.compile(r"(?:[ >]|[-*+] |\d+[.)] )*")
_LIST_ITEM = re.compile(r"[ >]*(?:[-*+]|\d+[.)]) ")
# These read the parser's own output, which has every value in double quotes, and no < or > in one.
_TAG_TO_REWRITE = re.compile(r"(<(?:/?span\b|[^ <>]++ )[^<>]*+>)")
_ATTRIBUTE = re.compile(r' ([^ =]++)="([^"]*+)"')
_STYLING = re.compile(r'</?span\b[^>]*+>| (?:class|style|hidden|aria-hidden)="[^"<>]*+"')
# Only what would be read as markup is escaped, so that a_b and 2 * 3 stay as they are. The converter
# sees to the start of a line. The first branch passes over plain text, code and tags.
_LOOKS_LIKE_MARKUP = re.compile(
    r"""(?>[^<`\\&\[*~_]++ | <code\b.*?</code> | <kbd\b.*?</kbd> | <samp\b.*?</samp> | <[^>]*+>)++
    | (?P<marks>
        `+ | \\(?=[!-/:-@\[-`{-~]) | &lt;(?=[A-Za-z/!?]) | &amp;(?=\#?\w{1,32};)
      | \[(?=[^<\]]{0,500}+\][(:])
      | (?P<run>\*++|~~|(?<![\w\\])_++)(?=[^\s<][^<]{0,500}?(?<=\S)(?P=run))
    )""",
    re.DOTALL | re.VERBOSE,
)
_WRAPPER = re.compile(r"</?(?:(div|section|article|center)|b|big|em|font|i|s|small|strong|u)\b[^>]*+>")
_INDENTING_OR_LINE = re.compile(r"<(/?)(?:(blockquote|ul|ol|dd)|p|li|br|div|tr|dt|hr|h\d)[ >]")
_MARKS_A_LEVEL = 4  # "> " before a block's line, and before the blank one after it.
_MAX_MARKS = 2 * 1024 * 1024  # The converter takes about a second for this many.
# Any other option takes the converter off its quick path, which is over twice as fast.
_OPTIONS = html_to_markdown.ConversionOptions(
    expand_abbreviations=False,
    extract_metadata=False,
    highlight_style="none",
    include_blockquote_citations=False,
    preprocessing=html_to_markdown.PreprocessingOptions(enabled=False),
)
_OPTIONS_FOR_TABLES = replace(_OPTIONS, compact_tables=True)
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
        # The converter's time goes by the length of its input, most of which is highlighting and classes.
        pieces = _TAG_TO_REWRITE.split(self._root.inner_html)
        pieces[1::2] = map(cache(partial(self._plain_tag, destination)), pieces[1::2])
        source = _LOOKS_LIKE_MARKUP.sub(_escaped, "".join(pieces))
        _check_indentation(source)
        # Tags that were left open may nest too deeply. A browser then flattens them too.
        markdown = _markdown(source)
        if markdown is None:
            markdown = _markdown(_WRAPPER.sub(lambda tag: "<p></p>" if tag[1] else "", source))
        if markdown is None:
            raise ContentError("The page nests its elements past the limit of 1,024 levels.")
        text, headings, blocks = self._lay_out(
            self._restored(composed(markdown)).replace(_ESCAPE, "\\"), sections
        )
        if len(text.encode()) > MAX_FILE_BYTES:
            raise ContentError(_TOO_LONG)
        return text, headings, blocks

    def _hold(self, kind: str, text: str) -> str:
        self._held.append(text)
        self._held_size += len(text)
        if self._held_size > MAX_FILE_BYTES:
            raise ContentError(_TOO_LONG)
        return f"{kind}{len(self._held) - 1}{_END}"

    def _plain_tag(self, destination: Callable[[str], str], tag: str) -> str:
        """Drops a tag's styling. A link or an image keeps only what markdown has a place for."""
        is_link = tag.startswith("<a ")
        if not (is_link or tag.startswith("<img ")):
            return _STYLING.sub("", tag)
        attributes = dict(_ATTRIBUTE.findall(tag))
        url = unescape(attributes.get("href" if is_link else "src", "")).strip()
        if written := destination(url):
            written = escape(url) if written == url else self._hold(_INLINE, written)
        if is_link:
            return f'<a href="{written}">' if written else "<a>"
        text: str = attributes.get("alt", "")
        return f'<img src="{written}" alt="{text}">' if written else text

    def _lay_out(self, markdown: str, sections: list[PageSection]) -> tuple[str, list[Heading], Blocks]:
        lines: list[str] = []
        headings, blocks = [], Blocks()
        position, after_blank = 0, True
        for line in markdown.strip("\n").split("\n") if markdown.strip() else ():
            token = _BLOCK_TOKEN.search(line) if _END in line else None
            is_blank = not line.strip(" >")
            if (
                not after_blank
                and line.lstrip().startswith(">")
                and ">" not in lines[-1][: line.index(">") + 1]
            ):
                lines.append("\n")  # The converter leaves none before a quotation.
                position, after_blank = position + 1, True
            if not is_blank and (after_blank or token or _LIST_ITEM.match(line)):
                blocks.starts.append(position)
            if token and token[1] == _CODE:
                line = self._with_code(line)
                blocks.code.append((position, position + len(line) + 1))
            elif token:
                heading = sections[int(token[2])].heading
                headings.append(heading._replace(start=position, text=self._restored(heading.text)))
                line = _BLOCK_TOKEN.sub("", line).rstrip()
            lines.append(f"{line}\n")
            position, after_blank = position + len(line) + 1, is_blank
        return "".join(lines), headings, blocks

    def _with_code(self, line: str) -> str:
        """Each line of the code takes the indentation of the list or quotation that it is in."""
        marks = _CONTAINER_MARKS.match(line)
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


def _check_indentation(source: str) -> None:
    """Refuses a page whose quotations and lists alone would indent its text past the limit."""
    containers = sum(map(source.count, ("<blockquote", "<ul", "<ol", "<dd")))
    if source.count("<") * containers * _MARKS_A_LEVEL < _MAX_MARKS:  # Nearly every page, at little cost.
        return
    depth = characters = 0
    for is_end, container in _INDENTING_OR_LINE.findall(source):
        if container:
            depth += -1 if is_end else 1
        elif not is_end:
            characters += _MARKS_A_LEVEL * depth
    if characters > _MAX_MARKS:
        raise ContentError(
            "Each line repeats the marks of the quotations and lists around it, past the limit of 2 MiB."
        )


def _markdown(source: str) -> str | None:
    """Converts the HTML, or returns None if the converter would leave out what is nested too deeply."""
    try:
        result = html_to_markdown.convert(source, _OPTIONS_FOR_TABLES if "<table" in source else _OPTIONS)
    except html_to_markdown.ConversionError as error:
        raise ContentError(f"The page cannot be turned into markdown: {error}") from None
    too_deep = any(
        warning.kind == html_to_markdown.WarningKind.DEPTH_LIMIT_EXCEEDED for warning in result.warnings
    )
    return None if too_deep else result.content or ""


def _escaped(found: re.Match[str]) -> str:
    if not (marks := found["marks"]):
        return found[0]
    return _ESCAPE + marks if marks[0] == "&" else "".join(_ESCAPE + mark for mark in marks)
