"""Pages that their generator would not show, and pages that it would not advertise."""

from datetime import datetime
from random import Random

import pytest

from tests.support.site import skill
from tests.support.surfaces import every_list, everything_public

HIDDEN = {
    "draft: true": "draft",
    "tags: [a]\n\u200bdraft: Yes": "draft",
    "isDraft: true": "draft",
    "published: false": "published is false",
    'publish: "false"': "publish is false",
    "private: true": "private is true",
    "params:\n  Private: true": "private is true",
    "password: walrus": "password is set",
    "password: 0": "password is set",
    "permalink: false": "permalink is false",
    "render: false": "render is false",
    "headless: true": "headless is true",
    "build:\n  render: never": "build.render is never",
    "build: {render: link}": "build.render is link",
    "_build:\n  render: false": "build.render is false",
    "expiryDate: 2001-02-03": "expired",
    "unpublishdate: 2001-02-03T04:05:06+07:00": "expired",
}
UNLISTED = [
    "unlisted: true",
    "noindex: true",
    "hidden: yes",
    "robots: NOINDEX, follow",
    "robots: {index: false}",
    "search:\n  exclude: true",
    "search.exclude: true",
    "search: false",
    "pagefind: false",
    "exclude_search: true",
    "in_search_index: false",
    "build:\n  list: never",
    "head:\n- [meta, {name: robots, content: noindex}]",
]
ORDINARY = [
    "draft: false\npublished: true\npublish: true\nprivate: no\npassword:\nheadless: false",
    "hidden: false\nunlisted: no\npagefind: true\nrobots: index, max-image-preview:none",
    "published: 2020-01-02\nexpiryDate: 2999-01-01\nbuild: {render: always}",
    "sidebar:\n  hidden: true\nsearch:\n  boost: 2\nrender: mermaid\nstatus: draft",
]
NEARLY_FRONT_MATTER = [
    "--\ntitle: A\n{}\n--",
    "--\ntitle: A\n{}\n---",
    "—\n{}\n—",
    "- - -\n{}\n- - -",
    "++\n{}\n++",
    "---js\n{{\n  title: 'A',\n  {},\n}}\n---",
    "---js\n{{ title: 'A', {} }}\n---",
    "---\n---\n{}\n---",
    "---\n---\n{}\n---\n---",
    "---\ntitle: A\n---\n---\n{}\n---",
    "\u200b---\n{}\n---",
    "\ufeff\ufeff---\n{}\n---",
    "---\u2060\nauthor: B\n{}\n---",
    "{{/* A licence. */}}\n---\n{}\n---",
    "{{% comment %}}A licence.{{% endcomment %}}\n\n---\n{}\n---",
    "/*\n * A licence.\n */\n---\n{}\n---",
    "[//]: # (A licence.)\n---\n{}\n---",
    "\\---\n{}\n\\---",
    "s---\n{}\n---",
    "--- {}\n---",
    "# A licence.\n---\n{}\n---",
    "// A licence.\n\n---\n{}\n---",
    "import A from 'a'\n\n---\n{}\n---",
    "---\n\nAuthor: B\n\n{}\n---",
    "author: B\ntags:\n  - c\n{}\n---",
    "Title: A\n{}",
]
SWITCHES = ["draft: true", "published: false", "Private: yes", "password: x", "publish: false # later"]


def page(front_matter, text="A walrus."):
    return f"---\n{front_matter}\n---\n\n{text}\n"


def test_a_page_that_its_generator_never_renders_is_skipped_with_the_reason(build):
    site = build({f"{number}.md": page(lines) for number, lines in enumerate(HIDDEN)} | {"out.md": "Out."})
    assert site.report.skipped == {f"{number}.md": reason for number, reason in enumerate(HIDDEN.values())}
    assert site.report.retracted == {str(number) for number in range(len(HIDDEN))}
    assert (list(site.report.pages), site.report.problems) == (["out"], [])


def test_an_unlisted_page_opens_and_is_in_no_list(build):
    site = build({f"{number}.md": page(lines) for number, lines in enumerate(UNLISTED)} | {"out.md": "Out."})
    assert {site.markdown(str(number)) for number in range(len(UNLISTED))} == {"A walrus.\n"}
    assert (list(site.articles()), site.found("walrus")) == (["out"], [])
    assert "walrus" not in every_list(site)


