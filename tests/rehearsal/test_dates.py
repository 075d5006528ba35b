"""Pages come and go by the clock alone."""

from datetime import UTC, datetime

from tests.rehearsal.sample import FILES

DAY = 24 * 3600


def test_the_hourly_run_publishes_a_held_page_and_withdraws_an_expired_one_with_no_new_sync(site):
    def in_days(days):
        return datetime.fromtimestamp(site.clock() + days * DAY, UTC).date()

    def served_after(days):
        site.clock.advance(days * DAY)
        site.run_hourly()
        index = site.get("/llms.txt").text
        served = {name for name in ("launch", "offer") if site.get(f"/{name}.md").status == 200}
        assert served == {name for name in ("launch", "offer") if name in index}
        return served

    site.publish(
        FILES
        | {
            "site.toml": "hold_future = true\nmax_removed = 1",
            "launch.md": f"---\ndate: {in_days(2)}\n---\nIt is out.",
            "offer.md": f"---\nexpiryDate: {in_days(4)}\n---\nHalf price.",
        }
    )
    assert [served_after(days) for days in (0, 2, 2)] == [{"offer"}, {"launch", "offer"}, {"launch"}]
