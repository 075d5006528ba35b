"""The official conformance suite and other people's clients, against `pagefront serve`."""

import json
import os
from pathlib import Path

import pytest
from skills_ref import validate

from tests.support.serving import node_program, run, serving
from tests.support.site import write_files

NEED_FIXTURE_TOOLS = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}
# With how many checks each must pass: a scenario that skips itself also exits 0.
SCENARIOS = [
    ("2026-07-28", "server-stateless", 21),
    ("2026-07-28", "http-header-validation", 14),
    ("2026-07-28", "caching", 8),
    ("2026-07-28", "tools-list", 4),
    ("2026-07-28", "resources-list", 2),
    ("2026-07-28", "sep-2164-resource-not-found", 4),
    ("2026-07-28", "dns-rebinding-protection", 2),
    ("2025-11-25", "server-initialize", 2),
    ("2025-11-25", "ping", 2),
    ("2025-11-25", "tools-list", 3),
    ("2025-11-25", "resources-list", 2),
    (None, "sep-2640-skills-enumeration", 32),
    (None, "sep-2640-skills-manifest", 6),
    (None, "sep-2640-skills-directory", 7),
]


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def with_odd_files(tmp_path_factory, starter_folder):
    """The starter site, with a binary, an empty and a CRLF file in a skill."""
    folder = tmp_path_factory.mktemp("content")
    odd = {"assets/all bytes.bin": bytes(range(256)), "empty.txt": b"", "crlf.txt": b"\xef\xbb\xbfa\r\nb\r\n"}
    write_files(folder, files_in(starter_folder))
    write_files(folder / "skills/check-a-page", odd)
    with serving(folder) as server:
        yield server, folder


@pytest.mark.parametrize(("version", "scenario", "passes"), SCENARIOS)
def test_a_conformance_scenario_passes(starter, tmp_path, version, scenario, passes):
    options = [
        "--url",
        starter.mcp_url,
        "--scenario",
        scenario,
        *(["--spec-version", version] if version else []),
    ]
    done = run(node_program("conformance"), "server", *options, "-o", tmp_path)
    reports = list(tmp_path.rglob("checks.json"))
    assert len(reports) == 1, done.stdout + done.stderr
    checks = json.loads(reports[0].read_text())
    faults = [check for check in checks if check["status"] in ("FAILURE", "WARNING")]
    assert [check for check in faults if check["id"] not in NEED_FIXTURE_TOOLS] == []
    assert sum(check["status"] == "SUCCESS" for check in checks) == passes


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_typescript_client_lists_searches_and_reads(starter, mode, version):
    node_program("the TypeScript client")
    done = run("node", Path(__file__).with_name("typescript_client.mjs"), starter.mcp_url, mode)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert (seen["version"], seen["tools"]) == (
        version,
        ["search", "list_articles", "get_article", "find_guides"],
    )
    assert "draft: true" in seen["article"]
    assert seen["article"].partition("\n\n")[2] in seen["resource"]


def test_the_inspector_verifies_every_skill_file(with_odd_files, tmp_path):
    server, _ = with_odd_files
    options = ["--transport", "http", "--method", "skills/list", "--verify"]
    done = run(
        node_program("mcp-inspector"),
        "--cli",
        server.mcp_url,
        *options,
        env={**os.environ, "HOME": str(tmp_path)},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Verified 2 skills and 7 files" in done.stdout + done.stderr


def test_the_skills_cli_installs_the_source_byte_for_byte(with_odd_files, tmp_path):
    server, folder = with_odd_files
    options = ["--skill", "*", "--agent", "claude-code", "--copy", "-y"]
    environment = {**os.environ, "HOME": str(tmp_path / "home")}
    done = run(node_program("skills"), "add", server.url, *options, cwd=tmp_path, env=environment)
    assert files_in(tmp_path / ".claude/skills") == files_in(folder / "skills"), done.stdout + done.stderr


def test_the_reference_validator_accepts_the_starter_skills(starter_folder):
    assert [validate(folder) for folder in (starter_folder / "skills").iterdir()] == [[], []]
