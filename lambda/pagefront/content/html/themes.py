"""What only a theme's own class names can tell. To support another theme, add lines to THEMES.

Rules that follow from HTML and ARIA are in the modules that apply them.
"""

from enum import Enum, auto
from functools import cache


class Part(Enum):
    """What an element is to a reader."""

    CONTENT = auto()  # The page's own text, where the theme has no <main>.
    CHROME = auto()  # Left out.
    TAB_BAR = auto()  # Holds the labels of the panels that follow it.
    TAB_PANEL = auto()
    FOLDED = auto()  # Hidden until it is clicked, or the button that does that.
    CALLOUT = auto()
    CALLOUT_TITLE = auto()
    CODE_LINE = auto()  # A line of code that only a style sheet ends.
    ADDED_LINE = auto()  # A line of a diff, whose sign only a style sheet shows.
    REMOVED_LINE = auto()
    OWN_LINE = auto()  # A <span> that a style sheet sets apart from the text before it.
    SIGNATURE = auto()  # A <dt> that is code.
    MATHS = auto()  # TeX that a script would typeset.
    NOT_A_PAGE = auto()  # Its presence marks a page that only repeats others.
    UNLISTED = auto()  # Its presence marks a page that the site's own search leaves out.


THEMES = [
    ("Antora, AsciiDoc", Part.CALLOUT, ".admonitionblock"),
    ("Bootstrap", Part.CHROME, '.d-none:not([class*="-block"], [class*="-flex"], [class*="-inline"])'),
    ("Bootstrap", Part.CHROME, ".breadcrumb, .pagination, .visually-hidden:not(td *)"),
    ("Bootstrap", Part.FOLDED, '[class*="accordion-"]'),
    ("Bootstrap", Part.TAB_BAR, ".nav-tabs"),
    ("Bootstrap", Part.TAB_PANEL, ".tab-pane"),
    ("Chroma", Part.CHROME, "pre .ln, pre .lnt"),
    ("DocBook", Part.CHROME, "div.navheader, div.navfooter"),
    ("Docusaurus", Part.CALLOUT, ".theme-admonition"),
    ("Docusaurus", Part.CALLOUT_TITLE, '[class*="admonitionHeading"]'),
    ("Docusaurus", Part.CHROME, ".theme-doc-toc-mobile, .theme-doc-toc-desktop, .theme-doc-version-badge"),
    ("Docusaurus", Part.CHROME, ".theme-doc-version-banner, .theme-announcement-bar, .avatar__photo"),
    ("Docusaurus", Part.CONTENT, ".main-wrapper"),
    ("Docusaurus", Part.FOLDED, "details > div"),
    ("Docusaurus", Part.NOT_A_PAGE, "html.blog-list-page, html.blog-tags-post-list-page"),
    ("Docusaurus", Part.NOT_A_PAGE, "html.blog-authors-list-page, html.blog-authors-posts-page"),
    ("Expressive Code", Part.ADDED_LINE, ".ec-line.ins > .code"),
    ("Expressive Code", Part.CHROME, "pre .gutter"),
    ("Expressive Code", Part.REMOVED_LINE, ".ec-line.del > .code"),
    ("GitHub", Part.CALLOUT, ".markdown-alert"),
    ("GitHub", Part.CALLOUT_TITLE, ".markdown-alert-title"),
    ("Hexo, Rouge", Part.CHROME, "td.gutter, .rouge-gutter"),
    ("Material", Part.CHROME, ".md-content__button, .md-source-file, .md-feedback"),
    ("Material", Part.MATHS, ".arithmatex"),
    ("Material", Part.TAB_BAR, ".tabbed-labels"),
    ("Material", Part.TAB_PANEL, ".tabbed-block"),
    ("mdBook", Part.NOT_A_PAGE, 'body.sidebar-iframe-inner, main > div[style*="break-before: page"]'),
    ("Prism", Part.CHROME, ".line-numbers-rows"),
    ("Pygments", Part.CHROME, ".linenos, .lineno"),
    ("rustdoc", Part.NOT_A_PAGE, "body.rustdoc.src"),
    ("Shiki", Part.ADDED_LINE, ".line.diff.add"),
    ("Shiki", Part.CODE_LINE, "span.line, span.code-line, span[data-line]"),
    ("Shiki", Part.REMOVED_LINE, ".line.diff.remove"),
    ("Sphinx", Part.CALLOUT, ".admonition"),
    ("Sphinx", Part.CALLOUT_TITLE, ".admonition-title"),
    ("Sphinx", Part.CHROME, ".headerlink, .viewcode-link, .sphinxsidebar"),
    ("Sphinx", Part.MATHS, "span.math, div.math"),
    ("Sphinx", Part.SIGNATURE, "dt.sig, dt:has(> .descname)"),
    ("Starlight", Part.CALLOUT, ".starlight-aside"),
    ("Starlight", Part.CALLOUT_TITLE, ".starlight-aside__title"),
    ("Starlight", Part.UNLISTED, ".main-pane > main:not([data-pagefind-body])"),
    ("Tailwind", Part.CHROME, '.hidden:not([class*=":"])'),
    ("Tailwind", Part.CHROME, '.sr-only:not(td *), .invisible:not([class*=":visible"])'),
    ("VitePress", Part.CALLOUT, "div.custom-block"),
    ("VitePress", Part.CALLOUT_TITLE, ".custom-block-title"),
    ("VitePress", Part.CHROME, 'div[class*="language-"] > span.lang, .line-numbers-wrapper'),
    ("VitePress", Part.CONTENT, "#VPContent"),
    ("VitePress", Part.OWN_LINE, ".VPHero h1 > span"),
    ("VitePress", Part.TAB_BAR, ".vp-code-group > .tabs"),
    ("VitePress", Part.TAB_PANEL, ".vp-code-group > .blocks > div"),
    ("WordPress", Part.CHROME, ".screen-reader-text"),
]  # fmt: skip


@cache
def selector(part: Part, *standard: str) -> str:
    """Matches the part in any theme, and in the standard ways given."""
    return f":is({', '.join([*standard, *(css for _, kind, css in THEMES if kind is part)])})"
