"""Reading and rendering in worker processes."""

import multiprocessing
import os
import signal

import pytest

from pagefront.publish.sources import read
from pagefront.publish.workers import usable_cores
from pagefront.publish.write import rendering
from tests.publish.test_edits import FIRST, release_of
from tests.support.site import skill

URL = 'url = "https://example.com"'
PAGES = {f"p{n}.md": f"# Page {n}\n\nWalrus {n}, and [the next](p{n + 1}.md)." for n in range(8)}


def with_workers(build, files, workers=2):
    site = build(None)
    site.publisher.builder.workers = workers
    site.publish({"site.toml": "", **files})
    return site


def dying_on(path, action):
    parent = os.getpid()

    def act(subject, *rest):
        assert os.getpid() != parent
        if subject.path == path:
            os.kill(os.getpid(), signal.SIGKILL)
        return action(subject, *rest)

    return act


@pytest.mark.parametrize("workers", [1, 3])
def test_a_release_is_the_same_on_any_number_of_cores(build, workers):
    faulty = {
        "bad.md": b"one\n\xff",
        "big.mdx": "import B from './_big.md'\n\n<B />",
        "_big.md": "x" * 5_000_000,
    }
    files = FIRST | PAGES | faulty | {"k/SKILL.md": skill("k")}
    site = with_workers(build, files, workers)
    assert release_of(site) == release_of(build(files))
    site.publish(edit := {"_part.md": "Edited.", "p3.md": None})
    edited = {path: text for path, text in (files | edit).items() if text}
    assert release_of(site) == release_of(build(edited))


@pytest.mark.parametrize(("module", "step"), [(read, "read_file"), (rendering, "_rendered")])
def test_a_worker_that_dies_costs_one_file_its_place_until_the_next_build(build, monkeypatch, module, step):
    with monkeypatch.context() as patch:
        patch.setattr(module, step, dying_on("p3.md", getattr(module, step)))
        site = with_workers(build, PAGES, workers=1)
    errors = [problem for problem in site.report.problems if problem.severity == "error"]
    assert [problem.path for problem in errors] == ["p3.md"] and "died" in errors[0].message
    assert len(site.report.pages) == 7
    site.publish({"p0.md": "Edited."})
    assert len(site.report.pages) == 8


def test_pages_stay_hidden_if_the_worker_dies_on_the_file_that_hides_them(build, monkeypatch):
    monkeypatch.setattr(read, "read_file", dying_on("plans/_index.md", read.read_file))
    drafts = {"plans/_index.md": "---\ncascade:\n  draft: true\n---\n", "plans/secret.md": "Soon."}
    assert list(with_workers(build, {"a.md": "Walrus.", **drafts}).report.pages) == ["a"]


def test_a_fault_of_pagefront_in_a_worker_fails_the_build_and_leaves_no_process(build, monkeypatch):
    monkeypatch.setattr(read, "read_file", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        with_workers(build, PAGES)
    assert not multiprocessing.active_children()


@pytest.mark.parametrize(("module", "step"), [(read, "summarise"), (rendering, "passages_of")])
def test_a_bug_that_one_page_brings_out_is_that_pages_error(build, monkeypatch, module, step):
    action = getattr(module, step)
    monkeypatch.setattr(module, step, lambda *given: [][0] if "Walrus 3" in str(given) else action(*given))
    site = with_workers(build, PAGES)
    errors = [problem for problem in site.report.problems if problem.severity == "error"]
    assert [problem.path for problem in errors] == ["p3.md"] and "(IndexError)" in errors[0].message
    assert len(site.report.pages) == 7


def test_an_edit_renders_only_the_pages_that_it_changes(build, monkeypatch):
    site, rendered, render = build({"site.toml": URL, **PAGES}), [], rendering._rendered
    monkeypatch.setattr(
        rendering, "_rendered", lambda page, *rest: rendered.append(page.id) or render(page, *rest)
    )
    site.publish({"p3.md": "Edited."})
    assert rendered == ["p3"]
    site.publish({"p5.md": None})
    assert rendered == ["p3", "p4"]  # Its link now leads elsewhere.
    site.publish({"site.toml": f'{URL}\n[synonyms]\nwalrus = ["seal"]'})
    assert (rendered, len(site.found("seal"))) == (["p3", "p4"], 5)


@pytest.mark.parametrize(("megabytes", "cores"), [(512, 1), (1769, 1), (3008, 2), (10240, 6)])
def test_a_function_uses_the_cores_that_its_memory_buys(monkeypatch, megabytes, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr("pagefront.publish.workers._MAX_WORKERS", 8)  # Which conftest.py lowers.
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", str(megabytes))
    assert usable_cores() == cores
