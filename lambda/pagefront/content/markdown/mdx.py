"""Drops what a reader of the page never sees, and puts imported partials in place."""

import re
from collections.abc import Callable

from pagefront.content.blocks import parse_blocks
from pagefront.content.inline import LITERAL, edit_outside
from pagefront.content.paths import PAGE_EXTENSION

_MAX_INDENT = 40
_MIGHT_HIDE = re.compile(r"<!--|\{/\*|^(?:import|export)\b", re.MULTILINE)
_COMMENT = re.compile(rf"{LITERAL}|(?P<comment><!--(?:.*?-->|.*)|\{{/\*(?:.*?\*/\s*\}}|.*))", re.DOTALL)
_STATEMENT = re.compile(
    r"""^(?:
        (?:import|export)\b\s*+(?:type\s++)?(?:(?P<name>[\w$]++)\s*+,?\s*+)??
        (?:\{[^{}]{0,4000}+\}\s*+|\*\s*+(?:as\s++[\w$]++\s++)?)?(?:from\s*+)?
        ["'](?P<source>[^"'\n]++)["'](?:[ ]*+with[ ]*+\{[^{}\n]*+\})?[ \t]*+;?[ \t]*+(?://[^\n]*+)?(?:\n|\Z)
    |   (?P<declaration>export\s++(?:
            (?:const|let|var)\s++(?:[\w$]++\s*+[=:]|[{\[])
        |   (?:default\s++)?(?:async\s++)?function\b[\s*]*+[\w$]*+\s*+\(
        |   (?:default\s++)?class\s++[\w$]++\s++(?:\{|extends\b)
        |   default\s++(?:[({\[]|[\w$.]++(?:\(|;?[ \t]*+$))
        |   \{[^{}]{0,4000}+\};?[ \t]*+$
    )))""",
    re.MULTILINE | re.VERBOSE,
)
_COMPONENT = re.compile(rf"{LITERAL}|<(?P<name>[A-Z][\w$]*+)(?:\s[^<>]{{0,2000}})?(?:/>|>\s*+</(?P=name)>)")
_BRACKET = re.compile(r"""[(\[{]|[)\]}]|"[^"\n]{0,2000}+"|'[^'\n]{0,2000}+'|\n[ \t]*+(?=\n)""")
_NEXT_STATEMENT = re.compile(r"^(?:import|export)\b", re.MULTILINE)
_HEADING_ID = re.compile(r"\{/\*\s*(#\S+)\s*\*/\}")


def clean(text: str, *, mdx: bool, load_partial: Callable[[str], str | None]) -> str:
    """`load_partial` takes an import's source and gives the cleaned text, or None if there is none."""
    if not _MIGHT_HIDE.search(text):
        return text
    imports: dict[str, str] = {}

    def drop_hidden(prose: str) -> str:
        return _drop_statements(_COMMENT.sub(_drop_comment, prose), imports)

    def insert_partial(found: re.Match[str]) -> str:
        partial = load_partial(imports[found["name"]]) if found["name"] in imports else None
        if partial is None:
            return found[0]
        # Inside a list or a component, a fence that lost its indentation would swallow the page.
        before = found.string[max(0, found.start() - _MAX_INDENT) : found.start()].rpartition("\n")[2]
        return partial if before.strip(" \t>") else partial.replace("\n", f"\n{before}")

    text = edit_outside(text, parse_blocks(text, mdx=mdx).code, drop_hidden)
    if not imports:
        return text
    code = parse_blocks(text, mdx=mdx).code
    return edit_outside(text, code, lambda prose: _COMPONENT.sub(insert_partial, prose))


def _drop_comment(found: re.Match[str]) -> str:
    comment = found["comment"] or ""
    if heading_id := _HEADING_ID.fullmatch(comment):
        return f"{{{heading_id[1]}}}"
    is_closed = comment.endswith("-->") if comment.startswith("<") else comment.rstrip("} \n").endswith("*/")
    return "" if is_closed else found[0]


def _drop_statements(prose: str, imports: dict[str, str]) -> str:
    kept, position = [], 0
    while found := _STATEMENT.search(prose, position):
        end = _end_of_declaration(prose, found.start()) if found["declaration"] else found.end()
        # A statement opens a block. Inside a paragraph the same words are prose.
        before = prose[max(position, found.start() - 200) : found.start()]
        is_import = not found["declaration"] and re.search(r"""\bfrom\s*["']|^import\s*["']""", found[0])
        opens_block = not before.rstrip(" \t\n") or re.search(r"(\n[ \t]*|[>;]|^#.*)\n\Z", before, re.M)
        if opens_block and (is_import or found["declaration"]):
            kept.append(prose[position : found.start()])
            if found["name"] and PAGE_EXTENSION.search(found["source"]):
                imports[found["name"]] = found["source"]
        else:
            end = found.end()
            kept.append(prose[position:end])
        position = end
    return "".join([*kept, prose[position:]])


def _end_of_declaration(prose: str, start: int) -> int:
    """The first blank line outside brackets, or the next statement."""
    depth = 0
    first_blank = None
    following = _NEXT_STATEMENT.search(prose, start + 1)
    limit = following.start() if following else len(prose)
    for found in _BRACKET.finditer(prose, start, limit):
        depth += (found[0] in "([{") - (found[0] in ")]}")
        if found[0][0] == "\n":
            first_blank = first_blank or found.end()
            if depth <= 0:
                return found.end()
    return limit if depth <= 0 else first_blank or limit
