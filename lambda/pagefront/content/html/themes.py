"""What only a theme's own class names can tell. To support another theme, add lines to THEMES.

Rules that follow from HTML and ARIA are in the modules that apply them.
"""

import re
from enum import Enum, auto
from functools import cache, lru_cache

from turbohtml import Element

from pagefront.content.html import tree


class Role(Enum):
    """What an element is to a reader."""

    CONTENT = auto()  # The page's own text, where the theme has no <main>.
    CHROME = auto()  # Left out.
    HIDING_CLASS = auto()  # Hidden, unless another class shows it on some screens.
    FILE_TREE = auto()  # Text, though the theme keeps it out of its own search.
    TAB_BAR = auto()  # Holds the labels of the panels that follow it.
    TAB_PANEL = auto()
    FOLDED = auto()  # Hidden until it is clicked, or the button that does that.
    HOVER_TEXT = auto()  # Shown only while the pointer is on a piece of code.
    CALLOUT = auto()
    CALLOUT_TITLE = auto()
    CODE_LINE = auto()  # A line of code that only a style sheet ends.
    ADDED_LINE = auto()  # A line of a diff, whose sign only a style sheet shows.
    REMOVED_LINE = auto()
    OWN_LINE = auto()  # A <span> that a style sheet sets apart from the text before it.
    SIGNATURE = auto()  # A <dt> that is code.
    MATHS = auto()  # TeX that a script would typeset.
    TAG = auto()  # One of the page's tags.
    NOT_A_PAGE = auto()  # Its presence marks a page that only repeats others.
    INDEX = auto()  # A list of other pages that sums up each.
    UNLISTED = auto()  # Its presence marks a page that the site's own search leaves out.


THEMES = [
    ("Antora, AsciiDoc", Role.CALLOUT, ".admonitionblock"),
    ("Bootstrap", Role.CHROME, ".breadcrumb, .pagination"),
    ("Bootstrap", Role.FOLDED, 'button[class*="accordion-"], * + [class*="accordion-collapse"]'),
    ("Bootstrap", Role.HIDING_CLASS, ".d-none, .visually-hidden:not(td *)"),
    ("Bootstrap", Role.TAB_BAR, ".nav-tabs"),
    ("Bootstrap", Role.TAB_PANEL, ".tab-pane"),
    ("Chroma", Role.CHROME, "pre .ln, pre .lnt"),
    ("DocBook", Role.CHROME, "div.navheader, div.navfooter"),
    ("Docusaurus", Role.CALLOUT, ".theme-admonition"),
    ("Docusaurus", Role.CALLOUT_TITLE, '[class*="admonitionHeading"]'),
    ("Docusaurus", Role.CHROME, ".theme-doc-toc-mobile, .theme-doc-toc-desktop, .theme-doc-version-badge"),
    ("Docusaurus", Role.CHROME, ".theme-doc-version-banner, .theme-announcement-bar, .avatar__photo"),
    ("Docusaurus", Role.CONTENT, ".main-wrapper"),
    ("Docusaurus", Role.FOLDED, "details[data-collapsed] > summary + div[style]:not([hidden])"),
    ("Docusaurus", Role.NOT_A_PAGE, "html.blog-list-page, html.blog-tags-post-list-page"),
    ("Docusaurus", Role.NOT_A_PAGE, "html.blog-authors-list-page, html.blog-authors-posts-page"),
    ("Doxygen", Role.CHROME, "div.ttc"),
    ("Doxygen", Role.INDEX, "div.directory > table.directory"),
    ("Expressive Code", Role.ADDED_LINE, ".ec-line.ins > .code"),
    ("Expressive Code", Role.CHROME, "pre .gutter"),
    ("Expressive Code", Role.REMOVED_LINE, ".ec-line.del > .code"),
    ("GitHub", Role.CALLOUT, ".markdown-alert"),
    ("GitHub", Role.CALLOUT_TITLE, ".markdown-alert-title"),
    ("Haddock", Role.CHROME, "pre .annottext, details#syn, summary.hide-when-js-enabled"),
    ("Hexo, Rouge", Role.CHROME, "td.gutter, .rouge-gutter"),
    ("Material", Role.CHROME, ".md-content__button, .md-source-file, .md-feedback"),
    ("Material", Role.MATHS, ".arithmatex"),
    ("Material", Role.TAB_BAR, ".tabbed-labels"),
    ("Material", Role.TAB_PANEL, ".tabbed-block"),
    ("Material", Role.TAG, ".md-tag:not(h2 *, h3 *)"),
    ("mdBook", Role.NOT_A_PAGE, 'body.sidebar-iframe-inner, main > div[style*="break-before: page"]'),
    ("Preline", Role.FOLDED, '* + :is([class*="accordion-content"], [class*="accordion-panel"])'),
    ("Prism", Role.CHROME, ".line-numbers-rows"),
    ("Pygments", Role.CHROME, ".linenos, .lineno"),
    ("RDoc, YARD", Role.CHROME, ".method-source-code, .method-click-advice, table.source_code"),
    ("rustdoc", Role.CHROME, "summary.hideme, a.tooltip[data-notable-ty]"),
    ("rustdoc", Role.NOT_A_PAGE, "body.rustdoc.src"),
    ("Shiki", Role.ADDED_LINE, ".line.diff.add"),
    ("Shiki", Role.CHROME, "pre > .language-id"),
    ("Shiki", Role.CODE_LINE, "span.line, span.code-line, span[data-line]"),
    ("Shiki", Role.REMOVED_LINE, ".line.diff.remove"),
    ("Sphinx", Role.CALLOUT, ".admonition"),
    ("Sphinx", Role.CALLOUT_TITLE, ".admonition-title"),
    ("Sphinx", Role.CHROME, ".headerlink, .viewcode-link, .sphinxsidebar"),
    ("Sphinx", Role.MATHS, "span.math, div.math"),
    ("Sphinx", Role.SIGNATURE, "dt.sig, dt:has(> .descname)"),
    ("Starlight", Role.CALLOUT, ".starlight-aside"),
    ("Starlight", Role.CALLOUT_TITLE, ".starlight-aside__title"),
    ("Starlight", Role.FILE_TREE, "starlight-file-tree"),
    ("Starlight", Role.UNLISTED, ".main-pane > main:not([data-pagefind-body])"),
    ("Tailwind", Role.HIDING_CLASS, r".hidden, .\!hidden, .hidden\!, .invisible, .sr-only:not(td *)"),
    ("Twoslash, tooltips", Role.HOVER_TEXT, ':is(pre, code) [class*="popup"]'),
    ("Twoslash, tooltips", Role.HOVER_TEXT, ':is(pre, code) [class*="tooltiptext"]'),
    ("Twoslash, tooltips", Role.HOVER_TEXT, ':is(pre, code) [class*="tooltip-text"]'),
    ("VitePress", Role.CALLOUT, "div.custom-block"),
    ("VitePress", Role.CALLOUT_TITLE, ".custom-block-title"),
    ("VitePress", Role.CHROME, 'div[class*="language-"] > span.lang, .line-numbers-wrapper'),
    ("VitePress", Role.CONTENT, "#VPContent"),
    ("VitePress", Role.OWN_LINE, ".VPHero h1 > span"),
    ("VitePress", Role.TAB_BAR, ".vp-code-group > .tabs"),
    ("VitePress", Role.TAB_PANEL, ".vp-code-group > .blocks > div"),
    ("WordPress", Role.HIDING_CLASS, ".screen-reader-text"),
]  # fmt: skip

