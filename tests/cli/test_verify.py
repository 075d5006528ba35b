"""Each check passes on a sound endpoint, and fails on one that is broken in its way."""

import re
import socket
from dataclasses import replace

import pytest

from tests.cli.conftest import OUTPUTS
from tests.rehearsal.loopback import Reply, fetch, listening
from tests.rehearsal.site import rehearse
from tests.support.serving import serving

SIGNED, CACHED = "a POST passes origin access control", "tools/list comes from the cache"
PRIVATE = "the function URL refuses direct calls"
SPACE = "a path with a space reaches the server"


def outcomes(result, outcome):
    return set(re.findall(rf"^{outcome} +([^:]+):", result.output, re.MULTILINE))


def assert_fails(result, *checks):
    assert (result.exit_code, outcomes(result, "failed")) == (1, set(checks)), result.output
    assert result.output.count("Likely cause:") == result.output.count("Remedy:") == len(checks)


def proxy(url, change_reply):
    def answer(request):
        return change_reply(
            request, fetch(request.method, url + request.path, request.headers, request.body or None)
        )

    return listening(answer)


def swap(old, new, when=b""):
    return lambda request, reply: (
        replace(reply, body=reply.body.replace(old, new)) if when in request.body else reply
    )


def at(path, broken):
    return lambda request, reply: broken if request.path.endswith(path) else reply


def drop(header):
    return lambda request, reply: replace(
        reply, headers={k: v for k, v in reply.headers.items() if k != header}
    )


def test_the_local_server_passes_and_the_cloudfront_checks_are_skipped(starter, pagefront):
    for url in (starter.url, starter.mcp_url, f"{starter.mcp_url}/"):
        result = pagefront("verify", url)
        assert (result.exit_code, outcomes(result, "skipped")) == (0, {SIGNED, CACHED, PRIVATE, SPACE}), (
            result.output
        )
        assert "9 passed, 0 failed" in result.output


def test_what_a_site_does_not_offer_is_skipped(tmp_path, pagefront):
    (tmp_path / "a.md").write_text("Text")
    with serving(tmp_path, "--no-legacy") as server:
        result = pagefront("verify", server.url)
    assert (result.exit_code, outcomes(result, "skipped") > {"legacy clients", "skill digests"}) == (0, True)


BREAKAGES = [
    ("current clients", swap(b'"ttlMs"', b'"ttl"')),
    ("legacy clients", drop("sunset")),
    ("legacy clients", swap(b'"result"', b'"error"', when=b'"initialize"')),
    ("each reply has its request's id", swap(b'"id":0', b'"id":1')),
    ("headers are checked", swap(b"-32020", b"-32600")),
    ("search and read", swap(b'"results":[{', b'"results":[],"x":[{')),
    ("search and read", swap(b"Title: Hello", b"Title: Other", when=b"get_article")),
    ("skill digests", swap(b"# Checklist", b"# checklist")),
    ("GET documents", at("/llms.txt", Reply(403))),
    ("GET documents", at(".md", Reply(200, {"content-type": "text/html"}))),
    ("GET documents", drop("etag")),
    ("OAuth probes", at("oauth-protected-resource/mcp", Reply(200))),
]


@pytest.mark.parametrize(("check", "breakage"), BREAKAGES)
def test_a_broken_endpoint_fails_the_check_for_it_and_no_other(starter, pagefront, check, breakage):
    with proxy(starter.url, breakage) as url:
        assert_fails(pagefront("verify", url), check)


def test_a_site_on_another_host_may_lack_a_page_but_not_guard_it(tmp_path, pagefront):
    answer = {}
    with listening(lambda request: Reply(**answer)) as human_site:
        (tmp_path / "a.md").write_text("Text")
        (tmp_path / "site.toml").write_text(f'url = "{human_site}"')
        with serving(tmp_path) as server:
            for answer["status"], outcome in ((200, "passed"), (404, "skipped"), (401, "failed")):
                assert "cited pages are public" in outcomes(pagefront("verify", server.url), outcome)


