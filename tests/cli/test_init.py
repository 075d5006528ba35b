"""The project that init writes."""

import json
import shlex
import shutil
import tomllib

import pytest
import yaml

from tests.rehearsal.site import rehearse
from tests.rehearsal.synth import synthesize
from tests.support.serving import ROOT, leave_out, run
from tests.support.site import LocalSite, write_files

WORKFLOW = ".github/workflows/pagefront.yml"


def test_init_overwrites_nothing_and_adds_no_samples_to_an_owners_pages(pagefront, tmp_path):
    mine = {"app.py": "mine", "README.md": "mine", "content/post.md": "mine"}
    write_files(tmp_path / "site", mine)
    assert pagefront("init", "site").output.count("kept") == 2
    assert {name: (tmp_path / "site" / name).read_text() for name in mine} == mine
    assert {path.name for path in (tmp_path / "site/content").iterdir()} == {"post.md", "site.toml"}
    assert "collections" not in (tmp_path / "site/content/site.toml").read_text()
    assert "wrote" not in pagefront("init", "site").output


def test_the_sample_collection_and_prompt_work(pagefront, tmp_path):
    pagefront("init", ".")
    site = LocalSite(tmp_path, None)
    site.publish({})
    assert site.report.problems == []
    assert site.tool("find_terms", term="skill")["structuredContent"]["total"] == 1
    prompt = site.result("prompts/get", name="explain", arguments={"topic": "tides"})
    assert "for tides." in prompt["messages"][0]["content"]["text"]


def test_init_says_what_the_owners_own_files_need(pagefront, tmp_path):
    write_files(tmp_path, {"package.json": "{}", "requirements.txt": "mkdocs", ".gitignore": ""})
    output = pagefront("init", ".").output
    assert [needed in output for needed in ('"aws-cdk"', "pagefront[cdk]", "cdk.out/")] == [True] * 3


def test_a_new_project_has_this_repositorys_defaults_and_cdk_version(pagefront, tmp_path):
    pagefront("init", ".")
    for name, key in (("cdk.json", "context"), ("package.json", "dependencies")):
        assert json.loads((tmp_path / name).read_text())[key] == json.loads((ROOT / name).read_text())[key]


@pytest.mark.parametrize(("options", "path"), [([], "content/site.toml"), (["--from", "docs"], "site.toml")])
def test_a_new_project_holds_large_removals_and_future_pages(pagefront, tmp_path, options, path):
    future = "---\ndate: 2999-01-01\n---\nLater"
    write_files(
        tmp_path,
        {
            f"{top}/{name}": text
            for top in ("docs", "content")
            for name, text in (("a.md", "Now"), ("b.md", future))
        },
    )
    pagefront("init", ".", *options)
    assert tomllib.loads((tmp_path / path).read_text())["max_removed"] == 50
    report = json.loads(pagefront("check", "--json").output)
    assert ([page["id"] for page in report["pages"]], report["problems"]) == (["a"], [])


@pytest.mark.parametrize("project", [".", "my: site #2/agents"])
def test_the_workflow_passes_actionlint_and_its_check_runs(pagefront, tmp_path, monkeypatch, project):
    if not shutil.which("actionlint"):
        leave_out("Left out: actionlint is not installed.")
    write_files(tmp_path, {".git/HEAD": "", "docs/a.md": "Text"})
    output = pagefront("init", project, "--from", "docs").output
    assert (f"move it to {tmp_path / WORKFLOW}" in output) == (project != ".")
    text = (tmp_path / project / WORKFLOW).read_text()
    linted = run("actionlint", "-", input=text)
    assert linted.returncode == 0, linted.stdout + linted.stderr

    workflow = yaml.load(text, yaml.BaseLoader)
    check, publish = workflow["jobs"]["check"], workflow["jobs"]["publish"]
    assert "pull_request" in workflow["on"]
    assert ["id-token" in each.get("permissions", {}) for each in (workflow, check, publish)] == [
        False,
        False,
        True,
    ]
    assert (publish["steps"][-1], "secrets." in text) == ({"run": "pagefront publish"}, False)
    monkeypatch.chdir(workflow["defaults"]["run"]["working-directory"])
    assert "1 page, 0 skills" in pagefront(*shlex.split(check["steps"][-1]["run"])[1:]).output


def test_a_project_for_a_new_account_needs_nothing_that_one_may_lack_and_publishes(pagefront, tmp_path):
    pagefront("init", ".", "--new-account", "eu-west-1")
    assert "aws-region: eu-west-1" in (tmp_path / WORKFLOW).read_text()
    context = json.loads((tmp_path / "cdk.json").read_text())["context"]
    [stack] = synthesize(**context).stacks
    assert stack.environment.region == "eu-west-1"
    for resource in stack.template["Resources"].values():
        assert resource.get("Properties", {}).get("MemorySize", 128) <= 512
    for refused in ("LambdaFunctionAssociations", "ReservedConcurrentExecutions"):
        assert refused not in json.dumps(stack.template)
    with rehearse(**context) as site:
        result = site.run("publish")
        assert (result.exit_code, " 0 failed" in result.output) == (0, True), result.output


def test_new_account_says_what_an_existing_cdk_json_needs(pagefront):
    assert "should have" not in pagefront("init", ".").output
    output = pagefront("init", ".", "--new-account", " EU-North-1").output
    assert '"region": "eu-north-1", "memorySize": 512, "indexerMemorySize": 512, "edge": false' in output


@pytest.mark.parametrize("region", ["", "Stockholm", "eu-north-1a", "cn-north-1"])
def test_a_wrong_region_writes_nothing(pagefront, tmp_path, region):
    result = pagefront("init", ".", "--new-account", region)
    assert (result.exit_code, "such as eu-west-1" in result.output, list(tmp_path.iterdir())) == (2, True, [])
