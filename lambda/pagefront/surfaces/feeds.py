"""The documents that list pages: posts.json and llms.txt."""

import re
from typing import Any

from pagefront.protocol import routes
from pagefront.release.records import PageRecord, mirror_url
from pagefront.search.scope import Scope
from pagefront.surfaces import skills
from pagefront.surfaces.view import View

_FEED_ITEMS = 50
_LLMS_LINKS = 200
_LLMS_SUMMARY = 200


def json_feed(view: View, number: int) -> dict[str, Any] | None:
    site = view.release.manifest
    pages = _pages(view, number, _FEED_ITEMS)
    if pages is None:
        return None
    feed = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": site.title,
        "description": site.description,
        "home_page_url": f"{site.url or view.base_url}/",
        "feed_url": view.url(routes.FEED),
        "language": site.language,
        "next_url": f"{view.url(routes.FEED)}?page={number + 1}" if site.pages > number * _FEED_ITEMS else "",
    }
    return {**_filled(feed), "items": [_item(view, page) for page in pages]}


def llms_text(view: View, number: int) -> str | None:
    site, mount = view.release.manifest, view.mount
    pages = _pages(view, number, _LLMS_LINKS)
    if pages is None:
        return None
    blocks = [f"# {_escaped(site.title)}"]
    if site.description:
        blocks.append(f"> {_escaped(site.description)}")
    about = f"Each link is a page{' as markdown' * mount.offers(routes.MIRRORS)}, newest first."
    if mount.offers(routes.MCP):
        about += f" To search, connect an MCP client to {view.url(routes.MCP)}"
    blocks.append(about)
    links = [
        _link(page.title, _mirror(view, page) or page.url, page.summary[:_LLMS_SUMMARY]) for page in pages
    ]
    blocks += ["## Pages", "\n".join(links)] if links else []
    onward = []
    if site.pages > (shown := number * _LLMS_LINKS):
        rest = f"{site.pages - shown:,} more, {_LLMS_LINKS} at a time"
        onward.append(_link("Next pages", f"{view.url(routes.LLMS)}?page={number + 1}", rest))
    onward.append(_link("Full text", view.url(routes.LLMS_FULL), "every page in one file"))
    if mount.offers(routes.FEED):
        onward.append(_link("Feed", view.url(routes.FEED), "the pages as a JSON Feed"))
    if mount.offers(routes.SKILLS_INDEX) and skills.published_skills(view.release, limit=1):
        onward.append(_link("Skills", view.url(routes.SKILLS_INDEX), "Agent Skills to install"))
    return "\n\n".join([*blocks, "## More", "\n".join(onward)]) + "\n"


def _pages(view: View, number: int, size: int) -> list[PageRecord] | None:
    first = (number - 1) * size
    if first >= view.release.manifest.pages:
        return [] if number == 1 else None
    return view.release.catalog.pages(Scope(), first, size)


def _mirror(view: View, page: PageRecord) -> str | None:
    return mirror_url(view.base_url, page.id) if view.mount.offers(routes.MIRRORS) else None


def _item(view: View, page: PageRecord) -> dict[str, Any]:
    mirror = _mirror(view, page)
    item = {
        "id": page.id,
        "url": page.url,
        "title": page.title,
        "summary": page.description,
        "content_text": page.summary or page.title,
        "date_published": page.date and f"{page.date}T00:00:00Z",
        "tags": page.tags,
        "language": page.language,
        "attachments": mirror and [{"url": mirror, "mime_type": "text/markdown"}],
    }
    return _filled(item)


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _link(title: str, url: str, note: str) -> str:
    return f"- [{_escaped(title)}]({url})" + (f": {_escaped(note)}" if note else "")


def _escaped(text: str) -> str:
    return re.sub(r"[\\\[\]<>`*]", r"\\\g<0>", text)
