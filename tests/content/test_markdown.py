import re

import pytest

from tests.support.site import BASE, skill

SITE = {"site.toml": 'url = "https://example.com/docs"'}
DOCS = "https://example.com/docs"


def anchors(site, id):
    return re.findall(r'"([^"]*)"', site.refusal("get_article", id=id, section="no such section"))


def test_sections_have_the_sites_own_anchors_or_else_githubs(build):
    text = (
        "## Usage\n\n```sh\n# not a heading\n```\n\n    # nor this\n\n## Usage\n\nSetext\n------\n\n"
        '## A {#own}\n\n## B { #spaced }\n\n## C<a name="Named"></a>\n\n<a id="above"></a>\n## D\n\n'
        "## What's `new` in 1.2 & après?\n\n<pre>\n# nor this\n</pre>\n\n## E {/* #mdx-id */}\n\n## हिन्दी"
    )
    expected = ["usage", "usage-1", "setext", "own", "spaced", "Named", "above", "whats-new-in-12--après"]
    assert anchors(build({"a.md": text}), "a") == [*expected, "mdx-id", "हिन्दी"]


def test_zola_anchors_follow_zolas_rules(build):
    site = build(
        {"site.toml": 'anchors = "zola"', "a.md": "## What's in 1.33.0 stable\n\n## Über_`fn` — große"}
    )
    assert anchors(site, "a") == ["what-s-in-1-33-0-stable", "uber-fn-grosse"]


def test_a_fence_inside_a_component_hides_its_comments(build):
    text = '<Tabs>\n    <Tab label="a">\n    ```sh\n    # comment\n    ```\n    </Tab>\n</Tabs>\n## Real\n'
    assert anchors(build({"a.mdx": text}), "a") == ["real"]


@pytest.mark.parametrize("name", ["a.md", "a.mdx"])
def test_statements_and_comments_are_dropped_outside_code(build, name):
    hidden = [
        "import A from 'a';\nimport {\n  B,\n  C,\n} from \"b\"\nimport * as D from 'd'\nimport './e.css'",
        "export const meta = {\n  a: '}',\n\n  b: 2,\n};",
        "export default function Layout() {\n  return 1;\n}",
        "<!-- one\n\n## Hidden heading\n\n```\ntwo\n-->",
        "{/* three */}",
    ]
    kept = [
        "import your data first, then\nexport it again.",
        "export PATH=/usr/bin",
        'import "this" is how it starts.',
        "<Note>Inner text.</Note>",
        "Write `<!-- x -->` for a comment.",
        "```js\nimport A from 'a';\n<!-- kept -->\n```",
        '{{< figure src="a.png" >}} {% include note.html %}',
    ]
    markdown = build({name: "\n\n".join([*hidden[:3], *kept, *hidden[3:], "End<!-- four -->."])}).markdown(
        "a"
    )
    assert re.sub(r"\n{3,}", "\n\n", markdown) == "\n\n".join([*kept, "End.\n"])


def test_an_imported_partial_is_put_in_place_and_follows_edits(build):
    page = "import Mode from './settings/_mode.mdx'\n\n## Settings\n\n<Mode />\n\nUse `<Mode />`."
    partial = "---\ntitle: x\n---\n### catalogMode\n\nStrict, [see](../other.md)."
    site = build({**SITE, "d/a.md": page, "d/settings/_mode.mdx": partial, "d/other.md": "Other"})
    assert site.markdown("d/a") == (
        f"## Settings\n\n### catalogMode\n\nStrict, [see]({DOCS}/d/other/).\n\nUse `<Mode />`.\n"
    )
    assert site.search("catalogMode")[0]["url"] == f"{DOCS}/d/a/#catalogmode"
    site.publish({"d/settings/_mode.mdx": "Loose."})
    assert "Loose." in site.markdown("d/a")


def test_a_partial_takes_the_indentation_of_its_tag(build):
    page = "import P from './_p.mdx'\n\n1. Run:\n\n   <P />\n\n## After"
    site = build({"a.mdx": page, "_p.mdx": "```sh\n# comment\n```"})
    assert site.markdown("a") == "1. Run:\n\n   ```sh\n   # comment\n   ```\n\n## After\n"
    assert anchors(site, "a") == ["after"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"_p.mdx": "---\ndraft: true\n---\nsecret"},
        {"_p.mdx": "secret", "site.toml": 'exclude = ["_p.mdx"]'},
        {"_p.mdx": "import P from './_p.mdx'\n\n<P />"},
    ],
    ids=["missing", "a draft", "excluded", "a loop"],
)
def test_a_partial_that_cannot_be_used_is_a_warning(build, files):
    site = build({"a.mdx": "Text.\n\nimport P from './_p.mdx'\n\n<P />", **files})
    assert site.problem[:3] == ("a.mdx", 3, "warning")
    assert site.markdown("a").split() == ["Text.", "<P", "/>"]


