import json

import pytest

from tests.support.site import BASE

FILLER = {f"filler/{number}.md": f"Nothing to see on page {number}." for number in range(20)}


def test_a_hit_is_a_whole_passage_with_a_url_and_a_section_that_opens(build):
    text = "# Bees\nIntro.\n\n## Winter care\n\nWrap the hive.\n\nFeed fondant.\n\n## Summer"
    site = build({"bees.md": text, **FILLER})
    [hit] = site.search("What do I feed in winter?")
    assert hit == {
        "id": "bees",
        "title": "Bees",
        "url": f"{BASE}/bees.md#winter-care",
        "heading": "Winter care",
        "section": "winter-care",
        "text": "## Winter care\n\nWrap the hive.\n\nFeed fondant.",
    }
    assert site.markdown(hit["id"], section=hit["section"]).strip() == hit["text"]


def test_a_short_lead_in_comes_with_its_subsections(build):
    site = build({"a.md": "## Walrus news\n\nTwo things.\n\n### First\n\nTusks.\n\n## Seals\n\nNone."})
    assert site.search("two things")[0]["text"] == "## Walrus news\n\nTwo things.\n\n### First\n\nTusks."


@pytest.mark.parametrize("unit", ["A sentence of filler. ", "word ", "无", "- item\n", "[a link](b.md) "])
def test_a_long_section_gives_the_passage_that_has_the_term(build, unit):
    [hit] = build({"a.md": f"{unit * 3000} walrus {unit * 3000}", "b.md": "B"}).search("walrus")
    assert "walrus" in hit["text"]
    assert len(hit["text"]) <= 1600


@pytest.mark.parametrize(
    ("opening", "row", "closing"),
    [("| Name | Size |\n|---|---|\n", "| seal | 2 m |\n", ""), ("~~~toml\n", "seal = 2\n", "\n~~~")],
    ids=["table", "code"],
)
def test_a_piece_of_a_long_block_can_be_read_alone(build, opening, row, closing):
    rows = row * 500 + row.replace("seal", "walrus") + row * 500
    site = build({"a.md": f"Intro.\n\n{opening}{rows.rstrip()}{closing}\n\nNarwhal."})
    text = site.search("walrus")[0]["text"]
    assert text.startswith(opening + row)
    assert text.endswith(row.rstrip() + closing)
    assert site.search("narwhal")[0]["text"].endswith(f"{row.rstrip()}{closing}\n\nNarwhal.")


def test_one_long_page_does_not_crowd_out_the_others(build):
    long = "".join(f"## Walrus {number}\n\nWalrus walrus.\n\n" for number in range(300))
    site = build({"long.md": long, "short.md": "A passing mention of a walrus among many other words."})
    assert site.found("walrus") == ["long", "short"]


@pytest.mark.parametrize(
    ("query", "exact", "near"),
    [
        ("C++", "Bindings for C++ are available, among many other things.", "C and C and C. C is C#."),
        ("C#", "Bindings for C# are available, among many other things.", "C and C and C++."),
        ("2026.4.10", "This is fixed in v2026.4.10, among many other things.", "2026.10.4, 4, 10, 2026."),
        ("src/lib/a.ts", "Edit `./src/lib/a.ts:12`, among many other things.", "src lib/src/b.ts a ts lib"),
        ("a.ts", "Edit `src/lib/a.ts`, among many other things.", "a ts a ts"),
        ("s3:GetObject", "Allow `s3:GetObject`, among many other things.", "S3 GetObject. Get an S3 object."),
        ("max_age", "Set `max\\_age`, among many other things.", "The max age. Max age."),
    ],
)
def test_a_page_with_the_exact_term_comes_first(build, query, exact, near):
    site = build({"exact.md": exact, "near.md": f"# {near}\n\n{near}", **FILLER})
    assert site.found(query)[:2] == ["exact", "near"]


def test_a_version_series_finds_its_releases(build):
    site = build({"a.md": "This is 1.80.0, among many other things.", "b.md": "1 or 80. 80 or 1.", **FILLER})
    assert site.found("1.80")[0] == "a"


def test_the_subject_of_a_question_counts_for_more_than_its_question_words(build):
    pages = {"faq.md": "How do I? How do I? What can I do?", "a.md": "A walrus, among many other things."}
    assert build({**pages, **FILLER}).found("How do I feed a walrus?")[0] == "a"


