"""One small site, built by real generators."""

import sys
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.serving import run
from tests.support.site import LocalSite

SOURCES = Path(__file__).parent.parent / "generators"
INSTALL = """\
**pip**

```sh
pip install harbour
```

**conda**

```sh
conda install harbour
```
"""
CODE = """\
```python
import os


def run(handlers, event):
    return handlers[0](event)  # <!-- kept -->
```
"""


@pytest.fixture(scope="module", params=["sphinx", "mkdocs"])
def site(request, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    arguments = {
        "sphinx": ["-W", "-d", root / "trees", SOURCES / "sphinx", root / "content"],
        "mkdocs": ["build", "--strict", "-f", SOURCES / "mkdocs/mkdocs.yml", "-d", root / "content"],
    }
    done = run(sys.executable, "-B", "-m", request.param, *arguments[request.param])
    assert done.returncode == 0, done.stderr
    return LocalSite(root, {})


def test_the_pages_are_found_with_no_settings(site):
    assert (site.report.source, site.report.problems) == ("html", [])
    assert sorted(entry["title"] for entry in site.articles().values()) == ["API", "Harbour", "Installing"]
    assert site.pointer.release.url == "https://example.com/docs"


def test_tabs_code_and_admonitions_are_served_whole(site):
    text = site.markdown(site.found("conda")[0])
    assert text.startswith(f"# Installing\n\n## Step 1 - Unpack\n\n{INSTALL}")
    for part in (
        CODE,
        "**Warning**",
        "Never moor",
        "**Ebb**\n\nThe falling",
        "| Dover | 6 m |",
        "$h_1 - h_0$",
    ):
        assert part in text
    assert text.endswith("#tides.height).\n")
    assert "private" not in text


@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("moves the zero mark offset", "tides.Gauge.calibrate"),
        ("when is mooring never safe", "step-1-unpack"),
    ],
)
def test_an_answer_is_cited_at_an_anchor_that_exists(site, query, anchor):
    hit = site.search(query)[0]
    assert hit["url"].endswith(f"#{anchor}")
    assert LexborHTMLParser((site.folder / f"{hit['id']}.html").read_bytes()).css_first(f'[id="{anchor}"]')
