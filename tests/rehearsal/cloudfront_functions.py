"""Stands in for CloudFront Functions: the real code runs in Node, on the events that CloudFront gives."""

import json
import re
import subprocess
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path

from tests.rehearsal.lambda_edge import EdgeFault, is_disallowed
from tests.rehearsal.loopback import Reply
from tests.rehearsal.synth import require_node

MAX_CODE_BYTES = 10 * 1024
# Node takes these, and CloudFront's runtime does not: for...of, destructuring, spread, ?. and classes.
UNSUPPORTED = re.compile(r"for \(\w+ \w+ of |(const|let|var) [\[{]|[(\[{,] ?\.\.\.\w|\w\?\.\w|\bclass \w+ \{")

_one_at_a_time = threading.Lock()


@cache
def _node():
    """It ends with this process, when its input closes."""
    require_node()
    command = ["node", Path(__file__).with_suffix(".mjs")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def on_request(code, request):
    """The reply that the function makes, or the request that it passes on; and any origin that it chose."""
    result, origin = _run(code, "viewer-request", request=_request_object(request))
    if "statusCode" in result:
        body = result.get("body", {}).get("data", "").encode()
        return Reply(result["statusCode"], _headers(result), body), None
    if result["method"] != request.method or not result["uri"].startswith("/"):
        raise EdgeFault(502, "the function changed the method, or gave a URI that is not a path")
    same_query = result["querystring"] == _request_object(request)["querystring"]
    query = "&".join(f"{name}={each['value']}" for name, each in result["querystring"].items())
    query = request.query if same_query else query
    return replace(request, path=result["uri"], query=query, headers=_headers(result)), origin


def on_response(code, request, reply):
    seen = {"statusCode": reply.status, "headers": _valued(reply.headers.items()), "cookies": {}}
    result, _ = _run(code, "viewer-response", request=_request_object(request), response=seen)
    return replace(reply, status=result["statusCode"], headers=_headers(result, reply.headers))


def _run(code, event_type, **objects):
    assert len(code.encode()) <= MAX_CODE_BYTES and not UNSUPPORTED.search(code), "CloudFront would refuse it"
    event = {"version": "1.0", "context": {"eventType": event_type}, "viewer": {"ip": "192.0.2.1"}, **objects}
    with _one_at_a_time:
        print(json.dumps({"code": code, "event": event}), file=_node().stdin, flush=True)
        answer = json.loads(_node().stdout.readline())
    if "result" not in answer:
        raise EdgeFault(503, f"the function failed: {answer.get('error')}")
    return answer["result"], answer.get("origin")


def _request_object(request):
    parameters = (pair.partition("=")[::2] for pair in request.query.split("&") if pair)
    return {
        "method": request.method,
        "uri": request.path,
        "querystring": _valued(parameters),
        "headers": _valued(request.headers.items()),
        "cookies": {},
    }


def _valued(pairs):
    return {name: {"value": value} for name, value in pairs}


def _headers(result, before=()):
    headers = {name: each["value"] for name, each in result.get("headers", {}).items()}
    added = headers.keys() - set(before) if "statusCode" in result else ()
    if refused := [name for name in added if is_disallowed(name) or name != name.lower()]:
        raise EdgeFault(502, f"the function set {refused[0]}")
    return headers
