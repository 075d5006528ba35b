import base64
import hashlib
import io
import json
import tarfile

import pytest

from tests.support.site import BASE, skill

FILES = {
    "SKILL.md": skill("kit", "license: MIT\nmetadata:\n  version: 1.10\n  beta: yes\n")
    .replace("\n", "\r\n")
    .encode(),
    "empty.txt": b"",
    "logo.png": bytes(range(256)),
    "_notes/draft.md": "\ufeff---\ndraft: true\n---\ncafe\u0301".encode(),
    "scripts/run me+#1.sh": b"#!/bin/sh\necho hi\n",
    "page.html": b"<script>alert(1)</script>",
}
SITE = {
    **{f"skills/kit/{path}": data for path, data in FILES.items()},
    "skills/kit/.env": "secret",
    "skills/kit/private.txt": "secret",
    "other/solo/SKILL.md": skill("solo"),
    "_drafts/later/SKILL.md": skill("later"),
    "site.toml": 'exclude = ["private.txt"]',
}


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def read(site, uri):
    [contents] = site.result("resources/read", uri=uri)["contents"]
    return contents["text"].encode() if "text" in contents else base64.b64decode(contents["blob"])


def artifacts(site):
    entries = site.get("/.well-known/agent-skills/index.json").json["skills"]
    return {
        each["name"]: (each, site.store.get("public" + each["url"].removeprefix(BASE))[0]) for each in entries
    }


def test_every_file_of_a_skill_is_listed_and_read_byte_for_byte(build):
    site = build(SITE)
    kit, solo = site.result("skills/list")["skills"]
    assert site.result("skills/get", uri="skill://solo/SKILL.md")["skill"] == solo
    assert kit["frontmatter"]["metadata"] == {"version": 1.1, "beta": "yes"}
    served = [read(site, resource["uri"]) for resource in kit["resources"]]
    assert sorted(served) == sorted(FILES.values())
    assert [(each["digest"], each["size"]) for each in kit["resources"]] == [
        (digest(d), len(d)) for d in served
    ]
    assert (site.articles(), site.problem.path) == ({}, "skills/kit/_notes/draft.md")


def test_a_directory_gives_its_direct_children(build):
    site = build(SITE)
    children = site.result("resources/directory/read", uri="skill://kit")["resources"]
    assert {child["uri"].removeprefix("skill://kit/"): child["mimeType"] for child in children} == {
        "SKILL.md": "text/markdown",
        "_notes": "inode/directory",
        "empty.txt": "text/plain",
        "logo.png": "image/png",
        "page.html": "text/html",
        "scripts": "inode/directory",
    }
    [script] = site.result("resources/directory/read", uri="skill://kit/scripts")["resources"]
    assert script["uri"] == "skill://kit/scripts/run%20me%2B%231.sh"


@pytest.mark.parametrize(
    ("method", "uri"),
    [
        ("skills/get", "skill://nope/SKILL.md"),
        ("skills/get", "skill://kit/logo.png"),
        ("skills/get", "skill://later/SKILL.md"),
        ("resources/directory/read", "skill://kit/logo.png"),
        ("resources/directory/read", "skill://kit/scr"),
        ("resources/read", "skill://kit/scripts"),
        ("resources/read", "skill://kit/../solo/SKILL.md"),
        ("resources/read", "skill://kit/.env"),
    ],
)
def test_an_unknown_uri_is_invalid_params(build, method, uri):
    assert build(SITE).rpc(method, uri=uri)["error"]["code"] == -32602


def test_the_earlier_drafts_index_leads_to_the_same_files(build):
    site = build(SITE)
    entries = json.loads(read(site, "skill://index.json"))["skills"]
    assert [entry["name"] for entry in entries] == ["kit", "solo"]
    assert all(digest(read(site, entry["url"])) == entry["digest"] for entry in entries)


def test_the_web_index_has_reproducible_artifacts_with_the_same_files(build):
    first = artifacts(build(SITE))
    assert {name: entry["type"] for name, (entry, _) in first.items()} == {
        "kit": "archive",
        "solo": "skill-md",
    }
    assert all(entry["digest"] == digest(data) for entry, data in first.values())
    with tarfile.open(fileobj=io.BytesIO(first["kit"][1])) as archive:
        assert {member.name: archive.extractfile(member).read() for member in archive} == FILES
        assert [member.name for member in archive if member.mode == 0o755] == ["scripts/run me+#1.sh"]
    assert artifacts(build(SITE))["kit"][1] == first["kit"][1]


def test_an_artifacts_url_keeps_its_bytes_after_the_skill_changes(build):
    site = build(SITE)
    old, old_bytes = artifacts(site)["solo"]
    site.publish({"other/solo/SKILL.md": skill("solo") + "More."})
    assert artifacts(site)["solo"][0]["url"] != old["url"]
    assert site.store.get("public" + old["url"].removeprefix(BASE))[0] == old_bytes


BROKEN = {
    "no front matter": ("Steps.", "must open with"),
    "a blank line first": ("\n" + skill("bad"), "must open with"),
    "another name": (skill("other"), "equal its folder's"),
    "capitals": (skill("Bad"), "lower-case"),
    "no description": ("---\nname: bad\n---\n", "description"),
    "a long description": (f"---\nname: bad\ndescription: {'x' * 1025}\n---\n", "1,024"),
    "a colon": ("---\nname: bad\ndescription: Use when: x\n---\n", "in quotes"),
    "an alias": (skill("bad", "a: &a 1\nb: *a\n"), "aliases"),
    "a repeated key": (skill("bad", "name: bad\n"), "twice"),
    "infinity": (skill("bad", "a: .inf\n"), "JSON cannot hold"),
    "Latin-1": (skill("bad", "license: é\n").encode("latin-1"), "Not UTF-8"),
}


@pytest.mark.parametrize(("text", "cause"), BROKEN.values(), ids=BROKEN)
def test_a_broken_skill_is_reported_and_the_others_publish(build, text, cause):
    site = build(
        {"skills/bad/SKILL.md": text, "skills/bad/notes.md": "Notes", "skills/good/SKILL.md": skill("good")}
    )
    assert (site.problem.path, site.problem.severity) == ("skills/bad/SKILL.md", "error")
    assert cause in site.problem.message
    assert (site.report.skills, site.report.pages) == (["good"], {})


def test_an_extra_key_is_only_a_warning(build):
    site = build({"skills/a/SKILL.md": skill("a", "version: 2\n")})
    assert site.problem[1:3] == (4, "warning")
    assert site.result("skills/list")["skills"][0]["frontmatter"]["version"] == 2


def test_two_skills_with_one_name_are_both_reported(build):
    site = build({"a/kit/SKILL.md": skill("kit"), "b/kit/SKILL.md": skill("kit"), "page.md": "Text"})
    assert [problem.path for problem in site.report.problems] == ["a/kit/SKILL.md", "b/kit/SKILL.md"]
    assert site.report.skills == []


def test_many_skills_are_paged(build):
    site = build({f"skills/s{number:03}/SKILL.md": skill(f"s{number:03}") for number in range(120)})
    first = site.result("skills/list")
    rest = site.result("skills/list", cursor=first["nextCursor"])
    assert [each["frontmatter"]["name"] for each in first["skills"] + rest["skills"]] == site.report.skills
    assert len(site.report.skills) == 120