@pytest.mark.parametrize(
    ("query", "section"),
    [("Walrus 1.33", ""), ("What is Walrus 1.33.0?", ""), ("Walrus 1.33 thanks", "thanks-for-walrus-1330")],
)
def test_a_query_that_names_a_page_gets_its_opening(build, query, section):
    opening = "This release dives deeper. " * 30
    page = (
        f"# Announcing Walrus 1.33.0\n\n{opening}\n\n## Thanks for Walrus 1.33.0\n\nMany made Walrus 1.33.0."
    )
    assert build({"a.md": page, **FILLER}).search(query)[0]["section"] == section


def test_the_page_whose_title_is_the_query_comes_before_one_that_repeats_it(build):
    pages = {
        "a.md": "# Walrus\n\nA large seal, among others.",
        "b.md": "# Walrus feeding times\n\nWalrus, walrus.",
    }
    assert build({**pages, **FILLER}).found("walrus", limit=1) == ["a"]


def test_a_word_in_the_sites_own_headings_is_not_taken_for_a_common_foreign_one(build):
    portuguese = {f"pt/{number}.md": "Isto pode falhar." for number in range(20)}
    assert build({"pod.md": "# Pod\n\nA unit.", **portuguese, **FILLER}).found("pod")[0] == "pod"


@pytest.mark.parametrize("query", ["What is a container?", "Containers"])
def test_a_word_that_two_languages_share_finds_the_querys_own_language_first(build, query):
    german = "# Container\n\nEin Container, noch ein Container. Siehe: What is a process?"
    site = build(
        {
            "box.md": "# Boxes, jars and containers\n\nA container is what holds a process.",
            "de/kiste.md": german,
            **FILLER,
        }
    )
    assert site.found(query)[:2] == ["box", "de/kiste"]


def test_a_hit_has_its_date_and_an_empty_filtered_search_says_what_the_filters_left(build):
    site = build({"a.md": "---\ndate: 2026-02-01\n---\nWalrus", "b.md": "Walrus"})
    assert {hit["id"]: hit.get("date") for hit in site.search("walrus")} == {"a": "2026-02-01", "b": None}
    assert "0 of the 2 pages" in site.tool("search", query="walrus", tag="sea")["structuredContent"]["note"]
    empty = site.tool("search", query="narwhal")["structuredContent"]
    assert (empty["results"], "list_articles" in empty["note"]) == ([], True)


def test_a_page_is_found_by_the_folder_that_it_is_in(build):
    site = build({f"{product}/limits.md": "# Limits\n\nTen a day." for product in ("narwhal", "walrus")})
    assert [site.found(f"{product} limits")[0] for product in ("narwhal", "walrus")] == [
        "narwhal/limits",
        "walrus/limits",
    ]


def test_a_list_of_links_does_not_outrank_the_page_that_it_names(build):
    links = "".join(f"- [Walrus {word}](a.md)\n" for word in ("feeding", "diving", "sleeping", "tusks"))
    site = build({"toc.md": f"# Contents\n\n{links}", "a.md": "A walrus, among many other things.", **FILLER})
    assert site.found("walrus")[0] == "a"


@pytest.mark.parametrize(
    "query", ['"walrus', "walrus AND (b", "title:walrus", "-walrus*", "walrus zzyzxq", "WALRUSES?"]
)
def test_a_query_is_only_text(build, query):
    assert build({"a.md": "The walrus.", **FILLER}).found(query) == ["a"]


@pytest.mark.parametrize("query", ["zzyzxq", "***", "🙂"])
def test_a_query_that_nothing_matches_has_no_results(build, query):
    assert build(FILLER).search(query) == []


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "undeclared"])
@pytest.mark.parametrize(
    ("language", "text", "query"),
    [
        ("zh", "请先配置数据库连接然后启动服务。", "数据库"),
        ("zh", "我的猫很可爱。", "猫"),
        ("ja", "まずデータベースの接続を設定してください。", "データベース"),
        ("ja", "まずＡＰＩキーを設定してください。", "api"),
        ("ko", "먼저 데이터베이스를 설정하세요.", "데이터베이스"),
        ("th", "กรุณาตั้งค่าฐานข้อมูลก่อนเริ่มใช้งาน", "ฐานข้อมูล"),
        ("th", "ฉันกินยาทุกวัน", "ยา"),
        ("de", "Alle Datenbankverbindungen werden geschlossen.", "Verbindung"),
        ("fr", "Rendez-vous au café.", "cafe"),
        ("fr", "Rendez-vous au cafe.", "café"),
        ("hi", "यह एक किताब है।", "किताब"),
        ("ar", "هٰذَا كِتَابٌ جديد", "كتاب"),
        ("tr", "İstanbul büyük bir şehir.", "istanbul"),
        ("en", "Set the `catalogMode` option.", "catalog"),
    ],
)
def test_words_are_found_in_any_language(build, language, text, query, declared):
    site = build({"a.md": f"---\nlang: {language}\n---\n{text}" if declared else text, **FILLER})
    assert site.found(query) == ["a"]


