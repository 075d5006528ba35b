"""Kinds of query that agents send, and their right results."""

import pytest

FILLER = {f"filler/{number}.md": f"Nothing to see on page {number}." for number in range(20)}
PADDING = "This sentence only takes up some room. "


def answer(site, query, **arguments):
    return site.tool("search", query=query, **arguments)["structuredContent"]


def test_asking_how_to_set_a_thing_up_gets_the_opening_of_its_page_in_the_default_version(build):
    page = (
        f"---\ntitle: Workspace\n---\nAdd a file named root.yaml. {PADDING * 20}\n\n"
        "## Workspace protocol\n\nSet the workspace range in a workspace."
    )
    site = build(
        {
            "docs/workspaces.md": page,
            "versioned_docs/version-9.x/workspaces.md": page,
            "docs/setup.md": "# setup\n\nSets up the shell. Run it outside a workspace.",
            "site.toml": '[[versions]]\nname = "10.x"\nmatch = "docs/**"\n'
            '[[versions]]\nname = "9.x"\nmatch = "versioned_docs/version-9.x/**"',
            **FILLER,
        }
    )
    hit = site.search("how do I set up a workspace?")[0]
    assert (hit["id"], hit["version"], hit["text"][:27]) == (
        "docs/workspaces",
        "10.x",
        "Add a file named root.yaml.",
    )


def test_asking_what_a_thing_is_in_japanese_gets_its_definition(build):
    definition = "実行中のプロセスです。" * 70
    site = build(
        {
            "ja/box.md": f"---\ntitle: コンテナ\n---\n{definition}\n\n## 問題\n\nコンテナとコンテナ。",
            "ja/image.md": "# コンテナイメージ\n\nコンテナイメージとは何ですか。コンテナとは何ですか。",
            **FILLER,
        }
    )
    hit = site.search("コンテナとは何ですか")[0]
    assert (hit["id"], hit["text"]) == ("ja/box", definition)


def test_asking_what_is_new_gets_that_releases_news_and_not_its_greeting(build):
    def post(version, news):
        return (
            f"---\ntitle: Announcing Walrus {version}\n---\nWe are happy to announce it. {PADDING * 20}\n\n"
            f"## In this one\n\n### {news}\n\nAt last.\n\n## Thanks\n\nWalrus {version} is new."
        )

    news = {"1.65.0": "Longer tusks", "1.65.1": "A fix", "1.64.0": "Whiskers"}
    site = build({**{f"{version}.md": post(version, text) for version, text in news.items()}, **FILLER})
    first, second, *_ = site.search("What is new in Walrus 1.65?")
    assert (first["id"], second["id"]) == ("1.65.0", "1.65.1")
    assert "Longer tusks" in first["text"]


def test_a_page_in_six_versions_is_one_hit_from_the_default(build):
    names = ["1.x", "2.x", "3.x", "9.x", "10.x"]
    files = {f"versioned_docs/version-{name}/tusks.md": "Tusks, tusks, tusks." for name in names}
    files |= {"versioned_docs/version-10.x/tusks.md": f"Tusks. {PADDING}", "docs/tusks.md": "Tusks, tusks."}
    files |= {"versioned_docs/version-2.x/gone.md": "Whiskers."}
    rules = "".join(
        f'[[versions]]\nname = "{name}"\nmatch = "versioned_docs/version-{name}/**"\n'
        f"default = {str(name == '10.x').lower()}\n"
        for name in names
    )
    site = build({**files, "site.toml": rules + '[[versions]]\nname = "next"\nmatch = "docs/**"'})

    def versions(query, **arguments):
        return [hit["version"] for hit in site.search(query, **arguments)]

    assert versions("tusks") == versions("tusks", version="") == ["10.x"]
    assert versions("tusks", version="v2") == versions("whiskers") == ["2.x"]
    assert versions("tusks", prefix="docs/") == ["next"]
    assert "10.x, 9.x" in site.refusal("search", query="tusks", version="4")
    assert len(site.articles()) == 7
    assert [each["version"] for each in site.articles(version="next").values()] == ["next"]


def test_a_built_docusaurus_site_shows_its_stable_docs_and_not_the_next(build):
    def page(version, text):
        head = f'<meta name="docusaurus_version" content="{version}"><title>Options</title>'
        return f"<html><head>{head}</head><body><main><h1>Options</h1><p>{text}</p></main></body></html>"

    site = build(
        {
            "site.toml": 'source = "html"',
            "docs/options.html": page("stable", f"Semicolons. {PADDING}"),
            "docs/next/options.html": page("current", "Semicolons, semicolons."),
        }
    )
    assert [(hit["id"], hit["version"]) for hit in site.search("semicolons")] == [("docs/options", "stable")]


