"""Each part of the benchmark. It prints a table, and notes the figures that have a target."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click

from bench.edge_origin import edge_origin
from bench.harness import Harness, harness, p99, print_table
from pagefront.publish.report import read_report
from pagefront.release.pointer import read_pointer
from pagefront.release.s3_store import S3Store

OURS, BASELINE = "Pagefront", "Baseline"
_COLD_STARTS = 11
_FIRST_SEARCHES = 5
_TURNS = 300
_TOOLS_USED = {"search", "list_articles", "get_article"}
_PEERS = {"SDK": "Official SDK behind Mangum", "awslabs": "awslabs.mcp-lambda-handler"}


class Site(NamedTuple):
    """A site that each version of Pagefront has published."""

    versions: dict[str, Harness]
    builds: dict[str, dict[str, Any]]

    @property
    def ours(self) -> Harness:
        return self.versions[OURS]

    def page_files(self) -> dict[str, Path]:
        """Each published page's file by its id, in a seeded order."""
        store, content = S3Store(self.ours.s3, self.ours.bucket), self.ours.content
        published = read_report(store, read_pointer(store)[0].release.id).pages
        paths = [path for path in sorted(content.rglob("*")) if path.is_file()]
        random.Random(2).shuffle(paths)
        files = {path.relative_to(content).with_suffix("").as_posix(): path for path in paths}
        return {page_id: path for page_id, path in files.items() if page_id in published}

    def query(self) -> str:
        """One that has hits, since a page is found by its path."""
        return "how do I " + re.sub(r"[\W_]+", " ", next(iter(self.page_files())))


