"""Rewrites what markdown has no form for, such as callouts and a table's spans, as HTML that it has."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node

from pagefront.content.html import themes, tree
from pagefront.content.html.themes import Role
from pagefront.content.problems import ContentError

_CALLOUT_CLASS = re.compile(
    r"(?i)(^|\s)(note|tip|hint|warning|caution|important|danger|alert|callout|admonition)(\s|$)"
)
_TEXT_BLOCKS = ("p", "pre", "ul", "ol", "table")

# A table's cell, a link and a quotation's prefix would each spoil these.
_STANDS_ALONE = f":is(pre, table, {tree.HEADINGS})"
_CALLOUT_WORD = re.compile(r"(?i)\W*(note|tip|hint|warning|caution|important|attention|danger)\W*")

_SPANS = ':is([rowspan]:not([rowspan="1"]), [colspan]:not([colspan="1"]))'
_MAX_COPIED = 1_000_000  # Characters of HTML that the spans of one page may add.
_EMPTY_CELL = "<td></td>"
_PROTOTYPE = re.compile(r"[^()]{1,200}\(.*\)[\w ;=]{0,30}")


def untitle_callouts(root: Element) -> None:
    """Makes a label of the heading that opens a callout, whose section would swallow the text after it."""
    themed = set(themes.find(root, Role.CALLOUT))
    for heading in root.select(":is(div, aside, blockquote) > :is(h2, h3, h4, h5, h6):first-child"):
        box, title = tree.parent(heading), tree.words(heading)
        assert box
        if box in themed or _CALLOUT_CLASS.search(tree.attribute(box, "class")):
            # A site of notes may call each of them one, but gives them titles of their own.
            is_callout = bool(_CALLOUT_WORD.match(title)) or _is_text(box.previous_siblings)
        else:
            is_callout = bool(_CALLOUT_WORD.fullmatch(title)) and _is_text(box.next_siblings)
        if is_callout and len(box.select(tree.HEADINGS)) == 1 and box != root:
            tree.embolden(heading)
            box.attrs["role"] = "alert"


def _is_text(siblings: Iterator[Node]) -> bool:
    """Whether the element on one side of a box is running text."""
    beside = next((each for each in islice(siblings, 2) if isinstance(each, Element)), None)
    return beside is not None and beside.tag in _TEXT_BLOCKS


def simplify(root: Element) -> None:
    _rewrite_tables(root)
    root.strip_tags("li > details:has(> summary + ul)")  # As in a tree of files.
    root.strip_tags("li > summary")
    for inside in root.select(f"a[href] {_STANDS_ALONE}, a[href] > li"):
        if link := next((above for above in tree.ancestors(inside) if above.tag == "a"), None):
            _open_card(link, inside)
    for link in root.select("li > code:only-child > a[href]:only-child"):  # As in an index of names.
        if (code := link.parent) and code.parent and tree.words(code.parent) == tree.words(link):
            link.wrap_children(Element("code"))
            code.unwrap()
    for heading in root.select(f'{tree.HEADINGS}:has(a[href^="#"])'):
        heading.strip_tags("a")
    for power in root.select("sup:not(:has(a), a *, code *)"):
        text = tree.words(power)
        tree.replace(power, f"^{text}" if text.isalnum() else text and f"^({text})")
    for label in themes.find(root, Role.CALLOUT_TITLE, "dt", "summary", "legend"):
        if label.select_one(f":is({_STANDS_ALONE}, p, code)"):
            tree.retag(label, "div")
        else:
            tree.embolden(label)
    for callout in themes.find(root, Role.CALLOUT, '[role="alert"]'):
        is_quoted = [child.tag for child in tree.child_elements(callout)] == ["blockquote"]
        if not (is_quoted or tree.first(callout, f"{_STANDS_ALONE}, tbody, tr, td, th")):
            tree.retag(callout, "blockquote")


def _open_card(link: Element, inside: Element) -> None:
    """Moves a link that is around blocks to their heading."""
    if inside.tag not in ("pre", "table"):
        inside.wrap_children(Element("a", {"href": tree.attribute(link, "href")}))
    tree.retag(link, "div")


def _rewrite_tables(root: Element) -> None:
    """Rewrites tables so that markdown's, which have one header row and no spans, say the same."""
    allowance = _MAX_COPIED
    for table in reversed(root.select("table")):
        for foot in table.select(":scope > tfoot"):  # A browser shows them so, wherever they are written.
            table.append(foot)
        if head := table.select_one(":scope > thead"):
            table.insert(0, head)
        rows = [
            row for part in tree.child_elements(table) for row in tree.child_elements(part) if row.tag == "tr"
        ]
        cells = [[cell for cell in tree.child_elements(row) if cell.tag in ("td", "th")] for row in rows]
        if not any(cells) or _as_callout(table, cells) or _as_prototype(table, cells):
            continue
        is_layout = tree.attribute(table, "role") in ("presentation", "none") or sum(map(len, cells)) == 1
        if not is_layout and table.select_one(_SPANS):
            allowance = _fill_spans(rows, cells, allowance)
        if is_layout or table.select_one(_STANDS_ALONE):
            _unroll(table, cells)
            continue
        width = max(map(len, cells))
        allowance = _spend(allowance, len(_EMPTY_CELL) * (width * len(cells) - sum(map(len, cells))))
        for row, own in zip(rows, cells, strict=True):
            row.extend(Element("td") for _ in range(width - len(own)))
        if not _is_header(rows[0], cells[0]):
            rows[0].insert_before(Element("tr", children=[Element("th") for _ in range(width)]))


