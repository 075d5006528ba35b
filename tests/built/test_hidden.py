"""What a visitor cannot see is never served, and what a built site keeps from search is unlisted."""

import json
import random

import pytest

from tests.support.pages import page
from tests.support.site import BASE, LocalSite
from tests.support.surfaces import every_list

SETTINGS = 'url = "https://example.com"\nsource = "html"\n[html]\nignore = [".staff"]'
TAB_BAR = '<p role="tablist"><a role="tab">A</a><a role="tab">B</a></p>'
CASES = {
    "a main in a hidden element": ("<p>Soon.</p><div hidden><main>x</main></div>", "Soon."),
    "a main styled away": ('<p>Soon.</p><main style="display:none">x</main>', "Soon."),
    "a class in another case": ('<p>Soon.</p><p class="\tSR-Only">x</p>', "Soon."),
    "tags in a template": (
        '<p>Soon.</p><template><meta http-equiv="refresh" content="0; url=/x"><main>x</main></template>',
        "Soon.",
    ),
    "a hidden article": ("<p>Soon.</p><article hidden><h1>x</h1></article>", "Soon."),
    "an ignored article": (
        "<p>Soon.</p><div data-pagefind-ignore><article><h1>x</h1></article></div>",
        "Soon.",
    ),
    "an ignored panel": (
        f'{TAB_BAR}<p role="tabpanel" data-pagefind-ignore>x</p><p role="tabpanel" hidden>Two</p>',
        "**B**\n\nTwo",
    ),
    "the panel of a hidden tab": (
        '<p role="tablist"><a role="tab" hidden>x</a><a role="tab">B</a></p>'
        '<p role="tabpanel" hidden>x</p><p role="tabpanel" hidden>Two</p>',
        "**B**\n\nTwo",
    ),
    "a hidden block in details": (
        "<details><summary>More</summary><div hidden>x</div></details>",
        "**More**",
    ),
    "a block styled away in details": (
        '<details><summary>More</summary>Shown.<div style="display:none">x</div></details>',
        "**More**\n\nShown.",
    ),
    "a hidden item of an accordion": (
        '<div class="accordion-item"><p><button class="accordion-button">Why?</button></p>'
        '<div class="hs-accordion-content hidden">Because.</div></div>'
        '<div class="accordion-item" hidden><p>x</p><div class="accordion-collapse">x</div></div>'
        '<div class="accordion-item d-none">x</div><div class="faq-accordion-draft" hidden>x</div>',
        "Why?\n\nBecause.",
    ),
    "a class that only colours": (
        '<p class="hidden dark:text-white md:flex-row">x</p><p class="d-none btn-block">x</p>'
        '<p class="hidden md:block">One</p><p class="d-none d-md-flex">Two</p>',
        "One\n\nTwo",
    ),
    "an important class, and a collapsed row": (
        '<p class="!hidden">x</p><p class="hidden!">x</p><p style="visibility: collapse">x</p><p>One</p>',
        "One",
    ),
    "what only a hidden control opens": (
        '<p>Soon.</p><div id="a" hidden>x<button aria-controls="a">Close</button></div>',
        "Soon.",
    ),
    "an accordion in a tab": (
        f'{TAB_BAR}<p role="tabpanel">One</p><div role="tabpanel" hidden>'
        '<p><button aria-controls="a">Why?</button></p><p id="a" hidden>Because.</p></div>',
        "**A**\n\nOne\n\n**B**\n\nWhy?\n\nBecause.",
    ),
    "a hidden body": ('<html hidden><body style="visibility: hidden"><p>Text', "Text"),
    "streamed content": (
        '<main><!--$?--><template id="B:0"></template><!--$--><p>Loading…</p><!--/$--><p>Wait</p><!--/$-->'
        '<p>End</p></main><div hidden id="S:0"><p>One</p><template id="P:1"></template><p hidden>x</p></div>'
        '<div hidden id="S:1"><p>Two</p></div><div hidden id="S:2">x</div>'
        '<script>$RS("S:1","P:1")</script><script>$RC("B:0","S:0")</script>',
        "One\n\nTwo\n\nEnd",
    ),
    "what React renders only in a browser": (
        "<main><!--$!--><template data-dgst></template><p>Loading…</p><!--/$-->"
        "<!--$!--><template data-dgst></template><p>All the knots, until a script sorts them.</p><!--/$-->",
        "All the knots, until a script sorts them.",
    ),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {f"{number}-case.html": body for number, (body, _) in enumerate(CASES.values())}
    return LocalSite(tmp_path_factory.mktemp("site"), {"site.toml": SETTINGS, **files})


@pytest.mark.parametrize("case", CASES)
def test_only_what_a_visitor_can_see_is_served(site, case):
    assert site.markdown(f"{list(CASES).index(case)}-case") == CASES[case][1] + "\n"


def test_a_page_that_is_all_hidden_is_named_and_content_overrules_that(built):
    site = built(
        {"a.html": '<main id="app" hidden>Text<p hidden>x</p></main>', "index.html": "<main id=app>Hi"}
    )
    assert "hidden text is left out" in site.report.skipped["a.html"]
    site.publish({"site.toml": '[html]\ncontent = "#app"'})
    assert site.markdown("a") == "Text\n"


def test_an_ignore_selector_that_matches_nowhere_is_a_warning(built):
    site = built({"a.html": page('<p class="staff">x')}, '[html]\nignore = [".staff", ".staf"]')
    assert site.problem.message.startswith("'.staf' in ignore under [html] matches on no page")


MARKER = "zqmarker"
WAYS_TO_HIDE = [
    "hidden",
    'aria-hidden="true"',
    'style="color: red; DISPLAY : none"',
    'style="visibility:hidden"',
    "data-pagefind-ignore",
    'class="staff"',
    'class="hidden dark:text-white"',
    'class="d-none"',
    'class="invisible"',
]
SECRETS = [
    "{0}",
    "<main><h1>{0}</h1></main>",
    "<article><h1 id='{0}'>{0}</h1></article>",
    "<pre>{0}</pre>",
    "<div data-pagefind-body>{0}</div>",
    "<a rel='tag' href='/{0}'>{0}</a>",
    "<img src='a.png' alt='{0}'>",
    "<span class='math'>{0}</span>",
    "<dl><dt id='{0}'>{0}<dd>{0}</dl>",
    "<span class='md-tag'>{0}</span>",
    "<div role='tablist'><a role='tab'>{0}</a></div><div role='tabpanel' hidden>{0}</div>",
    "<table><tr><td><i class='fa fa-{0}'></i><td>{0}</table>",
    "<meta itemprop='description' content='{0}'>",
    """<script type="application/ld+json">{{"@type": "Article", "keywords": "{0}"}}</script>""",
]
PLACES = [
    "<div>{}</div>",
    "<section><h2>Part</h2>{}</section>",
    "<ul><li>{}</li></ul>",
    "<blockquote>{}</blockquote>",
    "<details><summary>More</summary><p>Open</p>{}</details>",
    "<table><tr><th>A<th>B<tr><td>a<td>{}</table>",
    "<div role='tablist'><a role='tab'>Tab</a></div><div role='tabpanel' hidden>{}</div>",
    "<div role='tablist'><span role='tab'>Tab {}</span></div><div role='tabpanel'>Panel</div>",
    "<div class='admonition'><div class='admonition-title'>Note {}</div></div>",
    "<div class='math'>a {}</div>",
    "<div id='moor'><div>moor(boat) {}</div><p>Ties up.</p></div>",
    "<pre>code {}</pre>",
]


def hidden_at_random(chance):
    secret = chance.choice(SECRETS).format(MARKER)
    if chance.random() < 0.2:
        return "<{0}>{1}</{0}>".format(chance.choice(["template", "noscript", "dialog"]), secret)
    tag = chance.choice(["div", "section", "article", "main", "span"])
    return f"<{tag} {chance.choice(WAYS_TO_HIDE)}>{secret}</{tag}>"


def nested_at_random(chance, depth):
    parts = [hidden_at_random(chance), "<p>Shown</p>"]
    parts += [chance.choice(PLACES).format(nested_at_random(chance, depth - 1)) for _ in range(depth)]
    chance.shuffle(parts)
    return "".join(parts)


def test_a_hidden_marker_is_on_no_surface(build):
    chance = random.Random(20)
    frames = ["{}", "<main>{}</main>", "<article>{}</article>"]
    bodies = {
        name: f"<p>{name}</p>{hidden_at_random(chance)}"
        + chance.choice(frames).format(nested_at_random(chance, 2))
        for name in ["index", *(f"p{number}" for number in range(80))]
    }
    site = build({"site.toml": SETTINGS, **{f"{name}.html": body for name, body in bodies.items()}})
    assert (site.report.pages.keys(), site.report.errors) == (bodies.keys(), 0)
    texts = [every_list(site), json.dumps(site.search(MARKER)), json.dumps(site.search("shown", limit=20))]
    for name in bodies:
        text = site.article(name)
        assert "Shown" in text
        resource = site.rpc("resources/read", uri=f"page:///{name}")
        texts += [text, site.get(f"{BASE}/{name}.md").text, json.dumps(resource)]
    assert not [text for text in texts if MARKER in text.lower()]


NOINDEX = '<meta name="robots" content="noindex">'


def test_unlisted_pages_say_nothing_about_the_site(built):
    head = f'{NOINDEX}<meta name="description" content="Merger plans">'
    site = built({f"{name}.html": page(name, f"{name} | Merger", head) for name in "abcde"})
    assert "Merger" not in every_list(site)
    assert site.article("a").startswith("Title: a\n")


def test_a_robots_tag_counts_wherever_it_is(built):
    others = "".join(f'<meta name="m{number}" content="x">' for number in range(300))
    site = built({"a.html": page("A", head=others + NOINDEX), "b.html": page(f"B<p hidden><b>{NOINDEX}")})
    assert site.report.unlisted == {"a", "b"}


def test_what_robots_txt_disallows_for_all_is_unlisted(built):
    robots = "User-agent: Bot\nDisallow: /\n\nUser-agent: *\nDisallow: /staff/\nAllow: /staff/j*s.html$\n"
    files = {f"{name}.html": page(f"Walrus {name}") for name in ("staff/pay", "staff/jobs", "staffing")}
    site = built({"robots.txt": robots, **files})
    assert site.report.why_unlisted == {"staff/pay": "disallowed by robots.txt"}
    assert sorted(site.found("walrus")) == ["staff/jobs", "staffing"]
    assert site.markdown("staff/pay") == "Walrus staff/pay\n"
    site.publish({"robots.txt": "User-agent: *\nDisallow: /"})
    assert (site.report.unlisted, site.problem.path) == (set(), "robots.txt")


def test_what_mkdocs_leaves_out_of_its_search_is_unlisted(built):
    made = '<meta name="generator" content="mkdocs-1.6">'
    files = {f"{name}/index.html": page(name, head=made) for name in ("v1", "v1/tides", "v1/staff", "other")}
    index = json.dumps({"docs": [{"location": ""}, {"location": "tides/#neap", "text": "x"}]})
    site = built({**files, "v1/copied.html": page("Not by MkDocs"), "v1/search/search_index.json": index})
    assert site.report.why_unlisted == {"v1/staff/index": "not in v1/search/search_index.json"}
    assert site.report.unlisted == {"v1/staff/index"}


@pytest.mark.parametrize(("ignore", "code"), [("[]", ">>> tie()"), ('[".gp"]', "tie()")])
def test_a_token_of_highlighted_code_can_be_ignored_and_a_line_number_always_is(built, ignore, code):
    tokens = '<span class="ln">1</span><span class="gp">&gt;&gt;&gt; </span><span class="n">tie</span>()'
    site = built({"a.html": page(f"<pre>{tokens}</pre>")}, f"[html]\nignore = {ignore}")
    assert site.markdown("a") == f"```\n{code}\n```\n"
