"""What shows only beside a markdown site's other files: includes, links, languages and globs."""

import json

import pytest
from click.testing import CliRunner
from skills_ref import validate

from pagefront_cli.main import main
from tests.support.pages import page
from tests.support.site import BASE, skill, write_files

SITE = {"site.toml": 'url = "https://example.com"'}
INCLUDES = [
    '--8<-- "snippets/a.md"',
    '```py\n--8<-- "a.py"\n```',
    "<!--@include: ./parts/a.md-->",
    "<<< @/snippets/a.js",
    "```rust\n{{#include a.rs}}\n```",
    "::: package.module",
    "{% include note.html %}",
    '{{< readfile "a.md" >}}',
    "![[Another note]]",
    "import text from './a.js?raw'\n\n<Code code={text} />",
    "import text from '!!raw-loader!./a.js'\n\n<Code>{text}</Code>",
    "import P from './_p.mdx'\n\n<P name=\"x\" />",
]


def warnings(site):
    return [problem.message for problem in site.report.problems if problem.severity == "warning"]


def test_includes_that_are_not_run_stay_visible_and_one_warning_counts_them(build):
    files = {f"{number}.md": f"Text.\n\n{text}\n" for number, text in enumerate(INCLUDES)}
    site = build({**files, "_p.mdx": "Hello, {props.name}."})
    assert {path: site.markdown(path.removesuffix(".md")) for path in files} == files
    assert sorted(path for path, _ in site.report.includes) == sorted(files)
    assert site.problem.message.startswith(f"{len(files)} includes in {len(files)} pages")
    assert "built site" in site.problem.message


def test_what_only_looks_like_an_include_is_not_counted(build):
    texts = ["::: tip\nA.\n:::", "`{{#include a}}`", "```sh\ncat\n<<< a\n```", "A.<!-- {% include a %} -->"]
    assert build({f"{number}.md": text for number, text in enumerate(texts)}).report.problems == []


def test_sources_in_other_formats_are_counted_as_skipped(build):
    names = {"a.rst", "b.qmd", "c.adoc", "d.ipynb", "e.html"}
    site = build({**dict.fromkeys(names, "Text"), "f.md": "F", "g.png": b""})
    assert (set(site.report.skipped), list(site.report.pages)) == (names, ["f"])


@pytest.mark.parametrize(
    ("page", "link", "file", "address"),
    [
        ("guide/a.md", "i.png", "guide/i.png", "/guide/i.png"),
        ("guide/a.md", "../files/a%20b.pdf#page=2", "files/a b.pdf", "/files/a%20b.pdf#page=2"),
        ("post/index.md", "img/i.png", "post/img/i.png", "/renamed/img/i.png"),
        ("docs/a.md", "./i.png?raw=1", "docs/i.png", "/manual/i.png?raw=1"),
    ],
)
def test_a_link_to_a_file_in_the_folder_leads_to_where_the_human_site_has_it(
    build, page, link, file, address
):
    rule = '\n[[urls]]\nmatch = "docs/**"\npattern = "/manual/{path}/"'
    site = build(
        {"site.toml": SITE["site.toml"] + rule, page: f"---\nslug: renamed\n---\n![x]({link})", file: b""}
    )
    assert site.markdown(page.removesuffix(".md")) == f"![x](https://example.com{address})\n"


def test_with_no_human_site_links_that_lead_to_no_page_are_counted(build):
    live = "[1](b.md) [2](../b/) [3](/old/) [4](#top) [5](/llms.txt) [6](https://example.net/x)"
    files = {"a.md": f"{live} [7](/docs/gone) [8](gone.md)", "b.md": "---\naliases: [/old/]\n---\nB"}
    site = build(files)
    assert site.report.to_json()["deadLinks"] == [
        {"path": "a.md", "link": "/docs/gone"},
        {"path": "a.md", "link": "gone.md"},
    ]
    assert site.problem.message.startswith("2 of 7 relative links")
    assert build({**files, **SITE}).report.problems == []


