"""The landing page and the deprecation page. Each is self-contained, under a strict content policy."""

import base64
import hashlib
import json
from functools import cache
from html import escape
from pathlib import Path
from string import Template

from pagefront.protocol import routes
from pagefront.protocol.http import Response
from pagefront.protocol.versions import LEGACY, MODERN
from pagefront.surfaces import skills
from pagefront.surfaces.discovery import short_name
from pagefront.surfaces.tools.offer import NOT_PUBLISHED, offered_tools
from pagefront.surfaces.view import View

_MAX_SKILLS_SHOWN = 50
_FOOTER = {
    routes.LLMS: "llms.txt",
    routes.LLMS_FULL: "llms-full.txt",
    routes.FEED: "JSON Feed",
    routes.SKILLS_INDEX: "Skills index",
    routes.CARD: "Server card",
}


def landing(view: View) -> Response:
    site, base, mount = view.release.manifest, view.base_url, view.mount
    shown = skills.published_skills(view.release, limit=_MAX_SKILLS_SHOWN)
    skill_list = _definitions({skill.name: skill.frontmatter["description"] for skill in shown})
    offer = f"{_counted(site.pages, 'page')} and {_counted(site.skills, 'skill')}" if site.skills else None
    offer = (
        f"A public, read-only MCP server with {offer or _counted(site.pages, 'page')}. It needs no sign-in."
    )
    # The installer looks under /.well-known/, which is at the host's root.
    install = _snippet("Install them", f"npx skills add {base.removesuffix(mount.path)}")
    body = _template("landing.html").substitute(
        title=escape(site.title),
        description=escape(site.description),
        offer=offer if site.id else NOT_PUBLISHED,
        human_site=f'<a href="{escape(site.url)}/">Visit the site</a>' if site.url else "",
        search_hidden="" if "search" in site.tools and site.id else " hidden",
        address=_snippet("Server URL, for Claude, ChatGPT and any other client", view.url(routes.MCP)),
        endpoint=escape(mount.at(routes.MCP)),
        clients="".join(
            _client(label, text) for label, text in connection_snippets(short_name(site.name), base).items()
        ),
        tools=_definitions({name: tool.summary for name, tool in offered_tools(site).items()}),
        skills=f"<h2>Skills</h2>{skill_list}{install * mount.offers(routes.SKILLS_INDEX)}" if shown else "",
        footer="\n".join(
            f'<a href="{escape(mount.at(path))}">{label}</a>'
            for path, label in _FOOTER.items()
            if mount.offers(path)
        ),
    )
    return _page(site.title, body, _template("landing.js").template)


def deprecation(view: View) -> Response:
    body = _template("deprecation.html").substitute(
        title=escape(view.release.manifest.title),
        home=escape(view.mount.at("/")),
        modern=MODERN,
        legacy=", ".join(LEGACY),
        state=f"are still served, and support for them is planned to end on {view.policy.legacy_sunset}"
        if view.policy.legacy
        else "are no longer served",
    )
    return _page("Older MCP revisions are deprecated", body, "")


def connection_snippets(name: str, base_url: str) -> dict[str, str]:
    url = base_url + routes.MCP
    return {
        "Claude Code": f"claude mcp add --transport http {name} {url}",
        "Codex": f"codex mcp add {name} --url {url}",
        "Cursor (.cursor/mcp.json)": json.dumps({"mcpServers": {name: {"url": url}}}),
        "VS Code (.vscode/mcp.json)": json.dumps({"servers": {name: {"type": "http", "url": url}}}),
    }


def _page(title: str, body: str, script: str) -> Response:
    style = _template("page.css").template
    scripts = f"<script>{script}</script>" if script else ""
    html = _template("page.html").substitute(title=escape(title), style=style, body=body, scripts=scripts)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
    headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": policy}
    return Response(200, headers, html.encode())


def _client(label: str, text: str) -> str:
    return f"<details><summary>{escape(label)}</summary>{_snippet('', text)}</details>"


def _snippet(label: str, text: str) -> str:
    caption = f"<p>{escape(label)}</p>" if label else ""
    return (
        f'{caption}<div class="snippet"><code>{escape(text)}</code><button type="button">Copy</button></div>'
    )


def _definitions(items: dict[str, str]) -> str:
    rows = (
        f'<dt><code>{escape(name)}</code></dt><dd dir="auto">{escape(text)}</dd>'
        for name, text in items.items()
    )
    return f"<dl>{''.join(rows)}</dl>"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _template(name: str) -> Template:
    return Template((Path(__file__).parent / "templates" / name).read_text(encoding="utf-8"))
