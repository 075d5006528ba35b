import os
import unicodedata

import pytest

UNPUBLISHED = {
    "a.md": "---\ndraft: true\n---\nsecret",
    "b.md": '---\ndraft: "true"\n---\nsecret',
    "c.md": "---\nDraft: yes\n---\nsecret",
    "d.md": "+++\ndraft = true\n+++\nsecret",
    "e.md": "---\npublished: false\n---\nsecret",
    "k.md": "<!-- A licence. -->\n---\ndraft: true\n---\nsecret",
    "_drafts/f.md": "secret",
    "_partial.md": "secret",
    "docs/_includes/g.md": "secret",
    ".hidden.md": "secret",
    "empty.md": "---\ntitle: secret\n---\n<!-- nothing -->\n",
}


def test_what_is_not_published_is_listed_as_skipped_and_stored_nowhere(build):
    published = {
        "_index.md": "Home",
        "_posts/p.md": "Post",
        "h.md": "---\ndraft: false\n---\nOut",
        "N.MD": "Loud",
    }
    site = build({**UNPUBLISHED, **published, "node_modules/x/i.md": "secret", ".git/j.md": "secret"})
    assert set(site.articles()) == {"_index", "_posts/p", "h", "N"}
    assert set(site.report.skipped) == {*UNPUBLISHED, "node_modules/", ".git/"}
    assert not any(b"secret" in site.store.get(entry.key)[0] for entry in site.store.list())


def test_a_page_with_only_a_description_is_published(build):
    site = build({"a.md": "---\ndescription: All about walruses.\n---\n"})
    assert site.search("walrus")[0]["text"] == "All about walruses."


def test_two_files_with_one_id_are_an_error_that_names_both(build):
    site = build({"a.md": "One", "a.mdx": "Two", "b.md": "Three"})
    assert "a.md and a.mdx" in site.problem.message
    assert list(site.articles()) == ["b"]


@pytest.mark.parametrize(
    ("files", "path", "cause"),
    [
        ({"a/_index.md": "+++\ndraft = true\n+++\nA", "a/b.md": "B"}, "a/_index.md", "other pages in a/"),
        ({"a.md": "A", "a/index.md": "B"}, "a/index.md", "both cited as https://example.com/a/"),
        ({"skills/a/skill.md": "A"}, "skills/a/skill.md", "rename it SKILL.md"),
    ],
)
def test_a_likely_slip_is_a_warning(build, files, path, cause):
    site = build({"site.toml": 'url = "https://example.com"', **files})
    assert (site.problem.path, site.problem.severity) == (path, "warning")
    assert cause in site.problem.message


def test_a_decomposed_file_name_gives_the_composed_id(build):
    assert list(build({unicodedata.normalize("NFD", "café.md"): "Text"}).articles()) == ["café"]


@pytest.mark.parametrize("name", ["line\nbreak.md", "back\\slash.md", os.fsdecode(b"caf\xe9.md")])
def test_a_name_that_cannot_be_served_is_an_error(build, name):
    site = build({name: "Text", "good.md": "Text"})
    assert (site.problem.path, site.problem.severity) == (name, "error")
    assert list(site.articles()) == ["good"]


def test_a_symbolic_link_is_skipped_and_reported(build, tmp_path):
    (tmp_path / "outside.md").write_text("secret")
    site = build({"a.md": "Text"})
    (site.folder / "link.md").symlink_to(tmp_path / "outside.md")
    (site.folder / "folder").symlink_to(tmp_path)
    site.publish({})
    assert list(site.articles()) == ["a"]
    assert (
        {problem.path for problem in site.report.problems}
        == set(site.report.skipped)
        == {"link.md", "folder"}
    )


@pytest.mark.parametrize(
    ("setting", "published"),
    [
        ('exclude = ["private"]', {"README", "docs/README", "docs/a"}),
        ('exclude = ["Private", "readme.md"]', {"docs/a"}),
        ('exclude = ["./private/"]', {"README", "docs/README", "docs/a", "docs/private/c"}),
        ('exclude = "README.md"', {"docs/a", "private/b", "docs/private/c"}),
        ("exclude = ['docs\\**']", {"README", "private/b"}),
        ('include = ["docs/**"]\nexclude = ["**/private/*"]', {"docs/README", "docs/a"}),
        ('include = ["{docs,private}/*.md"]', {"docs/README", "docs/a", "private/b"}),
    ],
)
def test_include_and_exclude_choose_the_pages(build, setting, published):
    ids = {"README", "docs/README", "docs/a", "private/b", "docs/private/c"}
    site = build({"site.toml": setting, **{f"{id}.md": "Text" for id in ids}})
    assert set(site.articles()) == published
    assert set(site.report.skipped) == {f"{id}.md" for id in ids - published}


@pytest.mark.parametrize(
    ("text", "line", "named"),
    [
        ('title = "x"\nexlude = ["a"]', 2, "'exlude'. Did you mean 'exclude'?"),
        ('Title = "x"', 1, "Did you mean 'title'?"),
        ('[site]\ntitle = "x"', 1, "'site'"),
        ('[[urls]]\nmatch = "a"\npatern = "/"', 3, "'patern'"),
        ('[[urls]]\nmatch = "a"\npattern = "/"\nexclude = ["b"]', 4, "Move it up"),
        ('[[urls]]\nmatch = "a"\npattern = "/"\n[[urls]]\nmatch = "b"\npattern = "/{titel}"', 6, "{titel}"),
        ('[urls]\nmatch = "a"', 1, "two brackets"),
        ('exclude = ["*", "!docs"]', 1, "cannot be negated"),
        ('tools = ["serach"]', 1, "'serach'"),
        ('url = "example.com"', 1, "https://"),
        ('language = "German"', 1, "'German'"),
        ('anchors = "hugo"', 1, "github, zola"),
        ("\ntitle = “x”", 2, "not valid TOML"),
        ('title =\xa0"x"', 1, "\\xa0"),
        ('title = "é"'.encode("cp1252"), 1, "Not UTF-8"),
    ],
)
def test_a_bad_site_file_is_named_and_freezes_the_site(build, text, line, named):
    site = build({"a.md": "Text"})
    site.publish({"site.toml": text, "b.md": "New"})
    assert (site.pointer.obstacle.path, site.pointer.obstacle.line) == ("site.toml", line)
    assert named in site.pointer.obstacle.message
    assert list(site.articles()) == ["a"]


def test_the_site_file_gives_the_server_its_identity_and_tools(build):
    text = (
        '\ufeffname = "bees"\r\ntitle = "Bee Book"\r\ndescription = "On bees."\r\ninstructions = "Buzz."\r\n'
    )
    site = build({"site.toml": text + 'tools = ["fetch", "search"]'})
    discovered = site.result("server/discover")
    assert discovered["instructions"] == "Buzz."
    assert discovered["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "bees"
    search, fetch = site.result("tools/list")["tools"]
    assert (search["name"], fetch["name"]) == ("search", "fetch")
    assert "Bee Book: On bees." in search["description"]
    assert "get_article" not in search["description"]
