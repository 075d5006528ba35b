"""pagefront publish: check, show, upload, wait and verify."""

import tempfile
from pathlib import Path

import click

from pagefront.content.problems import ContentError
from pagefront.content.site import SITE_FILE
from pagefront.content.text import composed
from pagefront.publish.builder import Builder, FrozenError
from pagefront.publish.decision import compare, empties, reason_to_hold
from pagefront.publish.report import Report
from pagefront.publish.source import Listing, Source, SourceChangedError
from pagefront.release.folder_store import FolderStore
from pagefront.release.pointer import read_pointer
from pagefront.release.store import Entry
from pagefront_cli import terminal
from pagefront_cli.changes import confirm, print_changes
from pagefront_cli.releases import make_live
from pagefront_cli.stack import Stack
from pagefront_cli.state import live_report, read_state
from pagefront_cli.upload import Plan, entry_for, refuse_if_busy, upload
from pagefront_cli.verify.run import verify

# Without max_removed, "many" is over this share of the pages, and more than a small site loses in one edit.
_MANY_SHARE, _MANY_PAGES = 0.25, 3


class _CheckedFiles:
    """A source, listed once, that notes which of its files a build reads. Only those leave this machine."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._listing = source.list()
        self.read: dict[str, Entry] = {}  # As S3 will list them.

    def list(self) -> Listing:
        return self._listing

    def fetch(self, entry: Entry) -> bytes:
        data = self._source.fetch(entry)
        self.read[entry.key] = entry_for(entry.key, data)
        return data

    def wanted(self, report: Report, bucket: Listing) -> dict[str, Entry]:
        """Of an image that a page links to, a build uses only the name, so an empty file stands in for it."""
        linked = (path for path in self._listing.files if composed(path) in report.linked_files)
        return {path: bucket.files.get(path) or entry_for(path, b"") for path in linked} | self.read

    def as_checked(self, path: str) -> bytes:
        try:
            return self._source.fetch(self._listing.files[path]) if path in self.read else b""
        except ContentError as error:
            raise SourceChangedError(path) from error


def publish(stack: Stack, source: Source, *, dry_run: bool, yes: bool, timeout: int) -> int:
    if "ContentBucket" not in stack.outputs:
        raise click.ClickException(
            "This stack follows the site's own bucket. Deploy the site, then run `pagefront status --wait`."
        )
    stack.require_indexer()
    try:
        return _publish(stack, _CheckedFiles(source), dry_run=dry_run, yes=yes, timeout=timeout)
    except SourceChangedError as changed:
        raise click.ClickException(
            f"{terminal.safe(changed)} changed meanwhile, so nothing went live. Publish again."
        ) from None


def _publish(stack: Stack, files: _CheckedFiles, *, dry_run: bool, yes: bool, timeout: int) -> int:
    report = _check(files, stack.outputs["McpUrl"].removesuffix("/mcp"))
    state = read_state(stack)
    if not dry_run:
        refuse_if_busy(state.bucket)
    plan = Plan.of(state.bucket, files.wanted(report, state.bucket.stored), files.list().files.keys())
    listing, live = plan.result.digest(), live_report(stack, state.pointer)
    if state.rolled_back and listing == state.listing:
        click.echo("These files were rolled back, and stay so until they change. See `pagefront releases`.")
        return 0
    print_changes(compare(live, report), every_name=dry_run)
    click.echo(
        f"{terminal.counted(len(plan.to_upload), 'file')} to upload, {len(plan.to_delete):,} to delete."
    )
    if warning := _reason_to_ask(live, report):
        click.echo(warning)
    if dry_run:
        return 0
    if warning and not yes:
        confirm("Publish?")
    if plan.changes(deleting=False):
        with terminal.build_progress() as progress:
            upload(plan, files.as_checked, stack.content, stack.releases, progress)
    # A yes approves what max_removed would hold. Emptying the site always takes a command of its own.
    approved = bool(warning) and not empties(live, report)
    if make_live(stack, read_state(stack), listing, timeout, approved=approved):
        return 1
    _warn_if_built_differently(stack, report)
    click.echo()
    where: dict[str, str | None] = {"stack": stack.name, "region": stack.region, "profile": None}
    return verify(stack.outputs["McpUrl"], stack.outputs.get("FunctionUrl"), where)


def _check(files: _CheckedFiles, base_url: str) -> Report:
    if SITE_FILE not in files.list().files:
        raise click.ClickException(
            f"The folder has no {SITE_FILE} at its top. Add one, even an empty one, or pass --config."
        )
    with tempfile.TemporaryDirectory(prefix="pagefront-") as scratch, terminal.build_progress() as progress:
        builder = Builder(files, FolderStore(Path(scratch, "store")), base_url, Path(scratch, "build"))
        builder.progress = progress
        try:
            report = builder.build(files.list())[1]
        except FrozenError as frozen:
            report = Report(problems=[frozen.problem])
    terminal.print_problems(report.problems)
    click.echo(terminal.summary(report))
    if report.errors:
        raise click.ClickException("Nothing was uploaded. Correct the errors, and publish again.")
    return report


def _warn_if_built_differently(stack: Stack, checked: Report) -> None:
    changes = compare(checked, live_report(stack, read_pointer(stack.releases)[0]))
    if any(changes):
        click.echo("\nThe live release differs from the one that was checked here:")
        print_changes(changes)
        click.echo("The stack may run another version of Pagefront. If so, run `npx cdk deploy --all`.")


def _reason_to_ask(live: Report, report: Report) -> str:
    """Empty unless the owner should be asked."""
    if reason := reason_to_hold(live, report):
        return reason + " So it would be held until `pagefront approve`." * empties(live, report)
    removed = len(compare(live, report).removed)
    if report.max_removed is None and removed >= _MANY_PAGES and removed > _MANY_SHARE * len(live.pages):
        return f"It would remove {removed:,} of {len(live.pages):,} pages."
    return ""