@pytest.mark.parametrize(
    ("page", "others", "target"),
    [
        ("blog/a", ["docs/cli/patch"], "docs/cli/patch.md"),
        ("blog/a", ["docs/cli/patch", "versioned_docs/version-1/cli/patch"], "docs/cli/patch.md"),
        ("v1/a", ["docs/cli/patch", "v1/cli/patch"], "v1/cli/patch.md"),
        ("ko/a", ["de/cli/patch", "en/cli/patch"], "en/cli/patch.md"),
        ("blog/a", ["docs/cli/patch", "guides/cli/patch"], "cli/patch"),
        ("blog/a", ["docs/mycli/patch", "docs/patch"], "cli/patch"),
    ],
)
def test_with_no_human_site_a_link_that_lacks_a_folder_leads_to_the_one_page_that_fits(
    build, page, others, target
):
    site = build({f"{page}.md": "[x](/cli/patch#y)", **{f"{other}.md": "Text" for other in others}})
    assert site.markdown(page) == f"[x]({BASE}/{target}#y)\n"


@pytest.mark.parametrize("front", ["unlisted: true", "aliases: [/patch/]"])
def test_a_links_page_is_not_guessed_if_it_is_unlisted_or_the_link_is_an_alias(build, front):
    site = build({"a.md": "[x](/patch)", "docs/patch.md": f"---\n{front}\n---\nText"})
    assert site.markdown("a") == f"[x]({BASE}/patch)\n"


def test_folders_named_like_languages_are_separate_pages_once_they_give_a_lang(build):
    site = build(dict.fromkeys(("hr/policy.md", "it/policy.md"), "---\nlang: en\n---\nWalrus rules."))
    assert sorted(site.found("walrus")) == ["hr/policy", "it/policy"]
    assert ({page["language"] for page in site.articles().values()}, warnings(site)) == ({"en"}, [])


def test_a_language_that_nothing_is_translated_into_is_a_warning(build):
    site = build({"co.uk.md": "Domains.", "a.md": "A"})
    assert (site.problem.path, "Set lang" in site.problem.message) == ("co.uk.md", True)
    site.publish({"a.uk.md": "Так."})
    assert warnings(site) == []


def test_a_glob_that_matches_nothing_is_a_warning_that_names_it(build):
    settings = 'exclude = ["privat", "node_modules", "*.png"]\ninclude = ["docs/**", "bolg/**"]'
    site = build({"site.toml": settings, "docs/a.md": "A", "node_modules/b.md": "B", "c.png": b""})
    assert [message.partition(" matches no file")[0] for message in warnings(site)] == [
        "'bolg/**' in include",
        "'privat' in exclude",
    ]


@pytest.mark.parametrize(
    "settings", ['exclude = ["{}"]', 'include = "{}"', '[[urls]]\nmatch = "{}"\npattern = "/"']
)
def test_braces_that_expand_to_thousands_are_an_error(build, settings):
    site = build({"site.toml": settings.format("v{1..99999999}/**"), "a.md": "A"})
    assert "expand past" in site.pointer.obstacle.message


def test_check_counts_like_warnings_together_and_its_json_has_them_all(tmp_path):
    files = {f"{number}.md": f"---\ndate: 24-03-{number:02}\n---\nA" for number in range(1, 11)}
    write_files(tmp_path, {**files, **SITE, "z.md": "---\nlang: German\n---\nZ"})
    shown = CliRunner().invoke(main, ["check", str(tmp_path)]).stdout
    assert (shown.count("is ambiguous"), shown.count("no language code")) == (3, 1)
    assert "7 more like these, 10 in all" in shown
    assert (
        len(json.loads(CliRunner().invoke(main, ["check", str(tmp_path), "--json"]).stdout)["problems"]) == 11
    )


SKILLS = {
    "plain": skill("plain", "license: MIT\nmetadata:\n  author: a\n"),
    "extra": skill("extra", "version: 1\n"),
    "flow": skill("flow", "allowed-tools: [Read]\n"),
    "marked": "\ufeff" + skill("marked"),
    "anchor": skill("anchor", "license: &a MIT\n"),
    "dashes": skill("dashes", 'license: "a --- b"\n'),
    "tab": skill("tab", "license:\tMIT\n"),
}


