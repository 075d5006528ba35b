"""Warm requests to Pagefront and to the peers, taking turns in one process."""

from importlib import import_module
from typing import Any

from bench import events
from bench.workers.common import run, timed


def take_turns(page_ids: list[str]) -> dict[str, dict[str, list[float]]]:
    handlers = {name: import_module(module).handler for name, module in events.HANDLERS.items()}
    costs: dict[str, dict[str, list[float]]] = {}

    def call(name: str, label: str, method: str, params: dict[str, Any] | None = None) -> None:
        reply, cost = timed(handlers[name], events.rpc(method, params, legacy=name == "awslabs"), None)
        assert not events.result_of(reply).get("isError")
        costs.setdefault(label, {}).setdefault(name, []).append(cost)

    for page_id in page_ids:  # Each once, so that Pagefront too reads it from S3.
        for name in handlers:
            call(name, "tools/list", "tools/list")
            call(name, "get_article", "tools/call", {"name": "get_article", "arguments": {"id": page_id}})
    return costs


run(take_turns)