def test_each_language_has_its_own_stemmer(build):
    site = build({"ru/a.md": "Мы читаем книги.", "es/b.md": "Las configuraciones.", "c.md": "Running dogs."})
    assert [site.found(query) for query in ("книга", "configuración", "dog runs")] == [
        ["ru/a"],
        ["es/b"],
        ["c"],
    ]


def test_translations_give_one_hit_in_the_querys_language_or_else_the_sites(build):
    words = {
        "de": "Netzwerk",
        "fr": "réseau",
        "es": "red",
        "it": "rete",
        "ja": "ネットワーク",
        "ko": "네트워크",
    }
    words |= {"pt-br": "malha", "ru": "сеть", "tr": "ağ", "zh-cn": "网络", "hi": "नेटवर्क", "en": "network"}
    files = {f"{code}/mesh.md": f"Kubernetes {word}" for code, word in words.items()}
    site = build({**files, **FILLER, "de/only.md": "Nur hier: Zugspitze."})
    assert site.found("Kubernetes") == ["en/mesh"]
    for code, word in words.items():
        assert site.found(f"Kubernetes {word}") == [f"{code}/mesh"]
    assert site.found("Kubernetes", language="zh") == ["zh-cn/mesh"]
    assert [(hit["id"], hit["language"]) for hit in site.search("Zugspitze")] == [("de/only", "de")]
    assert site.markdown("mesh") == "Kubernetes network\n"


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"since": "2026-02-01"}, {"blog/new", "de/neu"}),
        ({"since": "2026"}, {"blog/new", "blog/old", "de/neu"}),
        ({"since": "2030-01-01"}, set()),
        ({"tag": "NEWS"}, {"blog/new"}),
        ({"prefix": "blog/"}, {"blog/new", "blog/old"}),
        ({"prefix": "/blog"}, {"blog/new", "blog/old", "blogroll"}),
        ({"prefix": "zzz"}, set()),
        ({"language": "DE"}, {"de/neu"}),
        ({"language": "de-AT"}, {"de/neu"}),
        ({"language": "fr"}, set()),
        ({"since": "2026-02-01", "prefix": "blog/", "tag": "news", "language": "en"}, {"blog/new"}),
        ({"since": "", "tag": None}, {"blog/new", "blog/old", "blogroll", "de/neu"}),
    ],
)
def test_search_and_listing_share_their_filters(build, filters, ids):
    site = build(
        {
            "blog/new.md": "---\ndate: 2026-02-01\ntags: news\n---\nWalrus",
            "blog/old.md": "---\ndate: 2026-01-31\n---\nWalrus",
            "de/neu.md": "---\ndate: 2026-03-01\n---\nWalrus",
            "blogroll.md": "Walrus",
        }
    )
    assert set(site.found("walrus", **filters)) == set(site.articles(**filters)) == ids
    assert site.tool("list_articles", limit=1, **filters)["structuredContent"]["total"] == len(ids)


def test_a_filter_that_keeps_thousands_of_pages_is_as_exact(build):
    dated = "---\ndate: 2026-02-01\n---\n"
    inside = {f"in/{number}.md": f"{dated}Seal" for number in range(4100)}
    inside |= {f"in/{number}.md": f"{dated}Walrus and narwhal, among others" for number in range(5)}
    # Better matches outside the filter: a few for one word, and more than are ever sifted for the other.
    outside = {f"out/{number}.md": "Narwhal" if number > 2 else "Walrus" for number in range(200)}
    site = build({**inside, **outside})
    for query in ("walrus", "narwhal"):
        assert site.found(query)[0].startswith("out/")
        for filters in ({"prefix": "in/"}, {"since": "2026-01-01"}):
            assert site.found(query, **filters) == [f"in/{number}" for number in range(5)]


@pytest.mark.parametrize(("limit", "count"), [("3", 3), (3.0, 3), (None, 5), (500, 20)])
def test_a_limit_is_read_as_models_send_it(build, limit, count):
    assert len(build({**FILLER, "more.md": "Nothing."}).search("nothing", limit=limit)) == count


def test_twenty_long_hits_fit_the_size_limit(build):
    site = build({f"{number}.md": "数据库连接。" * 240 for number in range(25)})
    text = site.tool("search", query="数据库", limit=20)["content"][0]["text"]
    results = json.loads(text)["results"]
    assert len(text.encode()) <= 40_000
    assert (len(results), results[0]["text"]) == (20, "数据库连接。" * 240)
