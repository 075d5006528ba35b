"""The first call to a new process: its CPU time, and how long it takes, in milliseconds."""

import binascii
import json
import time
from importlib import import_module
from typing import Any

from bench import events
from bench.workers.common import run, timed


def cold_start(name: str, call: str, arguments: dict[str, str], after_list: bool = False) -> list[float]:
    """From before the handler's import, unless it is to answer a tools/list first."""
    listing = events.rpc("tools/list", legacy=name == "awslabs")
    params = {"name": call, "arguments": arguments}
    event = listing if call == "tools/list" else events.rpc("tools/call", params, legacy=name == "awslabs")
    if name == "edge":
        return _edge(arguments["domain"], event)

    def answer(event: events.Event) -> Any:
        return import_module(events.HANDLERS[name]).handler(event, None)

    if after_list:
        answer(listing)
    started = time.perf_counter()
    reply, cost = timed(answer, event)
    wait = (time.perf_counter() - started) * 1000
    result = events.result_of(reply)
    assert not result.get("isError")
    assert result["structuredContent"]["results"] if call == "search" else result
    return [cost, wait]


def _edge(domain: str, event: events.Event) -> list[float]:
    request = {
        "method": "POST",
        "uri": "/mcp",
        "headers": {name: [{"key": name, "value": value}] for name, value in event["headers"].items()},
        "body": {"data": binascii.b2a_base64(event["body"].encode()).decode()},
    }
    record: dict[str, Any] = {"cf": {"config": {"distributionDomainName": domain}, "request": request}}
    reply, cost = timed(lambda: import_module("pagefront.handlers.edge").Edge({})({"Records": [record]}))
    is_list = json.loads(event["body"])["method"] == "tools/list"
    assert ("x-pagefront-cache" if is_list else "x-amz-content-sha256") in reply["headers"]
    return [cost]


run(cold_start)
