"""What must not be public is not, and what was retracted stays gone."""

import json
from itertools import count

from pagefront.publish.publisher import MAX_WAIT_SECONDS
from pagefront.publish.source import BucketSource
from tests.rehearsal.sample import FILES

WITHOUT_TIDES = FILES | {"tides.md": "---\ndraft: true\n---\nSpring tides."}


def read(site, page):
    return site.call("tools/call", {"name": "get_article", "arguments": {"id": page}}).text


def live_files(site):
    pointer = json.load(site.s3.get_object(Bucket=site.release_bucket, Key="current.json")["Body"])
    folder = f"/_files/{pointer['release']['id']}"
    return [
        f"{folder}/{name}" for name in ("llms-full.txt", "skills/mooring.tar.gz", "skills/tacking/SKILL.md")
    ]


def test_a_page_that_a_sync_brings_before_the_rule_that_excludes_it_is_never_built(site):
    files = FILES | {"internal/pay.md": "Salaries.", "new.md": "New."}
    site.sync(files)
    site.while_indexer_waits = lambda: site.sync(files | {"site.toml": 'exclude = "internal"'})
    site.settle()
    assert (site.get("/new.md").status, site.get("/internal/pay.md").status) == (200, 404)
    assert not [key for _, key in site.indexer_role.calls if key.endswith("pay.md")]


def test_a_sync_that_goes_on_during_the_build_is_waited_for(site, monkeypatch):
    files, fetch = FILES | {"internal/pay.md": "Salaries."}, BucketSource.fetch

    def fetch_while_the_rest_arrives(source, entry):
        site.sync(files | {"site.toml": 'exclude = "internal"'})
        return fetch(source, entry)

    site.sync(files)
    monkeypatch.setattr(BucketSource, "fetch", fetch_while_the_rest_arrives)
    site.invoke_indexer({"Records": [{}]})
    assert site.get("/internal/pay.md").status == 404


def test_a_bucket_that_is_never_still_is_published_after_a_bounded_wait(site):
    changes, start = count(), site.clock()
    site.while_indexer_waits = lambda: site.sync(FILES | {"tides.md": f"Change {next(changes)}"})
    site.while_indexer_waits()
    site.invoke_indexer({"Records": [{}]})
    assert "Change" in site.get("/tides.md").text
    assert MAX_WAIT_SECONDS <= site.clock() - start < MAX_WAIT_SECONDS + 30


def test_a_direct_call_does_not_wait(site):
    site.sync(FILES | {"tides.md": "First"})
    site.while_indexer_waits = lambda: site.sync(FILES | {"tides.md": "Second"})
    site.invoke_indexer({})
    assert "First" in site.get("/tides.md").text


def test_old_public_files_go_at_once_if_they_hold_what_was_removed_and_otherwise_after_two_hours(site):
    def statuses():
        return [site.get(path).status for path in first]

    first = live_files(site)
    site.publish(FILES | {"new.md": "New."})
    assert statuses() == [200, 200, 200]
    site.publish(WITHOUT_TIDES)
    assert statuses() == [403, 200, 200]
    site.publish({path: text for path, text in WITHOUT_TIDES.items() if "mooring" not in path})
    assert statuses() == [403, 403, 200]
    site.clock.advance(2 * 3600)
    site.run_hourly()
    assert statuses() == [403, 403, 403]


def test_a_page_that_went_live_before_the_rule_that_excludes_it_leaves_the_old_public_files(site):
    files = FILES | {"internal/pay.md": "Salaries."}
    site.publish(files)
    full_text = live_files(site)[0]
    assert "Salaries" in site.get(full_text).text
    site.publish(files | {"site.toml": 'exclude = "internal"'})
    assert (site.get("/internal/pay.md").status, site.get(full_text).status) == (404, 403)


def test_a_server_and_an_edge_that_were_frozen_give_no_retracted_page(site):
    assert "Spring" in read(site, "tides")
    assert "tides" in site.call("resources/list").text
    site.clock.advance = site.clock.freeze  # No request comes while the indexer runs.
    site.publish(WITHOUT_TIDES)
    assert "Spring" not in read(site, "tides")
    assert "tides" not in site.call("resources/list").text


def test_a_warm_server_that_cannot_read_the_new_release_soon_stops_giving_the_old(site):
    assert "Spring" in read(site, "tides")
    site.publish(WITHOUT_TIDES)
    catalog = f"releases/{live_files(site)[0].split('/')[2]}/catalog.sqlite.gz"
    site.s3.delete_object(Bucket=site.release_bucket, Key=catalog)
    site.clock.freeze(60)
    assert "storage is not available" in read(site, "tides")
