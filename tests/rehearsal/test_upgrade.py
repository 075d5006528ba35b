"""A deployment whose buckets were filled by the version that wrote format 1."""

from pathlib import Path

from pagefront.release.pointer import FORMAT, read_pointer
from pagefront.release.s3_store import S3Store
from tests.rehearsal.site import rehearse

STORED = Path(__file__).parent.parent / "formats" / "1"


def test_a_format_1_release_is_served_and_then_rebuilt_in_place():
    with rehearse() as site:

        def cited(query):
            reply = site.call("tools/call", {"name": "search", "arguments": {"query": query}}).json()
            return [(hit["url"], hit["text"]) for hit in reply["result"]["structuredContent"]["results"]]

        def live():
            return read_pointer(S3Store(site.s3, site.release_bucket))[0].release

        site.sync(STORED / "content")
        for path in (STORED / "releases").rglob("*"):
            if path.is_file():
                key = path.relative_to(STORED / "releases").as_posix()
                site.s3.put_object(Bucket=site.release_bucket, Key=key, Body=path.read_bytes())
        answer = [
            ("https://example.org/tides/#spring-tides", "## Spring tides\n\nThey follow the full moon.")
        ]
        assert (live().format, cited("moon")) == (1, answer)

        site.deploy_new_code()
        assert (live().format, live().pages, cited("moon")) == (FORMAT, 2, answer)
        assert "Zweimal am Tag" in site.get("/de/tides.md").text
        assert site.server_role.denied == site.indexer_role.denied == []
