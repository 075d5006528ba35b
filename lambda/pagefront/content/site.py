"""Reads site.toml. Each setting is declared here once, and a test holds the docs' table to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import chain, repeat
from typing import Any
from urllib.parse import urlsplit

from turbohtml import Element, SelectorSyntaxError

from pagefront.content.markdown.front_matter import load_toml
from pagefront.content.problems import ContentError
from pagefront.content.settings import globs, offers, parsers, ranking
from pagefront.content.settings.parsers import SettingError, UnknownKeyError, setting
from pagefront.content.settings.urls import UrlRule
from pagefront.content.text.decoding import decode
from pagefront.content.text.languages import language_code
from pagefront.content.text.paths import is_private
from pagefront.protocol.tool_names import BUILT_IN_TOOLS, DEFAULT_TOOLS

SITE_FILE = "site.toml"
EXCLUDED, NOT_INCLUDED = "matches exclude", "not matched by include"  # Why a file is left out.
MAX_SITE_TITLE = 100


def _base_url(key: str, value: Any) -> str:
    if not (text := parsers.text(key, value)):
        return ""
    if not re.fullmatch(r"(?i:https?)://[\w.-]+(:\d{1,5})?(/[^\s?#]*)?", text):
        raise SettingError(key, f'url must be like "https://example.com/docs", not {text!r}.')
    parts = urlsplit(text)
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def _language(key: str, value: Any) -> str:
    if not (code := language_code(text := parsers.text(key, value))):
        raise SettingError(key, f'language must be a code such as "en" or "pt-br", not {text!r}.')
    return code


def _tools(key: str, value: Any) -> tuple[str, ...]:
    chosen = parsers.list_of(parsers.choice(*BUILT_IN_TOOLS))(key, value)
    return tuple(tool for tool in BUILT_IN_TOOLS if tool in chosen)


def _selector(key: str, value: Any) -> str:
    try:
        Element("p").select(css := parsers.text(key, value) or "*")
    except SelectorSyntaxError:
        raise SettingError(key, f'{css!r} is not a CSS selector, such as "#main" or ".feedback".') from None
    return parsers.text(key, value)


@dataclass(frozen=True)
class HtmlTable:
    content: str = setting(_selector, "")
    ignore: tuple[str, ...] = setting(parsers.list_of(_selector), ())
    listed: tuple[str, ...] = setting(parsers.list_of(parsers.glob), ())
    frame: tuple[str, ...] = ()  # No setting: a build finds these fingerprints of lines that pages repeat.


_NO_RULES = HtmlTable()
_kind = parsers.choice("html", "markdown")
_anchors = parsers.choice("github", "zola", "mkdocs", "vitepress")


def _source_name(key: str, value: Any) -> str:
    if not re.fullmatch(r"[^\W_][\w.-]{0,63}", name := parsers.text(key, value)):
        raise SettingError(key, f'A source cannot be called {name!r}. Use one word, such as "api-v2".')
    return name


@dataclass(frozen=True)
class SourceTable:
    """One of several sites that are served as one."""

    name: str = setting(_source_name)
    url: str = setting(_base_url, "")
    path: str = setting(lambda key, value: parsers.text(key, value).replace("\\", "/"), "")
    source: str = setting(_kind, "")
    html: HtmlTable | None = setting(parsers.table(HtmlTable), None)  # noqa: RUF009 - it gives a field
    urls: tuple[UrlRule, ...] = setting(parsers.tables(UrlRule), ())
    anchors: str = setting(_anchors, "")
    language: str = setting(_language, "")
    include: tuple[str, ...] = setting(parsers.list_of(parsers.glob), ())
    exclude: tuple[str, ...] = setting(parsers.list_of(parsers.glob), ())

    @property
    def folder(self) -> str:
        """Where its files are in the content bucket, and how its pages' ids begin."""
        return f"{self.name}/"