def test_a_pages_own_head_can_unlist_it(build):
    head = '<head>\n  <meta name="robots" content="noindex" />\n</head>'
    site = build({"a.mdx": f"{head}\n\nA", "b.mdx": f"```html\n{head}\n```"})
    assert (site.report.unlisted, list(site.articles())) == ({"a"}, ["b"])


def test_the_same_keys_with_other_values_hide_nothing(build):
    site = build({f"{number}.md": page(lines) for number, lines in enumerate(ORDINARY)})
    assert (len(site.articles()), site.report.problems) == (len(ORDINARY), [])


def test_front_matter_that_is_nearly_right_and_may_hide_its_page_is_an_error_at_that_line(build):
    texts = [(form.format(line), line) for form in NEARLY_FRONT_MATTER for line in SWITCHES]
    files = {f"{number:03}.md": f"{text}\n\nA walrus." for number, (text, _) in enumerate(texts)}
    site = build({**files, "out.md": "Out."})
    errors = {problem.path: problem.line for problem in site.report.problems if problem.severity == "error"}
    assert errors == {
        f"{number:03}.md": text.count("\n", 0, text.index(line)) + 1
        for number, (text, line) in enumerate(texts)
    }
    assert list(site.report.pages) == ["out"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (page("title: A\npublished: flase"), 3, "true or false, not 'flase'"),
        (page("draft: [true]"), 2, "not a list"),
        (page("title: A\ndraft:true"), 3, "space after 'draft:'"),
        (page("private: ture"), 2, "true or false"),
        (page("build:\n  render: nevr"), 2, "always, link or never"),
        (page("cascade:\n  draft: ture"), 2, "true or false"),
        (page("expiryDate: 03/04/2026"), 2, "ambiguous"),
        (page("private: true\nprivate: false"), 3, "set twice"),
        ("+++\ntitle = 'A'\n[extra]\ntoc = true\ndraft = true\n+++\nText.", 5, "part of [extra]"),
        ("draft: true\n\nText.", 1, "outside front matter"),
        ("export const metadata = {\n  draft: true,\n}\n\nText.", 1, "in an export"),
    ],
)
def test_a_page_that_may_be_hidden_is_an_error_and_is_not_published(build, text, line, cause):
    site = build({"a.md": text, "b.md": "B"})
    assert (site.problem[:3], list(site.report.pages)) == (("a.md", line, "error"), ["b"])
    assert cause in site.problem.message


def test_a_draft_key_in_a_table_hides_nothing_once_the_page_says_what_it_is(build):
    assert list(build({"a.md": "+++\ndraft = false\n[extra]\ndraft = true\n+++\nText."}).articles()) == ["a"]


def test_a_page_that_only_mentions_a_draft_is_published(build):
    texts = [
        "Set draft: true to hide a page.",
        "draft: true hides a page.",
        "`draft: true`",
        "```yaml\n---\ndraft: true\n---\n```",
        "    draft: true",
        "Example:\n\n    draft: true",
        "# Drafts\n\ndraft: true\n\nThat is all.",
        "# Demo\n\nUser: admin\nPassword: demo\n\n---\n\nMore.",
        "Type: string\nHidden: true",
        "Like this.\n\n---\ndraft: true\n---",
        "---\n\n    draft: true\n\n---",
        "---\nAfter a rule.\n\n```\ndraft: true\n```\n\n---",
        "---\n\nNote: use\n\n```\ndraft: true\n```",
        "---\n\n# Drafts\n\nWrite this line:\ndraft: true\n\n---",
    ]
    site = build({f"{number}.md": text for number, text in enumerate(texts)})
    assert site.report.problems == []
    assert [site.markdown(str(number)) for number in range(len(texts))] == [f"{text}\n" for text in texts]


def test_front_matter_that_is_nearly_right_and_hides_nothing_is_a_warning(build):
    site = build({"a.md": "--\ntitle: A\ndraft: false\n--\n\nText."})
    assert (site.problem[:3], list(site.report.pages)) == (("a.md", 2, "warning"), ["a"])


