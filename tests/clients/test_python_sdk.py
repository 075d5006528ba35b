import anyio
import pytest
from mcp import Client
from mcp.extensions.skills.client import SkillsClientExtension

ERAS = pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])


@ERAS
def test_the_official_client_lists_searches_and_reads(starter, mode, version):
    async def session():
        async with Client(starter.mcp_url, mode=mode) as client:
            assert (client.protocol_version, client.server_info.name) == (
                version,
                "localhost/pagefront-starter-site",
            )
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["search", "list_articles", "get_article", "find_guides"]
            listed = await client.call_tool("list_articles", {"tag": "news"})
            assert [page["date"] for page in listed.structured_content["articles"]] == ["2026-12-01"]

            found = await client.call_tool("search", {"query": "How do I keep a draft private?"})
            hit = found.structured_content["results"][0]
            assert hit["url"] == f"{starter.url}/guides/writing-pages.md#drafts"
            article = await client.call_tool("get_article", {"id": hit["id"], "section": hit["section"]})
            assert "draft: true" in article.content[0].text

            resources = {each.name: each.uri for each in (await client.list_resources()).resources}
            assert "draft: true" in (await client.read_resource(resources[hit["id"]])).contents[0].text
            assert (await client.call_tool("get_article", {"id": "nope"})).is_error

    anyio.run(session)


@ERAS
def test_the_official_client_verifies_every_skill_file(starter, starter_folder, mode, version):
    async def session():
        async with Client(starter.mcp_url, mode=mode, extensions=[SkillsClientExtension()]) as client:
            skills = client.extension(SkillsClientExtension)
            listed = (await skills.list_skills()).skills
            assert [skill.name for skill in listed] == ["check-a-page", "cite-this-site"]
            for skill in listed:
                for resource in skill.resources:
                    source = starter_folder / "skills" / resource.uri.removeprefix("skill://")
                    assert (await skills.read_file(skill, resource.uri)).text == source.read_text()
            children = (await skills.read_directory("skill://check-a-page")).resources
            assert len(children) == 3

    anyio.run(session)
