"""A built page's URL, anchors and details, and which files are pages at all."""

import unicodedata

import pytest

from tests.support.pages import page
from tests.support.site import BASE, skill

DECOMPOSED = unicodedata.normalize("NFD", "Café")


def canonical(url):
    return f"<link rel=canonical href={url}>"


def sitemap(*urls):
    entries = "".join(f"<url><loc> {url} </loc></url>" for url in urls)
    return f'\n<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


@pytest.mark.parametrize(
    ("section", "anchor"),
    [
        ('<h2 id="Odd.Id:1">Tides</h2>', "Odd.Id%3A1"),
        ('<h2><a name="in"></a>Tides</h2>', "in"),
        ('<h2><a id="in" href="#in" aria-hidden="true">#</a>Tides</h2>', "in"),
        ('<a id="before"></a>\n<h2>Tides</h2>', "before"),
        ('<p><a name="before"></a></p><h2>Tides</h2>', "before"),
        ('<section id="around"><span id="old"></span><h2>Tides</h2>', "around"),
        ('<div id="around"><div><h2>Tides</h2></div>', "around"),
        (
            '<dl><dt class="sig" id="sea.tides"><em>Tides</em><a class="headerlink">¶</a></dt><dd>',
            "sea.tides",
        ),
        (f'<h2 id="{DECOMPOSED}">Tides</h2>', "Cafe%CC%81"),
        ('<div><a id="table"/>Table</div>\n<h2><a id="own"/>Tides</h2>', "own"),
        ('<dl><a name="before"></a><dt>Tides</dt><dd>', "before"),
        ('<div id="far">Between<h2>Tides</h2>', ""),
        ('<h2 id="top">Tides</h2>', ""),
    ],
)
def test_a_section_is_cited_by_its_own_id_or_by_none(built, section, anchor):
    site = built({"a.html": page(f'<h1 id="top">Sea</h1><p>{"Salt. " * 90}</p>{section}<p>Moon pulls.</p>')})
    [hit] = site.search("moon")
    assert hit["url"] == "https://example.com/a.html" + (anchor and f"#{anchor}")
    for text in (
        site.markdown("a", section=hit["section"]),
        site.markdown(hit["url"], section=None if anchor else "Tides"),
    ):
        assert text.replace("`", "") == "## Tides\n\nMoon pulls.\n"


def test_any_id_in_a_section_opens_it_and_signatures_share_their_definition(built):
    site = built(
        {
            "a.html": page(
                '<h1>API</h1><dl><dt class="sig" id="f">f(*a)</dt><dt class="sig" id="g">g()</dt><dd>'
                '<p id="note">Both.</p><dl><dt class="sig" id="f.x">x</dt><dd>Inner.</dd></dl>'
                "</dd></dl><h2>End</h2>"
            )
        }
    )
    for name in ("f", "g", "note"):
        assert site.markdown(f"a#{name}") == "## `f(*a)`\n\n`g()`\n\nBoth.\n\n### `x`\n\nInner.\n\n"


