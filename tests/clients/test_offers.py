import pytest

from tests.support.official_clients import EACH_CLIENT, ERAS


@EACH_CLIENT
@pytest.mark.parametrize("mode", ERAS)
def test_an_official_client_uses_the_starters_collection_and_prompt(starter, client, mode):
    tool = {"name": "find_guides", "arguments": {"topics": ["Drafts"], "minutes_max": 5}}
    seen = client(starter.mcp_url, mode, tool, {"name": "review_page", "arguments": {"page": "# Mine"}})
    assert (seen["version"], seen["tools"][-1], seen["prompts"]) == (
        ERAS[mode],
        "find_guides",
        ["review_page"],
    )
    assert [(item["id"], item["minutes"]) for item in seen["found"]["items"]] == [("guides/writing-pages", 2)]
    assert seen["text"].endswith("for each point.\n\n# Mine")