def _sources(key: str, value: Any) -> tuple[SourceTable, ...]:
    tables = parsers.tables(SourceTable)(key, value)
    names = [table.name.casefold() for table in tables]
    for table in tables:
        if names.count(table.name.casefold()) > 1:
            raise SettingError("name", f"Two sources are called {table.name!r}. Rename one.")
        if not (table.url or table.path):
            raise SettingError("name", f"The source {table.name!r} needs a path, or a url to fetch.")
        if table.source == "markdown" and not table.path:
            raise SettingError("name", f"The source {table.name!r} is markdown, so it needs a path.")
    return tables


@dataclass(frozen=True)
class Site:
    """The settings of site.toml."""

    title: str = setting(
        parsers.line(MAX_SITE_TITLE),
        "",
        shown="`name`, a built site's own, or the host of `url`",
        meaning="What the site is called",
    )
    description: str = setting(
        parsers.line(1000),
        "",
        meaning="What it is about. Tool descriptions quote it, so it decides whether an agent searches here",
    )
    name: str = setting(
        parsers.line(100),
        "",
        shown="From `url` and `title`",
        meaning="The [server's name](endpoint.md#the-server-card), such as `com.example/docs`",
    )
    instructions: str = setting(
        parsers.paragraphs(8000),
        "",
        shown="Search first, and cite",
        meaning="What clients tell their model about this server",
    )
    url: str = setting(
        _base_url, "", meaning="The human site's base URL, for [citations](markdown.md#citations)"
    )
    source: str = setting(
        _kind,
        "",
        shown="[Found](#built-or-markdown)",
        meaning="`html` for a built site, or `markdown`",
    )
    language: str = setting(
        _language,
        "",
        shown="A built home page's, or `en`",
        meaning="The language of pages that name none",
    )
    tools: tuple[str, ...] = setting(
        _tools,
        DEFAULT_TOOLS,
        shown="The first three",
        meaning="Which [tools](endpoint.md#tools) to offer, of `search`, `list_articles`, `get_article` "
        "and `fetch`",
    )
    include: tuple[str, ...] = setting(
        parsers.list_of(parsers.glob), (), shown="All", meaning="Globs of the files to publish"
    )
    exclude: tuple[str, ...] = setting(
        parsers.list_of(parsers.glob), (), meaning="Globs of the files to leave out"
    )
    max_removed: float | None = setting(
        parsers.percentage,
        None,
        shown="No limit",
        meaning="A build that removes over this percentage of the pages is [held](publishing.md#holds)",
    )
    list_unlisted: bool = setting(
        parsers.boolean,
        False,
        meaning="Lists and searches [unlisted pages](#unlisted-pages) too, as a preview site needs",
    )
    meaning: bool = setting(
        parsers.boolean,
        True,
        meaning="Ranks English pages by [meaning](search.md#meaning) too. `false` ranks on words alone",
    )
    openapi: tuple[str, ...] = setting(
        parsers.list_of(offers.file_path),
        (),
        meaning="[OpenAPI descriptions](extending.md#openapi), each of whose operations becomes a page",
    )
    hold_future: bool = setting(
        parsers.boolean,
        False,
        meaning="For markdown: holds a page [until its date](markdown.md#dates-that-publish-and-withdraw)",
    )
    anchors: str = setting(
        _anchors,
        "github",
        meaning="For markdown: how a heading becomes an [anchor](markdown.md#anchors)",
    )
    urls: tuple[UrlRule, ...] = setting(
        parsers.tables(UrlRule),
        (),
        shown="`/{path}/`",
        meaning="For markdown: `[[urls]]` [rules](markdown.md#citations) for the human site's paths",
    )
    html: HtmlTable = setting(  # noqa: RUF009 - it gives a field
        parsers.table(HtmlTable),
        _NO_RULES,
        meaning="For a built site: `[html]` [chooses a page's text](built-sites.md#choosing-the-text)",
    )
    versions: tuple[ranking.VersionRule, ...] = setting(
        ranking.version_rules,
        (),
        shown="Docusaurus's",
        meaning="`[[versions]]`: which pages are which [version](search.md#versions) of the docs",
    )
    weights: tuple[ranking.WeightRule, ...] = setting(
        parsers.tables(ranking.WeightRule),
        (),
        shown="Less for posts",
        meaning="`[[weights]]`: pages that [count for more or less](search.md#weights) in search",
    )
    synonyms: tuple[tuple[str, ...], ...] = setting(
        ranking.synonym_groups, (), meaning="`[synonyms]`: words that [mean the same](search.md#synonyms)"
    )
    questions: tuple[ranking.Question, ...] = setting(
        ranking.questions, (), meaning="`[[questions]]`: [tests of search](search.md#questions), and pins"
    )
    collections: tuple[offers.CollectionTable, ...] = setting(
        offers.collections, (), meaning="`[[collections]]`: [tools of your own](extending.md#collections)"
    )
    prompts: tuple[offers.PromptTable, ...] = setting(
        offers.prompts,
        (),
        meaning="`[[prompts]]`: [prompts](extending.md#prompts) that readers can pick in their client",
    )
    sources: tuple[SourceTable, ...] = setting(
        _sources, (), meaning="`[[sources]]`: [several sites](sources.md#several-sites-as-one), served as one"
    )

    def folder_of(self, path: str) -> str:
        """Returns the folder of the source that a path or an id belongs to, or nothing if it is the top's."""
        return next((table.folder for table in self.sources if path.startswith(table.folder)), "")


