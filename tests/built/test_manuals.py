"""Reference manuals: their members, their indexes, and the lines that all their pages repeat."""

import pytest

from tests.support.pages import page
from tests.support.site import LocalSite

URL = 'url = "https://example.com"\n'
SOURCE = "<pre>def moor(boat):\n    pass</pre>"
# Each has the id that is cited, the member's HTML with {} for its description, and its heading.
MEMBERS = {
    "on a section": (
        "Boat.moor",
        '<section id="Boat.moor"><div><span>def</span> <span>moor</span>(boat): <label for="s">View Source'
        f"</label></div><div>{SOURCE}</div><div>{{}}</div></section>",
        "## `def moor(boat):`",
    ),
    "on a section with a heading": (
        "method.moor",
        '<details><summary><section id="method.moor"><a href="src/a.html#9">Source</a><h2>fn '
        '<a href="#method.moor">moor</a>(to: <a href="b.html">Quay</a>)</h2></section></summary>{}</details>',
        "## fn moor(to: Quay)",
    ),
    "on a link in the signature": (
        "v:moor",
        '<div><p><a id="v:moor">moor</a> :: <a href="b.html">Boat</a> -&gt; a</p><div>{}</div></div>',
        "## `moor :: Boat -> a`",
    ),
    "before a list": (
        "moor-int-",
        '<a name="moor-int-"><!-- --></a><ul><li><h2>moor</h2>{}</li></ul>',
        "## moor",
    ),
    "on a div": (
        "m-4f2",
        '<div id="m-4f2"><div>moor(boat)</div><div>{}'
        f"<details><summary>Source</summary>{SOURCE}</details></div></div>",
        "## `moor(boat)`",
    ),
    "with its result": ("i-moor", '<div id="i-moor"><div>moor → nil</div>{}</div>', "## `moor → nil`"),
    "with its kind": (
        "Sea.moor",
        '<details><summary id="Sea.moor"><code>Sea.moor</code> — Function</summary>{}</details>',
        "## `Sea.moor — Function`",
    ),
    "on a term": (
        "MOOR",
        '<dl><dt id="MOOR"><code>moor</code> (int)</dt><dd>{}</dd></dl>',
        "## `moor` (int)",
    ),
    "on a row": ("opt-moor", '<table><tr id="opt-moor"><td>moor</td><td>{}</td></tr></table>', "## `moor`"),
}


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    files = {
        f"m{number}/boat.html": page(
            f"<h1>Boats</h1><p>You can moor one.</p>{html.format('<p>Ties up.</p>')}"
        )
        for number, (_, html, _) in enumerate(MEMBERS.values())
    }
    return LocalSite(tmp_path_factory.mktemp("manual"), {"site.toml": URL, **files})


@pytest.mark.parametrize("case", MEMBERS)
def test_a_member_is_a_section_under_its_id(manual, case):
    anchor, _, heading = MEMBERS[case]
    [hit] = manual.search("moor", prefix=f"m{list(MEMBERS).index(case)}/")
    assert hit["section"] == anchor
    assert manual.markdown(hit["id"], section=anchor) == f"{heading}\n\nTies up.\n"


def test_prose_with_an_id_is_no_member_and_a_folded_example_stays(built):
    html = (
        '<p id="example">Here is an example:</p><p>One</p><div id="note"><p>Note:</p><p>Two</p></div>'
        '<p id="moor"><code>moor</code> ties a boat up.</p><p>Three</p>'
        "<details><summary>View source</summary><pre>moor(ferry)</pre></details>"
    )
    text = built({"a.html": page(html)}).markdown("a")
    assert "#" not in text
    assert "moor(ferry)" in text


def test_an_entry_in_a_table_of_contents_is_no_member(built):
    html = (
        '<ul><li><p><a id="id1" href="#moor">moor(7)</a></p><ul><li>Knots</li></ul></li></ul>'
        '<h2 id="moor">moor(7)</h2><p>Ties up.</p>'
        '<div><p><a id="cast" href="#cast">cast()</a></p><p>Lets go.</p></div>'
    )
    lines = built({"a.html": page(html)}).markdown("a").splitlines()
    assert [line for line in lines if "## " in line] == ["## moor(7)", "### `cast()`"]


@pytest.mark.parametrize(
    "link",
    [
        'id="moor" href="#"',
        'id="m-moor" name="moor" href="#moor"',
        'id="user-content-moor" href="#moor"',
        'id="moor(a,%20b)" href="#moor(a,%20b)"',
    ],
)
def test_a_member_may_link_to_itself_under_another_spelling(built, link):
    html = f"<h1>API</h1><div><a {link}>moor(a, b)</a></div><p>Ties up.</p>"
    assert "## `moor(a, b)`" in built({"a.html": page(html)}).markdown("a")


def test_members_nest_and_one_with_no_description_ends_the_last(built):
    html = (
        '<h1>API</h1><section id="Boat"><div>class Boat:</div><p>Floats.</p>'
        '<div id="Boat.moor"><div>def moor():</div><div><h2>Example</h2>Ties.</div></div>'
        '<div id="Boat.name"><div>name: str</div></div></section>'
    )
    lines = built({"a.html": page(html)}).markdown("a").splitlines()
    expected = ["# API", "## `class Boat:`", "### `def moor():`", "#### Example", "### `name: str`"]
    assert [line for line in lines if line.startswith("#")] == expected