@dataclass
class Run:
    """One run of the benchmark, beside another checkout of Pagefront if there is a `baseline`."""

    baseline: Path | None
    memory_mb: int | None
    figures: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))  # By version.
    _scores: list[list[str]] = field(default_factory=list)

    @contextmanager
    def published(self, content: Path) -> Iterator[Site]:
        with harness(content) as ours:
            versions = {OURS: ours} | ({BASELINE: ours.of_baseline(self.baseline)} if self.baseline else {})
            builds = {}
            for name, version in versions.items():
                built = builds[name] = version.build(self.memory_mb)
                if built["obstacle"] or not built["pages"]:
                    raise click.ClickException(
                        f"{content}: {built['obstacle'] or 'It has no page to publish.'}"
                    )
                if missing := sorted(_TOOLS_USED - set(built["tools"])):
                    raise click.ClickException(f"{content}: Add {', '.join(missing)} to tools in site.toml.")
            yield Site(versions, builds)

    def cold_starts(self, site: Site) -> None:
        calls = {"tools/list": {}, "search": {"query": site.query()}}
        if readable := _readable_by_peers(site):
            calls["get_article"] = {"id": readable[0]}
        cases: dict[tuple[str, str], tuple[Harness, str, dict[str, str]]] = {}
        with edge_origin(site.ours.scratch) as (domain, trusted):
            for call, arguments in calls.items():
                cases |= {(call, name): (each, OURS, arguments) for name, each in site.versions.items()}
                cases |= {(call, name): (site.ours, name, arguments) for name in _PEERS if call != "search"}
            cases["tools/list", "The edge function"] = (site.ours, "edge", {"domain": domain})
            samples = defaultdict(list)
            for _ in range(_COLD_STARTS):
                for (call, label), (version, name, arguments) in cases.items():
                    slow = {"AWS_ENDPOINT_URL": version.slow_url}
                    slow |= {"SSL_CERT_FILE": str(trusted)} if name == "edge" else {}
                    samples[call, label].append(
                        version.work("cold", slow, name=name, call=call, arguments=arguments)
                    )
        medians = {
            case: [median(each) for each in zip(*taken, strict=True)] for case, taken in samples.items()
        }
        share = {case: cpu / medians["tools/list", "SDK"][0] for case, (cpu, *_) in medians.items()}
        for name in site.versions:
            self.figures[name] |= {f"cold {call}": share[call, name] for call in calls}
        self.figures[OURS]["cold edge"] = share["tools/list", "The edge function"]
        rows = [
            [
                call,
                _PEERS.get(name, name),
                f"{wait[0]:.0f}" if wait else "",
                f"{cpu:.0f}",
                f"{share[call, name]:.2f}×",
            ]
            for (call, name), (cpu, *wait) in medians.items()
        ]
        header = ["First call", "Handler", "Wait, ms", "CPU, ms", "CPU against the SDK's list"]
        print_table(f"From a cold start, on {site.builds[OURS]['pages']:,} pages", header, rows)

    def beside_peers(self, site: Site) -> None:
        costs = site.ours.work("versus", page_ids=_readable_by_peers(site)[:_TURNS])
        rows = [
            [call, *(f"{median(each[name]):.2f}" for name in (OURS, *_PEERS))] for call, each in costs.items()
        ]
        print_table("Warm, beside the peers", ["Median CPU, ms", OURS, *_PEERS.values()], rows)

    def first_search(self, site: Site) -> None:
        arguments = {"name": OURS, "call": "search", "arguments": {"query": site.query()}, "after_list": True}
        samples = defaultdict(list)
        for _ in range(_FIRST_SEARCHES):
            for name, version in site.versions.items():
                version.bytes_sent()
                _, wait = version.work("cold", {"AWS_ENDPOINT_URL": version.slow_url}, **arguments)
                samples[name].append(wait)
                self.figures[name] |= {
                    "download": version.bytes_sent() / 1e6,
                    "first wait": median(samples[name]),
                }

    def requests(self, site: Site, queries: list[str]) -> None:
        files = site.page_files()
        largest = max(files, key=lambda page_id: _size(files[page_id]))
        costs = {}
        for name, version in site.versions.items():
            measured = version.work("requests", queries=queries, largest=largest)
            own = costs[name] = measured["costs"]
            self.figures[name] |= {
                "search median": median(own["search"]),
                "search p99": p99(own["search"]),
                "slowest query": max(max(each) for label, each in own.items() if label.startswith("search")),
                "server memory": measured["megabytes"],
            }
        rows = [[label, f"{median(each):.2f}", f"{p99(each):.2f}"] for label, each in costs[OURS].items()]
        title = f"Warm requests, on {site.builds[OURS]['pages']:,} pages"
        print_table(title, ["Request", "Median CPU, ms", "p99"], rows)
        print(f"\nThe largest page has {_size(files[largest]) / 1000:,.0f} KB.")

    def builds(self, site: Site) -> None:
        page = next(iter(site.page_files().values()))
        key = page.relative_to(site.ours.content).as_posix()
        site.ours.s3.put_object(Bucket="content", Key=key, Body=page.read_bytes() + b"\n\nAn edit.\n")
        edited = {name: version.build(self.memory_mb) for name, version in site.versions.items()}
        for name, full in site.builds.items():
            self.figures[name] |= {
                "build": full["seconds"],
                "edit": edited[name]["seconds"] / full["seconds"],
            }
        runs = {
            "Full": site.builds[OURS],
            "After one edit": edited[OURS],
            "Every tenth file": site.ours.build(self.memory_mb, tenth=True),
        }
        rows = [
            [name, f"{run['pages']:,}", f"{run['seconds']:.1f}", f"{run['megabytes']:.0f}"]
            for name, run in runs.items()
        ]
        print_table("Builds", ["Build", "Pages", "CPU, s", "Peak memory, MB"], rows)

    def score(self, site: Site, questions: list[dict[str, Any]]) -> None:
        """Adds a row to what `print_scores` prints."""
        title = site.ours.content.resolve().name
        relevant = {each for question in questions for each in question["relevant"]}
        if unknown := sorted(relevant - site.page_files().keys()):
            click.echo(
                f"{title}: no page has {len(unknown)} of the relevant ids, such as {unknown[0]!r}.", err=True
            )
        scores = {
            name: version.work("quality", questions=questions) for name, version in site.versions.items()
        }
        for name, own in scores.items():
            self.figures[name] |= {
                f"{kind} {title}": score for kind, score in own.items() if score is not None
            }
        cells = [
            ""
            if score is None
            else f"{score:.3f}" + (f" ({scores[BASELINE][kind]:.3f})" if self.baseline else "")
            for kind, score in scores[OURS].items()
        ]
        self._scores.append([title, f"{site.builds[OURS]['pages']:,}", f"{len(questions):,}", *cells])

    def print_scores(self) -> None:
        if self._scores:
            header = ["Set", "Pages", "Questions", "nDCG@10", "With a typo", "Answer in five hits"]
            print_table("Search quality", header, self._scores)


def _readable_by_peers(site: Site) -> list[str]:
    return [page_id for page_id, path in site.page_files().items() if path.suffix == ".md"]


def _size(path: Path) -> int:
    return path.stat().st_size
