"""What the commands print. Text from pages, clients and servers passes through `safe` first."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from pagefront.content.problems import Problem
from pagefront.publish import read
from pagefront.publish.report import Report

_QUIET_SECONDS = 2


def safe(text: object) -> str:
    """Shows control characters as escapes, so that they cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in sorted(problems):
        severity = click.style(problem.severity, fg="red" if problem.severity == "error" else "yellow")
        click.echo(f"{safe(problem.path)}:{problem.line}: {severity}: {safe(problem.message)}")


def summary(report: Report) -> str:
    counts = [counted(len(report.pages), "page"), counted(len(report.skills), "skill")]
    counts += [f"{len(report.skipped):,} skipped", counted(report.errors, "error")]
    return ", ".join([*counts, counted(len(report.problems) - report.errors, "warning")])


@contextmanager
def build_progress() -> Iterator[read.Progress]:
    """A bar on a terminal; elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def print_line(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _QUIET_SECONDS:
                last = time.monotonic()
                click.echo(f"{stage} {done:,} of {total:,}", err=True)

        yield print_line
        return
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Listing", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
