"""Reads each file into the parse cache, on every core, fetching only what changed."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache
from typing import NamedTuple

from msgspec import msgpack

from pagefront.content.document import Notes, SourceFile
from pagefront.content.problems import ContentError, as_the_files_fault
from pagefront.content.readers import Reader
from pagefront.content.site import Site
from pagefront.content.text.decoding import MAX_FILE_BYTES
from pagefront.content.text.links import links_in
from pagefront.content.text.passages import summarise
from pagefront.publish import limits
from pagefront.publish.build.resolve import Outline, PlannedPage
from pagefront.publish.kinds.kind import Part
from pagefront.publish.source import Source
from pagefront.publish.sources.parse_cache import PackedBody, ParseCache, pack
from pagefront.publish.workers import Fetch, WorkerDiedError, attempt, run_tasks
from pagefront.release.store import Entry

# Is told the stage, and how many of how many steps are done.
Progress = Callable[[str, int, int], None]
# For each part, its sources' outlines by path.
Outlines = list[dict[str, Outline]]

_SAMPLE = 100  # Files. On each of 13 real sites, this many showed the same frame as all its pages.
_FETCH_THREADS = 16  # At 30 ms an object, these fetch faster than one core reads.
_BYTES_AHEAD = 32 * 1024 * 1024  # So that a run of large files fits the smallest indexer.


# A file's key, and its bytes or why it cannot be had.
_Fetched = tuple[str, bytes | ContentError]


class _Job(NamedTuple):
    """One file to read."""

    folder: str  # Of its part.
    path: str  # From that folder.
    site: Site
    reader: Reader | None  # A skill's file has none, and is kept as it is.


def read_parts(
    source: Source, into: ParseCache, workers: int, progress: Progress, parts: list[Part]
) -> Generator[Outlines, None, None]:
    """Yields a sample's outlines, if many files have changed, and then all. Bodies go into the cache."""
    jobs, roles = {}, {}
    readable: dict[str, Entry] = {}
    for _, folder, site, files, layout in parts:
        readers: dict[str, Reader | None] = {path: None for each in layout.skills.values() for path in each}
        readers |= layout.sources
        role_of = {each: _role(each, folder, site) for each in set(readers.values())}
        readable |= {folder + name: files[path] for name, path in layout.importable.items()}
        for path, reader in readers.items():
            jobs[folder + path] = _Job(folder, path, site, reader)
            roles[folder + path], readable[folder + path] = role_of[reader], files[path]
    stale = _sample_first(sorted(roles.keys() - into.keep_current(roles, readable)))

    def fetch(entry: Entry, wanted_by: str = "") -> bytes:
        reader = jobs[wanted_by or entry.key].reader
        if entry.size > (limit := reader.max_bytes if reader else MAX_FILE_BYTES):
            raise ContentError(f"The file is over the limit of {limit >> 20} MiB.")
        return source.fetch(entry)

    # The ETags of other files, by the file that read them.
    brought_in: dict[str, dict[str, str | None]] = defaultdict(dict)

    def fetch_other(task: _Fetched, name: str) -> bytes | None:
        key = task[0]
        other = readable.get(name := jobs[key].folder + name)
        brought_in[key][name] = other.etag if other else None
        return fetch(other, key) if other else None

    def read(task: _Fetched, read_other: Fetch) -> tuple[Outline, list[PackedBody]]:
        job, data = jobs[task[0]], task[1]
        if isinstance(data, ContentError):
            raise data
        return read_file(SourceFile(job.path, data, cache(read_other)), job.reader, job.site)

    def outlines_of(keys: Container[str]) -> Outlines:
        return [
            {
                path: into.outline(part.folder + path, reader.facts)
                for path, reader in part.layout.sources.items()
                if part.folder + path in keys
            }
            for part in parts
        ]

    text_bytes, finished = 0, set()
    with (
        closing(_prefetched(fetch, [readable[key] for key in stale])) as fetched,
        closing(run_tasks(read, fetched, workers, fetch_other)) as results,
    ):
        for done, ((key, data), result) in enumerate(results):
            role = "" if isinstance(result, WorkerDiedError) else roles[key]  # It may do better next time.
            if isinstance(result, ContentError):
                reader = jobs[key].reader
                facts = reader.facts_in_doubt(data) if reader and isinstance(data, bytes) else None
                result = Outline(notes=Notes([result.at(jobs[key].path)], facts=facts)), []
            into.put(key, role, {key: readable[key].etag, **brought_in.pop(key, {})}, *result)
            limits.check_size(text_bytes := text_bytes + sum(page.size for page in result[0].pages))
            progress("Reading", done, len(stale))
            finished.add(key)
            if len(finished) == _SAMPLE:
                yield outlines_of(finished)
    outlines = outlines_of(jobs)
    pages = (page for by_path in outlines for outline in by_path.values() for page in outline.pages)
    limits.check_size(sum(page.size for page in pages) + limits.skills_size(parts))
    yield outlines


def read_file(file: SourceFile, reader: Reader | None, site: Site) -> tuple[Outline, list[PackedBody]]:
    """Returns a file's outline and the body of each of its pages. Raises ContentError for a fault."""
    if not reader:
        return Outline(), [PackedBody((), pack(file.data))]
    with as_the_files_fault():
        documents, notes = reader.read(file, site)
        pages = [
            PlannedPage(
                each.id, file.path, n, each.meta, summarise(each.text, each.blocks), len(each.text.encode())
            )
            for n, each in enumerate(documents)
        ]
        msgpack.encode(outline := Outline(pages, notes))  # Broken text must fail here, and not in the cache.
        return outline, [PackedBody(links_in(each.text + each.preface), pack(each)) for each in documents]


def _role(reader: Reader | None, folder: str, site: Site) -> str:
    return f"{reader.name} {folder} {reader.settings(site)}" if reader else f"skill file {folder}"


def _sample_first(keys: list[str]) -> list[str]:
    """The rest stay in order, since the pages of one folder share their links and words."""
    return list(dict.fromkeys(keys[:: max(1, len(keys) // _SAMPLE)] + keys))


def _prefetched(fetch: Callable[[Entry], bytes], entries: list[Entry]) -> Generator[_Fetched, None, None]:
    """Fetches a little ahead: one at a time, 50,000 objects would outlast the indexer."""
    ahead: deque[tuple[Entry, Future[bytes]]] = deque()

    def first() -> _Fetched:
        entry, fetched = ahead.popleft()
        return entry.key, attempt(fetched.result)

    with ThreadPoolExecutor(_FETCH_THREADS) as pool:
        for entry in entries:
            ahead.append((entry, pool.submit(fetch, entry)))
            while len(ahead) > 2 * _FETCH_THREADS or sum(each.size for each, _ in ahead) > _BYTES_AHEAD:
                yield first()
        while ahead:
            yield first()