def test_a_site_without_versions_offers_no_such_argument(build):
    assert all(
        "version" not in tool["inputSchema"]["properties"]
        for tool in build(FILLER).result("tools/list")["tools"]
    )


@pytest.mark.parametrize("news", ["blog/limits", "2019/05/01/limits", "CHANGELOG"])
def test_a_reference_page_comes_before_news_that_matches_alike_and_after_news_that_matches_better(
    build, news
):
    text = "# Notes\n\nThe rate limit is fifty a week"
    site = build(
        {f"{news}.md": f"{text}, since the outage.", "docs/limits.md": f"{text}. {PADDING}", **FILLER}
    )
    assert site.found("rate limit week") == ["docs/limits", news]
    assert site.found("rate limit outage") == [news, "docs/limits"]


def test_weights_reorder_pages_even_past_a_crowd_of_better_matches(build):
    pages = {f"api/{number}.md": "Walrus, walrus." for number in range(60)} | {
        "guide.md": f"Walrus. {PADDING}"
    }
    site = build(pages)
    assert "guide" not in site.found("walrus")
    site.publish({"site.toml": '[[weights]]\nmatch = "api/**"\nweight = 0.3'})
    assert site.found("walrus")[0] == "guide"


def test_a_weight_replaces_the_one_that_posts_have_by_default(build):
    pages = {"blog/a.md": f"Walrus. {PADDING}", "b.md": "Walrus.", **FILLER}
    site = build({**pages, "site.toml": '[[weights]]\nmatch = "blog/**"\nweight = 2'})
    assert site.found("walrus") == ["blog/a", "b"]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('[[weights]]\nmatch = "a*"\nweight = 0', "above 0"),
        ('[[weights]]\nmatch = "a*"\nweight = "high"', "above 0"),
        ('[[weights]]\nmatch = "blgo/**"\nweight = 2', "matches no page"),
        ('[[versions]]\nname = "1"\nmatch = "v1/**"', "matches no page"),
    ],
)
def test_a_mistaken_rule_is_named(build, rule, message):
    site = build({"a.md": "Walrus", "site.toml": rule})
    assert message in (site.pointer.obstacle or site.problem).message


@pytest.mark.parametrize(("sentences", "has_answer"), [(3, True), (15, True), (30, False)])
def test_a_lead_in_comes_with_the_answer_below_it_or_says_that_the_section_goes_on(
    build, sentences, has_answer
):
    page = f"# A\n\nIntro.\n\n## Feeding\n\nFeeding matters. {PADDING * sentences}\n\n"
    page += f"### First\n\nClams. {PADDING * 30}"
    [hit] = build({"a.md": page}).search("feeding matters")
    assert (hit["section"], "Clams" in hit["text"], "continues" in hit) == (
        "feeding",
        has_answer,
        not has_answer,
    )


def test_a_typo_is_read_as_the_commonest_near_word_and_the_note_says_so(build):
    site = build(
        {"a.md": "Kubernetes.", "b.md": "A border.", "c.md": "A boarder.", "d.md": "Border.", **FILLER}
    )
    for typed in ("kuberentes", "Kubernets", "kubernetess", "kubernetus", "KUBERENTES"):
        assert site.found(typed) == ["a"]
    assert answer(site, "boxrder")["note"] == 'No page has "boxrder", so it was read as "border".'
    assert "note" not in answer(site, "boarder")


def test_a_guess_does_not_outweigh_a_word_that_matched(build):
    pages = {f"{number}.md": "A table." for number in range(5)} | {"x.md": "An order."}
    assert (
        build({**pages, **FILLER, "site.toml": "meaning = false"}).found("table border", limit=6)[-1] == "x"
    )


def test_an_abbreviation_finds_the_words_that_it_starts(build):
    site = build(
        {"a.md": "Authentication is by token.", "b.md": "The author.", "c.md": "An author.", **FILLER}
    )
    assert set(site.found("auth")) == {"a", "b", "c"}
    assert site.found("aut") == []


@pytest.mark.parametrize(
    ("token", "title"),
    [("--watch", "Watch"), ("$ref", "Ref"), ("__init__", "Init"), (".NET", "Net"), ("??", "Questions")],
)
def test_an_exact_token_comes_before_a_page_titled_with_its_word(build, token, title):
    exact = f"# Reference\n\n{PADDING * 3} Then use `{token}` there."
    site = build({"exact.md": exact, f"{title}.md": f"# {title}\n\n{title}? {title}??", **FILLER})
    assert site.found(token)[0] == "exact"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("IŞIK yanıyor.", "ışık"),
        ("Işık yanıyor.", "isik"),
        ("İZİN gerekir.", "izin"),
        ("Yapılandırmalarımızdaki hata.", "yapılandırma"),
        ("Bir kitap aldım.", "kitaplarımızdan"),
        ("Sunucuyu çalıştırabilirsiniz.", "çalıştırmak"),
        ("Kubernetes'te çalışır.", "kubernetes"),
    ],
)
def test_turkish_is_found_whatever_its_i_and_its_suffixes(build, text, query):
    assert build({"tr/a.md": text, "tr/b.md": "Başka bir sayfa.", **FILLER}).found(query) == ["tr/a"]


