"""Puts each tab's label above its panel, and shows every panel."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode as Node

from pagefront.content.html import tree
from pagefront.content.html.themes import Role, selector

_BARS = selector(Role.TAB_BAR, '[role="tablist"]')
_PANELS = selector(Role.TAB_PANEL, '[role="tabpanel"]')


def pair_tabs(body: Node) -> dict[int, Node]:
    """Returns each panel's tab, by the panel's mem_id. Call it while none of either has been removed."""
    if not (panels := tree.below(body, _PANELS)):
        return {}
    keys = {panel.mem_id for panel in panels}
    bars = {bar.mem_id for bar in tree.below(body, _BARS)}
    by_name: dict[tuple[str, str | None], Node] = {}
    in_turn: dict[int, Iterator[Node]] = {}  # The tabs of the latest bar, by the panel that it is inside.
    tab_of = {}
    for node in tree.below(body, f":is({_BARS}, {_PANELS})"):
        outer = next((above.mem_id for above in tree.ancestors(node) if above.mem_id in keys), 0)
        if node.mem_id in bars:
            in_turn[outer] = iter(tabs := _tabs(node))
            for tab in tabs:
                by_name["panel", tree.attribute(tab, "aria-controls")] = by_name["tab", tab.id] = tab
            continue
        following = next(in_turn.get(outer, iter(())), None)
        named = by_name.get(("panel", node.id)) or by_name.get(
            ("tab", tree.attribute(node, "aria-labelledby"))
        )
        # A script makes the tab of a panel that has none, so the panel counts as opened by the page.
        tab_of[node.mem_id] = named or following or body
    return tab_of


def unfold_tabs(root: Node, tab_of: dict[int, Node]) -> None:
    bars = tree.below(root, _BARS)
    tabs = {tab.mem_id: tab for bar in bars for tab in _tabs(bar)}
    for panel in tree.below(root, _PANELS) if tab_of else ():
        shown, tab = _shown(panel), tabs.get(tab_of.get(panel.mem_id, root).mem_id)
        if tab and (shown.text(strip=True) or shown.css_first("img")):
            shown.insert_before(_label(tab), move=True)
    paired = {tab.mem_id for tab in tab_of.values()}
    for bar in bars:
        own = _tabs(bar)
        has_panels = any(tab.mem_id in paired for tab in own)
        for tab in own:
            tree.replace(tab, "" if has_panels else _label(tab))
        if not bar.text(strip=True):
            tree.drop(bar)
    # Tabs made of radio buttons have each label before its panel already.
    for label in tree.select(root, 'input[type="radio"] + label'):
        tree.replace(label, _label(label))


def _tabs(bar: Node) -> list[Node]:
    return tree.below(bar, '[role="tab"]') or tree.below(bar, "label, a, button")


def _shown(panel: Node) -> Node:
    """Replaces a panel with a plain element that no theme's rule takes for chrome."""
    shown = tree.retag(panel, "div")
    shown.attrs["class"] = " ".join(re.findall(r"language-\S+", tree.attribute(panel, "class")))
    return shown


def _label(tab: Node) -> Node:
    for icon in tab.css("svg"):
        tree.drop(icon)
    return tree.element(tab, "p", tree.element(tab, "strong", tree.words(tab)))