def test_an_altered_download_fails_its_digest(starter, pagefront):
    def alter(request, reply):
        body = reply.body.replace(starter.url.encode() + b"/_files", b"/_files")
        return replace(reply, body=body + b"\n" * request.path.endswith(".tar.gz"))

    with proxy(starter.url, alter) as url:
        assert_fails(pagefront("verify", url), "skill digests")


def test_an_address_where_nothing_listens_is_one_failure(pagefront):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert_fails(
            pagefront("verify", f"http://127.0.0.1:{unused.getsockname()[1]}"), "the endpoint answers"
        )


def test_another_kind_of_server_fails_without_a_traceback_or_its_control_characters(pagefront):
    with listening(lambda request: Reply(200, {}, b"\x1b[2J<html>")) as url:
        result = pagefront("verify", url)
    assert (result.exit_code, len(outcomes(result, "failed")), "\x1b" in result.output) == (1, 1, False)


@pytest.mark.parametrize(
    ("settings", "skipped"),
    [({}, set()), ({"edge": False}, {SIGNED, CACHED}), ({"toolsListTtl": 0}, {CACHED})],
)
def test_the_rehearsal_passes(starter_folder, pagefront, settings, skipped):
    with rehearse(**settings) as site:
        site.publish(starter_folder)
        result = pagefront("verify", site.mcp_url, "--function-url", site.function_url)
    assert (result.exit_code, outcomes(result, "skipped")) == (0, skipped), result.output


@pytest.fixture
def deployed(starter_folder):
    with rehearse() as site:
        site.publish(starter_folder)
        yield site


def test_the_function_url_is_read_from_the_stack_if_there_is_one(create_stack, deployed, pagefront):
    assert outcomes(pagefront("verify", deployed.url), "skipped") == {PRIVATE}
    create_stack(outputs=OUTPUTS | {"McpUrl": deployed.mcp_url, "FunctionUrl": deployed.function_url})
    assert PRIVATE in outcomes(pagefront("verify", deployed.url), "passed")


def test_a_site_with_nothing_published_fails(pagefront):
    with rehearse() as site:
        result = pagefront("verify", site.url, "--function-url", site.function_url)
    assert_fails(result, "search and read", "GET documents")


def test_an_edge_that_does_not_add_the_hash_fails_origin_access_control(deployed, pagefront):
    edge = deployed.cloudfront.edge

    def forget_the_hash(event, context):
        answer = edge(event, context)
        answer["headers"].pop("x-amz-content-sha256", None)
        return answer

    deployed.cloudfront.edge = forget_the_hash
    result = pagefront("verify", deployed.url)
    assert_fails(result, SIGNED)
    assert "edge=false" in result.output


def test_a_list_that_cloudfront_does_not_keep_fails_the_cache_check(deployed, pagefront):
    server = deployed.origin.handler

    def forbid_caching(event, context):
        reply = server(event, context)
        return reply | {"headers": reply["headers"] | {"cache-control": "no-store"}}

    deployed.origin.handler = forbid_caching
    assert_fails(pagefront("verify", deployed.url), CACHED)


def test_an_edge_that_cannot_reach_the_cache_fails_the_cache_check(deployed, pagefront):
    edge = deployed.cloudfront.edge

    def with_another_domain(event, context):
        event["Records"][0]["cf"]["config"]["distributionDomainName"] = "unreachable.invalid"
        return edge(event, context)  # The rehearsal refuses to connect anywhere but to itself.

    deployed.cloudfront.edge = with_another_domain
    assert_fails(pagefront("verify", deployed.url), CACHED)


def test_an_open_function_url_fails(deployed, starter, pagefront):
    assert_fails(pagefront("verify", deployed.url, "--function-url", starter.url), PRIVATE)


def test_an_origin_that_refuses_the_signature_of_a_path_with_a_space_fails(deployed, pagefront):
    server = deployed.origin.handler
    deployed.origin.handler = lambda event, context: (
        {"statusCode": 403} if "%20" in event["rawPath"] else server(event, context)
    )
    assert_fails(pagefront("verify", deployed.url), SPACE)
