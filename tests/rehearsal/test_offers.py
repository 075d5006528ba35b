"""A collection and a prompt are published by a sync, with no deploy."""

from tests.rehearsal.sample import FILES
from tests.support.official_clients import EACH_CLIENT, ERAS

OFFERS = """
[[collections]]
tool = "find_buoys"
description = "Buoys by colour."
from = "buoys.csv"
fields = { number = "keyword", colour = "keyword" }

[[prompts]]
name = "plan"
description = "Plan a passage."
arguments = { to = "Where to" }
text = "Plan a passage to {to}."
"""
BUOYS = "Number;Colour;Keeper\n007;Red;Ann\n008;Green;Bo\n"


@EACH_CLIENT
def test_a_new_collection_and_prompt_reach_an_official_client_through_the_cached_lists(site, client):
    for method, before in (("tools/list", 3), ("prompts/list", 0)):
        reply = site.call(method)
        assert reply.headers["x-pagefront-edge"]
        assert len(reply.json()["result"][method.partition("/")[0]]) == before
    site.publish(FILES | {"site.toml": FILES["site.toml"] + OFFERS, "buoys.csv": BUOYS})
    tool = {"name": "find_buoys", "arguments": {"colour": "red"}}
    for mode, version in ERAS.items():
        assert client(site.mcp_url, mode, tool, {"name": "plan", "arguments": {"to": "Ærø"}}) == {
            "version": version,
            "tools": ["search", "list_articles", "get_article", "find_buoys"],
            "prompts": ["plan"],
            "found": {"items": [{"number": "007", "colour": "Red"}], "total": 1},
            "text": "Plan a passage to Ærø.",
        }
    assert site.get("/buoys.csv").status == 404
