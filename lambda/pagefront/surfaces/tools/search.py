"""The search tool: the best passage of each matching page."""

from functools import cache
from typing import Any

from pagefront.protocol.http import json_bytes
from pagefront.release.pointer import Manifest
from pagefront.search.scope import Scope
from pagefront.surfaces import article
from pagefront.surfaces.arguments import MAX_TEXT_CHARACTERS, Arguments
from pagefront.surfaces.article import MAX_RESULT_BYTES
from pagefront.surfaces.tools import filters, schema
from pagefront.surfaces.tools.tool import Tool
from pagefront.surfaces.view import View

_LIMIT, _MAX_LIMIT = 5, 20  # Twenty passages are about as much as one result may hold.
_SHORTENED_PASSAGE = 200  # Enough to tell whether the page is worth opening.


def tool(site: Manifest) -> Tool:
    subject = f"{site.title}: {site.description.rstrip('.')}." if site.description else f"{site.title}."
    more = " To read on, pass its id and section to get_article." if "get_article" in site.tools else ""
    query = "A question or keywords, in the language of the pages. Plain text: there are no operators."
    properties = {
        "query": {**schema.text(query), "maxLength": MAX_TEXT_CHARACTERS},
        "limit": schema.limit(_LIMIT, _MAX_LIMIT),
        **filters.properties(site),
    }
    hit = schema.texts("id", "title", "url", "heading", "section", "text", date=schema.TEXT)
    return Tool(
        name="search",
        title="Search",
        summary="The best passage of each matching page, with a URL to cite.",
        description=f"Search {subject} Start here for any question about it. Each result is the "
        f"best passage of one page, usually enough to answer from, and a url to cite.{more}",
        input_schema=schema.record(properties, "query"),
        output_schema=schema.record({"results": schema.array(hit), "note": schema.TEXT}, "results"),
        run=_run,
    )


def _run(view: View, arguments: Arguments) -> dict[str, Any]:
    query = view.notes.query = arguments.required_text("query", "how do I install it")
    limit = min(arguments.integer("limit", _LIMIT, 1), _MAX_LIMIT)
    scope = filters.scope(view, arguments)
    results = []
    page_of = cache(view.release.catalog.page)
    for hit in view.release.index.search(query, limit, scope, lambda number: page_of(number).title):
        page = page_of(hit.page)
        identity = {"id": page.id, "title": page.title, "url": article.cite(page, hit.section)}
        identity |= {"date": page.date} if page.date else {}
        results.append({**identity, "heading": hit.heading, "section": hit.section, "text": hit.text})
    # Twenty whole passages may not fit. The last ones are shortened first, and dropped only then.
    excess = len(json_bytes({"results": results})) - MAX_RESULT_BYTES
    for result in reversed(results):
        if excess > 0 and len(result["text"]) > _SHORTENED_PASSAGE:
            whole, result["text"] = result["text"], result["text"][:_SHORTENED_PASSAGE] + "…"
            excess -= len(json_bytes(whole)) - len(json_bytes(result["text"]))
    while excess > 0:
        excess -= len(json_bytes(results.pop()))
    view.notes.hits = len(results)
    if not results and scope != Scope():
        passing = f"{view.release.catalog.count(scope):,} of the {view.release.manifest.pages:,} pages"
        return {"results": [], "note": f"Only {passing} pass these filters. Try again without them."}
    return {"results": results}