@pytest.mark.parametrize("field", ["keywords", "tags", "description"])
def test_a_word_that_is_only_in_front_matter_is_found(build, field):
    assert build({"a.md": f"---\n{field}: pinniped\n---\nWalrus.", **FILLER}).found("pinniped") == ["a"]


@pytest.mark.parametrize(("mark", "indent"), [("", ""), ("- ", "  "), ("> ", "> ")])
def test_each_piece_of_a_table_straight_after_a_sentence_has_its_head(build, mark, indent):
    head, row = f"{indent}| Name | Size |\n{indent}|---|---|\n", f"{indent}| seal | 2 m |\n"
    site = build({"a.md": f"{mark}The sizes:\n{head}{row * 300}{indent}| walrus | 3 m |\n{row * 300}"})
    assert site.search("walrus")[0]["text"].startswith(head + row)


def test_a_client_that_fills_every_argument_gets_the_defaults(build):
    site = build({**FILLER, **{f"{number}.md": "More." for number in range(10)}})
    empty = {"limit": 0, "since": "", "tag": "", "prefix": "", "language": ""}
    assert (len(site.search("nothing", **empty)), len(site.articles(cursor="", **empty))) == (5, 25)
    for tool in site.result("tools/list")["tools"][:2]:
        properties = tool["inputSchema"]["properties"]
        assert properties["limit"].get("minimum", 0) == 0
        assert all("Empty means no filter" in properties[name]["description"] for name in list(empty)[1:])


def test_a_prefix_finds_its_pages_after_an_oversized_one_was_refused(build):
    links = "[x](z/one.md) " * 5000
    site = build(
        {"site.toml": f'url = "https://example.org/{"x" * 900}"', "a.md": links * 4, "z/one.md": "Walrus"}
    )
    assert "6 MB" in site.problem.message
    assert site.found("walrus", prefix="z/") == list(site.articles(prefix="z/")) == ["z/one"]


def test_a_query_that_names_a_section_gets_its_start(build):
    later = "\n\n".join([PADDING * 30] * 2 + [f"The tusk test is a tusk test. {PADDING * 30}"])
    page = (
        f"# Checks\n\n## Swim test\n\nSwim.\n\n## Tusk test\n\nIt measures ivory. {PADDING * 30}\n\n{later}"
    )
    [hit] = build({"a.md": page, **FILLER}).search("What is the tusk test?", prefix="a")
    assert hit["text"].startswith("## Tusk test\n\nIt measures ivory.")


def test_a_title_need_not_repeat_the_sites_subject_to_be_named(build):
    page = (
        f"# Install\n\nRun the script. {PADDING * 30}\n\n## Warning\n\nInstall Walrus, or install no Walrus."
    )
    site = build({"a.md": page, **{f"b/{number}.md": f"Walrus {number}." for number in range(30)}})
    assert "Run the script" in site.search("how do I install walrus")[0]["text"]


def test_html_is_searched_in_code_and_only_there(build):
    code = 'Use `<div>`.\n\n```html\n<img srcset="a.png">\n```'
    site = build({"code.md": code, "markup.md": '<div>Text</div> <img srcset="a.png">'})
    assert site.found("div") == site.found("srcset") == ["code"]


@pytest.mark.parametrize(
    ("token", "word"), [(":hover", "Hover"), ("!important", "Important"), ("$?", "Status")]
)
def test_css_and_shell_tokens_are_exact(build, token, word):
    site = build(
        {"exact.md": f"# Syntax\n\nWrite `{token}` here.", "word.md": f"# {word}\n\n{word}.", **FILLER}
    )
    assert site.found(token)[0] == "exact"


def test_a_japanese_question_about_a_latin_name_is_answered_in_japanese(build):
    site = build(
        {"walrus.md": "# Walrus\n\nA tool.", "ja/walrus.md": "# Walrus\n\nWalrusとは、道具です。", **FILLER}
    )
    assert site.found("Walrusとは何ですか") == ["ja/walrus"]


def test_a_note_names_only_a_word_that_a_page_has(build):
    site = build({"a.md": "A certificate is redundant.", **FILLER})
    assert answer(site, "certifcate")["note"].endswith('read as "certificate".')
    assert answer(site, "refund")["note"].endswith("spelt much like it.")


def test_docusauruss_current_version_answers_to_next(build):
    site = build({"docs/a.md": "Tusks.", "versioned_docs/version-1/a.md": "Tusks."})
    assert site.found("tusks", version="next") == ["docs/a"]
