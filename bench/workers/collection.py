"""CPU time of calls on the generated collection, through the real handler. Each has its own arguments."""

import random
from collections.abc import Callable
from typing import Any

from bench.events import result_of, rpc, tool
from bench.workers.common import run, timed
from pagefront.handlers.server import handler

SAMPLES = 300


def measure(rows: int) -> dict[str, Any]:
    result_of(handler(rpc("tools/list"), None))
    _, first = timed(handler, tool("find_drinks"), None)
    calls = {}
    for label, arguments in _calls(random.Random(2), rows).items():
        totals, costs = [], []
        for _ in range(SAMPLES):
            reply, cost = timed(handler, tool("find_drinks", **arguments()), None)
            result = result_of(reply)
            assert result["isError"] == ("wrong" in label), (label, result)
            totals.append(result.get("structuredContent", {}).get("total", 0))
            costs.append(cost)
        calls[label] = totals, costs
    return {"first": first, "calls": calls}


def _calls(chance: random.Random, rows: int) -> dict[str, Callable[[], dict[str, Any]]]:
    def words(count: int, commonest: int) -> str:
        return " ".join(f"word{chance.randint(1, commonest)}" for _ in range(count))

    def every_filter() -> dict[str, Any]:
        return {
            "glass": f"Glass{chance.randint(1, 3)}",
            "ingredients": [f"spirit{number}" for number in chance.sample(range(1, 6), 2)],
            "strength_min": chance.uniform(0, 15),
            "strength_max": chance.uniform(25, 40),
            "added_min": f"{chance.randint(2010, 2016)}-06-15",
            "added_max": f"{chance.randint(2020, 2026)}-06-15",
        }

    return {
        "One code": lambda: {"code": f"{chance.randrange(rows):05}"},
        "One keyword": lambda: {"glass": f"glass{chance.randint(1, 11)}"},
        "A keyword, two list values and two ranges": every_filter,
        "The same, limit 100": lambda: {**every_filter(), "limit": 100},
        "The same, and a query of two words": lambda: {**every_filter(), "query": words(2, 30)},
        "A query of twelve common words": lambda: {"query": words(12, 100)},
        "A wrong code, with the near ones": lambda: {"code": f"{chance.randrange(rows):05}x"},
    }


run(measure)
