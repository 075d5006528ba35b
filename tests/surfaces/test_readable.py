"""The HTML that a browser gets for a page that has no human site."""

import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from pagefront.render.safe_html import page_html, passage_html
from tests.support.site import LocalSite

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
HEADINGS = """# Tides

Intro.

## Größe | "x" <b>bold</b>

Walrus.

## GET /ports/{id} {#ports}

Narwhal. <a name="old"></a>

Underlined
----------

Orca.

- ### In a list

  Seal.

> ### In a quote
>
> Otter.

## Again

## Again

Puffin.
"""


def shown(site, target):
    reply = site.get(target, accept=BROWSER)
    assert (reply.status, reply.headers["content-type"]) == (200, "text/html; charset=utf-8")
    return LexborHTMLParser(reply.text)


def texts(html, selector):
    return [node.text().strip() for node in LexborHTMLParser(html).css(selector)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"tides.md": HEADINGS, "aside.md": "---\ntitle: A <b>\nunlisted: true\n---\nText."}
    return LocalSite(tmp_path_factory.mktemp("site"), files)


def test_each_section_has_the_anchor_that_results_cite(site):
    page = shown(site, "/tides.md")
    headings = {node.id: node.parent.text().strip() for node in page.css(":is(h1, h2, h3) > [id]")}
    assert list(headings.values()) == [
        *("Tides", 'Größe | "x" bold', "GET /ports/{id}", "GET /ports/{id}"),
        *("Underlined", "In a list", "In a quote", "Again", "Again"),
    ]
    assert headings["old"] == headings["ports"]
    for word in ("walrus", "narwhal", "orca", "otter", "puffin"):
        [hit] = site.search(word)
        assert headings[unquote(hit["url"].partition("#")[2])] == hit["heading"]
    assert {link.attrs["href"][1:] for link in page.css(".contents a")} == headings.keys() - {"tides", "old"}


@pytest.mark.parametrize(
    "accept", ["", "*/*", "text/markdown, text/html", "application/json, text/plain, */*"]
)
def test_an_agent_gets_markdown_at_the_same_address(site, accept):
    reply, browsers = site.get("/tides.md", accept=accept), site.get("/tides.md", accept=BROWSER)
    assert reply.text.endswith(HEADINGS)
    assert reply.headers["vary"].startswith("Accept") and browsers.headers["vary"].startswith("Accept")
    assert site.get("/tides.md", accept=accept, if_none_match=browsers.headers["etag"]).status == 200


def test_a_page_gets_its_title_and_an_unlisted_one_is_kept_from_search_engines(site):
    page = shown(site, "/aside")
    assert [heading.text() for heading in page.css("h1, title")] == ["A <b>", "A <b>"]
    assert page.css('meta[name="robots"]') and not shown(site, "/tides").css('meta[name="robots"]')


@pytest.mark.parametrize("path", ["/gone", "/gone.md", "/mcp?skill=gone", "/mcp?list=pages&language=xx"])
def test_a_browser_gets_a_page_for_a_missing_address(site, path):
    reply = site.get(path, accept=BROWSER)
    assert (reply.status, texts(reply.text, "h1")) == (404, ["Page not found"])


@pytest.mark.parametrize("accept", ["", "*/*", "text/markdown", "application/json"])
def test_an_agent_gets_one_line_for_a_missing_address(site, accept):
    reply = site.get("/gone", accept=accept)
    assert (reply.status, reply.text) == (404, "Not found. /llms.txt lists the pages.\n")
    assert reply.headers["vary"].startswith("Accept")


def test_what_the_owners_proxy_negotiated_is_markdown_whatever_accept_says(site):
    assert site.get("/_mcp/page/tides/.md", accept=BROWSER).text.endswith(HEADINGS)


def test_on_a_site_with_a_url_only_generated_pages_are_readable(build):
    site = build(
        {
            "site.toml": 'url = "https://example.com"\nopenapi = ["api.yaml"]\n'
            '[[urls]]\nmatch = "**"\npattern = "/{path}.md"',
            "a.md": "Text.",
            "api.yaml": "openapi: 3.1.0\npaths: {/x: {get: {operationId: x, summary: Read x}}}",
        }
    )
    assert site.get("/a.md", accept=BROWSER).headers["content-type"].startswith("text/markdown")
    assert site.get("/a", accept=BROWSER).headers["location"] == "https://example.com/a.md"
    assert shown(site, "/api/x.md").css_first("h1").text() == "Read x"


