"""make bench."""

import compileall
import os
import platform
import tempfile
from pathlib import Path
from typing import Any, TextIO

import click

from bench import collection, limits, measures
from bench.generate import generate
from bench.harness import ROOT, harness, print_table
from bench.questions import read_questions

_PARTS = ("builds", "peers", "requests", "quality", "collection", "limits")
_TOOLS_NEEDED = {
    "peers": ["get_article"],
    "requests": ["search", "list_articles", "get_article"],
    "quality": ["search"],
}


@click.command()
@click.option(
    "--content", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A site's folder."
)
@click.option(
    "--pages", default=1500, show_default=True, help="Without --content, generate a site of this size."
)
@click.option(
    "--questions", type=click.File(encoding="utf-8-sig"), help="JSON lines: query, relevant, answer."
)
@click.option(
    "--only", multiple=True, type=click.Choice(_PARTS), help="Default: all but limits, which is slow."
)
@click.option("--memory", type=click.IntRange(1), help="On Linux, fail a build that takes over this many MB.")
def main(
    content: Path | None, pages: int, questions: TextIO | None, only: tuple[str, ...], memory: int | None
) -> None:
    """Measure Pagefront through its real handlers, with S3 in a moto process on loopback."""
    parts = set(only or _PARTS[:-1])
    asked = read_questions(questions or ())
    if "quality" in only and not asked:
        raise click.UsageError("quality needs --questions.")
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
    for folder in ("lambda", "bench"):  # The installed libraries, and so the peers, are compiled too.
        compileall.compile_dir(ROOT / folder, quiet=1)
    if "limits" in parts:
        print_table("Limits", ["Case", "CPU, s", "Peak memory, MB", "Outcome"], limits.rows())
    if "collection" in parts:
        with tempfile.TemporaryDirectory(prefix="pagefront-bench-") as scratch:
            collection.measure(Path(scratch))
    if parts <= {"limits", "collection"}:
        return
    with tempfile.TemporaryDirectory(prefix="pagefront-bench-") as scratch:
        if content is None:
            generate(content := Path(scratch, "content"), pages)
        with harness(content.resolve(), Path(scratch)) as running:
            full = running.work("build", memory_mb=memory)
            _check_site(full, parts)
            if "quality" in parts and asked:
                measures.quality(running, asked)
            if "requests" in parts:
                measures.requests(running, [question["query"] for question in asked])
            if "peers" in parts:
                measures.peers(running)
            if "builds" in parts:
                measures.builds(running, full, memory)


def _check_site(built: dict[str, Any], parts: set[str]) -> None:
    if built["obstacle"] or not built["pages"]:
        raise click.ClickException(built["obstacle"] or "The folder has no page to publish.")
    needed = {tool for part in parts for tool in _TOOLS_NEEDED.get(part, ())}
    if missing := sorted(needed - set(built["tools"])):
        raise click.ClickException(
            f"Add {', '.join(missing)} to tools in site.toml, or choose parts with --only."
        )


main()
