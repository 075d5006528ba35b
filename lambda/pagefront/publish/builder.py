"""Turns a listing of source files into one release: lay out, read, resolve, write."""

import re
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from pagefront import __version__
from pagefront.content.layout import Layout, lay_out
from pagefront.content.named_files import check_named_files
from pagefront.content.problems import ContentError, FrozenError, Problem
from pagefront.content.site import SITE_FILE, Site, parse_site
from pagefront.content.text import MAX_FILE_BYTES
from pagefront.publish.output import Output
from pagefront.publish.parse_cache import ParseCache
from pagefront.publish.read import Progress, read_files
from pagefront.publish.report import Report
from pagefront.publish.resolve import link_resolver, resolve
from pagefront.publish.source import Listing, Source
from pagefront.publish.write_offers import write_collections, write_prompts
from pagefront.publish.write_pages import write_pages
from pagefront.publish.write_skills import refuse_unfit_skills, write_skills
from pagefront.release import keys
from pagefront.release.ids import new_id
from pagefront.release.pointer import FORMAT, Manifest
from pagefront.release.store import Store, StoreError

__all__ = ["Builder", "FrozenError"]

MAX_PAGES = 50_000
MAX_SITE_BYTES = 256 * 1024 * 1024


@dataclass
class Builder:
    source: Source
    store: Store
    base_url: str
    workspace: Path  # Holds the parse cache from one build to the next.
    version: str = __version__
    # In a bucket, a missing site.toml is more likely a sync from the wrong folder than a choice.
    needs_site_file: bool = True
    progress: Progress = lambda stage, done, total: None
    clock: Callable[[], float] = time.time

    @property
    def recipe(self) -> str:
        return f"{FORMAT} {self.version} {self.base_url}"

    def build(self, listing: Listing, previous: str = "") -> tuple[Manifest, Report]:
        """Writes a release to the store. `previous` is a release whose parse cache can be reused."""
        report = Report(skipped=dict(listing.skipped), problems=list(listing.problems))
        cache_file = self._restore_cache(previous)
        with (
            tempfile.TemporaryDirectory(dir=self.workspace) as folder,
            closing(Output(Path(folder))) as output,
        ):
            with closing(ParseCache(cache_file, f"{FORMAT} {self.version}")) as cache:
                site = self._read_site(listing, cache, report)
                report.max_removed = site.max_removed
                layout = _lay_out(listing, site, report)
                outlines = read_files(self.source, listing, layout, site, cache, self.progress)
                pages = resolve(
                    {path: outlines[path] for path in layout.sources}, site, self.base_url, report
                )
                links = link_resolver(pages, layout, site, self.base_url)
                passages = write_pages(pages, links, cache, site, output, report, self.progress)
                write_skills(layout.skills, outlines, cache, output, report)
            collections = write_collections(site, pages, self.source, listing, output, report)
            prompts = write_prompts(site, output, report)
            self.progress("Saving", 0, 1)
            output.finish({"pages": report.listed, "passages": dict(sorted(passages.items()))})
            if not (report.pages or report.skills or collections or prompts):
                report.problems.append(Problem(".", 1, "warning", "There is no page or skill to publish."))
            (output.private / keys.REPORT).write_text(report.to_stored())
            manifest = _describe(site, report)._replace(
                id=new_id(self.clock()),
                listing=listing.digest(),
                recipe=self.recipe,
                collections=collections,
                prompts=prompts,
                languages=tuple(sorted(passages)),
                full_text_bytes=(output.public / keys.FULL_TEXT).stat().st_size,
            )
            self._upload(manifest.id, output, cache_file)
        return manifest, report

    def _read_site(self, listing: Listing, cache: ParseCache, report: Report) -> Site:
        try:
            entry = listing.files.get(SITE_FILE)
            if entry is None:
                near = [path for path in listing.files if re.search(r"(?i)(^|/)site\.toml(\.txt)?$", path)]
                missing = f"There is no {SITE_FILE} at the top" + (f" (there is {near[0]})" if near else "")
                if self.needs_site_file:
                    raise ContentError(
                        f"{missing} of the content bucket. Add one, even an empty one, and sync."
                    )
                advice = f"{missing} of the folder, so defaults apply. AWS publishes nothing without one."
                report.problems.append(Problem(SITE_FILE, 1, "warning", advice))
                return Site()
            if entry.size > MAX_FILE_BYTES:
                raise ContentError("The file is over the limit of 4 MiB.")
            return parse_site(
                cache.site_file(entry, self.source.fetch), partial(check_named_files, listing.files)
            )
        except ContentError as error:
            raise FrozenError(error.at(SITE_FILE)) from None

    def _restore_cache(self, previous: str) -> Path:
        self.workspace.mkdir(parents=True, exist_ok=True)
        path = self.workspace / "parsed.sqlite"
        if previous and not path.exists():
            try:
                with path.open("wb") as file:
                    file.writelines(self.store.stream(keys.parse_cache(previous)))
            except StoreError:
                path.unlink()  # The build is then slower, and no different.
        return path

    def _upload(self, release_id: str, output: Output, cache_file: Path) -> None:
        for folder, key in ((output.private, keys.private), (output.public, keys.public)):
            for path in sorted(path for path in folder.rglob("*") if path.is_file()):
                self.store.put(key(release_id, path.relative_to(folder).as_posix()), path)
        self.store.put(keys.parse_cache(release_id), cache_file)


def _lay_out(listing: Listing, site: Site, report: Report) -> Layout:
    layout = lay_out(listing.files, site)
    refuse_unfit_skills(layout, listing)
    _check_limits(layout, listing)
    report.skipped |= layout.skipped
    report.problems += layout.problems
    return layout


def _check_limits(layout: Layout, listing: Listing) -> None:
    paths = [*layout.sources, *(path for paths in layout.skills.values() for path in paths)]
    # A file that is itself too large is left out alone, so it does not count.
    size = sum(size for path in paths if (size := listing.files[path].size) <= MAX_FILE_BYTES)
    if len(layout.sources) > MAX_PAGES:
        fault = f"The site has {len(layout.sources):,} pages, over the limit of {MAX_PAGES:,}."
    elif size > MAX_SITE_BYTES:
        fault = f"The site has {size / 2**20:,.0f} MiB of pages and skills, over the limit of 256 MiB."
    else:
        return
    raise FrozenError(Problem(SITE_FILE, 1, "error", f"{fault} Leave some out with exclude."))


def _describe(site: Site, report: Report) -> Manifest:
    host = urlsplit(site.url).hostname
    default = Manifest()
    return Manifest(
        name=site.name or re.sub(r"\W+", "-", site.title.lower()).strip("-") or host or default.name,
        title=site.title or site.name or host or default.title,
        description=site.description,
        instructions=site.instructions,
        url=site.url,
        language=site.language,
        tools=site.tools,
        pages=report.listed,
        skills=len(report.skills),
        errors=report.errors,
    )