def test_a_skill_that_the_reference_validator_refuses_is_a_warning(build):
    site = build({f"{name}/SKILL.md": text for name, text in SKILLS.items()})
    refused = {f"{name}/SKILL.md" for name in SKILLS if validate(site.folder / name)}
    assert {problem.path for problem in site.report.problems} == refused
    assert (len(refused), len(site.report.skills)) == (len(SKILLS) - 1, len(SKILLS))


def test_long_headings_over_many_subheadings_make_an_index_in_proportion_to_the_page(build):
    def index_size(words):
        above = (f"{'#' * level} {' '.join(f'{level}x{n}' for n in range(words))}\n" for level in range(1, 6))
        return sum(build({"a.md": "".join(above) + "###### Small\n" * 2000}).pointer.release.index_sizes)

    assert index_size(60) < 1.2 * index_size(6)


def test_a_definition_that_never_ends_is_not_followed_line_by_line(build):
    typed = "[a]\n\n[a]: https://example.net 'x\n" + "x\n" * 1000 + "'\n"
    assert build({"a.md": typed}).markdown("a") == typed


def test_one_twin_with_a_marker_does_not_make_a_language(build):
    site = build(
        {"site.toml": 'url = "https://example.com"', "Object.md": "Values.", "Object.is.md": "Equal values."}
    )
    hits = {hit["title"]: hit["url"] for hit in site.search("value")}
    assert hits == {"Object": "https://example.com/Object/", "Object.is": "https://example.com/Object.is/"}
    assert (site.problem.path, "read as 'en'" in site.problem.message) == ("Object.is.md", True)
    site.publish({"Array.md": "Lists.", "Array.is.md": "Listar."})
    assert (site.articles(language="is")["Object.is"]["url"], site.report.problems) == (
        "https://example.com/is/Object/",
        [],
    )
    site.publish({"Array.is.md": None, "Object.is.md": "---\nlang: is\n---\nGildi."})
    assert (list(site.articles(language="is")), site.report.problems) == (["Object.is"], [])


def test_a_version_is_not_taken_for_the_start_of_a_longer_one(build):
    rules = '[[versions]]\nname = "one"\nmatch = "v1"\n[[versions]]\nname = "later"\nmatch = "v1.2"'
    site = build({"site.toml": rules, "v1/a.md": "Old tides.", "v1.2/a.md": "New tides."})
    assert [site.found("tides", version=name) for name in ("one", "later")] == [["v1/a"], ["v1.2/a"]]


def test_a_built_page_in_english_is_no_translation_whatever_its_name_ends_in(build):
    names = ["DataFrame", "DataFrame.lt", "DataFrame.ne"]
    files = {
        f"{name}.html": page(f"<h1>{name}</h1><p>Compares the tables of {name}.</p>", name) for name in names
    }
    assert sorted(build({"site.toml": 'source = "html"', **files}).found("compares tables")) == names


def test_a_url_rule_that_applies_to_no_page_is_a_warning(build):
    rules = "".join(
        f'[[urls]]\nmatch = "{match}"\npattern = "/b/{{path}}"\n' for match in ("posts", "post/**")
    )
    problem = build({"site.toml": rules, "posts/a.md": "A."}).problem
    assert problem[::2] == ("site.toml", "warning") and "rule for 'post/**' gives no page" in problem.message


def test_quotations_past_eight_levels_keep_their_text_and_lose_their_marks(build):
    quoted = "<blockquote>" * 300 + "<p>A paragraph.</p>" * 2000 + "</blockquote>" * 300
    site = build({"site.toml": 'source = "html"', "deep.html": page(quoted)})
    lines = set(site.markdown("deep").splitlines())
    assert {line for line in lines if "paragraph" in line} == {"> " * 8 + "A paragraph."}
