"""The arguments that narrow search and list_articles to some of the pages."""

import re

from pagefront.protocol.errors import quoted
from pagefront.release.pointer import Manifest
from pagefront.search.scope import Scope
from pagefront.surfaces.arguments import Arguments, ToolError
from pagefront.surfaces.tools.schema import Schema, text
from pagefront.surfaces.view import View


def properties(site: Manifest) -> dict[str, Schema]:
    return {
        "since": text("Only pages dated on or after this day, as YYYY-MM-DD."),
        "tag": text("Only pages with this tag."),
        "prefix": text('Only pages whose id starts with this, such as a folder: "blog/".'),
        "language": text(f"Only pages in this language: {', '.join(site.languages[:40]) or site.language}."),
    }


def scope(view: View, arguments: Arguments) -> Scope:
    language = (arguments.text("language") or "").lower().replace("_", "-")
    if language and not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]+)*", language):
        codes = ", ".join(view.release.manifest.languages[:40])
        raise ToolError(f"language must be a code, not {quoted(language)}. This site has: {codes}.")
    prefix = (arguments.text("prefix") or "").lstrip("/")
    return view.release.catalog.scope(arguments.day("since"), arguments.text("tag"), prefix, language)