_INNER_LIST = re.compile(r"\([^()]*\)")
_ONE_OF_A_LIST = re.compile(rf"(?:{_INNER_LIST.pattern}|[^,])+")
_CLASS = re.compile(r'\.(?P<name>(?:[\w-]|\\\W)+)(?![^\[]*\])|\[class\*="(?P<piece>[\w-]+)"')


@cache
def selector(part: Role, *standard: str) -> str:
    """Matches the part in any theme, and in the standard ways given."""
    return f":is({', '.join([*standard, *(css for _, kind, css in THEMES if kind is part)])})"


def find(node: Element, part: Role, *standard: str) -> list[Element]:
    """Returns what `selector` matches inside the node, sooner: other themes' classes are not looked for."""
    classes = _classes_of(tree.page_of(node))
    possible = [*standard, *(css for css, needed in _rules(part) if needed in classes)]
    return node.select(", ".join(possible)) if possible else []


@cache
def _rules(part: Role) -> list[tuple[str, str]]:
    """Returns each of the part's selectors, with a class, or a piece of one, that it cannot match without."""
    rules = []
    for rule in _ONE_OF_A_LIST.findall(", ".join(css for _, kind, css in THEMES if kind is part)):
        found = _CLASS.search(_INNER_LIST.sub("", rule.lower()))
        needed = "" if not found else found["piece"] or f" {found['name']} ".replace("\\", "")
        rules.append((rule, needed))
    return rules


@lru_cache(1)  # Pages are read one after another.
def _classes_of(page: Element) -> str:
    """Returns them between spaces, and in lower case, since a page with no doctype ignores their case."""
    values = set(map(str, page.xpath_iter("//@class")))
    return f" {' '.join(set(' '.join(values).lower().split()))} "
