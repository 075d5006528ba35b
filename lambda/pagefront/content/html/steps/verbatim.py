"""Code and maths: the text that must come through exactly."""

import html
import re
from collections.abc import Iterator
from itertools import chain

from turbohtml import Element, Text

from pagefront.content.html import tree
from pagefront.content.html.themes import Role, selector

MATHS = selector(Role.MATHS, "math", 'script[type^="math/tex"]')

# Verse has lines too, so the element around them must say that it is code.
_FIRST_CODE_LINE = (
    'div:is(.fragment, [class*="code"], [class*="highlight"]) > div.line:first-child:not(pre *)'
)
_LANGUAGE_CLASS = re.compile(r"(?:^|\s)(?:language-|highlight-(?:source-)?)([\w+#.-]+)")
_OWN_LANGUAGE_CLASS = re.compile(r"(?:^|\s)(?:lang-|sourceCode |brush: ?|src-)([\w+#.-]+)")
_NO_LANGUAGE = ("default", "none", "plain", "plaintext")
# A table of line numbers puts this many elements between code and the one that names its language.
_MAX_WRAPPERS = 8
_BLOCK_TAG = re.compile(r"(?:</div>\n(?=<div\b))|</?(?:div|p|li|tr)\b[^>]*>")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_LINE_BREAK = re.compile(r"<br\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")
# The MathML elements whose meaning is in their layout. Any other is its children in a row.
_TEX_FORMS = {
    "msub": "{0}_{{{1}}}",
    "munder": "{0}_{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msqrt": r"\sqrt{{{row}}}",
    "mtable": r"\begin{{matrix}}{row}\end{{matrix}}",
    "mtr": r"{cells}\\",
    "mspace": " ",
    "semantics": "{0}",
}
_NAMES_TYPESETTER = re.compile(r"(?i)mathjax|katex")
_DISPLAY = r"\{(?:align|equation|eqnarray|gather|multline)\*?\}"
# A single dollar may be money, so it counts only around a backslash.
_TYPED_TEX = re.compile(
    r"(?s)(\\\((?:(?!\\\().)+?\\\)|\\\[(?:(?!\\\[).)+?\\\]|\$\$[^$]+\$\$|\$(?!\s)[^$\\]*+\\[^$]++(?<!\s)\$"
    rf"|\\begin{_DISPLAY}(?:(?!\\begin{_DISPLAY}).)+?\\end{_DISPLAY})"
)
_NOT_TYPESET = ("pre", "code", "kbd", "script", "style", "math")
_TEX_DELIMITERS = re.compile(r"^(?:\\[(\[]|\$\$?)|(?:\\[)\]]|\$\$?)$")


def flatten_code(root: Element) -> None:
    """Leaves each <pre> its text and its language. Highlighting is most of a page's elements to search."""
    for line in root.select(_FIRST_CODE_LINE):
        if (box := tree.parent(line)) and box != root:
            lines = (
                each.text.replace("\xa0", " ").rstrip()
                for each in tree.child_elements(box)
                if each.tag == "div"
            )
            box.set_inner_html(f"<pre>{html.escape(chr(10).join(lines))}</pre>")
    for hover in root.select("pre span.line div"):  # A style sheet keeps it on its line.
        hover.unwrap()
    _show_diff_signs(root)
    for pre in root.select("pre:not(pre *)"):
        flat = tree.element(pre, "pre", _text(pre))
        flat.attrs["lang"] = _language(pre)
        if pre.attr("id"):
            flat.attrs["id"] = pre.attr("id")
        tree.replace(pre, flat)


def fenced(flat: Element) -> str:
    """Returns a flattened <pre> as a fenced block, or nothing if it has no code."""
    if not (code := flat.text.rstrip("\n")).strip():
        return ""
    fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{fence}{tree.attribute(flat, 'lang')}\n{code}\n{fence}"


