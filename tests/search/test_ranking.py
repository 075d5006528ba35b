"""Each stage and constant of the ranking decides at least one result here, or in test_queries.py."""

import pytest

from tests.search.larder import PAGES, QUESTIONS
from tests.support.site import LocalSite


@pytest.fixture(scope="module")
def larder(tmp_path_factory):
    return LocalSite(tmp_path_factory.mktemp("larder"), PAGES)


@pytest.mark.parametrize("question", QUESTIONS, ids=lambda question: question.query)
def test_the_first_hit_holds_the_answer(larder, question):
    hit = larder.search(question.query)[0]
    assert (hit["id"], question.answer in hit["text"]) == (question.page, True)


def padded(text, sentences=1):
    return f"{text}{' This only takes up room.' * sentences}"


def everywhere(text, pages=8, folder="other"):
    return {f"{folder}/{number}.md": padded(text, 6) for number in range(pages)}


WORDS_ALONE = {"site.toml": "meaning = false"}
# What decides: the query, the page that must win, the one that must lose, and the rest of the site.
BY_WORDS = {
    "a second passage": ("walrus", "## A\nWalrus, again.\n## B\nWalrus, again.", "## A\nWalrus.", {}),
    "one good passage over two poor ones": (
        "walrus tusk", padded("Walrus tusk.", 4), "## A\nWalrus walrus.\n## B\nTusk tusk.", {},
    ),
    "a heading": ("walrus", "Intro.\n\n## Walrus care\nBrush it.", "Walrus, brushed.", {}),
    "more words over one in a heading": (
        "walrus tusk", "Walrus tusk.", "Intro.\n\n## Walrus care\nBrush it.", {},
    ),
    "more words over one repeated": (
        "walrus tusk", padded("Walrus tusk.", 6), "Walrus " * 6, everywhere("Tusk.", 1),
    ),
    "the title": ("walrus", padded("# Walrus\nA seal.", 2), "# Walrus feeding times\nWalrus, walrus.", {}),
    "the owner's weight over the title": (
        "walrus", "# Walrus feeding times\nWalrus.", "# Walrus\nA seal.",
        {"site.toml": 'meaning = false\n[[weights]]\nmatch = "loser"\nweight = 0.5'},
    ),
    "the subject over question words": ("how do I walrus", padded("Walrus."), "How do I? How do I?", {}),
    "question words as a tie-break": ("why walrus", "Why walrus.", "Big walrus.", {}),
    "a part of a name": ("maxTuskLength walrus", "Tusk walrus.", "Seal walrus.", {}),
    "a word over a name's part": ("maxTuskLength walrus", padded("Walrus."), "Tusk.", {}),
    "an exact name in a sentence": (
        "please set tusk.length on every walrus", padded("Set tusk.length.", 6),
        "Set tusk length, tusk length.", everywhere("Set tusk.length", 12),
    ),
    "a sentence's words over its one name": (
        "feed clams walrus with tusk.length", "Feed clams with walrus.", "tusk.length", {},
    ),
    "a hyphenated word": ("read-only", "Is read-only.", "Only read.", {}),
    "a word over one with two spellings": ("cafés walrus", "Walrus.", padded("Cafés."), {}),
    "two typos": ("walrsu narwahl", "Walrus narwhal.", "Walrus.", {}),
    "a matched word over a guess": ("table wlarus", "Table.", "Walrus.", everywhere("Table.", 3)),
    "a short word is no typo": ("seel walrus", "Walrus.", "Seal walrus.", {}),
    "a character": ("猫 犬 山川", "猫 犬", "猫 空", {}),
    "a pair of characters over scattered ones": ("山川 猫 犬 鳥", "山川", "猫 犬 鳥", {}),
    "a word over a piece of a compound": (
        "Verbindung Walross", "---\nlang: de\n---\nWalross", "---\nlang: de\n---\nDatenverbindung", {},
    ),
    "a piece of a compound": (
        "Verbindung Tier", "---\nlang: de\n---\nTier Datenverbindung", "---\nlang: de\n---\nTier", {},
    ),
    "a Turkish root": (
        "çalıştırmak için", "---\nlang: tr\n---\nçalışanlar için", "---\nlang: tr\n---\nkitaplar için", {},
    ),
    "the query's language": ("walrus", padded("Walrus."), "---\nlang: fr\n---\nWalrus.", {}),
}  # fmt: skip
BY_MEANING = {
    "the body": ("walrus doctor", "Walrus physician.", "Walrus guitar.", {}),
    "a heading": ("walrus doctor", "Hi.\n## Physician\nWalrus.", "Hi.\n## Guitar\nWalrus.", {}),
    "the query's rarer word": (
        "walrus doctor music song", "Walrus physician.", "Walrus musician.",
        {f"other/{number}.md": padded("Music song.", 40) for number in range(20)},
    ),
    "what the site's pages do not share": (
        "walrus doctor music concert", "Walrus physician.", "Walrus band.",
        {f"{word}/{n}.md": word for word in ("musician", "orchestra", "song", "band") for n in range(10)},
    ),
    "a corrected word": ("walrus ohspital", "Walrus clinic.", "Walrus oh spit.", everywhere("Hospital.", 1)),
    "words over meaning": (
        "doctor walrus", padded("Doctor walrus, with guitar, piano, drums and football.", 2),
        "# Physician\nDoctor, nurse, physician.", {},
    ),
    "no meaning for a name": ("doctor_id", "doctor_id guitar", "doctor_id physician nurse", {}),
    "no meaning in another language": (
        "Arzt und doctor", "---\nlang: de\n---\nArzt", "# Doctor care here\nDoctor.",
        everywhere("Und oder.", 10, "de"),
    ),
}  # fmt: skip


