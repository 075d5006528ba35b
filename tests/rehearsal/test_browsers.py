"""Browsers and agents share two kinds of address, and CloudFront never gives one the other's reply."""

from tests.rehearsal.sample import FILES, deployed_with
from tests.support.harbour import BROWSER

HTML, MARKDOWN = "text/html; charset=utf-8", "text/markdown; charset=utf-8"


@deployed_with({}, {"edge": False})
def test_each_gets_its_own_form_whoever_came_first(site):
    site.publish(FILES | {"site.toml": 'title = "No URL"'})
    for path, order in (("/tides.md", [BROWSER, "*/*"]), ("/mcp-intro.md", ["*/*", BROWSER])):
        replies = [site.get(path, {"accept": accept}) for accept in order * 2]
        wanted = [HTML if accept == BROWSER else MARKDOWN for accept in order * 2]
        assert [reply.headers["content-type"] for reply in replies] == wanted
        assert replies[-1].headers["x-cache"] == "Hit from cloudfront"

    for query, found in (("moon", "Spring tides follow"), ("slip", "A loop that does not slip")):
        assert found in site.get(f"/mcp?q={query}", {"accept": BROWSER}).text
        assert site.get(f"/mcp?q={query}", {"accept": "text/event-stream"}).status == 405
