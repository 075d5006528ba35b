import json
import time

import anyio
import boto3
import urllib3
from mcp import Client
from mcp_types import Implementation

from pagefront.handlers.server import ServerSettings
from tests.support.serving import serving
from tests.support.site import META, modern

CLIENT_INFO = "io.modelcontextprotocol/clientInfo"


def line(**fields):
    usual = {"message": "request", "method": "tools/call", "protocol_version": "2026-07-28", "outcome": "ok"}
    return json.dumps({**usual, "client": "agent", "status": 200, "cpu_ms": 1.0, **fields})


def test_a_request_is_one_log_line_with_no_address_and_with_capped_client_text(build):
    site = build({"a.md": "Walrus"})
    headers, message = modern(
        "tools/call", {"name": "search", "arguments": {"query": "walrus\n\x1b[2J" + "!" * 900}}
    )
    message["params"]["_meta"] = {**META, CLIENT_INFO: {"name": "n" * 500, "version": "1.2"}}
    site.post({**headers, "x-forwarded-for": "192.0.2.7", "user-agent": "unused"}, message)
    site.post(
        {"user-agent": "old/1"},
        {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": "get_article", "arguments": {"id": "a"}},
        },
    )
    searched, read = site.log
    assert searched.items() >= {"method": "tools/call", "tool": "search", "outcome": "ok", "hits": 1}.items()
    assert (searched["client"], searched["client_version"]) == ("n" * 100, "1.2")
    assert searched["query"] == "walrus  [2J".ljust(300, "!")
    assert {"duration_ms", "cpu_ms"} <= searched.keys()
    assert read.items() >= {"client": "old/1", "protocol_version": "2025-03-26", "page": "a"}.items()
    assert "192.0.2.7" not in json.dumps(site.log)


def test_with_log_queries_off_no_query_is_logged(build):
    site = build({"a.md": "Walrus"}, settings=ServerSettings(log_queries=False))
    site.search("walrus")
    site.refusal("search", query="walrus", limit="ten")
    assert [(entry["outcome"], entry.get("hits")) for entry in site.log] == [("ok", 1), ("tool_error", None)]
    assert "walrus" not in json.dumps(site.log)


def test_stats_counts_the_clients_of_a_real_local_run(starter_folder, pagefront, tmp_path):
    async def session(url, mode, name, queries):
        async with Client(url, mode=mode, client_info=Implementation(name=name, version="1")) as client:
            await client.list_tools()
            for query in queries:
                await client.call_tool("search", {"query": query})
            await client.call_tool("get_article", {"id": "index"})

    with serving(starter_folder, "--log", tmp_path / "log") as server:
        anyio.run(session, server.mcp_url, "auto", "new", ["draft", "draft", "zzyzxq"])
        anyio.run(session, server.mcp_url, "legacy", "old", ["draft"])
        urllib3.request("GET", f"{server.url}/nope")
    usage = json.loads(pagefront("stats", "--log", tmp_path / "log", "--json").stdout)
    new, user_agent, old = usage["clients"]
    assert new == {"name": "new", "version": "1", "requests": 6}
    # Only initialize carries a legacy client's name.
    assert (old, user_agent["requests"]) == ({"name": "old", "version": "1", "requests": 1}, 3)
    assert usage["legacy"] == {"requests": 4, "share": 0.4}
    assert usage["pages"] == [{"id": "index", "requests": 2}]
    assert usage["queries"] == [{"query": "draft", "requests": 3}, {"query": "zzyzxq", "requests": 1}]
    assert usage["queriesWithNoHits"] == [{"query": "zzyzxq", "requests": 1}]
    assert [(error["status"], error["requests"]) for error in usage["errors"]] == [("404", 1)]


def test_stats_lists_the_queries_that_found_only_weak_hits(build, pagefront, tmp_path):
    site = build({"a.md": "A walrus eats clams.", "b.md": "A seal eats fish."})
    for query in ("What does a walrus eat?", "walrus licence renewal fees", "licence renewal fees", "clamp"):
        site.search(query)
    (tmp_path / "log").write_text("\n".join(map(json.dumps, site.log)))
    usage = json.loads(pagefront("stats", "--log", tmp_path / "log", "--json").stdout)
    assert usage["queriesWithWeakHits"] == [
        {"query": query, "requests": 1} for query in ("walrus licence renewal fees", "clamp")
    ]
    printed = pagefront("stats", "--log", tmp_path / "log").stdout
    assert "only weak hits\n       1  walrus licence renewal fees\n" in printed


def test_stats_reads_every_page_of_the_cloudwatch_log_within_its_days(create_stack, pagefront):
    create_stack()
    logs, now = boto3.client("logs", "us-east-1"), int(time.time() * 1000)
    logs.create_log_group(logGroupName="server")
    logs.create_log_stream(logGroupName="server", logStreamName="a")
    others = [
        line(client="late", protocol_version="2025-06-18", cpu_ms=12.5),
        line(method="GET tools/list"),
        "END cpu_ms",
    ]
    for age, lines in [
        (3 * 86_400_000, [line(client="early")]),
        (2, [line()] * 5100),
        (1, [line()] * 5100 + others),
    ]:
        events = [{"timestamp": now - age, "message": text} for text in lines]
        logs.put_log_events(logGroupName="server", logStreamName="a", logEvents=events)
    assert "nextToken" in logs.filter_log_events(logGroupName="server")
    usage = json.loads(pagefront("stats", "--json", "--days", 2).stdout)
    assert [(client["name"], client["requests"]) for client in usage["clients"]] == [
        ("agent", 10_200),
        ("late", 1),
    ]
    assert (usage["requests"], usage["legacy"]["requests"]) == (10_202, 1)
    assert usage["cpuMs"] == {"median": 1.0, "p99": 1.0, "budget": 10, "overBudget": 1}


def test_client_text_cannot_drive_the_terminal(pagefront, tmp_path):
    text = "\x1b]0;x\x07\x9b2J\u202e\r[bold]"
    (tmp_path / "log").write_bytes(
        b"\xff\n[]\n" + line(client=text, query=text, page=text, hits=0).encode() + b'\n{"cut'
    )
    for options in ([], ["--json"]):
        output = pagefront("stats", "--log", tmp_path / "log", *options).output
        assert output.replace("\n", "").isprintable()
        assert output.count("[bold]") == 4
