"""The server card, and the AI catalog that points to it."""

import re
from typing import Any
from urllib.parse import urlsplit

from pagefront import __version__
from pagefront.protocol import routes
from pagefront.surfaces.view import View

CARD_TYPE = "application/mcp-server-card+json"
_MAX_DESCRIPTION = 100


def server_card(view: View) -> dict[str, Any]:
    site = view.release.manifest
    description = site.description or f"Search and read {site.title}"
    if len(description) > _MAX_DESCRIPTION:
        description = description[: _MAX_DESCRIPTION - 1].rstrip() + "…"
    remote = {"type": "streamable-http", "url": view.url(routes.MCP)}
    return {
        "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json",
        "name": f"{'.'.join(reversed(_publisher(view).split('.')))}/{short_name(view.release.manifest.name)}",
        "title": site.title,
        "version": __version__,
        "description": description,
        "websiteUrl": f"{site.url or view.base_url}/",
        "remotes": [{**remote, "supportedProtocolVersions": view.policy.versions}],
    }


def ai_catalog(view: View) -> dict[str, Any]:
    identifier = f"urn:air:{_publisher(view)}:mcp:{short_name(view.release.manifest.name)}"
    entry = {"identifier": identifier, "type": CARD_TYPE, "url": view.url(routes.CARD)}
    return {"specVersion": "1.0", "entries": [entry]}


def short_name(name: str) -> str:
    """The site's name in characters that are safe in an identifier and in a shell command."""
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "site"


def _publisher(view: View) -> str:
    host = urlsplit(view.release.manifest.url or view.base_url).hostname or "localhost"
    return re.sub(r"[^a-z0-9.-]", "-", host.removeprefix("www."))[-130:]
