"""Each limit just below and above, and files made to be slow. `make bench` has them under caps."""

import pytest

from pagefront.publish.builder import Builder, FrozenError
from pagefront.publish.source import Listing
from pagefront.release.store import Entry
from tests.support.site import skill

MIB = 1024 * 1024


class Unfetchable:
    """A source with nothing but an empty site.toml to give."""

    def fetch(self, entry):
        assert entry.key == "site.toml"
        return b""


def test_a_page_of_4_mib_is_served_whole_and_one_byte_more_is_refused(build):
    text = ("Word é. " * 113 + "Last.\n\n").encode() * (4 * MIB // 1024)
    site = build({"fits.md": text, "over.md": text + b"x"})
    assert len(text) == 4 * MIB
    assert (site.problem.path, site.problem.message) == ("over.md", "The file is over the limit of 4 MiB.")
    [contents] = site.result("resources/read", uri="page:///fits")["contents"]
    assert contents["text"].partition("\n\n")[2] == site.get("/fits.md").text.partition("\n\n")[2]
    assert contents["text"].endswith(text.decode()[:-1])


def test_a_page_whose_reply_would_not_fit_is_refused_at_build_time(build):
    site = build({"escapes.md": ('"' * 1023 + "\n") * 3000, "good.md": "Text"})
    assert (site.problem.path, list(site.articles())) == ("escapes.md", ["good"])
    assert "6 MB" in site.problem.message


@pytest.mark.parametrize("byte", [b"\xff", b'"', b"\x01"])
def test_any_skill_file_of_4_mib_fits_a_reply(build, byte):
    site = build({"a/SKILL.md": skill("a"), "a/big": byte * 4 * MIB})
    assert len(site.result("resources/read", uri="skill://a/big")["contents"][0]["blob"]) > 4 * MIB


def test_front_matter_may_have_64_kib(build):
    site = build({f"{size}.md": f"---\nx: {'y' * (size - 4)}\n---\nText" for size in (65_536, 65_537)})
    assert (list(site.articles()), site.problem.path) == (["65536"], "65537.md")
    assert "64 KiB" in site.problem.message


@pytest.mark.parametrize(
    ("sizes", "limit"),
    [
        ([0] * 511, None),
        ([0] * 512, "512"),
        ([4 * MIB] * 3 + [4 * MIB - len(skill("a"))], None),
        ([4 * MIB] * 4, "16 MiB"),
        ([4 * MIB + 1], "4 MiB"),
    ],
)
def test_a_skill_over_a_limit_is_refused_whole(build, sizes, limit):
    site = build(
        {"a/SKILL.md": skill("a"), "p.md": "Text", **{f"a/{n}": bytes(size) for n, size in enumerate(sizes)}}
    )
    assert site.report.skills == ([] if limit else ["a"])
    assert [limit in problem.message for problem in site.report.problems] == ([True] if limit else [])


@pytest.mark.parametrize(("pages", "size", "limit"), [(50_001, 1, "50,000"), (65, 4 * MIB, "256 MiB")])
def test_a_site_over_a_limit_is_refused_before_a_page_is_fetched(tmp_path, pages, size, limit):
    files = {f"{number}.md": Entry(f"{number}.md", size, "") for number in range(pages)}
    listing = Listing({**files, "site.toml": Entry("site.toml", 0, "")})
    with pytest.raises(FrozenError, match=limit):
        Builder(Unfetchable(), None, "", tmp_path).build(listing)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.md": "---\na: " + "[" * 30_000 + "\n---\nText"}, "nest"),
        ({"a.md": "+++\na = " + "[" * 30_000 + "\n+++\nText"}, "nested"),
        ({"a.md": '{"a": ' + "[" * 60_000 + "\nText"}, "front matter"),
        ({"a.md": "x\n" * 500_001}, "500,000 lines"),
        ({"a.md": "> ```\nx\n" * 5000}, "too slow to parse"),
        ({"a.md": "a" + "\u0301\u0323" * 500_000}, "combining marks"),
        ({"a.md": "[a] " * 5000 + "\n\n[a]: " + "x" * 1900}, "4 MiB"),
        ({"a.md": "import P from './_p.md'\n\n" + "<P />" * 100, "_p.md": "x" * 100_000}, "4 MiB"),
        (
            {
                "a.md": "import P from './_p.md'\n\n<P />",
                "_p.md": "import P from './_p.md'\n\n" + "<P />" * 50,
            },
            "4 MiB",
        ),
    ],
    ids=[
        "YAML",
        "TOML",
        "JSON",
        "lines",
        "lazy quotes",
        "marks",
        "references",
        "partials",
        "a partial that multiplies itself",
    ],
)
def test_a_page_made_to_explode_is_an_error_that_names_the_cause(build, files, cause):
    site = build({**files, "good.md": "Text"})
    assert (site.problem.path, site.problem.severity, list(site.articles())) == ("a.md", "error", ["good"])
    assert cause in site.problem.message
