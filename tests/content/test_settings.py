from dataclasses import fields

from pagefront.content.site import Site
from tests.support.serving import ROOT


def test_the_manual_has_each_setting_as_it_is_declared():
    rows = [
        f"| `{each.name}` | {each.metadata['shown']} | {each.metadata['meaning']} |" for each in fields(Site)
    ]
    table = (ROOT / "docs/content.md").read_text().partition("|---|---|---|\n")[2].partition("\n\n")[0]
    assert table.splitlines() == rows