def _spend(allowance: int, characters: int) -> int:
    if characters > allowance:
        raise ContentError(f"The tables' spans and gaps add over the limit of {_MAX_COPIED:,} characters.")
    return allowance - characters


def _is_header(row: Element, cells: list[Element]) -> bool:
    def names_a_column(cell: Element) -> bool:
        bold = cell.select_one("b, strong")
        return cell.tag == "th" or tree.words(cell) == (tree.words(bold) if bold else "")

    return row.matches("thead > *") or all(map(names_a_column, cells))


def _as_callout(table: Element, cells: list[list[Element]]) -> bool:
    """Turns a table with one cell of text beside a word such as "Note", or its icon, into a quotation."""
    if sum(map(len, cells)) not in (2, 3) or table.select_one("thead"):
        return False
    *labels, body = (cell for row in cells for cell in row)
    words = [_CALLOUT_WORD.fullmatch(_label_in(cell)) for cell in labels]
    if not words[0] or (tree.words(labels[0]) and not words[-1]):  # After an icon, any title may follow.
        return False
    title = words[0][1].capitalize() + ("" if words[-1] else f": {tree.words(labels[-1])}")
    label = tree.element(table, "p", tree.element(table, "strong", title))
    tag = "div" if body.select_one(_STANDS_ALONE) else "blockquote"
    tree.replace(table, tree.element(table, tag, label, *body.children))
    return True


def _label_in(cell: Element) -> str:
    icon = tree.first(cell, "img[alt], [title]")
    return tree.words(cell) or (
        (tree.attribute(icon, "alt") or tree.attribute(icon, "title")) if icon else ""
    )


def _as_prototype(table: Element, cells: list[list[Element]]) -> bool:
    """Turns a table that only lines up a function's parameters into code."""
    if not any(tree.words(cell).endswith("(") for cell in cells[0][:2]):
        return False
    text = " ".join(" ".join(cell.text for row in cells for cell in row).split())
    if is_prototype := bool(_PROTOTYPE.fullmatch(text)):
        tree.replace(table, tree.element(table, "pre", re.sub(r" ?(\() | (\))", r"\1\2", text)))
    return is_prototype


def _fill_spans(rows: list[Element], cells: list[list[Element]], allowance: int) -> int:
    """Copies each cell into the places that it spans, in `cells` too. Returns the allowance that is left."""
    width = max(map(len, cells))
    above: dict[int, tuple[Element, int]] = {}  # By column: a cell, and the row that it ends before.
    for number, (row, own) in enumerate(zip(rows, cells, strict=True)):
        above = {column: span for column, span in above.items() if span[1] > number}
        filled: list[Element] = []
        waiting = own[::-1]
        while waiting or len(filled) in above:
            if len(filled) in above:
                copies = [above[len(filled)][0]]
            else:
                filled.append(cell := waiting.pop())
                across, down = min(_span(cell, "colspan"), max(width, 2) * 8), _span(cell, "rowspan")
                above |= {len(filled) - 1 + step: (cell, number + down) for step in range(across) if down > 1}
                # A cell that is alone in its row is a caption, and is said once.
                copies = [cell] * (across - 1) if len(own) > 1 or above else []
            for cell in copies:
                html = "" if cell.select_one(tree.HEADINGS) else cell.inner_html
                allowance = _spend(allowance, len(html) + len(_EMPTY_CELL))
                filled.append(tree.element(row, cell.tag))
                filled[-1].set_inner_html(html)
        row.extend(filled)
        cells[number] = filled
    return allowance


def _span(cell: Element, name: str) -> int:
    """Takes the attribute off the cell, and returns its number."""
    if name not in cell.attrs:
        return 1
    value = tree.attribute(cell, name)
    del cell.attrs[name]
    return max(1, int(value[:6])) if value.isdecimal() else 1


def _unroll(table: Element, cells: list[list[Element]]) -> None:
    """Makes each cell a block, under its column's name if the table has a head."""
    has_head = len(cells) > 1 and len(cells[0]) > 1 and all(cell.tag == "th" for cell in cells[0])
    names = [tree.words(cell) for cell in cells.pop(0)] if has_head else []
    blocks = [
        tree.element(table, "div", *each.children)
        for each in tree.child_elements(table)
        if each.tag == "caption"
    ]
    for row in cells:
        for position, cell in enumerate(row):
            if len(row) == len(names) and names[position] and not cell.select_one(tree.HEADINGS):
                blocks.append(tree.element(table, "p", tree.element(table, "strong", names[position])))
            blocks.append(tree.element(table, "div", *cell.children))
    tree.replace(table, tree.element(table, "div", *blocks))
