import pytest

FILES = {
    "a/secret-plans.md": "---\nrobots: noindex, follow\ndate: 2026-01-02\ntags: [sea]\n---\nWalrus hideout.",
    "b/open.md": "---\ntags: [sea]\n---\nWalrus beach.",
    "b/zz.md": "---\nrobots: NONE\n---\nWalrus hideout.",
}


@pytest.fixture
def site(build):
    return build({"site.toml": 'url = "https://example.com"', **FILES})


def test_an_unlisted_page_opens_by_its_id_or_url(site):
    for name in ("a/secret-plans", "https://example.com/a/secret-plans/"):
        assert site.markdown(name) == "Walrus hideout.\n"
    assert "hideout" in site.get("/a/secret-plans.md").text
    assert site.report.to_json()["pages"][0] == {
        "id": "a/secret-plans",
        "url": "https://example.com/a/secret-plans/",
        "listed": False,
    }


@pytest.mark.parametrize("filters", [{}, {"prefix": "b/"}, {"tag": "sea"}])
def test_an_unlisted_page_is_in_no_search_or_list(site, filters):
    assert site.found("walrus hideout", **filters) == list(site.articles(**filters)) == ["b/open"]
    assert site.tool("list_articles", **filters)["structuredContent"]["total"] == 1


def test_an_unlisted_page_is_in_no_document_or_suggestion(site):
    texts = [site.get(path).text for path in ("/llms.txt", "/llms-full.txt", "/posts.json")]
    texts += [str(site.result("resources/list"))]
    assert all("b/open" in text and "secret" not in text and "hideout" not in text for text in texts)
    for guess in ("a/secret-plan", "secret-plans"):
        assert "a/secret-plans" not in site.refusal("get_article", id=guess)


def test_a_site_of_unlisted_pages_alone_is_a_warning_until_they_are_listed(build):
    site = build({"b/zz.md": FILES["b/zz.md"]})
    assert "list_unlisted" in site.problem.message
    assert site.found("walrus") == list(site.articles()) == []
    site.publish({"site.toml": "list_unlisted = true"})
    assert (site.report.problems, site.found("walrus")) == ([], ["b/zz"])