@pytest.mark.parametrize(
    ("settings", "head", "extra", "url"),
    [
        ('url = "https://example.com/x"', "", {}, "https://example.com/x/my%20guide/"),
        ("", "", {}, f"{BASE}/my%20guide/index.md"),
        ("", canonical("https://a.example/x/my%20guide"), {}, "https://a.example/x/my%20guide"),
        ("", canonical("https://other.example/post"), {}, "https://other.example/post"),
        (
            "",
            '<meta property="og:url" content="https://a.example/my guide">',
            {},
            "https://a.example/my%20guide",
        ),
        (
            "",
            "",
            {"en/sitemap.xml": sitemap("https://a.example/x/my%20guide")},
            "https://a.example/x/my%20guide",
        ),
        ("", "", {"sitemap-0.xml": sitemap("https://a.example/x/")}, "https://a.example/x/my%20guide/"),
        ("", canonical("http://localhost:1313/my%20guide/"), {}, f"{BASE}/my%20guide/index.md"),
        ("", canonical("file:///tmp/my%20guide/"), {}, f"{BASE}/my%20guide/index.md"),
        (
            'url = "https://b.example"',
            canonical("http://localhost/my%20guide"),
            {},
            "https://b.example/my%20guide",
        ),
        (
            'url = "https://a.example"',
            canonical("https://a.example/x/my%20guide"),
            {},
            "https://a.example/x/my%20guide",
        ),
        ('url = "https://a.example"', canonical("https://a.example/"), {}, "https://a.example/my%20guide/"),
    ],
)
def test_a_page_is_cited_at_its_real_url(built, settings, head, extra, url):
    site = built({"my guide/index.html": page("Walrus", head=head), **extra}, settings)
    assert (site.search("walrus")[0]["url"], site.report.problems) == (url, [])
    assert site.markdown(url) == "Walrus\n"


def test_links_lead_where_a_browser_would_go(built):
    links = [
        "../b/index.html#x",
        "/docs/b",
        "../old/",
        "#here",
        "../a.pdf",
        "/shop",
        "//cdn.example/x",
        "javascript:go()",
    ]
    files = {
        "a/index.html": page("".join(f'<p><a href="{link}">go</a>' for link in links)),
        "b/index.html": page("B", head=canonical("https://example.com/docs/b")),
        "old/index.html": '<meta http-equiv="Refresh" content="0; URL=\'https://example.com/docs/b\'">',
    }
    site = built(files, "")
    paths = ["docs/b#x", "docs/b", "docs/b", "docs/a/#here", "docs/a.pdf", "shop"]
    expected = [*(f"[go](https://example.com/{path})" for path in paths), "[go](https://cdn.example/x)", "go"]
    assert site.markdown("a/index").split() == expected
    assert site.markdown("https://example.com/docs/old/") == "B\n"
    assert site.report.skipped == {"old/index.html": "a redirect"}


def test_markdown_opens_at_the_human_path_and_is_on_every_surface(built):
    site = built({"a/page.html": page("Walrus", "W"), "b/index.html": page("Seal", "S")})
    for path in ("/a/page.md", "/a/page.html.md", "/b.md", "/b/index.md", "/b/index.html.md"):
        assert site.get(path).text.endswith("Seal\n" if "/b" in path else "Walrus\n")
    assert "Welcome" in site.get("/index.html.md").text
    assert f"[W]({BASE}/a/page.md)" in site.get("/llms.txt").text
    assert "Seal" in site.get("/llms-full.txt").text
    assert site.get("/posts.json").json["items"][0]["url"] == "https://example.com/a/page.html"
    assert site.result("resources/read", uri="page:///b/index")["contents"][0]["text"].endswith("Seal\n")


def test_details_are_read_and_what_all_pages_share_is_the_sites(built):
    shared = '<meta name="description" content="Tide tables.">'
    post = '{"@type": "BlogPosting", "datePublished": "2026-03-02T23:00:00-05:00", "keywords": "x, y"}'
    data = f'{{"@graph": [{post}]}}'
    files = {
        "index.html": page("Hello", "Harbour", shared, "de"),
        "a.html": page(
            "A",
            "Ebb - and flow | Harbour",
            f'{shared}<script type="application/ld+json">{data}</script>',
            "de-DE",
        ),
        "b.html": page(
            '<p>By Ann, <time datetime="2026-03-01">1 March</time></p>', "B | Harbour", shared, "de"
        ),
        "c.html": page(
            "<h1>C<br>side</h1>",
            "C side — Hafen",
            '<meta property="og:description" content="Own."><meta property="article:tag" content="Sea">'
            '<meta property="article:published_time" content="2026-03-03T00:00:00Z">',
            "fr",
        ),
        "d.html": page(
            f'<p>{"We met. " * 20}<time datetime="1999-01-01">Then</time></p>', "D | Harbour", lang="de"
        ),
    }
    site = built(files)
    listed = {
        id: {key: value for key, value in entry.items() if key not in ("id", "url")}
        for id, entry in site.articles().items()
    }
    assert listed == {
        "a": {"title": "Ebb - and flow", "language": "de", "date": "2026-03-02", "tags": ["x", "y"]},
        "b": {"title": "B", "language": "de", "date": "2026-03-01"},
        "c": {
            "title": "C side",
            "language": "fr",
            "date": "2026-03-03",
            "tags": ["Sea"],
            "description": "Own.",
        },
        "d": {"title": "D", "language": "de"},
        "index": {"title": "Harbour", "language": "de"},
    }
    assert "Search Harbour: Tide tables." in site.result("tools/list")["tools"][0]["description"]