def test_a_definition_comes_before_its_repeats_and_a_prototype_before_a_call(built):
    repeats = "".join(f'<h2 id="method.moor-{n}">fn moor(&amp;self)</h2><p>moor</p>' for n in (1, 2))
    site = built(
        {
            "a.html": page(f'<h1>A</h1><h2 id="method.moor">fn moor(&amp;self)</h2><p>Ties up.</p>{repeats}'),
            "b.html": page(f"<h1>B</h1><pre>void sea_free(sea_plan p);</pre><p>{'It frees a plan. ' * 20}"),
            "c.html": page("<h1>Using sea_free well</h1><pre>sea_free(p);\nsea_free(q);</pre>"),
        }
    )
    assert (site.search("moor")[0]["section"], site.found("sea_free")) == ("method.moor", ["b", "c"])


def listed(item, count=12):
    return "".join(item.format(name=f"knot{'abcdefghijkl'[number]}") for number in range(count))


def test_a_chapter_that_lists_its_sections_and_then_explains_stays_listed(built):
    sections = listed('<li><a href="knots.html#{name}">{name}</a>')
    prose = f"<p>{'A knot weakens the rope that it is tied in. ' * 9}</p>" * 3
    assert "chapter" in built({"chapter.html": page(f"<ul>{sections}</ul>{prose}")}).articles()


def test_indexes_and_listings_are_unlisted_by_their_shape(built):
    links = listed('<li><a href="{name}.html">The {name}</a>')
    unlisted = {
        "contents": f"<h1>Contents</h1><ul>{links}</ul>",
        "names": listed('<dl><dt><a href="api.html#{name}">{name}</a> - Method<dd>Ties one more knot.</dl>'),
        "fields": f"<ul>{listed('<li>{name} : <a href=api.html#{name}>Rope</a>')}</ul>",
        "types": f"<ul>{listed('<li><code><a href={name}.html>{name}</a></code>')}</ul>",
        "terms": f"<dl>{listed('<dt>tying a {name}, <a href={name}.html>Ropes</a>')}</dl>",
        "tree": listed("<ul><li id={name}><a href={name}.html>{name}</a><ul><li><a href=a>A</a></ul></ul>"),
        "class-use/Rope": "<h1>Uses of Rope</h1><p>No usage of it.",
        "settings": '<h1>Settings</h1><a href="javascript:back()">Back</a>',
        "code/rope": f"<pre>{'tie(knot);' * 30}</pre>",
        "code/unlinked": f"<pre>{'cut(knot);' * 30}</pre>",
    }
    kept = {
        "index": f"<ul>{links}</ul>",
        "guides/index": listed('<p><a href="{name}.html">{name}</a>: how to tie it, and when it slips.'),
        "steps": f"<ul>{listed('<li>In a gale, <a href={name}.html>tie it</a> twice (or more)')}</ul>",
        "elsewhere": links.replace('href="', 'href="https://other.example/'),
        "options": "<table>" + listed('<tr><td>{name}<td><a href="api.html#int">int</a>') + "</table>",
        "api": '<h1>Rope</h1><p>It is <a href="code/rope.html">in the source</a>.',
        "module": f"<p>{'It splices two ropes. ' * 20}" + listed('<li><a href="api.html#{name}">{name}</a>'),
        "example": f"<pre>{'use(knot);' * 30}</pre>",
        "guides/settings": "<h1>Settings</h1><p>Each setting is read once, when the program starts.",
    }
    site = built({f"{name}.html": page(html) for name, html in (unlisted | kept).items()})
    assert site.report.why_unlisted.keys() == site.report.unlisted == unlisted.keys()
    assert site.markdown("https://example.com/contents.html").startswith("# Contents")
    site.publish({"site.toml": URL + '[html]\nlisted = ["contents", "code"]'})
    assert site.articles().keys() == {*kept, "contents", "code/rope", "code/unlinked"}


NAMES = ["index", *"abcdefghi"]
OWN = "# About {0}\n\nNever moor in a gale.\n\nText of {0}.\n\n[More](https://example.com/{0}.pdf)\n"


def framed(name):
    pager = f'Next: <a href="{name}2.html">After {name}</a>' + ', Up: <a href="/">Home</a>' * (name != "a")
    own_link = '<p><a href="a.pdf">More</a>' * (name == "a")
    contents = f'<h3>On This Page</h3><ul><li><a href="#top">About {name}</a></ul>' * (name in "abc")
    return (
        f'<title>Tide</title><h1>Tide</h1><div><a href="/">Home</a> » <a href="{name}.html">{name}</a></div>'
        f'<div id="text"><h1>About {name}</h1><p>Never moor in a gale.<p>Text of {name}.'
        f"{own_link}</div><p>{pager}<p>Made at 10:00:{len(name):02}</p>{contents}"
    )


def test_what_most_pages_repeat_around_their_text_is_left_out(build):
    site = build({"site.toml": URL, **{f"{name}.html": framed(name) for name in NAMES}})
    assert site.markdown("a") == OWN.format("a")
    assert (site.articles()["a"]["title"], site.report.problems) == ("About a", [])
    assert {"# Tide", "Made at 10:00:01", "### On This Page"} <= set(site.report.frame)
    assert site.found("next") == []
    site.publish({"i.html": None})
    assert "Next:" in site.markdown("a"), "nine pages are too few"


def test_versions_and_copies_count_once_towards_a_frame(build):
    files = {
        f"{version}{name}.html": framed(name) + version
        for name in NAMES[:5]
        for version in ("", "v1/", "v2/")
    }
    site = build({**files, **{f"copy{number}.html": framed("a") for number in range(9)}})
    assert site.report.frame == []


def test_content_overrules_the_frame(build):
    site = build(
        {"site.toml": '[html]\ncontent = "body"', **{f"{name}.html": framed(name) for name in NAMES}}
    )
    assert (site.markdown("a").startswith("# Tide\n"), site.report.frame) == (True, [])
