"""The server when S3 or its temporary folder fails: the last good answer or a clear error, then recovery."""

import errno
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import unquote

import pytest
import urllib3
from obstore.exceptions import GenericError

from pagefront.release import keys, s3_reader
from pagefront.release.s3_reader import S3Reader
from pagefront.release.store import StoreError
from tests.rehearsal.synth import synthesize
from tests.rehearsal.template import Deployment
from tests.support.memory_store import MemoryStore
from tests.support.serving import serving
from tests.support.site import Caller, modern, write_files

UNAVAILABLE = "storage is not available"
KEYS = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "testing", "AWS_SESSION_TOKEN": "token"}


class FaultyS3(BaseHTTPRequestHandler):
    """Serves GetObject from a folder store, badly for the keys that end in `server.broken`."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        key = unquote(self.path).split("/", 2)[2]
        data = self.server.store.get(key)[0]
        status, headers = 200, {"ETag": '"1"', "Last-Modified": self.date_time_string()}
        self.server.tokens.add(self.headers["X-Amz-Security-Token"])
        if wanted := self.headers.get("Range"):
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            status, headers["Content-Range"] = 206, f"bytes {first}-{last}/{len(data)}"
            data = data[first : last + 1]
        fault = self.server.fault if key.endswith(self.server.broken) else None
        self.close_connection = bool(fault)
        if fault == "crowd":
            self.server.crowd.wait()
        if fault == "silent":
            self.rfile.read(1)  # Until the client gives up.
        if fault in ("silent", "dropped"):
            return
        if fault in (403, 500):
            data = b"<Error><Code>Broken</Code></Error>"
        data = data[: len(data) // 2] if fault == "short" else data
        data = data[:-9] + bytes(byte ^ 1 for byte in data[-9:]) if fault == "garbled" else data
        self.send_response(fault if fault in (403, 500) else status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.server.is_late |= fault == "slow"
        self.end_headers()
        with suppress(OSError):
            while fault == "trickle" and data and self.server.fault:
                self.wfile.write(data[:1])
                data = data[1:]
                time.sleep(0.1)
            self.wfile.write(data[: len(data) // 2] if fault == "cut" else data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(build):
    return build({"a.md": "Walrus, first edition."})


@pytest.fixture
def s3(site, monkeypatch):
    monkeypatch.setattr(ThreadingHTTPServer, "request_queue_size", 32)
    with ThreadingHTTPServer(("127.0.0.1", 0), FaultyS3) as server:
        server.store, server.fault, server.broken = site.store, None, ""
        server.is_late, server.tokens = False, set()

        def clock():
            """A slow reply is whole, but has taken all of the request's time."""
            server.is_late &= server.fault == "slow"
            return time.monotonic() + s3_reader.PATIENCE_SECONDS * server.is_late

        monkeypatch.setattr("pagefront.release.s3_reader.time", SimpleNamespace(monotonic=clock))
        server.client = S3Reader(
            "releases", {**KEYS, "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}"}
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def answer(caller, key):
    """The answer to a call that needs this object, or its error."""
    arguments = {
        "name": "get_article" if key == keys.PACK else "search",
        "arguments": {"id": "a", "query": "walrus"},
    }
    reply = caller.rpc("tools/call", **arguments)
    return reply["error"]["message"] if "error" in reply else reply["result"]["content"][0]["text"]


OBJECTS = [keys.POINTER, keys.CATALOG, keys.INDEX, keys.PACK]
FAULTS = [403, 500, "dropped", "cut", "short", "slow"]


@pytest.mark.parametrize(
    ("key", "fault"), [*((k, f) for k in OBJECTS for f in FAULTS), (keys.INDEX, "silent")]
)
def test_a_cold_server_gives_a_clear_error_and_then_recovers(s3, tmp_path, key, fault):
    caller = Caller(s3.client, tmp_path)
    s3.broken, s3.fault = key, fault
    assert UNAVAILABLE in answer(caller, key)
    assert caller.log[-1]["outcome"] == "server_error"
    s3.fault = None
    assert "first edition" in answer(caller, key)


@pytest.mark.parametrize("key", OBJECTS)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_warm_server_gives_the_last_good_answer_and_then_the_new_one(site, s3, tmp_path, key, fault):
    caller = Caller(s3.client, tmp_path)
    assert "first edition" in answer(caller, key)
    site.publish({"a.md": "Walrus, second edition."})
    s3.broken, s3.fault = key, fault
    assert "first edition" in answer(caller, key)
    s3.fault = None
    assert "second edition" in answer(caller, key)


@pytest.mark.parametrize("key", OBJECTS)
def test_a_search_of_a_damaged_release_gives_the_last_good_answer_or_a_clear_error(site, s3, tmp_path, key):
    warm, cold = (Caller(s3.client, tmp_path / name) for name in ("warm", "cold"))
    assert "first edition" in answer(warm, keys.INDEX)
    site.publish({"a.md": "Walrus, second edition."})
    s3.broken, s3.fault = key, "garbled"
    assert "first edition" in answer(warm, keys.INDEX)
    assert UNAVAILABLE in answer(cold, keys.INDEX)
    s3.fault = None
    assert all("second edition" in answer(caller, keys.INDEX) for caller in (warm, cold))


@pytest.fixture
def large(site, monkeypatch):
    """The site, as if it were too large for its text to come with the index."""
    monkeypatch.setattr("pagefront.publish.write.output._MAX_EARLY_TEXT_BYTES", 0)
    site.publish({f"{number}.md": f"Intro.\n\n## Care\n\nSeal {number}." for number in range(20)})


@pytest.mark.parametrize("fault", [403, 500, "dropped", "cut", "short", "garbled", "trickle"])
def test_a_large_site_that_cannot_fetch_its_hits_gives_a_clear_error(large, s3, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(s3_reader, "_POOLED_REPLY_SECONDS", 2)
    reader = S3Reader("releases", {**KEYS, "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3.server_port}"})
    caller = Caller(reader, tmp_path)
    assert caller.search("zzz") == []
    s3.broken, s3.fault = keys.PACK, fault
    with monkeypatch.context() as patch:
        if fault == "trickle":
            patch.setattr(s3_reader, "PATIENCE_SECONDS", 0.5)
        assert UNAVAILABLE in answer(caller, keys.INDEX)
    s3.fault = None
    assert "first edition" in answer(caller, keys.INDEX)


def test_a_large_site_asks_for_twenty_hits_before_any_has_come(large, s3, tmp_path, monkeypatch):
    monkeypatch.setattr(s3_reader, "_POOLED_SILENCE_SECONDS", 10)  # So that no second try joins the crowd.
    monkeypatch.setattr(s3_reader, "_GAP_BYTES", 0)  # As if the pages lay far apart.
    reader = S3Reader("releases", {**KEYS, "AWS_ENDPOINT_URL": f"http://127.0.0.1:{s3.server_port}"})
    s3.broken, s3.fault, s3.crowd = keys.PACK, "crowd", threading.Barrier(20, timeout=10)
    hits = Caller(reader, tmp_path).search("seal", limit=20)
    assert {hit["id"]: hit["text"] for hit in hits} == {str(n): f"## Care\n\nSeal {n}." for n in range(20)}


def test_the_last_read_of_a_request_ends_before_the_function_does(monkeypatch):
    clients = []
    monkeypatch.setattr(s3_reader, "S3Store", lambda bucket, **options: clients.append(options) or refusing)
    refusing = SimpleNamespace(get=mock.Mock(side_effect=GenericError("Silence")))
    with pytest.raises(StoreError):
        S3Reader("releases", KEYS).get("a")
    given = clients[-1]  # That of the second try, which starts only before the deadline.
    timeouts = [given["client_options"][name].seconds for name in ("connect_timeout", "read_timeout")]
    attempt = sum(timeouts) + 1  # With the wait before a retry.
    longest = s3_reader.PATIENCE_SECONDS + (1 + given["retry_config"]["max_retries"]) * attempt
    first_try = s3_reader.PATIENCE_SECONDS + clients[0]["client_options"]["timeout"].seconds
    assert max(first_try, longest) < Deployment(synthesize()).function("server").properties["Timeout"]


def test_the_server_signs_with_its_roles_session_token(s3, tmp_path):
    assert "first edition" in answer(Caller(s3.client, tmp_path), keys.INDEX)
    assert s3.tokens == {"token"}


def test_without_keys_the_server_makes_no_client_that_would_look_for_some(monkeypatch):
    monkeypatch.setattr(s3_reader, "S3Store", None)
    with pytest.raises(StoreError, match="AWS_ACCESS_KEY_ID"):
        S3Reader("releases", {"AWS_ENDPOINT_URL": "http://127.0.0.1:9"})


def test_neither_an_error_nor_an_answer_that_may_be_old_is_cached_for_long(s3, tmp_path):
    caller = Caller(s3.client, tmp_path)
    cached = {"mcp_method": "tools/list", "mcp_protocol_version": "2026-07-28"}
    s3.fault = 500
    for reply in (caller.get("/_mcp/cached", **cached), caller.get("/a.md")):
        assert (reply.status, reply.headers["cache-control"]) == (503, "no-store")
    assert caller.get("/.well-known/oauth-protected-resource").status == 404
    s3.fault = None
    assert caller.get("/_mcp/cached", **cached).headers["cache-control"].startswith("public, max-age=3600")
    s3.fault = 500
    assert caller.get("/_mcp/cached", **cached).headers["cache-control"].startswith("public, max-age=5,")


def test_the_pointer_is_reread_at_most_every_five_seconds(site, tmp_path):
    now = [0]
    caller = Caller(site.store, tmp_path, recheck_seconds=5, clock=lambda: now[0], wall_clock=lambda: 0)
    assert "first" in caller.markdown("a")
    site.publish({"a.md": "second"})
    now[0] = 4.9
    assert "first" in caller.markdown("a")
    now[0] = 5
    assert "second" in caller.markdown("a")


@pytest.mark.parametrize("key", [keys.POINTER, keys.CATALOG])
@pytest.mark.parametrize("running", ["clock", "wall_clock"])
def test_a_retracted_page_is_a_fallback_for_under_a_minute_by_either_clock(site, s3, tmp_path, key, running):
    now = [0]
    caller = Caller(
        s3.client, tmp_path, **{"clock": lambda: 0, "wall_clock": lambda: 0, running: lambda: now[0]}
    )
    assert "first edition" in answer(caller, keys.PACK)
    site.publish({"a.md": None, "b.md": "Seal."})
    s3.broken, s3.fault = key, 500
    now[0] = 59
    assert "first edition" in answer(caller, keys.PACK)
    now[0] = 60
    assert UNAVAILABLE in answer(caller, keys.PACK)
    s3.fault = None
    assert caller.articles().keys() == {"b"}


def test_a_wall_clock_that_is_set_back_delays_no_recheck(site, tmp_path):
    now = [0]
    caller = Caller(site.store, tmp_path, recheck_seconds=5, clock=lambda: now[0], wall_clock=lambda: -now[0])
    assert "first" in caller.markdown("a")
    site.publish({"a.md": "second"})
    now[0] = 5
    assert "second" in caller.markdown("a")


@pytest.mark.parametrize("key", [keys.CATALOG, keys.INDEX, keys.PACK])
def test_a_release_that_is_replaced_and_deleted_in_mid_request_gives_way_to_the_new_one(site, tmp_path, key):
    def snapshot():
        return {entry.key: site.store.get(entry.key)[0] for entry in site.store.list()}

    objects, old = snapshot(), site.pointer.release.id
    site.publish({"a.md": "Walrus, second edition."})

    def replace_release(operation, wanted):
        if wanted == keys.private(old, key):
            objects.clear()
            objects.update({name: data for name, data in snapshot().items() if old not in name})

    assert "second edition" in answer(Caller(MemoryStore(objects, replace_release), tmp_path), key)


def test_old_releases_leave_the_temporary_folder(site, tmp_path):
    caller = Caller(site.store, tmp_path)
    for edition in range(4):
        site.publish({"a.md": f"Walrus {edition}"})
        assert caller.search("walrus")[0]["text"] == f"Walrus {edition}"
        assert len(list(tmp_path.iterdir())) == 2  # One catalog and one index.


def test_a_full_temporary_folder_is_cleared_of_the_old_release_or_gives_a_clear_error(
    site, tmp_path, monkeypatch
):
    room, real_open = [2], Path.open

    def open_if_there_is_room(path, mode="r", *arguments, **options):
        if mode == "wb" and tmp_path in path.parents and len(list(tmp_path.iterdir())) > room[0]:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_if_there_is_room)
    caller = Caller(site.store, tmp_path)
    assert "first edition" in answer(caller, keys.INDEX)
    site.publish({"a.md": "Walrus, second edition."})
    assert "second edition" in answer(caller, keys.INDEX)

    room[0] = 1
    site.publish({"a.md": "Walrus, third edition."})
    assert UNAVAILABLE in answer(caller, keys.INDEX)
    assert "third edition" in answer(caller, keys.PACK)
    room[0] = 2
    assert "third edition" in answer(caller, keys.INDEX)


def test_eight_clients_see_whole_releases_during_repeated_publishes(tmp_path):
    def publish(edition):
        """One partial gives every page its edition, so that a single write changes them all."""
        write_files(
            tmp_path, {".next": f"# Edition {edition}\n\nWalrus edition {edition}.{' Pad.' * edition}"}
        )
        (tmp_path / ".next").replace(tmp_path / "_edition.md")

    def editions_in(name, arguments):
        headers, message = modern("tools/call", {"name": name, "arguments": arguments})
        text = pool.request("POST", server.mcp_url, headers=headers, json=message).json()["result"][
            "content"
        ][0]["text"]
        return set(map(int, re.findall(r"dition (\d)", text))), text

    def read_until_the_last_edition():
        seen = set()
        for _ in range(20_000):
            for call in [
                ("search", {"query": "walrus"}),
                ("list_articles", {}),
                ("get_article", {"id": "3"}),
            ]:
                editions, text = editions_in(*call)
                assert len(editions) == 1, text
                seen |= editions
            if 6 in seen:
                break
        return seen

    write_files(tmp_path, {f"{number}.md": "import E from './_edition.md'\n\n<E />" for number in range(10)})
    publish(0)
    with (
        serving(tmp_path) as server,
        urllib3.PoolManager(maxsize=8) as pool,
        ThreadPoolExecutor(8) as clients,
    ):
        readers = [clients.submit(read_until_the_last_edition) for _ in range(8)]
        for edition in range(1, 7):
            publish(edition)
            server.wait_for("Built")
        assert all(6 in reader.result() and len(reader.result()) > 1 for reader in readers)