DRAFT, OUT = page("draft: true"), "Out."
SECTIONS = {
    "a cascade": {
        "s/_index.md": page("cascade:\n  draft: true"),
        "s/a.md": None,
        "s/t/b.md": None,
        "so/c.md": OUT,
    },
    "a page's own word": {"s/_index.md": page("cascade: {draft: true}"), "s/a.md": page("draft: false", OUT)},
    "the nearest cascade": {
        "_index.md": page("cascade: {draft: true}"),
        "a.md": None,
        "s/_index.md": page("cascade: {draft: false}", OUT),
        "s/b.md": OUT,
    },
    "a cascade of build options": {
        "s/_index.md": "+++\n[[cascade]]\n[cascade.build]\nrender = 'never'\n+++\n",
        "s/a.md": None,
    },
    "a cascade's target": {
        "en/_index.md": page(
            "cascade:\n- draft: true\n  target: {path: '/in{side,ternal}/**', kind: page}", OUT
        ),
        "en/internal/_index.md": OUT,
        "en/internal/deep/a.md": None,
        "en/docs/internal/b.md": OUT,
    },
    "a target whose name has spaces": {
        "Team Notes/_index.md": page("cascade: {draft: true, target: {path: /team-notes/my-post}}", OUT),
        "Team Notes/My Post.md": None,
    },
    "index pages in HTML": {
        "p/index.html": DRAFT,
        "p/a.md": None,
        "q/_index.html": page("cascade: {draft: true}"),
        "q/a.md": None,
        "r/index.html": "<p>draft: true</p>",
        "r/a.md": OUT,
    },
    "a cascade for previews": {
        "_index.md": page("cascade:\n  draft: true\n  _target: {environment: development}", OUT),
    },
    "a cascade in one language": {
        "s/_index.de.md": page("cascade: {draft: true}"),
        "s/_index.md": OUT,
        "s/a.de.md": None,
        "s/a.md": OUT,
    },
    "a cascade that is excluded": {
        "site.toml": 'exclude = ["_index.md"]',
        "s/_index.md": page("cascade: {draft: true}"),
        "s/a.md": None,
        "b.md": OUT,
    },
    "a cascade that cannot be read": {
        "s/_index.md": page("a: b: c\ncascade:\n  draft: true"),
        "s/a.md": None,
    },
    "an index with another fault": {"s/index.md": page("a: b: c\ndraft: false"), "s/a.md": OUT},
    "a draft's bundle": {
        "p/index.md": DRAFT,
        "p/notes.md": None,
        "p/more/b.md": None,
        "p/index.de.md": page("draft: false", OUT),
    },
    "a headless bundle": {"p/index.md": page("headless: true"), "p/part.md": None},
    "an expired bundle": {"p/index.md": page("expiryDate: 2001-01-01"), "p/part.md": None},
    "a draft home page": {"index.md": DRAFT, "a.md": OUT, "de/index.md": DRAFT, "de/a.md": OUT},
    "a site without bundles": {"p/index.md": DRAFT, "p/a.md": OUT, "b.mdx": OUT},
    "Hugo's draft section": {"s/_index.md": DRAFT, "s/a.md": OUT},
    "Zola's draft section": {
        "site.toml": 'anchors = "zola"',
        "s/_index.md": DRAFT,
        "s/t/a.md": None,
        "b.md": OUT,
    },
    "Zola's, in another language": {"site.toml": 'anchors = "zola"', "s/_index.ml.md": DRAFT, "s/a.md": None},
    "Zola's section without a page": {
        "site.toml": 'anchors = "zola"',
        "s/_index.md": page("render: false"),
        "s/a.md": OUT,
    },
}


def filled(files):
    """None stands for an ordinary page that another must hide."""
    return {path: "A walrus." if text is None else text for path, text in files.items()}


@pytest.mark.parametrize("files", SECTIONS.values(), ids=SECTIONS)
def test_an_index_page_hides_the_pages_that_its_generator_would(build, files):
    site = build(filled(files))
    assert set(site.report.pages) == {
        path.rpartition(".")[0] for path, text in files.items() if OUT in (text or "")
    }
    hidden = {path for path, text in files.items() if text is None}
    assert hidden <= set(site.report.skipped)
    assert {path.removesuffix(".md") for path in hidden} <= site.report.retracted


@pytest.mark.parametrize("name", ["s/_index.md", "s/_index.fr.md"])
def test_a_draft_section_whose_pages_are_published_is_a_warning(build, name):
    site = build({name: DRAFT, "s/t/a.md": OUT})
    assert (site.problem.path, site.problem.severity) == (name, "warning")
    assert 'anchors = "zola"' in site.problem.message


def test_a_cascade_can_unlist(build):
    site = build({"s/_index.md": page("cascade: {params: {noindex: true}}"), "s/a.md": "A", "b.md": "B"})
    assert (list(site.articles()), site.markdown("s/a")) == (["b"], "A\n")


