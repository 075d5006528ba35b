"""Puts each tab's label above its panel, and shows every panel."""

import re
from collections.abc import Iterator

from turbohtml import Element

from pagefront.content.html import themes, tree
from pagefront.content.html.themes import Role, selector

_BARS = Role.TAB_BAR, '[role="tablist"]'
_PANELS = Role.TAB_PANEL, '[role="tabpanel"]'


def pair_tabs(body: Element) -> dict[Element, Element]:
    """Returns the tab of each panel. Call it while none of either has been removed."""
    if not (panels := themes.find(body, *_PANELS)):
        return {}
    keys = set(panels)
    bars = set(themes.find(body, *_BARS))
    by_name: dict[tuple[str, str | None], Element] = {}
    in_turn: dict[Element, Iterator[Element]] = {}  # The latest bar's tabs, by the panel that it is inside.
    tab_of = {}
    for node in body.select(f"{selector(*_BARS)}, {selector(*_PANELS)}"):
        outer = next((above for above in tree.ancestors(node) if above in keys), body)
        if node in bars:
            in_turn[outer] = iter(tabs := _tabs(node))
            for tab in tabs:
                by_name["panel", tree.attribute(tab, "aria-controls")] = by_name["tab", tab.attr("id")] = tab
            continue
        following = next(in_turn.get(outer, iter(())), None)
        named = by_name.get(("panel", node.attr("id"))) or by_name.get(
            ("tab", tree.attribute(node, "aria-labelledby"))
        )
        # A script makes the tab of a panel that has none, so the panel counts as opened by the page.
        tab_of[node] = named or following or body
    return tab_of


def unfold_tabs(root: Element, tab_of: dict[Element, Element]) -> None:
    bars = themes.find(root, *_BARS)
    tabs = {tab for bar in bars for tab in _tabs(bar)}
    for panel in root.select(selector(*_PANELS)) if tab_of else ():
        shown, tab = _shown(panel), tab_of.get(panel, root)
        if tab in tabs and tree.has_text_or_image(shown):
            shown.insert_before(_label(tab))
    paired = set(tab_of.values())
    for bar in bars:
        own = _tabs(bar)
        has_panels = any(tab in paired for tab in own)
        for tab in own:
            tree.replace(tab, "" if has_panels else _label(tab))
        if not tree.has_text(bar):
            bar.extract()
    # Tabs made of radio buttons have each label before its panel already.
    for label in root.select('input[type="radio"] + label'):
        tree.replace(label, _label(label))


def _tabs(bar: Element) -> list[Element]:
    return bar.select('[role="tab"]') or bar.select("label, a, button")


def _shown(panel: Element) -> Element:
    """Makes a panel a plain element that no theme's rule takes for chrome."""
    languages = re.findall(r"language-\S+", tree.attribute(panel, "class"))
    tree.retag(panel, "div").attrs["class"] = " ".join(languages)
    return panel


def _label(tab: Element) -> Element:
    for icon in tab.select("svg"):
        icon.extract()
    return tree.element(tab, "p", tree.element(tab, "strong", tree.words(tab)))