def test_files_with_nothing_of_their_own_are_skipped_with_the_reason(built):
    teasers = "".join(
        f'<article><h2><a href="/{name}/">{name}</a></h2><p>An excerpt of it.</p></article>' for name in "ab"
    )
    skipped = {
        "404.html": ("error page", page("Lost. " * 90)),
        "de/404.html": ("error page", page("Weg. " * 90)),
        "search/index.html": ("search page", page("<h1>Search</h1><input>")),
        "genindex-A.html": ("index of terms", page("A")),
        "_modules/sea.html": ("source listing", page("<pre>x</pre>")),
        "tags/sea/index.html": ("list of other", page('<h1>Sea</h1><ul><li><a href="/a/">A post</a></ul>')),
        "blog/page/2/index.html": ("list of other", page("More")),
        "blog/index.html": ("list of other", page(f"<h1>Blog</h1>{teasers}")),
        "cards.html": (
            "list of other",
            page("".join(f'<a href="/{n}/"><h3>Post {n}</h3><p>Its summary.</p></a>' for n in range(3))),
        ),
        "tags/moon/index.html": (
            "list of other",
            page(
                f'<h1>Moon</h1><h2><a href="https://a.example/p/">Post</a></h2><p>{"Its summary. " * 9}</p>',
                head='<link rel="alternate" href="https://a.example/tags/moon/index.xml">',
            ),
        ),
        "app.html": ("no text", '<noscript>Turn it on.</noscript><div id="root"></div>'),
    }
    kept = {
        "http/404.html": page("It means that nothing is there. " * 20),
        "guide/search.html": page("How search works. " * 20),
        "git/tags/index.html": page('A tag names a commit. See <a href="/">more</a>.'),
        "archives/12/index.html": page(
            '<h1>Blog</h1><article><h2><a href="/archives/12/">Post</a></h2>Its text.</article>'
        ),
        "changes.html": page(teasers.replace('href="/', 'href="https://forge.example/')),
        "book/page1.html": page("<p>It was a dark night."),
        "docs/search.html": page("<h1>Search</h1><p>Press the slash key."),
        "status.html": page(
            "All is well.", head='<meta http-equiv="refresh" content="300; url=status.html">'
        ),
        "_autosummary/sea.html": page("An API."),
    }
    others = {
        "guide/search.md": "A copy.",
        "logo.png": b"\xff",
        "skills/moor/SKILL.md": skill("moor"),
        "skills/moor/a.html": "x",
    }
    site = built({**{path: text for path, (_, text) in skipped.items()}, **kept, **others})
    assert site.report.skipped.keys() == skipped.keys()
    assert all(reason in site.report.skipped[path] for path, (reason, _) in skipped.items())
    assert set(site.articles()) == {"index", *(path.removesuffix(".html") for path in kept)}
    assert (site.report.skills, site.report.problems) == (["moor"], [])


def test_a_title_keeps_what_tells_it_from_anothers(built):
    systems = ("Linux", "Windows", "macOS")
    site = built(
        {f"{name}.html": page(f"<h1>Install</h1>{name}", f"Install - {name} | Acme") for name in systems}
    )
    assert [site.articles()[name]["title"] for name in systems] == [f"Install - {name}" for name in systems]


