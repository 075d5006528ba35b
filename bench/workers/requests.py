"""CPU time of each kind of request through the real handler, and the server's peak memory."""

import gc
import os
import random
import re
import time
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any
from urllib.parse import quote

from bench import events
from bench.events import Event, http, rpc, tool
from bench.workers.common import peak_megabytes, run, timed
from pagefront.handlers.server import Server
from pagefront.release.pointer import RECHECK_SECONDS

SAMPLES = 300
_SLOW_KINDS = 5

_pauses: list[float] = []  # Time that the server is told has passed.
gc.freeze()  # As the real handler does. This one differs from it only in its clock.
handler = Server.from_environment(os.environ, clock=lambda: time.monotonic() + sum(_pauses))


def measure(questions: list[dict[str, Any]], largest: str, last: str = "") -> dict[str, Any]:
    """`last` is the label of the last kind of request to make. By default, all are made."""
    # The vectors are loaded by the first search that has hits.
    warming = tool("search", query="how do I " + re.sub(r"[\W_]+", " ", largest))
    assert _result(warming)["structuredContent"]["results"]
    costs: dict[str, list[float]] = {}
    for label, requests in _requests(questions, largest):
        for event in requests:
            if "after a pause" in label:
                _pauses.append(RECHECK_SECONDS)
            reply, cost = timed(handler, event, None)
            costs.setdefault(label, []).append(cost)
            if event["rawPath"] == "/mcp" and "refused" not in label:
                assert events.result_of(reply).get("isError", False) == ("unknown" in label), label
            else:
                assert (reply["statusCode"] < 400) != ("refused" in label), label
        if label == last:
            break
    return {"costs": costs, "megabytes": peak_megabytes()}


def _requests(questions: list[dict[str, Any]], largest: str) -> Iterator[tuple[str, list[Event]]]:
    queries = [question["query"] for question in questions]
    pages, cursors = _listing()
    chance = random.Random(1)
    chance.shuffle(pages)
    sample = [pages[n % len(pages)] for n in range(SAMPLES)]
    # These share no page, so that each first read is from S3. On a small site they are short.
    read, mirrors = (pages[k::2][:SAMPLES] for k in range(2))
    # No query comes twice, since its hits' text would then be in memory.
    asked = list(dict.fromkeys([*queries, *(page["title"] for page in pages)]))[:SAMPLES]

    yield "tools/list", [rpc("tools/list")] * SAMPLES
    yield "tools/list, after a pause", [rpc("tools/list")] * SAMPLES
    yield "search", [tool("search", query=query) for query in asked]
    yield "search, repeated", [tool("search", query=query) for query in asked]
    rephrased = [question for question in questions if question.get("also")]
    yield "search, with also", [tool("search", query=each["query"], also=each["also"]) for each in rephrased]
    yield "search, 20 hits", [tool("search", query=query, limit=20) for query in asked]
    filters = [_filters(page) for page in sample]
    yield (
        "search, filtered",
        [tool("search", query=q, **each) for q, each in zip(asked, filters, strict=False)],
    )
    yield "search, made to be slow", [tool("search", query=q) for q in _slow_queries(asked, chance)]
    slow = list(_slow_queries(asked, chance))
    fours = [slow[first::_SLOW_KINDS][:4] for first in range(len(slow) - 3 * _SLOW_KINDS)]
    yield "search, four slow queries", [tool("search", query=q, also=also, limit=20) for q, *also in fours]
    late = cursors[-20:] or [None]
    yield "list_articles, filtered", [tool("list_articles", **each) for each in filters]
    yield "list_articles, 100", [tool("list_articles", limit=100, cursor=chance.choice(late)) for _ in sample]
    yield "get_article", [tool("get_article", id=page["id"]) for page in read]
    yield "get_article, repeated", [tool("get_article", id=page["id"]) for page in read]
    yield "get_article, unknown id", [tool("get_article", id=f"qx{page['id']}") for page in sample]
    yield (
        "resources/read, largest page",
        [rpc("resources/read", {"uri": f"page:///{quote(largest)}"})] * SAMPLES,
    )
    yield "GET a page's markdown", [http("GET", f"/{quote(page['id'])}.md") for page in mirrors]
    yield "GET /llms.txt", [http("GET", "/llms.txt")] * SAMPLES
    yield "A body of 5 MB, refused", [http("POST", "/mcp", body="x" * 5_000_000)] * SAMPLES


def _filters(page: dict[str, Any]) -> dict[str, str]:
    """All that this page passes."""
    known = {"since": page.get("date"), "tag": page.get("tags", [None])[0], "language": page["language"]}
    return {"prefix": page["id"].partition("/")[0], **{name: value for name, value in known.items() if value}}


def _slow_queries(asked: list[str], chance: random.Random) -> Iterator[str]:
    """As long as a query may be: the site's words, unknown long words, identifiers, and unspaced text."""
    words = " ".join(asked).split()
    for _ in range(SAMPLES // 10):
        for units in (
            chance.choices(words, k=2000),
            ["".join(chance.choices(ascii_lowercase, k=20)) for _ in range(100)],
            ["".join(chance.choices("aBcD1._/-", k=30)) for _ in range(100)],
            ["".join(chr(chance.randint(0x4E00, 0x9FFF)) for _ in range(2000))],
            ["".join(chr(chance.randint(0x3300, 0x3357)) for _ in range(2000))],  # Each folds to a word.
        ):
            yield " ".join(units)[:2000]


def _listing() -> tuple[list[dict[str, Any]], list[str | None]]:
    pages, cursors = [], [None]
    while True:
        listed = _result(tool("list_articles", limit=100, cursor=cursors[-1]))["structuredContent"]
        pages += listed["articles"]
        if "nextCursor" not in listed:
            return pages, list(cursors[1:])
        cursors.append(listed["nextCursor"])


def _result(event: Event) -> Any:
    return events.result_of(handler(event, None))


run(measure)
