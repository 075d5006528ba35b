"""What the commands print and ask. Text from pages, clients and servers passes through `safe` first."""

import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from pagefront.content.problems import Problem
from pagefront.publish.live.decision import Changes
from pagefront.publish.report import Report
from pagefront.publish.sources import read
from pagefront.wording import counted

_QUIET_SECONDS = 2  # Between lines of progress in a log, so that a quick build prints none.
_EXAMPLES = 3  # Of one kind of warning: enough to see the pattern.

# Enough to recognise a mistake by, and few enough that the question after them stays on the screen.
_NAMES_SHOWN = 20
_KINDS = ("page", "skill", "skill file", "collection", "field", "item", "prompt")


def safe(text: object) -> str:
    """Shows control characters as escapes, so that they cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def print_problems(problems: Iterable[Problem]) -> None:
    """Prints every error, and a few of each group of warnings that give the same advice."""
    kinds: dict[str, list[Problem]] = defaultdict(list)
    errors: list[Problem] = []
    for problem in sorted(problems):
        (errors if problem.severity == "error" else kinds[_advice(problem.message)]).append(problem)
    for warnings in kinds.values():
        shown = warnings if len(warnings) <= _EXAMPLES + 1 else warnings[:_EXAMPLES]
        for problem in shown:
            _print_problem(problem)
        if shown is not warnings:
            more = len(warnings) - len(shown)
            click.echo(f"  and {more:,} more like these, {len(warnings):,} in all (see check --json)")
    for problem in errors:  # Last, where they are seen.
        _print_problem(problem)


def _advice(message: str) -> str:
    """Returns a message's last sentence, without what it quotes or counts."""
    return re.split(r"(?<=\.) (?=[A-Z])", re.sub(r"'[^']*'|\d+", "", message))[-1]


def _print_problem(problem: Problem) -> None:
    severity = click.style(problem.severity, fg="red" if problem.severity == "error" else "yellow")
    click.echo(f"{safe(problem.path)}:{problem.line}: {severity}: {safe(problem.message)}")


def summary(report: Report) -> str:
    counts = [counted(len(report.pages), "page"), counted(len(report.skills), "skill")]
    counts += [f"{len(report.skipped):,} skipped", counted(report.errors, "error")]
    return ", ".join([*counts, counted(len(report.problems) - report.errors, "warning")])


@contextmanager
def build_progress() -> Iterator[read.Progress]:
    """Shows a build's progress as a bar on a terminal, and elsewhere as a line every few seconds."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def print_line(stage: str, done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last >= _QUIET_SECONDS:
                last = time.monotonic()
                click.echo(f"{stage} {done:,} of {total:,}", err=True)

        yield print_line
        return
    from rich.console import Console  # Here, since a log needs no bar, and it is slow to import.
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Listing", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


def print_changes(changes: Changes, *, added: str = "added", every_name: bool = False) -> None:
    verbs = (added, "listed again", "changed", "unlisted", "retracted", "removed")
    for verb, things in zip(verbs, changes, strict=True):
        for kind in _KINDS:
            if names := [name for each, name in things if each == kind]:
                shown = names if every_name else names[:_NAMES_SHOWN]
                click.echo(f"{counted(len(names), kind)} {verb}:")
                click.echo("\n".join(f"  {safe(name)}" for name in shown))
                if len(names) > len(shown):
                    click.echo(f"  and {len(names) - len(shown):,} more")
    if not any(changes):
        click.echo("No page is added, changed or removed.")


def print_still_public(changes: Changes) -> bool:
    """Prints what a rollback keeps public though a later release withdrew it, and returns True if any."""
    withdrawn = sorted(changes.withdrawn, key=lambda thing: _KINDS.index(thing[0]))
    if names := [name if kind == "page" else f"{kind} {name}" for kind, name in withdrawn]:
        click.echo("Removed or retracted, but still public because of the rollback:")
        click.echo("\n".join(f"  {safe(name)}" for name in names))
        click.echo(
            "To end that, change a file and publish, or roll back to the newest of `pagefront releases`."
        )
    return bool(names)


def confirm(question: str) -> None:
    try:
        if click.confirm(question):
            return
    except click.Abort:  # As in CI, where nobody can answer.
        click.echo()
    raise click.ClickException("Nothing was changed. To go on without being asked, pass --yes.")
