"""Each part of the benchmark, as a table."""

import random
from statistics import median
from typing import Any

from bench.edge_origin import edge_origin
from bench.harness import Harness, print_table
from pagefront.content.layout import lay_out
from pagefront.content.paths import page_id as page_id_of
from pagefront.content.site import SITE_FILE, parse_site
from pagefront.publish.report import read_report
from pagefront.release import keys
from pagefront.release.pointer import read_pointer
from pagefront.release.s3_store import S3Store

_COLD_STARTS = 11
_TURNS = 300
_COLD = {
    "SDK": "Official SDK behind Mangum",
    "Pagefront": "Pagefront",
    "awslabs": "awslabs.mcp-lambda-handler",
    "edge list": "Edge function, fetching a list over TLS",
    "edge forward": "Edge function, forwarding a call",
}


def builds(harness: Harness, full: dict[str, Any], memory_mb: int | None) -> None:
    buckets = {"PAGEFRONT_CONTENT_BUCKET": "tenth-content", "PAGEFRONT_RELEASE_BUCKET": "tenth-releases"}
    tenth = harness.work("build", buckets, memory_mb=memory_mb)
    key = next(iter(_page_files(harness).values()))
    harness.s3.put_object(
        Bucket="content", Key=key, Body=(harness.content / key).read_bytes() + b"\n\nAn edit.\n"
    )
    edited = harness.work("build", memory_mb=memory_mb)
    runs = {"Full": full, "Every tenth file": tenth, "After one edit": edited}
    rows = [
        [
            name,
            f"{run['pages']:,}",
            f"{run['seconds']:.1f}",
            f"{run['seconds'] / full['seconds']:.3f}",
            f"{run['megabytes']:.0f}",
        ]
        for name, run in runs.items()
    ]
    print_table("Builds", ["Build", "Pages", "CPU, s", "Share of full", "Peak memory, MB"], rows)


def peers(harness: Harness) -> None:
    costs: dict[str, list[float]] = {name: [] for name in _COLD}
    with edge_origin(harness.scratch) as (domain, trusted):
        for _ in range(_COLD_STARTS):
            for name in _COLD:
                trust = {"SSL_CERT_FILE": str(trusted)}
                costs[name].append(harness.work("cold", trust, name=name, edge_domain=domain))
    rows = [[_COLD[name], *_beside_peer(costs, name)] for name in _COLD]
    print_table("Cold start", ["Handler", "CPU, ms", "Against the SDK"], rows)

    readable_by_peers = [page_id for page_id, path in _page_files(harness).items() if path == f"{page_id}.md"]
    warm = harness.work("versus", turns=_TURNS, page_ids=readable_by_peers[:_TURNS])
    rows = [
        [label, _COLD[name], *_beside_peer(costs, name)] for label, costs in warm.items() for name in costs
    ]
    print_table("Warm requests beside the peers", ["Request", "Handler", "CPU, ms", "Against the SDK"], rows)


def requests(harness: Harness, queries: list[str]) -> None:
    page_sizes = {
        page_id: (harness.content / path).stat().st_size for page_id, path in _page_files(harness).items()
    }
    largest = max(page_sizes, key=page_sizes.__getitem__)
    measured = harness.work("requests", queries=queries, largest=largest)
    rows = [
        [label, f"{median(costs):.2f}", f"{sorted(costs)[len(costs) * 99 // 100]:.2f}"]
        for label, costs in measured["costs"].items()
    ]
    print_table("Warm requests", ["Request", "Median CPU, ms", "p99"], rows)
    store = S3Store(harness.s3, "releases")
    sizes = {entry.key: entry.size for entry in store.list("releases/")}
    release = read_pointer(store)[0].release.id
    downloaded = sum(sizes[keys.private(release, name)] for name in (keys.CATALOG, keys.INDEX))
    first = measured["first search"]
    print(
        f"\nFirst search: {first['cpu']:.0f} ms of CPU, {first['wall']:.0f} ms in all, "
        f"{downloaded / 1e6:.1f} MB downloaded."
    )
    print(f"Largest page: {page_sizes[largest] / 1000:,.0f} KB.")
    print(f"Server's peak memory: {measured['megabytes']:.0f} MB.")


def quality(harness: Harness, questions: list[dict[str, Any]]) -> None:
    if unknown := sorted(
        {each for question in questions for each in question["relevant"]} - _page_files(harness).keys()
    ):
        print(f"\nWarning: no page has {len(unknown)} of the relevant ids, such as {unknown[0]!r}.")
    scores = harness.work("quality", questions=questions)
    rows = [[name, f"{score:.3f}"] for name, score in scores.items()]
    print_table(f"Search quality, {len(questions):,} questions", ["Measure", "Score"], rows)


def _beside_peer(costs: dict[str, list[float]], name: str) -> list[str]:
    return [f"{median(costs[name]):.2f}", f"{median(costs[name]) / median(costs['SDK']):.3f}×"]


def _page_files(harness: Harness) -> dict[str, str]:
    """Each published page's file by its id, in a seeded order."""
    store = S3Store(harness.s3, "releases")
    published = read_report(store, read_pointer(store)[0].release.id).pages
    paths = (path.relative_to(harness.content) for path in harness.content.rglob("*") if path.is_file())
    site = parse_site(S3Store(harness.s3, "content").get(SITE_FILE)[0])
    files = {page_id_of(path): path for path in lay_out((path.as_posix() for path in paths), site).sources}
    return {page_id: files[page_id] for page_id in random.Random(2).sample(list(published), len(published))}
