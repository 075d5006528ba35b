import pytest

from tests.support.pages import page


@pytest.fixture
def built(build):
    """Builds a site from HTML files. A home page is added, so that the folder is taken for a built one."""

    def make(files, settings='url = "https://example.com"'):
        return build({"site.toml": settings, "index.html": page("<p>Welcome aboard.</p>", "Home"), **files})

    return make
