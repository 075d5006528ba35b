"""What Pagefront aims for, beside what a run measured. docs/performance.md gives each target's reason."""

from typing import NamedTuple

from bench.harness import print_table


class Target(NamedTuple):
    label: str
    form: str
    limit: float
    is_floor: bool = False
    is_relative: bool = False  # The limit is a multiple of the baseline's figure.


TARGETS = {
    "cold tools/list": Target("Cold `tools/list`, CPU against the SDK's", "{:.3f}×", 0.12),
    "cold search": Target("Cold search of the small site, against the same", "{:.3f}×", 0.17),
    "cold edge": Target("The edge function's cold start, against the same", "{:.3f}×", 0.05),
    "download": Target("First search of the large site: downloaded", "{:.1f} MB", 65),
    "first wait": Target("First search of the large site: wait", "{:,.0f} ms", 0.5, is_relative=True),
    "search median": Target("Warm search, median CPU", "{:.1f} ms", 4),
    "search p99": Target("Warm search, p99", "{:.1f} ms", 10),
    "slowest query": Target("The costliest query", "{:.1f} ms", 50),
    "server memory": Target("The server's memory", "{:.0f} MB", 256),
    "build": Target("A full build, CPU", "{:.0f} s", 1.3, is_relative=True),
    "edit": Target("A build after one edit, against a full one", "{:.2f}×", 0.35),
    "ndcg ray": Target("nDCG@10 on ray", "{:.3f}", 0.52, is_floor=True),
    "typo ray": Target("The same, with a typo in each question", "{:.3f}", 0.50, is_floor=True),
    "ndcg aws-docs": Target("nDCG@10 on aws-docs", "{:.3f}", 0.73, is_floor=True),
    "ndcg change": Target("The worst change of nDCG@10 on any set", "{:+.3f}", -0.005, is_floor=True),
}


def print_targets(figures: dict[str, float], baseline: dict[str, float]) -> None:
    """Each has figures by their target's name. Targets that were not measured are left out."""
    changes = [figures[name] - baseline[name] for name in baseline if name.startswith("ndcg ")]
    figures = figures | ({"ndcg change": min(changes)} if changes else {})
    rows = [
        _row(target, figures[name], baseline.get(name)) for name, target in TARGETS.items() if name in figures
    ]
    if rows:
        print_table("Targets", ["Measure", "Baseline", "Pagefront", "Target", "Met"], rows)


def _row(target: Target, figure: float, baseline: float | None) -> list[str]:
    shown = ["" if each is None else target.form.format(each) for each in (baseline, figure)]
    limit, aim = target.limit, target.form.format(target.limit)
    if target.is_relative:
        aim = f"{limit}× the baseline"
        if baseline is None:
            return [target.label, *shown, aim, ""]
        limit, shown[1] = limit * baseline, f"{shown[1]}, {figure / baseline:.2f}×"
    is_met = figure >= limit if target.is_floor else figure <= limit
    return [target.label, *shown, aim, "Yes" if is_met else "**No**"]
