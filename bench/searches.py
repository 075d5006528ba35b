"""A search's CPU time in two checkouts. They take turns, so that a slow spell falls on both."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

from bench.harness import print_table
from bench.measures import Run

_TURNS = 15
_PLAIN, _WITH_ALSO = "search", "search, with also"


def compare(content: Path, questions: list[dict[str, Any]], checkouts: Sequence[Path]) -> None:
    with ExitStack() as stack:
        sites = [stack.enter_context(Run(None, checkout).published(content)) for checkout in checkouts]
        arguments = {"questions": questions, "largest": next(iter(sites[0].page_files())), "last": _WITH_ALSO}
        turns = [[site.ours.work("requests", **arguments)["costs"] for site in sites] for _ in range(_TURNS)]
    rows = []
    for position, checkout in enumerate(checkouts):
        for label in filter(turns[0][position].get, (_PLAIN, _WITH_ALSO)):
            costs = [median(turn[position][label]) for turn in turns]
            ratios = [cost / median(turn[-1][_PLAIN]) for cost, turn in zip(costs, turns, strict=True)]
            rows.append([str(checkout), label, f"{median(costs):.2f}", f"{median(ratios):.2f}"])
    columns = ["Checkout", "Request", "Median CPU, ms", "Of the last's plain search"]
    print_table(f"Searches of {content.name}", columns, rows)