def _show_diff_signs(root: Element) -> None:
    """Writes - and + in a diff that removes lines, which would otherwise read as current code."""
    removed, added = selector(Role.REMOVED_LINE), selector(Role.ADDED_LINE)
    if not root.select_one(removed):
        return
    for pre in (pre for pre in root.select("pre") if pre.select_one(removed)):
        for sign, css in (("- ", removed), ("+ ", added)):
            for line in pre.select(css):
                line.set_inner_html(sign + line.inner_html)


def _text(pre: Element) -> str:
    if not pre.select_one("br, div, p, li, tr"):
        text = pre.text
        lines = [] if "\n" in text.strip() else pre.select(selector(Role.CODE_LINE))
        return "\n".join(line.text for line in lines) if len(lines) > 1 else text
    # As a browser lays it out: a block starts a new line, unless one has just begun.
    source = _BLOCK_TAG.sub("\0", _COMMENT.sub("", pre.inner_html))  # The parser leaves no NUL in a page.
    pieces = _TAG.sub("", _LINE_BREAK.sub("\n", source)).split("\0")
    return html.unescape("".join(piece.removesuffix("\n") + "\n" for piece in pieces if piece))


def _language(pre: Element) -> str:
    name = next(filter(None, _language_names(pre)), "")
    return name if re.fullmatch(r"[\w+#.-]{1,40}", name) and name not in _NO_LANGUAGE else ""


def _language_names(pre: Element) -> Iterator[str]:
    """Yields the names that the page gives the code's language, the surest first."""
    own = [node for node in (pre.select_one("code"), pre) if node]
    yield from (tree.attribute(node, name) for node in own for name in ("data-lang", "data-language"))
    around = chain(own, tree.ancestors(pre, _MAX_WRAPPERS))
    for pattern, nodes in ((_OWN_LANGUAGE_CLASS, own), (_LANGUAGE_CLASS, around)):
        yield from (found[1] for node in nodes if (found := pattern.search(tree.attribute(node, "class"))))


def tex(maths: Element) -> str:
    """Returns the element's TeX between dollars, on one line, or nothing if it has none."""
    annotation = maths.select_one('annotation[encoding="application/x-tex"]')
    if maths.tag == "math":
        source = annotation.text if annotation else tree.attribute(maths, "alttext") or _as_tex(maths)
    else:
        source = annotation.text if annotation else "" if maths.select_one("math, img, svg") else maths.text
    source = _TEX_DELIMITERS.sub("", " ".join(source.split())).strip()
    how = " ".join(tree.attribute(maths, name) for name in ("display", "type", "class"))
    dollars = "$$" if maths.tag == "div" or "block" in how or "display" in how else "$"
    return f"{dollars}{source}{dollars}" if source else ""


def mark_typed_tex(root: Element) -> None:
    """Wraps the TeX in a page's text as a theme would, if the page loads a script that typesets it."""
    loaded = (
        each.html for each in tree.page_of(root).select('script:not([type*="json"]), link[rel~="stylesheet"]')
    )
    if not any(map(_NAMES_TYPESETTER.search, loaded)) or not _TYPED_TEX.search(root.text):
        return
    for node in [node for node in root.descendants if isinstance(node, Text)]:
        parts = _TYPED_TEX.split(node.text)
        if len(parts) > 1 and not any(above.tag in _NOT_TYPESET for above in tree.ancestors(node)):
            for position, part in enumerate(parts):
                piece = tree.element(root, "span", part)
                if position % 2:
                    piece.attrs["class"] = "math" if re.match(r"\\\(|\$[^$]", part) else "math display"
                node.insert_before(piece)
            node.extract()


def _as_tex(mathml: Element) -> str:
    parts = [_as_tex(child) for child in tree.child_elements(mathml)] or [mathml.text.strip()]
    form = _TEX_FORMS.get(mathml.tag, "{row}")
    # A malformed element may lack children.
    return form.format(*parts, "", "", row="".join(parts), cells=" & ".join(parts))
