import gzip
from html import escape, unescape
from urllib.parse import quote

import pytest
from llms_txt import parse_llms_file
from markdown_it import MarkdownIt

from tests.support.site import BASE, LocalSite, skill

BROWSER = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
HOSTILE = '<script>alert(1)</script> ](x) "quoted"'
FILES = {
    "site.toml": f'url = "https://www.example.com"\ntitle = "My Site"\ndescription = "{"Long. " * 30}"',
    "guide/a.md": "---\npermalink: /start/\n---\n" + "Text. " * 400,
    "hostile.md": f"---\ntitle: |\n  {HOSTILE}\n  second\n---\nText.",
    "skills/kit/SKILL.md": skill("kit"),
}
TYPES = {
    "/": "text/html; charset=utf-8",
    "/guide/a.md": "text/markdown; charset=utf-8",
    "/guide/a": "text/markdown; charset=utf-8",
    "/posts.json": "application/feed+json; charset=utf-8",
    "/llms.txt": "text/plain; charset=utf-8",
    "/llms-full.txt": "text/plain; charset=utf-8",
    "/.well-known/agent-skills/index.json": "application/json",
    "/.well-known/ai-catalog.json": "application/ai-catalog+json",
    "/mcp/server-card": "application/mcp-server-card+json",
    "/mcp/deprecation": "text/html; charset=utf-8",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return LocalSite(tmp_path_factory.mktemp("site"), FILES)


@pytest.mark.parametrize(("path", "content_type"), TYPES.items())
def test_each_document_has_its_type_and_answers_head_and_conditional_requests(site, path, content_type):
    reply = site.get(path)
    assert (reply.status, reply.headers["content-type"]) == (200, content_type)
    assert reply.headers["cache-control"] == "public, max-age=300"
    assert reply.headers["access-control-allow-origin"] == "*"
    assert reply.headers["x-content-type-options"] == "nosniff"
    head = site.request("HEAD", path)
    assert (head.body, head.headers) == (b"", {**reply.headers, "content-length": str(len(reply.body))})
    unchanged = site.get(path, if_none_match=f'"other", {reply.headers["etag"]}')
    assert (unchanged.status, unchanged.body, unchanged.headers["etag"]) == (304, b"", reply.headers["etag"])
    assert site.get(path, if_none_match='"other"').status == 200


def test_an_etag_changes_with_its_own_page_only(build):
    site = build({"a.md": "A", "b.md": "B"})
    before = {path: site.get(path).headers["etag"] for path in ("/a.md", "/b.md")}
    site.publish({"a.md": "A, edited"})
    assert [site.get(path, if_none_match=etag).status for path, etag in before.items()] == [200, 304]


def test_markdown_is_compressed(site):
    reply = site.get("/guide/a", accept_encoding="gzip")
    assert gzip.decompress(reply.body) == site.get("/guide/a").body
    assert reply.headers["vary"] == "Accept, Accept-Encoding"


def test_a_large_page_is_whole_after_compression(build):
    text = "\n\n".join(f"Größe {n}, 大小 {n * n:x}." for n in range(20_000))
    reply = build({"large.md": text}).get("/large.md", accept_encoding="gzip")
    assert text in gzip.decompress(reply.body).decode()
    assert len(reply.body) < len(text.encode()) / 2


@pytest.mark.parametrize(
    "path",
    [
        *("/nope", "/nope.md", "/a", "/site.toml", "/skills/kit/SKILL.md", "/current.json", "/mcp/nope"),
        *("/posts.json?page=2", "/posts.json?page=x", "/llms.txt?page=0", "/guide/../site.toml"),
        *("/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"),
        *("/.well-known/oauth-authorization-server", "/.well-known/agent-skills/nope/SKILL.md"),
    ],
)
def test_anything_else_is_not_found(site, path):
    reply = site.get(path)
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (404, "*")


@pytest.mark.parametrize("path", ["/guide/a", "/start/", "/start"])
@pytest.mark.parametrize(
    ("accept", "markdown"),
    [
        ("text/markdown", True),
        ("text/markdown, text/html", True),
        ("text/html;q=0.5, text/markdown; charset=utf-8", True),
        ("*/*", True),
        ("text/html, text/markdown;q=0.5", False),
        ("text/markdown;q=0, */*", False),
        ("text/html, */*", False),
        (BROWSER, False),
    ],
)
def test_an_agent_gets_markdown_and_a_browser_the_human_page(site, path, accept, markdown):
    reply = site.get(path, accept=accept)
    assert reply.headers["vary"].split(", ")[0] == "Accept"
    if markdown:
        assert reply.body == site.get("/guide/a.md").body
    else:
        assert (reply.status, reply.headers["location"]) == (302, "https://www.example.com/start/")


@pytest.mark.parametrize("settings", [f'url = "{BASE}"', f'url = "{BASE.replace("https", "http")}/"'])
def test_a_browser_is_never_sent_back_to_this_server(build, settings):
    reply = build({"site.toml": settings, "a.md": "Text"}).get("/a/", accept=BROWSER)
    assert (reply.status, reply.headers["content-type"]) == (200, "text/plain; charset=utf-8")


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_the_endpoint_shows_a_browser_the_landing_page_and_refuses_a_clients_get(site, path):
    reply = site.get(path, accept=BROWSER)
    assert (reply.status, reply.body) == (200, site.get("/").body)
    assert (reply.headers["cache-control"], reply.headers["vary"][:6]) == ("no-store", "Accept")
    for accept in ("", "*/*", "application/json, text/event-stream", "text/html, text/event-stream"):
        assert site.get(path, accept=accept).status == 405
    assert site.request("DELETE", path, {"accept": BROWSER}).status == 405


def test_no_parameter_changes_the_home_page_because_cloudfront_keeps_one_copy(site):
    assert site.get("/?q=text&list=pages", accept=BROWSER).body == site.get("/").body


@pytest.mark.parametrize("query", ["list=drafts", "list=prompts", "list=pages&page=2", "list=pages&page=x"])
def test_a_list_that_is_not_there_is_not_found(site, query):
    assert site.get(f"/mcp?{query}", accept=BROWSER).status == 404


@pytest.mark.parametrize("files", [None, {"site.toml": 'tools = ["get_article"]', "a.md": "Walrus"}])
def test_a_site_that_cannot_be_searched_shows_no_results(build, files):
    reply = build(files).get("/mcp?q=walrus", accept=BROWSER)
    assert reply.status == 200
    assert "<section hidden>" in reply.text and 'class="result"' not in reply.text


def test_a_mirror_points_to_llms_txt(site):
    reply = site.get("/guide/a.md")
    assert f"\nIndex: {BASE}/llms.txt\n\n" in reply.text[:200]
    assert f'<{BASE}/llms.txt>; rel="describedby"' in reply.headers["link"]


def test_the_reference_parser_reads_llms_txt_whatever_the_titles(build):
    titles = {"a (1)": "Arrays: a[0] and [b](c)", "b": "]", "c": "## Not a section"}
    files = {f"{id}.md": f"---\ntitle: '{title}'\n---\nSee x[1]." for id, title in titles.items()}
    parsed = parse_llms_file(build({"site.toml": 'title = "[Site]"', **files}).get("/llms.txt").text)
    assert (unescape(parsed.title), list(parsed.sections)) == ("[Site]", ["Pages", "Optional"])
    assert [(unescape(link.title), link.url) for link in parsed.sections.Pages] == [
        (title, f"{BASE}/{quote(id)}.md") for id, title in titles.items()
    ]
    assert parsed.sections.Optional[0].url == f"{BASE}/llms-full.txt"


def test_a_large_sites_links_are_under_its_folders_and_each_part_names_the_later_ones(build):
    ids = ["docs/about", *(f"docs/{name}/{n:03}" for name in ("Optional", "cli/add") for n in range(101))]
    site = build({f"{id}.md": "Text." for id in ids})
    first = parse_llms_file(site.get("/llms.txt").text).sections
    assert {name: len(links) for name, links in first.items()} == {
        "docs/Optional/": 101,
        "docs/": 1,
        "docs/cli/": 98,
        "More pages": 1,
        "Optional": 1,
    }
    [later] = first["More pages"]
    assert (later.title, later.desc) == ("Pages 201 to 203 of 203", "from docs/cli/add/098")
    last = parse_llms_file(site.get(later.url).text).sections
    assert (list(last), len(last.Pages)) == (["Pages", "Optional"], 3)


def test_the_card_says_what_the_server_does_and_has_its_extensions_cors_headers(site):
    reply = site.get("/mcp/server-card")
    info = site.result("server/discover")["_meta"]["io.modelcontextprotocol/serverInfo"]
    assert {name: reply.json[name] for name in ("name", "title", "version")} == info
    assert reply.headers["access-control-allow-methods"] == "GET"
    assert reply.headers["access-control-allow-headers"] == "Content-Type, If-None-Match"
    assert "etag" in reply.headers["access-control-expose-headers"]


@pytest.mark.parametrize(
    ("name", "on_card"), [("My Docs", "com.example/my-docs"), ("org.a/B_c", "org.a/B_c")]
)
def test_a_name_that_the_owner_sets_is_the_servers_as_typed(build, name, on_card):
    site = build({"a.md": "A", "site.toml": f'name = "{name}"\nurl = "https://www.example.com"'})
    assert site.result("server/discover")["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == name
    assert site.get("/mcp/server-card").json["name"] == on_card


def test_the_home_page_is_markdown_for_an_agent_that_asks(build):
    site = build({"index.md": "Home."})
    assert site.get("/", accept="text/markdown").text.endswith("Home.\n")
    assert site.get("/", accept=BROWSER).text.startswith("<!doctype html>")


def test_a_hostile_title_stays_text(site):
    title = f"{HOSTILE} second"
    assert site.articles()["hostile"]["title"] == title
    assert title in [item["title"] for item in site.get("/posts.json").json["items"]]
    html = MarkdownIt().render(site.get("/llms.txt").text)
    assert f'<a href="{BASE}/hostile.md">{escape(title)}</a>' in html


def test_the_catalog_leads_to_the_card_and_the_card_to_the_server(site):
    [entry] = site.get("/.well-known/ai-catalog.json").json["entries"]
    assert entry["identifier"] == "urn:air:example.com:mcp:my-site"
    card = site.get(entry["url"]).json
    assert (card["name"], len(card["description"])) == ("com.example/my-site", 100)
    versions = site.result("server/discover")["supportedVersions"]
    assert card["remotes"] == [
        {"type": "streamable-http", "url": f"{BASE}/mcp", "supportedProtocolVersions": versions}
    ]


@pytest.mark.parametrize("id", ["mcp", "mcp/server-card", "llms.txt"])
def test_a_page_that_a_route_would_hide_is_reported_and_keeps_its_mirror(build, id):
    site = build({f"{id}.md": "Mine.", "mcp-intro.md": "Not hidden."})
    assert (site.problem.path, site.problem.severity) == (f"{id}.md", "warning")
    assert site.get(f"/{id}.md").text.endswith("Mine.\n")


def test_a_built_pages_summary_is_no_heading_or_callout(build):
    text = '<h1>A</h1><h2>What is it?</h2><div class="admonition"><p>Take care.</p></div><p>A walk.</p>'
    site = build({"site.toml": 'source = "html"', "index.html": f"<title>A</title><main>{text}</main>"})
    assert "/index.md): A walk.\n" in site.get("/llms.txt").text


def test_a_summary_is_the_first_paragraph_of_prose(build):
    openings = [
        "Added in: v9.1",
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "-----",
        ":::warning\n\nThis is experimental.\n\n:::",
        "> [!NOTE]\n> This is experimental.",
        "> **Warning**\n>\n> This is experimental.",
        "**Important**  \nThis is experimental.",
        '!!! note "Take care"\n\n    This is experimental.\n\n    Very much so.',
        '<Aside type="tip">\n\nThis is experimental.\n\n</Aside>',
        '<div class="admonition warning">\n\nThis is experimental.\n\n</div>',
        '{{% alert title="Mind" %}}\nThis is experimental.\n{{% /alert %}}',
        '{% hint style="info" %}\nThis is experimental.\n{% endhint %}',
    ]
    files = {f"{n}.md": f"# A\n\n{text}\n\nDeletes the cache.\n\nMore." for n, text in enumerate(openings)}
    files["glued.md"] = "# A\n\nDeletes the cache.\n:::tip\nOr not.\n:::"
    links = parse_llms_file(build(files).get("/llms.txt").text).sections.Pages
    assert {link.url: link.desc for link in links} == {
        f"{BASE}/{name}": "Deletes the cache." for name in files
    }
