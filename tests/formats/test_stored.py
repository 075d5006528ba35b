"""Each folder has content, and the release bucket that its format made of it. Neither is ever edited."""

import hashlib
import shutil
from pathlib import Path

import pytest

from pagefront.publish.publisher import Order
from pagefront.release.pointer import FORMAT, read_pointer
from tests.support.site import LocalSite


@pytest.fixture(params=range(1, FORMAT + 1))
def site(request, tmp_path):
    stored = Path(__file__).parent / str(request.param)
    shutil.copytree(stored / "content", tmp_path / "content")
    shutil.copytree(stored / "releases", tmp_path / "store")
    return LocalSite(tmp_path, None)


def assert_whole(site):
    [hit] = site.search("moon", tag="sea", since="2026-03-01", prefix="tid")
    assert hit["url"] == "https://example.org/tides/#spring-tides"
    assert site.found("Springflut") == ["de/tides"]
    assert site.articles()["tides"]["date"] == "2026-03-01"
    assert (
        site.markdown("/water/", section="Spring tides") == "## Spring tides\n\nThey follow the full moon.\n"
    )
    assert "de/tides" in site.refusal("get_article", id="de/tyides")
    assert "Zweimal am Tag" in site.get("/llms-full.txt").text
    assert site.result("resources/read", uri="skill://moor/knot.bin")["contents"][0]["blob"] == "AP8="
    [skill] = site.get("/.well-known/agent-skills/index.json").json["skills"]
    archive, _ = site.store.get("public/_files/" + skill["url"].partition("/_files/")[2])
    assert skill["digest"] == f"sha256:{hashlib.sha256(archive).hexdigest()}"


def test_the_server_reads_a_stored_release(site):
    assert_whole(site)


def test_the_indexer_publishes_over_a_stored_release(site):
    stored = read_pointer(site.store)[0].release.id
    site.publish({"new.md": "Narwhal."})
    assert site.pointer.release.id != stored
    assert (site.report.problems, site.found("narwhal")) == ([], ["new"])
    assert_whole(site)


def test_a_stored_release_can_be_rolled_back_to_after_its_public_files_have_gone(site):
    stored = read_pointer(site.store)[0].release.id
    site.publisher.careful, site.publisher.keep_seconds = True, 0
    site.publish({"de/tides.md": None, "skills/moor/SKILL.md": None})
    assert list(site.store.list(f"public/_files/{stored}/")) == []
    site.publisher.publish(order=Order(roll_back_to=stored, roll_back_from=site.pointer.release.id))
    assert site.publisher.publish().release.id == stored
    assert_whole(site)


@pytest.mark.parametrize("site", range(2, FORMAT + 1), indirect=True)
def test_a_stored_release_keeps_its_collections_and_prompts(site):
    assert site.tool("find_ports", depth_min=3)["structuredContent"]["items"] == [
        {"name": "Dover", "depth": 6}
    ]
    [message] = site.result("prompts/get", name="moor", arguments={"port": "Rye"})["messages"]
    assert message["content"]["text"] == "Moor at Rye."