@pytest.mark.parametrize("paragraphs", [2000, 6000])  # Too many lines, and too many bytes.
def test_a_long_page_which_the_build_renders_has_what_a_short_one_has(build, paragraphs):
    filler = "\n\nSome words." * paragraphs
    site = build({"short.md": HEADINGS, "long.md": HEADINGS + filler})
    short, long = (shown(site, f"/{name}.md").css_first("article").html for name in ("short", "long"))
    assert long.count("<p>Some words.</p>") == paragraphs
    assert long.replace("<p>Some words.</p>\n", "").replace("long.md", "short.md") == short


@pytest.mark.parametrize("bulk", ["<div>" * 600, "Some words.\n\n" * 90_000], ids=["deep", "large"])
def test_a_page_that_is_too_much_to_render_is_plain_text(build, bulk):
    reply = build({"a.md": bulk + "Text."}).get("/a.md", accept=BROWSER)
    assert (reply.headers["content-type"], reply.text[-6:]) == ("text/plain; charset=utf-8", "Text.\n")


def test_a_release_of_format_1_shows_a_browser_its_pages_and_results(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "formats/1/releases", tmp_path / "store")
    site = LocalSite(tmp_path, None)
    assert "full moon" in shown(site, "/mcp?q=moon").css_first(".result").text()
    reply = site.get("/tides", accept=BROWSER, host="example.org")  # The host of its URL, so no redirect.
    assert (reply.headers["content-type"], "full moon" in reply.text) == ("text/plain; charset=utf-8", True)


@pytest.mark.parametrize(
    ("markdown", "labels"),
    [
        (":::tip\nRun `it`.\n\n```\n:::\n```\n:::", ["Tip"]),
        (
            "::::note[Take *care*]\n::: warning Really\nRun `it`.\n```\n:::\n```\n:::\n::::",
            ["Take care", "Really"],
        ),
        ('!!! note "Take care"\n    Run `it`.\n\n    ```\n    :::\n    ```', ["Take care"]),
        ('=== "npm"\n\n    Run `it`.\n\n=== "pnpm"\n\n    ```\n    :::\n    ```', ["npm", "pnpm"]),
        (
            '<Tabs>\n<Tab label="npm">\nRun `it`.\n   </Tab>\n'
            '      <Tab label="pnpm">\n```\n:::\n```\n</Tab>\n</Tabs>',
            ["npm", "pnpm"],
        ),
        ("> [!WARNING]\n> Run `it`.\n> ```\n> :::\n> ```", ["Warning"]),
        (
            '<Tabs>\n  <TabItem value="a" label="npm">\n    Run `it`.\n  </TabItem>\n'
            '  <TabItem value="pnpm">\n\n    ```\n    :::\n    ```\n  </TabItem>\n</Tabs>',
            ["npm", "pnpm"],
        ),
    ],
)
def test_a_callout_or_tab_shows_its_label_and_its_content_as_markdown(markdown, labels):
    html = passage_html(f"{markdown}\n\nAfter.")
    assert (texts(html, ".label"), texts(html, "code")) == (labels, ["it", ":::"])
    assert texts(html, "body > p")[-1] == "After."
    assert sorted(texts(html, "body")[0].split()) == sorted(f"{' '.join(labels)} Run it. ::: After.".split())


@pytest.mark.parametrize(
    "text", ["Give a Vec<T> or <your-name> here.", "Add a <script> tag, then go on.", "::: package.module"]
)
def test_prose_that_looks_like_markup_is_kept(text):
    assert texts(passage_html(text), "p") == [text]


def test_an_image_is_a_link_so_that_no_other_host_is_called():
    [link] = LexborHTMLParser(passage_html("![A chart](https://example.com/a.png)")).css("a, img")
    assert (link.tag, link.text(), link.attrs["href"]) == ("a", "[A chart]", "https://example.com/a.png")


PIECES = st.sampled_from(
    [
        *(
            "<script>",
            "</script>",
            "<svg onload=x>",
            "</svg>",
            "<img src=x onerror=x>",
            "<style>",
            "</style>",
        ),
        *("<img src='\" onclick=\"x' alt='<i'>", "[a](javascript:x)", '<a href="javascript:x">', "<iframe>"),
        *("</iframe>", '<form action="x">', "</form>", '<p style="x" onclick="x">', "<base href=x>", "<!--"),
        *(':::x[" onclick="x]', '<Tab label="<script>">', "`", "```", '"', "<", ">", "\n", "\n\n", "# ", "x"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=12).map("".join))
def test_no_content_runs_loads_or_submits_anything(markdown):
    for node in LexborHTMLParser(page_html("Title", markdown.encode(), [])).css("body *"):
        assert node.tag in {"h1", "p", "a", "b", "aside", "pre", "code", "blockquote", "dl", "dt", "dd"}
        assert node.attributes.keys() <= {"href", "class"}
        assert not (node.attrs.get("href") or "").startswith("javascript")