@pytest.mark.parametrize("pattern", ["{} (Tide 3.1)", "Tide 3.1: {}", "Tide 3.1"])
def test_titles_lose_the_sites_name_in_any_place(build, pattern):
    names = ["Home", "Ebb", "Flood (tide)"]
    files = dict(zip(["index", "a", "b"], names, strict=True))
    site = build(
        {f"{id}.html": page(f"<h1>{name}</h1>Text", pattern.format(name)) for id, name in files.items()}
    )
    assert {id: entry["title"] for id, entry in site.articles().items()} == files
    assert site.pointer.release.title == "Tide 3.1"


def test_materials_tags_are_the_pages(built):
    site = built({"a.html": page('<nav class="md-tags"><span class="md-tag">Sea</span></nav><p>Salt')})
    assert (site.articles()["a"]["tags"], site.markdown("a")) == (["Sea"], "Salt\n")


@pytest.mark.parametrize(("label", "url"), [("Shift_JIS", "https://a.example/x/"), ("Klingon", None)])
def test_a_sitemap_is_read_in_its_charset_or_the_cause_is_named(built, label, url):
    text = sitemap("https://a.example/x/").replace("?>", f' encoding="{label}"?><!-- 海 -->')
    site = built({"sitemap.xml": text.encode("shift_jis")}, "")
    assert site.report.pages["index"] == url if url else "unknown encoding: Klingon" in site.problem.message


def test_documents_that_are_not_html_are_counted_as_skipped(built):
    skipped = built({"a.pdf": b"%PDF", "b.ipynb": "{}", "c.css": ""}).report.skipped
    assert skipped == dict.fromkeys(["a.pdf", "b.ipynb"], "not HTML; only a built site's HTML is read")


def test_the_same_text_twice_is_one_hit(built):
    text = '<h1>Walrus</h1><p>It has <a href="tusks.html">tusks</a>.</p>'
    site = built(
        {"index.html": page(text), "guide/intro.html": page(text), "de/copy.html": page(text, lang="de")}
    )
    assert len(site.articles()) == 3
    assert site.found("walrus tusks") in (["index"], ["guide/intro"])


def test_a_noindex_page_is_unlisted(built):
    site = built({"a.html": page("Walrus", head='<meta name="ROBOTS" content="noindex,follow">')})
    assert (site.found("walrus"), site.markdown("a")) == ([], "Walrus\n")


@pytest.mark.parametrize(
    ("files", "source", "warns"),
    [
        ({"index.html": page("x"), "a.html": page("x"), "b.html": page("x"), "c.md": "x"}, "html", False),
        ({"index.html": page("x"), "a.html": page("x"), "c.md": "x"}, "markdown", True),
        ({"index.html": page("x"), "c.md": "x", "site.toml": 'source = "markdown"'}, "markdown", False),
        ({"index.html": "---\nlayout: home\n---\n<p>x", "c.md": "x"}, "markdown", False),
        ({"a.html": page("x"), "b.html": page("x"), "c.md": "x"}, "markdown", True),
        ({"crate/a.html": page("x"), "crate/b.html": page("x"), "fonts/A-LICENSE.md": "x"}, "html", False),
        ({"index.html": page("x"), "c/index.html": page("x"), "index.md": "x", "c.md": "x"}, "html", False),
        ({**{f"site/{name}.html": page("x") for name in "abc"}, "c.md": "x"}, "markdown", True),
        ({"a.html": page("x"), "c.md": "x", "site.toml": 'source = "HTML"'}, "html", False),
    ],
)
def test_the_source_is_found_and_a_doubt_is_a_warning(build, files, source, warns):
    report = build(files).report
    assert (report.source, "c" in report.pages) == (source, source == "markdown")
    assert any("looks built" in problem.message for problem in report.problems) == warns
