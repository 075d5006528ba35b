import pytest

from tests.support.site import LocalSite

SITE = """
[[prompts]]
name = "pair"
description = "Pair a drink with a dish."
arguments = { dish = "What is eaten", mood = "How it feels" }
text = 'For {dish} when {mood}: call GET /drinks/{id} with {"dish": "{dish}"}.'

[[prompts]]
name = "surprise"
description = "Any drink."
text = "Surprise me ☾"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return LocalSite(tmp_path_factory.mktemp("site"), {"site.toml": SITE})


def legacy(site, method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return site.post({"mcp-protocol-version": "2025-06-18"}, message).json["result"]


def test_prompts_are_listed_in_both_eras(site):
    listed = site.result("prompts/list")
    assert listed["prompts"] == legacy(site, "prompts/list")["prompts"]
    assert [prompt["name"] for prompt in listed["prompts"]] == ["pair", "surprise"]
    assert listed["prompts"][0]["arguments"][0] == {
        "name": "dish",
        "description": "What is eaten",
        "required": True,
    }
    assert listed["cacheScope"] == "public"


def test_a_prompt_is_one_user_message_that_is_not_cached(site):
    messages = [{"role": "user", "content": {"type": "text", "text": "Surprise me ☾"}}]
    result = site.result("prompts/get", name="surprise")
    assert result["messages"] == legacy(site, "prompts/get", name="surprise")["messages"] == messages
    assert set(result) == {"description", "messages", "resultType", "_meta"}


@pytest.mark.parametrize(
    "dish", ["fish", "{mood}", "{dish.__class__} {0} %s $mood", r"\1 \g<0>", " a\n<b> ", ""]
)
def test_an_argument_is_only_ever_text(site, dish):
    [message] = site.result("prompts/get", name="pair", arguments={"dish": dish, "mood": "{dish}"})[
        "messages"
    ]
    assert message["content"]["text"] == (
        "For " + dish + ' when {dish}: call GET /drinks/{id} with {"dish": "' + dish + '"}.'
    )


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"name": "pear"}, "The prompts are: pair, surprise"),
        ({"name": ["pair"]}, "Unknown prompt"),
        ({"name": "pair", "arguments": {"dish": "fish"}}, "mood is missing"),
        ({"name": "pair", "arguments": {"dish": {"a": 1}, "mood": "x"}}, "Send it as a string"),
        ({"name": "pair", "arguments": ["fish"]}, "must be an object"),
        ({"name": "pair", "arguments": {"dish": "x" * 100_000, "mood": "x"}}, "over 200,000 characters"),
    ],
)
def test_a_mistake_is_invalid_params(site, params, cause):
    error = site.rpc("prompts/get", **params)["error"]
    assert (error["code"], cause in error["message"]) == (-32602, True)


def test_an_argument_that_the_text_never_uses_is_a_warning(build):
    assert "Put {mood} in its text" in build({"site.toml": SITE.replace("{mood}", "{mod}")}).problem.message
