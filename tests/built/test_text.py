"""What a built page's text becomes."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.pages import page
from tests.support.site import LocalSite

CODE = "import os\n\n  x = a[0](b) < 1 && `c`"
ESCAPED = html.escape(CODE)
LINES = ESCAPED.split("\n")
FENCE = f"```py\n{CODE}\n```"
TABS = "**npm**\n\nOne\n\n**yarn**\n\nTwo"

CASES = {
    "chrome": (
        '<nav>x</nav><p>Kept<!-- x --></p><button>x</button><script>x</script><style>x</style>'
        '<div hidden>x</div><p aria-hidden="true">x</p><p style="display: none">x</p><p class="sr-only">x</p>'
        "<div data-pagefind-ignore>x</div><template>x</template><noscript>x</noscript>"
        "<svg><text>x</text></svg><footer>x</footer>"
        '<aside><a href="/a">x</a><a href="/b">x</a><a href="/c">x</a></aside><a href="#top">¶</a>',
        "Kept",
    ),
    "not chrome": (
        '<p class="hidden md:block">One</p><aside>Two</aside><p hidden="until-found">Three</p>'
        '<p style="overflow: hidden">Four</p><blockquote><footer>Five</footer></blockquote>',
        "One\n\nTwo\n\nThree\n\nFour\n\n> Five",
    ),
    "an attribute's name in another's value": (
        '<p><a title="set href=" href="https://example.org/a">One</a></p>',
        "[One](https://example.org/a)",
    ),
    "an accordion": (
        '<p><button aria-controls="a">Why?</button></p><div id="a" hidden>Because.</div>',
        "Why?\n\nBecause.",
    ),
    "language on code": (f'<pre><code class="language-py">{ESCAPED}\n</code></pre>', FENCE),
    "language on pre": (f'<pre data-language="py">{ESCAPED}</pre>', FENCE),
    "language above": (f'<div class="highlight-py notranslate"><div><pre>{ESCAPED}</pre></div></div>', FENCE),
    "lines as divs": (
        '<pre class="language-py">'
        + "".join(f"<div><div>{line or chr(10)}</div></div>" for line in LINES) + "</pre>",
        FENCE,
    ),
    "lines as divs that end in br": (
        '<pre class="language-py">' + "".join(f"<div>{line}<br></div>" for line in LINES) + "</pre>",
        FENCE,
    ),
    "lines as spans": (
        '<pre class="language-py">'
        + "".join(f'<span class="line">{line}</span>' for line in LINES) + "</pre>",
        FENCE,
    ),
    "lines as br": (f'<pre class="language-py">{"<br>".join(LINES)}</pre>', FENCE),
    "numbers in a table": (
        f'<div class="language-py"><table><tr><td class="linenos"><pre>1\n2\n3</pre>'
        f'<td><pre>{ESCAPED}</pre></table></div>',
        FENCE,
    ),
    "numbers that cannot be selected, and a prompt": (
        '<pre><span style="user-select:none">1</span><span style="user-select:none">$ </span>ls</pre>',
        "```\n$ ls\n```",
    ),
    "a fence in code": ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
    "code in a list": ("<ol><li>Run<pre>a\n\n b</pre></li></ol>", "1. Run\n\n   ```\n   a\n\n    b\n   ```"),
    "code in a table": (
        "<table><tr><th>Shell<th>Command<tr><td>sh<td><pre>a\nb</pre></table>",
        "**Shell**\n\nsh\n\n**Command**\n\n```\na\nb\n```",
    ),
    "ARIA's tabs in order": (
        '<ul role="tablist"><li role="tab">npm<li role="tab">yarn</ul>'
        '<div><div role="tabpanel">One</div><div role="tabpanel" hidden>Two</div></div>',
        TABS,
    ),
    "ARIA's tabs by id": (
        '<nav role="tablist"><button role="tab" aria-controls="y">yarn</button>'
        '<button role="tab" aria-controls="n">npm</button></nav>'
        '<p role="tabpanel" id="n">One</p><p role="tabpanel" id="y" style="display:none">Two</p>',
        TABS,
    ),
    "tabs in tabs": (
        '<p role="tablist"><a role="tab">Mac</a><a role="tab">Linux</a></p><div role="tabpanel">'
        '<p role="tablist"><a role="tab">npm</a><a role="tab">yarn</a></p><p role="tabpanel">One</p>'
        '<p role="tabpanel" hidden>Two</p></div><div role="tabpanel" hidden>Three</div>',
        f"**Mac**\n\n{TABS}\n\n**Linux**\n\nThree",
    ),
    "VitePress's tabs": (
        '<div class="vp-code-group"><div class="tabs"><input type="radio"><label>npm</label>'
        '<input type="radio"><label>yarn</label></div><div class="blocks"><div class="language-sh">'
        '<span class="lang">sh</span><pre>a</pre></div>'
        '<div class="language-sh"><pre>b</pre></div></div></div>',
        "**npm**\n\n```sh\na\n```\n\n**yarn**\n\n```sh\nb\n```",
    ),
    "an admonition": (
        '<pre>a</pre><div class="admonition"><p class="admonition-title">Note</p><p>Mind.</p></div>',
        "```\na\n```\n\n> **Note**\n>\n> Mind.",
    ),
    "details": (
        '<details data-collapsed><summary>More</summary><div style="display:none">Text</div></details>',
        "**More**\n\nText",
    ),
    "a table": (
        "<table><tr><th>A<th>B<tr><td>x|y<td>2<sup>8</sup></table>",
        "| A | B |\n| --- | --- |\n| x\\|y | 2^8 |",
    ),
    "maths": (
        '<p><span class="katex"><math><mi>x</mi>'
        '<annotation encoding="application/x-tex">x_1 * y_2</annotation>'
        '</math><span aria-hidden="true">x1</span></span></p><div class="math">\\[a\n+ b\\]</div>',
        "$x_1 * y_2$\n\n$$a + b$$",
    ),
    "maths with no TeX": (
        "<p><math><msubsup><mi>a</mi><mn>1</mn><mn>2</mn></msubsup><mo>=</mo>"
        "<mfrac><mn>1</mn><msqrt><mi>x</mi></msqrt></mfrac></math>",
        "$a_{1}^{2}=\\frac{1}{\\sqrt{x}}$",
    ),
    "a diff whose signs are styles": (
        '<pre><span class="line diff remove">a</span>\n<span class="line diff add">b</span></pre>'
        '<pre><div class="ec-line ins"><div class="code">c</div></div></pre>',
        "```\n- a\n+ b\n```\n\n```\nc\n```",
    ),
    "buttons that are text": (
        "<h2><button>Cancel?</button></h2><h2>No<button>x</button></h2><p>Click <button>Save</button> now",
        "## Cancel?\n\n## No\n\nClick Save now",
    ),
    "icons in a table": (
        '<table><tr><th>A<th>B<tr><td><i aria-hidden="true">✓</i><span class="sr-only">Yes</span>'
        '<td><svg role="img" aria-label="No"></svg></table>',
        "| A | B |\n| --- | --- |\n| Yes | No |",
    ),
    "footnotes in a footer": ('<footer><ol><li id="n1">Source</ol></footer>', "1. Source"),
    "a hero": ('<div class="VPHero"><h1><span>Tide</span><span>Kit</span></h1></div>', "# Tide Kit"),
    "a task list": ('<ul><li><input type="checkbox" checked>Done</ul>', "- [x] Done"),
    "a card": (
        '<a href="https://a.example/"><h2>Go</h2><p>There</p></a>',
        "## [Go](https://a.example/)\n\nThere",
    ),
    "images": (
        '<p><img src="data:image/png;base64,AAAA" alt="A dot"> <img src="x.png" alt="An x">'
        '<img src="y.png" alt="">',
        "A dot ![An x](https://example.com/x.png)",
    ),
    "text that needs no escape": (
        "<p>a_b_c, 2 * 3, f(**kw), a[0] &lt; 1 &amp; {x}",
        "a_b_c, 2 * 3, f(**kw), a[0] < 1 & {x}",
    ),
    "text like MDX": ("<p>import A from './a.md'</p><p>{/* x */}</p>", "import A from './a.md'\n\n{/* x */}"),
    "broken markup": ("<p>One<p><b>Two</i></b></div><ul><li>Three", "One\n\n**Two**\n\n- Three"),
    "lines of code with no pre": (
        '<div class="fragment"><div class="line">int *a_b;</div>\n<div class="line">&#160;</div>'
        '<div class="line">  f(<a href="x.html">a</a>[0]);</div></div>'
        '<div class="line-block"><div class="line">Verse</div></div>',
        "```\nint *a_b;\n\n  f(a[0]);\n```\n\nVerse",
    ),
    "hover text in code": (
        '<pre>let <span class="twoslash-hover"><span class="twoslash-popup-container"><code>let a: 1</code>'
        "</span>a</span> = 1</pre>",
        "```\nlet a = 1\n```",
    ),
    "an admonition with a heading": (
        '<div class="note"><h3>Note</h3><p>Mind.</p></div><p>After.</p>',
        "> **Note**\n>\n> Mind.\n\nAfter.",
    ),
    "admonitions of other themes": (
        '<div class="NOTE"><h5>Note</h5><p>A</p></div><div class="alert"><h4>Tip</h4><p>B</p></div>'
        "<aside><h3>Warning</h3><p>C</p></aside> <p>After.</p><div><h2>Note</h2><p>D</p></div>",
        "> **Note**\n>\n> A\n\n> **Tip**\n>\n> B\n\n> **Warning**\n>\n> C\n\nAfter.\n\n## Note\n\nD",
    ),
    "an admonition as a table with a title": (
        '<table><tr><td rowspan="2"><img src="n.png" alt="[Note]"><th>Tides<tr><td>Deep.</table>',
        "> **Note: Tides**\n>\n> Deep.",
    ),
    "hover text in a block of its own, and in a sentence": (
        '<pre><div class="language-id">ts</div><span class="line">let <div class="v-popper">a</div> = 1'
        '</span></pre><p>Use <code><span><span class="twoslash-popup-container">let a</span>a</span></code>',
        "```\nlet a = 1\n```\n\nUse `a`",
    ),
    "minified code, with & and < left bare between its tokens": (
        '<pre><span class="o">&</span><span class="n">lt;</span> &<span class="n">gt;</span> '
        '<<span class="n">b</span>></pre>',
        "```\n&lt; &gt; <b>\n```",
    ),
    "icons of other sets": (
        '<table><tr><th>A<th>B<th>C<th>D<tr><td><svg><title>Yes</title></svg><td><svg><use href="i.svg#ok"/>'
        '</svg><td><iconify-icon icon="no"></iconify-icon><td><svg class="icon-tabler icon-tabler-x"></svg>'
        "</table>",
        "| A | B | C | D |\n| --- | --- | --- | --- |\n| Yes | ok | no | x |",
    ),
    "TeX in other delimiters, typeset by an inline script": (
        r"<script>MathJax = {}</script><p>For $5, $a\,b$ is \begin{align}a \\ b\end{align}</p>",
        "For $5, $a\\,b$ is\n\n$$\\begin{align}a \\\\ b\\end{align}$$",
    ),
    "a note that is the page": ('<div class="note"><h2>Gulls</h2><p>Loud.</p></div>', "## Gulls\n\nLoud."),
    "an admonition as a table": (
        '<div class="admonitionblock"><table><tr><td><i class="fa icon-tip" title="Tip"></i>'
        '<td>Mind.</table></div><p>And:</p>'
        '<table><tr><td rowspan="2"><img src="w.png" alt="[Warning]"><th>Warning<tr><td>Deep.</table>',
        "> **Tip**\n>\n> Mind.\n\nAnd:\n\n> **Warning**\n>\n> Deep.",
    ),
    "spans": (
        '<table><tr><th>A<th>B<th>C<tr><td rowspan="2">x<td>1<td rowspan="9">y<tr><td>2'
        '<tr><td colspan="2">z</table>',
        "| A | B | C |\n| --- | --- | --- |\n| x | 1 | y |\n| x | 2 | y |\n| z | z | y |",
    ),
    "a table with no header": (
        "<table><tr><td>Dover<td>6<tr><td>Hull<td>7</table>",
        "|  |  |\n| --- | --- |\n| Dover | 6 |\n| Hull | 7 |",
    ),
    "a prototype as a table": (
        "<table><tr><td>int moor <td>(<td>boat *<td>b, <tr><td><td><td>int <td>n<tr><td><td>)</table>",
        "```\nint moor(boat * b, int n)\n```",
    ),
    "icons with only a name": (
        '<table><tr><th>A<th>B<th>C<tr><td><svg data-icon="check" aria-hidden="true"><path/></svg>'
        '<td><i class="fa-solid fa-xmark" aria-hidden="true"></i><td><i class="fa fa-star"></i>Top</table>',
        "| A | B | C |\n| --- | --- | --- |\n| check | xmark | Top |",
    ),
    "TeX in the text": (
        r'<script src="/mathjax/tex.js"></script><p>So \(h_1 = a\), not <code>\(b\)</code>: \[c * d\]</p>',
        "So $h_1 = a$, not `\\(b\\)`:\n\n$$c * d$$",
    ),
    "TeX that nothing typesets": (r"<p>\(h\)</p>", r"\\(h\\)"),
    "a file tree": (
        '<starlight-file-tree data-pagefind-ignore><ul><li><details open><summary><span class="sr-only">'
        "Directory</span>src/</summary><ul><li>a.md</ul></details><li>b.md</ul></starlight-file-tree>",
        "- src/\n  * a.md\n- b.md",
    ),
    "a synopsis": ('<h2 id="synopsis">Synopsis</h2><p>moor BOAT', "## Synopsis\n\nmoor BOAT"),
    "headings in a term's description": (
        '<dl><dt id="a">a<dd><h3>Usage</h3>One<dt id="b">b<dd>Two</dl>',
        "## a\n\n### Usage\n\nOne\n\n## b\n\nTwo",
    ),
    "a pager": (
        '<p>Next: <a rel="next" href="/b">B</a>, Up: <a rel="up" href="/">A</a></p>'
        '<p>Go on to <a rel="next" href="/b">B</a></p>',
        "Go on to [B](https://example.com/b)",
    ),
    "thousands of open tags": (
        "<div>" * 2000 + "<h2>Deep</h2><div hidden><p>x</div><script>x</script><pre>a\r\n b</pre>",
        "## Deep\n\n```\na\n b\n```",
    ),
    "open tags in a menu, and then in the text": (
        f"<nav>{'<font size=1><div>x' * 400}</nav><p>One</p>{'<span>' * 700}Two<span hidden>x</span>",
        "One\n\nTwo",
    ),
    "hundreds of tags that are all closed": (
        "<div>" * 700 + "One<div hidden><div></div>x</div>" + "</div>" * 700 + "<p>Two",
        "One\n\nTwo",
    ),
    "open tags in a cell": (f"<table><tr><td>{'<div>' * 600}One<tr hidden><td>x</table>", "One"),
    "an end tag past the last level": (
        f"<section>{'<div>' * 600}<p>One</p><div hidden><section></section>x</div></section>",
        "One",
    ),
    "a tag left open in each of many posts": (
        "".join(f"<div class=post>\r\n<div><p>Post {n}<b hidden>x</b></div>" for n in range(1200)),
        "\n\n".join(f"Post {n}" for n in range(1200)),
    ),
    "marks that are no markup": (
        r"<p>max_size, _private, a[0][1], 2 * 3, ~/bin, C:\Users and <code>\[a\_b\]</code></p>"
        "<p>1.5 s</p><p>--x</p>",
        "max_size, _private, a[0][1], 2 * 3, ~/bin, C:\\Users and `\\[a\\_b\\]`\n\n1.5 s\n\n--x",
    ),
    "emphasis in any script": (
        "<p>Un <i>café</i>, <b>無料</b> <em>a</em><em>b</em> "
        "<b><strong>c</strong></b> <b>Date:&nbsp;</b>now, <b>Time:\u2009</b></p>",
        "Un *café*, **無料** *ab* **c** **Date:** now, **Time:**",
    ),
    "emphasis and code over several lines": (
        "<p><b>a<br>b</b></p><p><code>c<br>d</code></p><p><code>e</code><kbd>f</kbd></p>",
        "**a**  \n**b**\n\n`c`  \n`d`\n\n`ef`",
    ),
    "spaces and breaks at the edges of emphasis": (
        "<p>a<b> </b>b<i><br></i>c <b>d<br>e</b> f <b>g<br></b>h <i> i </i> j</p>",
        "a b  \nc **d**  \n**e** f **g**  \nh *i* j",
    ),
    "a break in quoted emphasis": ("<blockquote><b>a<br><i>b</i></b></blockquote>", "> **a**  \n> ***b***"),
    "marks that touch": (
        "<p>`<code>a</code> <code>b</code><!-- --><wbr><code>c</code> <b>d</b><a id=x></a><b>e</b></p>",
        "\\``a` `bc` **de**",
    ),
    "blocks of old": (
        "<center>One</center><form>Two</form><fieldset><legend>Three</legend>Four</fieldset><dir><li>Five</dir>",
        "One\n\nTwo\n\n**Three**\n\nFour\n\n- Five",
    ),
    "lines that a style keeps": ('<p style="white-space: pre-line">a\nb</p>', "a  \nb"),
    "a foot before the body, a pipe and a callout in a table": (
        "<table><tfoot><tr><td>c<td>d<thead><tr><th>A<th>B<tbody><tr><td role=alert>a<td><b>b|</b></table>",
        "| A | B |\n| --- | --- |\n| a | **b\\|** |\n| c | d |",
    ),
    "rows that are a tab's panel": (
        '<table><tr><th>A<th>B<tbody role="tabpanel"><tr><td>a<td>b</table>', "A\n\nB\n\na\n\nb"
    ),
    "links around list items": ('<ul><a href="/a"><li>One</li></a></ul>', "- [One](https://example.com/a)"),
    "an image in a heading": ('<h2><img src="a.png" alt="Tide\n# x"> table</h2>', "## Tide # x table"),
    "a shape that markdown lacks": ("<blockquote class=x><li>" * 8 + "One", "One"),
    "a comment in lines of code": ("<pre><div>a</div><!-- <b> x --><div>b</div></pre>", "```\na\nb\n```"),
    "a streamed part inside a fallback": (
        '<!--$?--><template id="B:0"></template><!--$?--><template id="B:1"></template>x<!--/$--><!--/$-->'
        '<div hidden id="S:0">One</div><div hidden id="S:1">x</div>'
        '<script>$RC("B:0","S:0");$RC("B:1","S:1")</script>',
        "One",
    ),
    "emphasis after a block in an inline tag": ("<font><hr><b>One</b></font>", "---\n\n**One**"),
    "wide spaces": (
        "<h2>All&nbsp;classes</h2><p>&nbsp;</p><p>\u3000One <code>&amp;#160;</code></p>"
        "<blockquote></blockquote>",
        "## All classes\n\n\u3000One `&#160;`",
    ),
    "a caption, and a row with too few cells": (
        "<table class=x><caption>Tides<tr><th>A<th>B<tr><td>1</table>",
        "*Tides*\n\n| A | B |\n| --- | --- |\n| 1 |  |",
    ),
    "numbering and spacing that markdown lacks": (
        '<ol reversed><li>a<li value="9">b</ol><p style="white-space: pre">c <b>d</b></p>',
        "1. a\n2. b\n\nc **d**",
    ),
    "an empty link in a formula": ('<p><math><a xlink:href="/a"></a></math>One</p>', "One"),
}  # fmt: skip


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {f"{number}-case.html": page(main) for number, (main, _) in enumerate(CASES.values())}
    return LocalSite(
        tmp_path_factory.mktemp("site"),
        {"site.toml": 'url = "https://example.com"\nsource = "html"', **files},
    )


@pytest.mark.parametrize("case", CASES)
def test_a_page_is_served_as_markdown(site, case):
    assert site.markdown(f"{list(CASES).index(case)}-case") == CASES[case][1] + "\n"


PIECES = [
    "*a*",
    "**b**",
    "_c_",
    "__d__",
    "`e`",
    "[f](g)",
    "<!-- h -->",
    "<I />",
    "&amp;",
    "\\*",
    "~~j~~",
    "# k",
    "1. l",
    "- m",
    "> n",
    "o",
]


@settings(max_examples=10)
@given(
    paragraphs=st.lists(
        st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map(" ".join), min_size=20, max_size=20
    )
)
def test_text_that_looks_like_markup_stays_text(tmp_path_factory, paragraphs):
    files = {"index.html": page("".join(f"<p>{html.escape(text)}</p>" for text in paragraphs))}
    rendered = (
        MarkdownIt()
        .enable("strikethrough")
        .render(LocalSite(tmp_path_factory.mktemp("site"), files).markdown("index"))
    )
    assert re.findall("<p>(.*)</p>", rendered) == [html.escape(text) for text in paragraphs]


TAGS = ["p", "div", "b", "em", "code", "a", "ul", "ol", "li", "blockquote", "br", "q", "font"]
TAGS += ["table", "tr", "td", "th", "caption", "h2", "pre", "figure"]
ATTRIBUTES = ["", " class=unseen", ' style="white-space:pre;unseen:1"', " colspan=2", " value=7", " reversed"]
TAG_SOUP = st.one_of(
    st.builds("<{}{} title=unseen>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES)),
    st.sampled_from([*(f"</{tag}>" for tag in TAGS), "<!--unseen-->", "<ul><li>" * 5]),
    st.just(" otter "),
)


@settings(max_examples=5)
@given(bodies=st.lists(st.lists(TAG_SOUP, min_size=10, max_size=30).map("".join), min_size=40, max_size=40))
def test_any_markup_keeps_its_words_and_shows_no_tag_attribute_or_comment(tmp_path_factory, bodies):
    files = {f"{n}.html": f"<main><p>Page {n}</p>{body}" for n, body in enumerate(bodies)}
    site = LocalSite(tmp_path_factory.mktemp("site"), {"site.toml": 'source = "html"', **files})
    for number, body in enumerate(bodies):
        markdown = site.markdown(str(number))
        assert markdown.count("otter") >= body.count("otter")
        assert "unseen" not in markdown and "<" not in markdown


def test_a_style_around_the_text_does_not_change_it(built):
    site = built({"a.html": '<body style="white-space: pre"><table><td role="main">One <b>two</b></table>'})
    assert site.markdown("a") == "One **two**\n"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<p>Frame</p><div data-pagefind-body>One</div><main>Frame<p data-pagefind-body>Two</main>",
            "One\n\nTwo",
        ),
        ("<div data-pagefind-body><div><p data-pagefind-body>One</p></div>Two</div>", "One\n\nTwo"),
        ("<main><p>Frame</p><article>The long text</article></main>", "The long text"),
        ("<main><p>The long text</p><article>Card</article></main>", "The long text\n\nCard"),
        ("<p>The long text</p><article>Card</article>", "The long text\n\nCard"),
        ("<h1>Site</h1><article>The long text</article><script>'" + "x" * 99 + "'</script>", "The long text"),
        ("<p>A frame with much to say</p><article><h1>Post</h1></article>", "# Post"),
        ('<p>Frame</p><div role="main">Text</div>', "Text"),
        ("<header>Frame</header><aside>Frame</aside><p>One</p><div>Two</div>", "One\n\nTwo"),
        ("<header><h1>Title</h1></header><p>Text</p>", "# Title\n\nText"),
    ],
)
def test_the_main_text_is_found_without_rules(built, body, text):
    assert built({"a.html": body}).markdown("a") == f"{text}\n"


def test_pages_that_open_alike_are_a_warning_that_html_rules_end(built):
    files = {
        f"{name}.html": f"<div>Home, Download, Manual, Support and Contact</div>"
        f'<div id="text">{name}<p class="rate">Rate'
        for name in ("index", "walrus", "seal")
    }
    site = built(files)
    assert "[html]" in site.problem.message
    assert site.markdown("seal").endswith("Contact\n\nseal\n\nRate\n")
    site.publish({"site.toml": '[html]\ncontent = "#text"\nignore = [".rate"]'})
    assert (site.report.problems, site.markdown("seal")) == ([], "seal\n")
    site.publish({"otter.html": page("Otter")})
    assert (site.problem.path, site.markdown("otter")) == ("otter.html", "Otter\n")


@pytest.mark.parametrize("rule", ['content = "div["', 'ignore = ["p", "a >> !"]'])
def test_a_bad_selector_is_named(built, rule):
    obstacle = built({}, f"[html]\n{rule}").pointer.obstacle
    assert (obstacle.line, "is not a CSS selector" in obstacle.message) == (2, True)


@pytest.mark.parametrize(
    "data",
    [
        '<meta charset="windows-1251"><p>Привет'.encode("cp1251"),
        "<p>Привет".encode("utf-16"),
        "\ufeff<p>Привет\r\n".encode(),
        "\ufeff\ufeff<p>Привет".encode(),
        "<!-- <meta charset=utf-8> --><meta charset=koi8-r><p>Привет".encode("koi8-r"),
        '<meta http-equiv=content-type content="text/html; charset=koi8-r; x=y"><p>Привет'.encode("koi8-r"),
    ],
)
def test_a_declared_charset_is_read(built, data):
    assert built({"a.html": data}).markdown("a") == "Привет\n"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("<p>café".encode("cp1252"), "Not UTF-8"),
        ("<p>cafe".encode("utf-16-le"), "NUL"),
        (b"<!--" + b"x" * 2**24 + b"-->", "16 MiB"),
        ("<p>" + "word " * 900_000, "4 MiB"),
        ("<div>" * 100_000, "too deeply"),
        ("<div>\n" * 30_000 + "</div>\n" * 30_000, "20,000 end tags in a row"),
        ("<table><tr><td>" * 200, "too deeply"),
        (
            "<p>" + "".join(f"<b id={n}>" for n in range(20)) + "<p>x" * 300_000,
            "leaves tags such as <b> open",
        ),
        ("<table><tr>" + "<td>a" * 2000 + "<tr><td>b" * 100, "spans and gaps"),
        ("<br>" * 1_000_001, "1,000,000 tags"),
        (f'<base href="/{"a" * 25_000}/">' + '<a href="b">c</a>' * 5000, "2,000 characters"),
        (f'<base href="/{"a" * 1900}/">' + '<a href="b">c</a>' * 5000, "4 MiB"),
        (f'<table><tr><td rowspan="999">{"a" * 9000}' + "<tr><td>b" * 999, "spans"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_file_past_a_limit_is_named_and_the_others_publish(built, data, cause):
    site = built({"a.html": data})
    assert (site.problem.path, list(site.articles())) == ("a.html", ["index"])
    assert cause in site.problem.message


@pytest.mark.parametrize(
    "tag", ['charset="iso-8859-1"', 'http-equiv="Content-Type" content="text/html; charset=US-ASCII"']
)
def test_a_charset_label_means_what_it_does_to_a_browser(built, tag):
    assert built({"a.html": f"<meta {tag}><p>It’s €5".encode("cp1252")}).markdown("a") == "It’s €5\n"


def test_each_of_thousands_of_tabs_labels_its_own_panel(built):
    tabs = "".join(f'<a role="tab" aria-controls="p{n}">T{n}</a>' for n in reversed(range(3000)))
    panels = "".join(f'<p role="tabpanel" id="p{n}" hidden>P{n}</p>' for n in range(3000))
    text = built({"a.html": page(f'<div role="tablist">{tabs}</div>{panels}')}).markdown("a")
    assert text.startswith("**T0**\n\nP0\n\n**T1**\n\nP1\n\n")


def test_only_extracted_text_counts_against_the_limits(built, monkeypatch):
    monkeypatch.setattr("pagefront.publish.limits.MAX_SITE_BYTES", 1000)
    site = built(
        {"a.html": page(f"<script>{'x' * 5 * 2**20}</script>Small"), "a.md": "x" * 2000, "b.js": "x" * 2000},
        'source = "html"',
    )
    assert (site.markdown("a"), site.report.problems) == ("Small\n", [])
    site.publish({"b.html": page("Large " * 200)})
    assert "over the limit of 256 MiB" in site.pointer.obstacle.message
