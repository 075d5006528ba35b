"""Gathers a site's files as the content bucket will have them, from folders and from addresses."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from pagefront.content.problems import BuildBlockedError, ContentError, Problem
from pagefront.content.settings import globs
from pagefront.content.site import SITE_FILE, Site, SourceTable, hidden_reason, parse_site
from pagefront.content.text.decoding import composed
from pagefront.content.text.paths import HTML_EXTENSION, PAGE_EXTENSION, STRUCTURED_EXTENSION
from pagefront.publish.source import (
    ConfigFile,
    ConfiguredSource,
    FolderSource,
    Listing,
    Source,
    SourceChangedError,
)
from pagefront.release.store import Entry
from pagefront.wording import counted
from pagefront_cli import terminal
from pagefront_cli.project_files import SiteFiles

if TYPE_CHECKING:
    from pagefront_cli.fetching.crawl import FetchedSite

TOP = "."  # The name, for --only, of site.toml and what lies beside it.


class Gathered:
    """Files from several sources, each under a folder of the whole."""

    def __init__(self) -> None:
        self._listing = Listing()
        self._origins: dict[str, tuple[Source, str]] = {}

    def add(self, source: Source, folder: str = "", takes: Callable[[str], object] = bool) -> None:
        """Adds those files of a source that `takes` accepts. A file that is here already stays."""
        listed, whole = source.list(), self._listing
        for path, entry in listed.files.items():
            if takes(path) and folder + path not in whole.files:
                whole.files[folder + path] = entry._replace(key=folder + path)
                self._origins[folder + path] = source, path
        whole.skipped |= {folder + path: why for path, why in listed.skipped.items() if takes(path)}
        whole.problems += [p._replace(path=folder + p.path) for p in listed.problems if takes(p.path or TOP)]

    def list(self) -> Listing:
        return self._listing

    def fetch(self, entry: Entry) -> bytes:
        if entry.key not in self._origins:
            raise SourceChangedError(entry.key)
        source, path = self._origins[entry.key]
        return source.fetch(entry._replace(key=path))


class _Text(NamedTuple):
    """A site.toml that is in memory."""

    data: bytes

    def read_bytes(self) -> bytes:
        return self.data


def _settings_of(source: Source) -> bytes | None:
    entry = source.list().files.get(SITE_FILE)
    return source.fetch(entry) if entry else None


class SiteSource:
    """The owner's site. Each listing looks at its folders again, but an address is fetched only once."""

    def __init__(
        self,
        files: SiteFiles,
        published: Source | None = None,
        deployed: ConfigFile | None = None,
        only: str | None = None,
    ) -> None:
        """Falls back on `published`, the content bucket, and on `deployed`, the stack's site.toml."""
        self._files, self._published, self._deployed, self._only = files, published, deployed, only
        self._fetched: dict[object, FetchedSite] = {}
        self._gathered = Gathered()
        self.site = Site()
        self.other_folders: list[Path] = []  # Those that the last listing read, besides the site's own.

    def list(self) -> Listing:
        """Raises BuildBlockedError if site.toml has a mistake, and FetchError if an address fails."""
        whole, top = Gathered(), self._top()
        try:
            self.site = parse_site(_settings_of(top) or b"")
        except ContentError as error:
            raise BuildBlockedError(error.at(SITE_FILE)) from None
        names = [table.name for table in self.site.sources]
        if self._only not in (None, TOP, *names):
            raise click.BadParameter(f"It must be one of: {', '.join([*names, TOP])}", param_hint="--only")
        if isinstance(self._files.folder, str) and self._only in (None, TOP):
            top.add(self._fetch(self._files.folder, "", ()))
        self.other_folders = []
        # The sources come first, since a mistyped path would otherwise look like a clash of names.
        chosen = [table for table in self.site.sources if self._only in (None, table.name)]
        sources = {table.folder: self._source_of(table) for table in chosen}
        whole.add(top, takes=self._outside_the_sources(top.list()))
        for folder, source in sources.items():
            whole.add(source, folder)
        self._add_named_files(whole)
        self._gathered = whole
        return whole.list()

    def fetch(self, entry: Entry) -> bytes:
        return self._gathered.fetch(entry)

    def _top(self) -> Gathered:
        """Returns site.toml, and the files of the site's own folder if it has one."""
        (folder, config), top = self._files, Gathered()
        if config:
            top.add(ConfiguredSource(Gathered(), config))
        if isinstance(folder, Path):
            top.add(FolderSource(folder))
        if self._deployed:
            top.add(ConfiguredSource(Gathered(), self._deployed))
        if isinstance(folder, str) and SITE_FILE not in top.list().files:
            # An address needs no settings. Published ones stay, since they may exclude pages.
            kept = self._published and _settings_of(self._published)
            top.add(ConfiguredSource(Gathered(), _Text(kept or b"")))
        return top

    def _outside_the_sources(self, top: Listing) -> Callable[[str], bool]:
        """Returns a test for files that are in no source. Refuses a source whose name would hide a page."""
        own = self._files.folder
        paths = (self._folder_at(table.path) for table in self.site.sources if table.path)
        inside = [
            path.relative_to(own) for path in paths if isinstance(own, Path) and path.is_relative_to(own)
        ]
        taken = tuple(f"{path.as_posix()}/".removeprefix("./") for path in inside)
        for path in top.files:
            is_page = PAGE_EXTENSION.search(path) or HTML_EXTENSION.search(path)
            folder = is_page and not path.startswith(taken) and self.site.folder_of(path)
            if folder and not hidden_reason(composed(path), self.site):
                raise _blocked(
                    f"{folder[:-1]!r} is both a source and a folder of pages, with {path}. Rename one."
                )
        return lambda path: path == SITE_FILE or not (path.startswith(taken) or self.site.folder_of(path))

    def _source_of(self, table: SourceTable) -> Source:
        if not table.path:
            return self._fetch(f"{table.url}/", table.folder, table.exclude)
        self.other_folders.append(folder := self._folder_at(table.path))
        if not (folder.is_dir() and any(folder.iterdir())):
            raise _blocked(
                f"The source {table.name!r} has no files at {folder}. Build it, or correct its path."
            )
        return FolderSource(folder)

    def _add_named_files(self, whole: Gathered) -> None:
        """Looks beside --config for the OpenAPI and data files that the site's folder lacks."""
        named = {*self.site.openapi, *(table.from_ for table in self.site.collections if not table.of_pages)}
        beside = self._folder_at(".")
        lacking = named and named - set(map(composed, whole.list().files))
        if self._files.config and (found := {path for path in lacking if (beside / path).is_file()}):
            self.other_folders.append(beside)
            may_refer = bool(found & set(self.site.openapi))  # To other files, which only a build finds out.
            whole.add(
                FolderSource(beside),
                takes=lambda path: (
                    composed(path) in found or (may_refer and STRUCTURED_EXTENSION.search(path))
                ),
            )

    def _folder_at(self, path: str) -> Path:
        """Returns a path that site.toml gives from its own folder."""
        folder, config = self._files
        start = config.parent if config else folder if isinstance(folder, Path) else Path()
        return (start / path).resolve()

    def _fetch(self, address: str, folder: str, exclude: tuple[str, ...]) -> "FetchedSite":
        from pagefront_cli.fetching.crawl import fetch_site  # Here, so that a folder's build starts sooner.

        if (key := (address, folder, exclude, self.site.exclude)) not in self._fetched:

            def is_excluded(file: str) -> bool:
                return globs.covers(exclude, file) or globs.covers(self.site.exclude, folder + file)

            with terminal.build_progress() as progress:
                site = fetch_site(address, is_excluded, self._published_below(folder), progress)
            summary = f"{counted(site.pages, 'page')}, of which {site.downloaded:,} had to be downloaded"
            click.echo(f"Fetched {terminal.safe(address)}: {summary}.", err=True)
            self._fetched[key] = site
        return self._fetched[key]

    def _published_below(self, folder: str) -> dict[str, Callable[[], bytes]]:
        if not (bucket := self._published):
            return {}
        return {
            path.removeprefix(folder): partial(bucket.fetch, entry)
            for path, entry in bucket.list().files.items()
            if self.site.folder_of(path) == folder and HTML_EXTENSION.search(path)
        }