def contests(table, settings):
    return [pytest.param(*case[:3], settings | case[3], id=name) for name, case in table.items()]


@pytest.mark.parametrize(
    ("query", "winner", "loser", "rest"), contests(BY_WORDS, WORDS_ALONE) + contests(BY_MEANING, {})
)
def test_a_contest_of_two_pages(build, query, winner, loser, rest):
    """A tie would go to the loser, whose id is first."""
    site = build({"winner.md": winner, "loser.md": loser, **everywhere("Nothing.", 10, "filler"), **rest})
    assert [page for page in site.found(query, limit=20) if "/" not in page] == ["winner", "loser"]


def test_a_pages_folder_counts_by_its_words_and_its_meaning(build):
    site = build({"guitar/a.md": "Walrus.", "physician/a.md": "Walrus."})
    assert site.found("walrus doctor") == ["physician/a", "guitar/a"]
    assert site.found("guitar") == ["guitar/a"]


def test_meaning_chooses_the_passage_unless_it_is_turned_off(build):
    site = build({"a.md": "Intro.\n## One\nWalrus guitar.\n## Two\nWalrus physician."})
    assert site.search("walrus doctor")[0]["section"] == "two"
    site.publish(WORDS_ALONE)
    assert site.search("walrus doctor")[0]["section"] == "one"


@pytest.mark.parametrize(("limit", "better"), [(1, 30), (20, 70)])
def test_meaning_reaches_well_below_the_best_matches_by_words(build, limit, better):
    pages = {f"{number}.md": "Walrus guitar." for number in range(better)}
    assert build({**pages, "z.md": "Walrus physician."}).found("walrus doctor", limit=limit)[0] == "z"


def test_a_much_better_match_in_another_language_comes_first(build):
    site = build(
        {**everywhere("Seal, otter, beaver.", 20), **everywhere("Rien.", 20, "fr"), "fr/a.md": "Walrus."}
    )
    assert site.found("seal otter beaver walrus", limit=1) == ["fr/a"]


def test_one_word_of_a_long_title_does_not_name_the_page(build):
    site = build({"a.md": padded("# Walrus, seal and otter care\nIntro.", 20) + "\n## Tusks\nWalrus walrus."})
    assert site.search("walrus")[0]["section"] == "tusks"


def test_what_only_an_old_version_of_a_page_says_comes_after_all_that_is_current(build):
    pages = {"docs/a.md": "Tusks.", "versioned_docs/version-1/a.md": "# Ivory\nIvory, ivory."}
    site = build({**pages, "docs/b.md": padded("Ivory.", 5)})
    assert site.found("ivory") == ["docs/b", "versioned_docs/version-1/a"]


def test_a_word_that_is_far_commoner_in_another_language_is_in_that_language(build):
    site = build({"a.md": "Netzwerk.", **everywhere("Netzwerk.", 10, "de"), **everywhere("Nothing.", 10)})
    assert site.found("Netzwerk")[0].startswith("de/")


def test_a_short_passage_is_shown_with_as_much_of_its_section_as_fits(build):
    section = "## Walrus\n\nTwo things.\n\n### First\n\nTusks.\n\n### Second\n\nWhiskers."
    assert build({"a.md": f"{section}\n\n## Seal\n\nNone."}).search("two things")[0]["text"] == section
