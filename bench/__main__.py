"""make bench."""

import compileall
import os
import platform
import tempfile
from itertools import product
from pathlib import Path
from typing import TextIO

import click

from bench import collection, costly, limits, local, searches
from bench.generate import generate, generate_built
from bench.harness import ROOT, print_table
from bench.measures import Run
from bench.questions import read_questions

_USUAL_PARTS = ("builds", "peers", "requests", "quality", "collection")
_PARTS = (*_USUAL_PARTS, "pagefind", "edits", "searches", "largest", "costly", "limits")
_SMALL_PAGES = 300  # A typical docs site.
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
_QUESTIONS = click.File(encoding="utf-8-sig")


@click.command()
@click.option("--content", type=_FOLDER, help="The large site's folder, for requests and builds.")
@click.option(
    "--pages", default=1500, show_default=True, help="Without --content, generate a site of this size."
)
@click.option("--questions", type=_QUESTIONS, help="For --content. JSON lines: query, relevant, answer.")
@click.option("--small", type=_FOLDER, help="The site for peers. Default: --content, or a generated one.")
@click.option(
    "--set", "sets", type=(_FOLDER, _QUESTIONS), multiple=True, help="Another site, and its questions."
)
@click.option("--built", type=_FOLDER, multiple=True, help="A built site, for pagefind or largest.")
@click.option("--baseline", type=_FOLDER, help="Another checkout, whose tables are printed after this one's.")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(_PARTS),
    help="Default: the first five. limits is slow, and includes costly.",
)
@click.option("--memory", type=click.IntRange(1), help="On Linux, fail a build that takes over this many MB.")
def main(
    content: Path | None,
    pages: int,
    questions: TextIO | None,
    small: Path | None,
    sets: tuple[tuple[Path, TextIO], ...],
    built: tuple[Path, ...],
    baseline: Path | None,
    only: tuple[str, ...],
    memory: int | None,
) -> None:
    """Measure Pagefront through its real handlers, with a stand-in for S3 on loopback."""
    parts = set(only or _USUAL_PARTS)
    asked = read_questions(questions or ())
    others = [(folder, found) for folder, file in sets if (found := read_questions(file))]
    if "quality" in only and not (asked or others):
        raise click.UsageError("quality needs --questions or --set.")
    if baseline and not (baseline / "lambda/pagefront").is_dir():
        raise click.UsageError(f"{baseline} is not a checkout of Pagefront.")
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
    checkouts = [ROOT, baseline] if baseline else [ROOT]
    # The installed libraries, and so the peers, are compiled too.
    for checkout, name in product(checkouts, ("bench", "lambda", "cli")):
        compileall.compile_dir(checkout / name, quiet=1)
    with tempfile.TemporaryDirectory(prefix="pagefront-bench-") as scratch:
        for checkout in checkouts:
            run = Run(memory, checkout)
            if baseline:
                print(f"\n# {checkout}")
            if "peers" in parts:
                with run.published(
                    small or content or generate(Path(scratch, "small"), _SMALL_PAGES)
                ) as site:
                    run.cold_starts(site)
                    run.beside_peers(site)
            if parts & {"requests", "builds"} or ("quality" in parts and asked):
                with run.published(content or generate(Path(scratch, "large"), pages)) as site:
                    if "quality" in parts and asked:
                        run.score(site, asked)
                    if "requests" in parts:
                        run.first_search(site)
                        run.requests(site, asked)
                    if "builds" in parts:
                        run.builds(site)
            for folder, its_questions in others if "quality" in parts else ():
                with run.published(folder) as site:
                    run.score(site, its_questions)
            run.print_scores()
        if parts & {"pagefind", "largest"}:
            built = built or (generate_built(Path(scratch, "built"), pages),)
        if "pagefind" in parts:
            local.beside_pagefind(built)
        if "edits" in parts:
            edited = content or generate(Path(scratch, "edited"), pages)
            local.edits(edited, checkouts)
        if "searches" in parts:
            searched = content or generate(Path(scratch, "searched"), pages)
            searches.compare(searched, asked, checkouts)
        for folder in built if "largest" in parts else ():
            with (run := Run(memory)).published(folder) as site:
                run.largest(site)
        if "collection" in parts:
            collection.measure(Path(scratch))
        if parts & {"costly", "limits"}:
            costly.measure(Path(scratch))
    if "limits" in parts:
        print_table("Limits", limits.COLUMNS, limits.rows(limits.largest_cases()))


main()