def test_a_skill_is_hidden_as_a_page_is(build):
    files = {"a/SKILL.md": skill("a", "draft: true\n"), "p/index.md": DRAFT, "p/b/SKILL.md": skill("b")}
    site = build({**files, "c/SKILL.md": skill("c"), "_index.md": page("cascade: {draft: true}")})
    assert site.report.skills == ["c"]
    assert set(files) < set(site.report.skipped)


def test_a_draft_inside_a_skill_is_a_warning(build):
    site = build({"a/SKILL.md": skill("a"), "a/notes.md": DRAFT, "a/other.md": OUT})
    assert (site.problem.path, site.problem.severity, site.report.skills) == ("a/notes.md", "warning", ["a"])


@pytest.mark.parametrize(("lines", "is_shown"), [("private: true", False), ("headless: true", True)])
def test_a_private_file_is_not_shown_as_a_partial(build, lines, is_shown):
    site = build({"a.mdx": "import P from './p.md'\n\n<P />", "p.md": page(lines)})
    assert ("walrus" in site.markdown("a")) is is_shown


HIDDEN_FORMS = [
    *({"a.md": page(f"title: Walrus\ntags: [walrus]\n{lines}")} for lines in HIDDEN),
    *({"a.mdx": f"{form.format(line)}\n\n# Walrus"} for form in NEARLY_FRONT_MATTER for line in SWITCHES),
    *(filled(SECTIONS[f"a cascade{kind}"]) for kind in ("", " that cannot be read", " in one language")),
    {"_index.md": OUT} | filled(SECTIONS["a draft's bundle"]),
    {"a.md": page("date: 2999-01-01")},
]
SAVED_AS = [
    str,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: f"\n{text.rstrip()}",
    "\ufeff{}".format,
]


def test_a_page_hidden_in_any_way_is_on_no_surface_though_it_was_live_before(build):
    random = Random(1)
    files = {
        f"f{number}/{path}": random.choice(SAVED_AS)(text)
        for number, form in enumerate(HIDDEN_FORMS)
        for path, text in form.items()
    }
    site = build(dict.fromkeys(files, "A walrus."))
    assert "walrus" in everything_public(site)
    site.publish({**files, "site.toml": "hold_future = true", "out.md": OUT})
    assert site.found("walrus") == []
    assert "walrus" not in everything_public(site).lower()


def at(site, moment):
    """Runs the indexer as the hourly message does: with no change to the files."""
    site.publisher.builder.clock = lambda: datetime.fromisoformat(moment).timestamp()
    site.publish({})
    return set(site.articles())


def test_a_held_page_is_published_on_its_day_and_an_expired_one_withdrawn_with_no_new_sync(build):
    site = build(
        {
            "site.toml": "hold_future = true\nmax_removed = 1",
            "day.md": page("date: 2900-03-02"),
            "2900-03-02-named.md": "Named.",
            "hour/index.md": page("date: 2020-01-01\npublishDate: 2900-03-02T09:00:00-08:00"),
            "hour/part.md": "Part.",
            "offer.md": page("expiryDate: 2900-03-05"),
        }
    )
    assert site.report.skipped["day.md"] == "dated in the future"
    first = site.pointer.release.id
    assert (at(site, "2900-03-01T23:59Z"), site.pointer.release.id) == ({"offer"}, first)
    assert at(site, "2900-03-02T00:00Z") == {"offer", "day", "2900-03-02-named"}
    assert at(site, "2900-03-02T16:59Z") == {"offer", "day", "2900-03-02-named"}
    assert at(site, "2900-03-02T17:00Z") == {"offer", "day", "2900-03-02-named", "hour/index", "hour/part"}
    assert at(site, "2900-03-05T00:00Z") == {"day", "2900-03-02-named", "hour/index", "hour/part"}
    assert site.pointer.release.rebuild_at == 0


def test_a_date_that_may_be_in_the_future_holds_its_page(build):
    site = build({"site.toml": "hold_future = true", "a.md": page("date: 03/04/2900"), "b.md": "B"})
    assert at(site, "2900-04-02T00:00Z") == {"b"}
    assert at(site, "2900-04-03T00:00Z") == {"a", "b"}


def test_without_hold_future_a_future_page_is_published_with_a_warning(build):
    site = build({"a.md": page("date: 2900-01-01")})
    assert (list(site.articles()), site.problem.severity) == (["a"], "warning")
    assert "hold_future" in site.problem.message