@pytest.mark.parametrize(
    ("typed", "absolute"),
    [
        ("[x](b.md)", f"[x]({DOCS}/moved/)"),
        ('[x](./b.md#part "Title")', f'[x]({DOCS}/moved/#part "Title")'),
        ("[x](<../c d.md>)", f"[x]({DOCS}/c%20d/)"),
        ("[x](../c%20d.md)", f"[x]({DOCS}/c%20d/)"),
        ("[x](/guide/b.md)", f"[x]({DOCS}/moved/)"),
        ("[x](@/guide/b.md)", f"[x]({DOCS}/moved/)"),
        ("[x](../b/)", f"[x]({DOCS}/guide/b/)"),
        ("[x](#top)", f"[x]({DOCS}/guide/a/#top)"),
        ("[![x](i.png)](/about)", f"[![x]({DOCS}/guide/a/i.png)](https://example.com/about)"),
        ('<img src="i.png">', f'<img src="{DOCS}/guide/a/i.png">'),
        ("[x][Ref] [ref][] [ref]", f"[x]({DOCS}/moved/) [ref]({DOCS}/moved/) [ref]({DOCS}/moved/)"),
        ("[`a[0]`][web]", "[`a[0]`](https://example.net/a)"),
        ("[x](https://example.net/a_(b)) [y](mailto:a@example.net)", None),
        ("`[x](b.md)` ``a ` [ref]`` \\[ref] a[1][2] - [ ] [^1]", None),
        ("```\n[x](b.md)\n```", None),
        ("$$\nE[X](t) = 1\n$$", None),
        ('[x]({{< ref "b.md" >}}) [y]({{site.url}}/b)', None),
    ],
)
def test_links_become_absolute_in_pages_and_passages(build, typed, absolute):
    page = (
        f"Walrus\n\n{typed}\n\n# Notes\n\n{'Filler. ' * 200}\n\n[ref]: b.md\n[web]: https://example.net/a\n"
    )
    site = build({**SITE, "guide/a.md": page, "guide/b.md": "---\npermalink: /moved/\n---\nB", "c d.md": "C"})
    assert site.markdown("guide/a").startswith(f"Walrus\n\n{absolute or typed}\n\n# Notes")
    assert site.search("walrus")[0]["text"].startswith(f"Walrus\n\n{absolute or typed}")


@pytest.mark.parametrize("settings", [SITE, {}], ids=["with a human site", "without one"])
def test_get_article_opens_each_link_to_a_page(build, settings):
    links = "[1](b.md#part) [2](../b/#part) [3][ref]\n\n[ref]: ./b.md#part"
    site = build({**settings, "guide/a.md": links, "guide/b.md": "Top.\n\n## Part\n\nInside."})
    urls = re.findall(r"\]\((.*?)\)", site.markdown("guide/a"))
    assert set(urls) == {f"{DOCS}/guide/b/#part" if settings else f"{BASE}/guide/b.md#part"}
    assert site.markdown(urls[0]) == "## Part\n\nInside.\n"


def test_a_link_to_a_skills_file_leads_to_its_resource(build):
    files = {"skills/s/SKILL.md": skill("s"), "skills/s/a b.txt": "Inside"}
    site = build({**SITE, **files, "guide/a.md": "[1](../skills/s/SKILL.md) [2](/skills/s/a%20b.txt)"})
    assert site.markdown("guide/a") == "[1](skill://s/SKILL.md) [2](skill://s/a%20b.txt)\n"
    assert site.result("resources/read", uri="skill://s/a%20b.txt")["contents"][0]["text"] == "Inside"


def test_a_link_follows_its_target_when_only_the_target_changes(build):
    site = build({**SITE, "a.md": "[x](b.md)", "b.md": "B"})
    site.publish({"b.md": "---\nslug: renamed\n---\nB"})
    assert site.markdown("a") == f"[x]({DOCS}/renamed/)\n"


def test_an_escaped_underscore_in_a_heading_is_an_underscore(build):
    [hit] = build({"a.md": "# Errors\n\n## ERR\\_NO\\_TUSK\n\nWalrus."}).search("walrus")
    assert (hit["heading"], hit["section"]) == ("ERR_NO_TUSK", "err_no_tusk")
