import base64
import gzip
import json
from datetime import date

import pytest

from pagefront.handlers.server import ServerSettings
from pagefront.protocol.policy import Policy
from tests.support.site import BASE, META, MODERN, LocalSite, modern

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
HEADERS, LIST = modern("tools/list")
SEARCH_HEADERS, SEARCH = modern("tools/call", {"name": "search", "arguments": {"query": "hello"}})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {"site.toml": 'name = "demo"', "hello.md": "Hello there. " * 200}
    return LocalSite(tmp_path_factory.mktemp("site"), files)


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


def with_meta(meta):
    return {**LIST, "params": {"_meta": meta}}


def legacy(method, params=None, id=0):
    return {"jsonrpc": "2.0", "id": id, "method": method, **({"params": params} if params else {})}


def nested(levels):
    return {**LIST, "extra": json.loads("[" * (levels - 1) + "]" * (levels - 1))}


REFUSALS = {
    "not JSON": (HEADERS, b"{", 400, -32700),
    "an empty body": (HEADERS, b"", 400, -32700),
    "not UTF-8": (HEADERS, b'"\xff"', 400, -32700),
    "NaN": (HEADERS, b'{"id": NaN}', 400, -32700),
    "a batch": (HEADERS, [LIST], 400, -32600),
    "a legacy batch": ({}, [legacy("ping")], 400, -32600),
    "a null id": (HEADERS, {**LIST, "id": None}, 400, -32600),
    "a boolean id": (HEADERS, {**LIST, "id": True}, 400, -32600),
    "a response": (HEADERS, {"jsonrpc": "2.0", "id": 1, "result": {}}, 400, -32600),
    "no jsonrpc": (HEADERS, without(LIST, "jsonrpc"), 400, -32600),
    "params as a list": (HEADERS, {**LIST, "params": []}, 400, -32600),
    "65 levels": (HEADERS, nested(65), 400, -32600),
    "100,000 levels": (HEADERS, b"[" * 100_000, 400, -32600),
    "a body over 256 KiB": (HEADERS, {**LIST, "pad": "x" * 262_144}, 413, -32600),
    "no _meta": (HEADERS, without(LIST, "params"), 400, -32602),
    "no version in _meta": (HEADERS, with_meta(without(META, VERSION_KEY)), 400, -32602),
    "no version header": (without(HEADERS, "mcp-protocol-version"), LIST, 400, -32020),
    "another version header": ({**HEADERS, "mcp-protocol-version": "2025-11-25"}, LIST, 400, -32020),
    "no method header": (without(HEADERS, "mcp-method"), LIST, 400, -32020),
    "another method header": ({**HEADERS, "mcp-method": "TOOLS/LIST"}, LIST, 400, -32020),
    "no name header": (without(SEARCH_HEADERS, "mcp-name"), SEARCH, 400, -32020),
    "another name header": ({**SEARCH_HEADERS, "mcp-name": "fetch"}, SEARCH, 400, -32020),
    "bad base64": ({**SEARCH_HEADERS, "mcp-name": "=?base64?c2Vh!cmNo?="}, SEARCH, 400, -32020),
    "a legacy call with a false method header": ({"mcp-method": "ping"}, legacy("tools/list"), 400, -32020),
    "an unknown method": (*modern("nope"), 404, -32601),
    "ping": (*modern("ping"), 404, -32601),
    "initialize": (*modern("initialize"), 404, -32601),
    "subscriptions/listen": (*modern("subscriptions/listen"), 404, -32601),
    "an unknown legacy method": ({}, legacy("nope"), 200, -32601),
    "an unknown tool": (*modern("tools/call", {"name": "nope"}), 200, -32602),
    "a tool that is not offered": (*modern("tools/call", {"name": "fetch"}), 200, -32602),
    "an unknown resource": (*modern("resources/read", {"uri": "page:///nope"}), 200, -32602),
    "an unknown legacy resource": ({}, legacy("resources/read", {"uri": "page:///nope"}), 200, -32002),
    "an unknown cursor": (*modern("resources/list", {"cursor": "nope"}), 200, -32602),
    "a cursor for tools": (*modern("tools/list", {"cursor": "nope"}), 200, -32602),
}