def _blocked(message: str) -> BuildBlockedError:
    return BuildBlockedError(Problem(SITE_FILE, 1, "error", message))


def with_the_rest(local: SiteSource, name: str, published: Source) -> tuple[Source, Callable[[str], bool]]:
    """Returns the whole site as `publish --only` will leave it, and a test of which paths may change."""
    whole, here = Gathered(), Gathered()
    here.add(local)
    settings = _settings_of(published)
    takes_top = name == TOP or settings is None  # The first team to publish brings site.toml.
    takes_settings = takes_top or _changes_its_own_table(local.site, settings or b"", name)

    def is_ours(path: str) -> bool:
        if folder := local.site.folder_of(path):
            return folder == f"{name}/"
        return takes_settings if path == SITE_FILE else takes_top

    whole.add(here, takes=is_ours)
    whole.add(published, takes=lambda path: not is_ours(path))
    return whole, is_ours


def _changes_its_own_table(local: Site, settings: bytes, name: str) -> bool:
    """Returns whether to upload a team's site.toml, which may be old: only its own source may differ."""
    published = Site()
    with suppress(ContentError):  # The check of the whole site reports it.
        published = parse_site(settings)
    (own, rest), (own_before, rest_before) = _split(local, name), _split(published, name)
    advice = f"This {SITE_FILE} differs from the published one in more than the source {name}"
    if rest != rest_before and own != own_before:
        raise click.ClickException(f"{advice}. Bring it up to date, or publish it first with --only {TOP}")
    if rest != rest_before:
        click.echo(f"{advice}, so the published one stays. To replace it, use --only {TOP}")
    return own != own_before


def _split(site: Site, name: str) -> tuple[SourceTable | None, Site]:
    """Returns one source's settings and all the others. Paths do not count, since each team has its own."""
    tables = {table.name: replace(table, path=table.path and "-") for table in site.sources}
    return tables.pop(name, None), replace(site, sources=tuple(tables.values()))