def hidden_reason(path: str, site: Site) -> str:
    """Returns why a file may not even be read on behalf of another, or else nothing."""
    if private := next((name for name in path.split("/") if is_private(name)), None):
        return "dotfile" if private.startswith(".") else private
    return EXCLUDED if globs.covers(site.exclude, path) else ""


def parse_site(data: bytes, check: Callable[[Site], None] = lambda site: None) -> Site:
    """Reads site.toml. `check` may raise SettingError, for a mistake that shows only beside the files."""
    text = decode(data)
    try:
        site = parsers.read_table(Site, load_toml(text, 1, SITE_FILE))
        _refuse_settings_among_synonyms(site)
        check(site)
    except SettingError as error:
        message = str(error)
        if isinstance(error, UnknownKeyError) and error.key in (each.name for each in fields(Site)):
            message = f"{error.key!r} is below a {error.table} line, so it is part of that table. Move it up."
        raise ContentError(message, _line_of(error, text)) from None
    lines = chain(_table_lines("questions", text), repeat(1))
    return replace(site, questions=tuple(replace(each, line=next(lines)) for each in site.questions))


def _refuse_settings_among_synonyms(site: Site) -> None:
    """[synonyms] takes any key, so an `exclude` that is typed below it would silently hide nothing."""
    for name in (word for word, *_ in site.synonyms if word in (each.name for each in fields(Site))):
        with parsers.inside_table("synonyms", 0):
            advice = f"Move it up, or write {name.capitalize()} if it is a synonym."
            raise SettingError(name, f"The setting {name!r} is below the [synonyms] line. {advice}")


def _table_lines(name: str, text: str) -> list[int]:
    header = re.compile(rf"""[ \t]*\[+[ \t"']*{name}[ \t"']*\]""")
    return [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]


def _line_of(error: SettingError, text: str) -> int:
    """Returns the line that sets the error's key, in the error's table if it has one."""
    name, position = error.table_at or ("", 0)
    first = next(iter(_table_lines(name, text)[position:]), 1) if name else 1
    key = re.compile(rf"""[ \t\["']*{re.escape(error.key)}[ \t"']*[=.\]]""")
    lines = {n: line for n, line in enumerate(text.split("\n")[first - 1 :], first) if key.match(line)}
    # A mistake among several tables, such as a repeated name, is at the last with the value that it quotes.
    quoted = None if name else re.search(r"'(.+?)'", str(error))
    with_value = [
        n for n, line in lines.items() if quoted and re.search(rf"\b{re.escape(quoted[1])}\b", line)
    ]
    return max(with_value, default=min(lines, default=first))