@pytest.mark.parametrize(("headers", "message", "status", "code"), REFUSALS.values(), ids=REFUSALS)
def test_a_bad_request_gets_its_status_and_code(site, headers, message, status, code):
    reply = site.post(headers, message)
    assert (reply.status, reply.json["error"]["code"]) == (status, code)
    assert reply.headers["cache-control"] == "no-store"


def test_a_request_at_the_limits_is_served(site):
    assert site.post(HEADERS, nested(64)).status == 200
    assert site.post(HEADERS, json.dumps(LIST).ljust(256 * 1024).encode()).status == 200


def test_an_unknown_version_is_told_which_are_supported(site):
    headers = {**HEADERS, "mcp-protocol-version": "2030-01-01"}
    reply = site.post(headers, with_meta({**META, VERSION_KEY: "2030-01-01"}))
    assert (reply.status, reply.json["id"], reply.json["error"]["code"]) == (400, 1, -32022)
    assert reply.json["error"]["data"] == {
        "requested": "2030-01-01",
        "supported": [MODERN, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"],
    }


def test_a_typed_request_without_capabilities_is_shown_the_field_to_add(site):
    reply = site.post(HEADERS, with_meta({VERSION_KEY: MODERN}))
    assert reply.status == 400
    assert '"io.modelcontextprotocol/clientCapabilities": {}' in reply.json["error"]["message"]


@pytest.mark.parametrize("id", [0, -1, 2**53 + 1, "", "a-1", "é\ud800"])
def test_the_id_comes_back(site, id):
    assert site.post(HEADERS, {**LIST, "id": id}).json["id"] == id


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
@pytest.mark.parametrize("accept", [None, "*/*", "application/json", "text/event-stream"])
def test_any_accept_header_gets_json(site, path, accept):
    headers = {name.title(): value for name, value in HEADERS.items()}
    headers |= {"Content-Type": "application/json; charset=utf-8", **({"Accept": accept} if accept else {})}
    reply = site.request("POST", path, headers, json.dumps(LIST).encode())
    assert (reply.status, reply.headers["content-type"]) == (200, "application/json")


def test_a_name_header_may_be_in_base64(site):
    name = f"=?base64?{base64.b64encode(b'search').decode()}?="
    assert site.post({**SEARCH_HEADERS, "mcp-name": name}, SEARCH).json["result"]["isError"] is False


@pytest.mark.parametrize(
    ("method", "params", "ttl"),
    [
        ("server/discover", {}, 3_600_000),
        ("tools/list", {}, 3_600_000),
        ("prompts/list", {}, 300_000),
        ("resources/list", {}, 300_000),
        ("resources/templates/list", {}, 300_000),
        ("resources/read", {"uri": "page:///hello"}, 300_000),
        ("skills/list", {}, 300_000),
        ("tools/call", {"name": "list_articles"}, None),
    ],
)
def test_each_result_has_the_servers_identity_and_its_cache_hints(site, method, params, ttl):
    result = site.result(method, **params)
    assert result["resultType"] == "complete"
    assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "demo"
    assert (result.get("ttlMs"), result.get("cacheScope")) == (ttl, ttl and "public")


def test_a_notification_gets_202_and_no_bytes(site):
    reply = site.post({}, {"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (reply.status, reply.body) == (202, b"")


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
def test_other_http_methods_get_405(site, method):
    reply = site.request(method, "/mcp")
    assert (reply.status, reply.headers["allow"]) == (405, "POST, OPTIONS")


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2025-06-18", "2025-06-18"), ("2024-11-05", "2024-11-05"), ("1999", "2025-11-25")]
)
def test_initialize_agrees_a_version_and_announces_the_sunset(site, asked, agreed):
    reply = site.post({}, legacy("initialize", {"protocolVersion": asked, "capabilities": {}}))
    assert reply.json["result"]["protocolVersion"] == agreed
    assert reply.headers["deprecation"] == "@1785196800"
    assert reply.headers["sunset"] == "Wed, 28 Jul 2027 00:00:00 GMT"
    assert reply.headers["link"].startswith(f'<{BASE}/mcp/deprecation>; rel="deprecation"')
    assert "mcp-session-id" not in reply.headers


def test_a_legacy_call_needs_no_handshake_and_its_session_is_ignored(site):
    reply = site.post({"mcp-session-id": "stale"}, legacy("tools/list"))
    assert len(reply.json["result"]["tools"]) == 3
    assert "mcp-session-id" not in reply.headers
    assert site.post({}, legacy("ping")).json == {"jsonrpc": "2.0", "id": 0, "result": {}}


def test_the_sunset_date_alone_switches_nothing_off(build):
    site = build({}, settings=ServerSettings(Policy(legacy_sunset=date(2020, 1, 1))))
    reply = site.post({}, legacy("initialize", {"protocolVersion": "2025-11-25"}))
    assert (reply.status, reply.headers["sunset"]) == (200, "Wed, 01 Jan 2020 00:00:00 GMT")


def test_with_legacy_off_each_refusal_names_the_supported_version(build):
    site = build({}, settings=ServerSettings(Policy(legacy=False)))
    for headers, message in [
        ({}, legacy("initialize", {"protocolVersion": "2025-11-25"})),
        ({"mcp-protocol-version": "2025-11-25"}, legacy("tools/list")),
        ({}, legacy("tools/list")),
    ]:
        reply = site.post(headers, message)
        assert reply.status == 400
        assert MODERN in reply.json["error"]["message"]
    assert site.result("server/discover")["supportedVersions"] == [MODERN]


def test_a_preflight_allows_the_mcp_headers(site):
    reply = site.request("OPTIONS", "/mcp", {"origin": "https://app.example"})
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (204, "*")
    allowed = set(reply.headers["access-control-allow-headers"].split(", "))
    assert allowed >= {"content-type", "mcp-method", "mcp-name", "mcp-protocol-version"}


def test_only_listed_origins_and_the_servers_own_page_may_call(build):
    site = build({}, settings=ServerSettings(Policy(allowed_origins=("https://app.example",))))
    allowed = site.post({**HEADERS, "origin": "https://app.example"}, LIST)
    assert allowed.headers["access-control-allow-origin"] == "https://app.example"
    refused = site.post({**HEADERS, "origin": "https://app.example.net"}, LIST)
    assert refused.status == 403
    assert "access-control-allow-origin" not in refused.headers
    assert site.post({**HEADERS, "origin": BASE, "sec-fetch-site": "same-origin"}, LIST).status == 200
    assert site.post(HEADERS, LIST).status == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost:3000", "host": "127.0.0.1:8787"}, 200),
        ({"origin": "http://localhost.example.com"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://rebound.example", "sec-fetch-site": "same-origin"}, 403),
        ({"host": "rebound.example:8787"}, 403),
    ],
)
def test_the_local_server_allows_only_loopback(build, headers, status):
    site = build({}, settings=ServerSettings(Policy(loopback_only=True)))
    assert site.post(HEADERS | headers, LIST).status == status


@pytest.mark.parametrize(
    ("accepted", "compressed"),
    [
        ("gzip", True),
        ("br, GZIP;q=0.5", True),
        ("gzip;q=0", False),
        ("gzip; q=0.0, br", False),
        ("br", False),
    ],
)
def test_a_reply_is_compressed_only_for_a_client_that_accepts_it(site, accepted, compressed):
    reply = site.post({**HEADERS, "accept-encoding": accepted}, LIST)
    assert ("content-encoding" in reply.headers) == compressed
    assert (gzip.decompress(reply.body) if compressed else reply.body) == site.post(HEADERS, LIST).body


def test_before_anything_is_published_the_server_answers_and_says_so(build):
    site = build(None)
    listed = site.result("tools/list")
    assert listed["ttlMs"] == 5000
    for tool in listed["tools"]:
        assert "Nothing has been published" in tool["description"]
        assert "Nothing has been published" in site.refusal(tool["name"], query="x", id="x")
    assert site.result("resources/list")["resources"] == site.result("skills/list")["skills"] == []
    assert [site.get(path).status for path in ("/", "/llms.txt", "/llms-full.txt", "/a.md")] == [
        200,
        200,
        200,
        404,
    ]
