"""The reader narrows each selector to what a page has. However one is written, its matches stay the same."""

import pytest

from pagefront.content.html import tree
from pagefront.content.html.parsing import parse

PAGE = b"""<html lang=en-GB><body>
<div id=Top class="Box md:wide w-1/2" role=note data-kind="a, b)"><p>One<p hidden>Two <b>three</b></div>
<ul><li><a href="#top" rel="next up">Four</a><li><a href="a.pdf">Five</a></ul>
<svg><g xlink:role="arc"/></svg>"""


def identities(nodes):
    return [node.mem_id for node in nodes]


@pytest.mark.parametrize(
    "css",
    [
        "DIV.box > P",
        "#Top, table",
        r".md\:wide, .w-1\/2",
        "[role=note]",
        "[role=arc]",
        "[ role = 'note' ]",
        '[role="NOTE" i]',
        '[data-kind="a, b)"]',
        'a[href$=".pdf"], a[href^="#"][rel~=up]',
        '[lang|="en"]',
        "li:nth-child(2n + 1)",
        "li:nth-last-of-type(odd) a",
        "p:not(table, [popover])",
        "p:not(:has(table)):first-child",
        "div:has(> p[hidden], table) + ul",
        ":is(table, :is(nav, ul)) > *",
        ":where(table, b)",
    ],
)
def test_a_narrowed_selector_has_the_same_matches(css):
    page = parse(PAGE)
    assert identities(page.matches(css)) == identities(page.css(css)) != []


def test_what_the_page_lacks_is_not_looked_for():
    inventory = parse(PAGE).inventory
    assert inventory.narrowed(':is(table, b, .other, [role="tab"]), nav a') == ":is(b)"
    assert inventory.narrowed("div:has(table)") == ""


def test_an_element_that_a_step_adds_is_found():
    body = parse(PAGE).body
    assert tree.select(body, "blockquote") == []
    tree.retag(tree.first(body, "ul"), "blockquote")
    assert [tree.words(node) for node in tree.select(body, "blockquote")] == ["FourFive"]
