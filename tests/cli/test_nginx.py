"""Real nginx serves a built site with the printed rules, in front of `pagefront serve`."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from pagefront_cli.main import main
from tests.infra.shapes import SHAPES
from tests.rehearsal.loopback import fetch
from tests.rehearsal.site import rehearse
from tests.support.harbour import ACCEPTS, BROWSER, FILES, OTHER_PATHS, PAGES
from tests.support.serving import PATIENCE, leave_out, run, serving

MARKDOWN = {"accept": "text/markdown"}
# A common block for assets, whose pattern would win over a plain prefix.
THEIR_LOCATIONS = r"location ~* \.(js|png|txt|json|gz|md)$ { expires 1y; } error_page 404 /docs/404.html;"
CONFIGURATION = """
user %s %s; daemon off; master_process off; pid nginx.pid; events {}
http {
    types { text/html html; text/javascript js; image/png png; text/plain txt; }
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp;
    fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {
        listen 127.0.0.1:%d;
        root %s;
        %s
    }
}
"""


def pagefront(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def rules(origin, public_url, *more):
    result = pagefront("routes", "--for", "nginx", "--origin", origin, "--public-url", public_url, *more)
    assert result.exit_code == 0, result.output
    return result.stdout


def free_port():
    with closing(socket.create_server(("127.0.0.1", 0))) as probe:
        return probe.getsockname()[1]


def command(folder, port, root, lines):
    if not shutil.which("nginx"):
        leave_out("Left out: nginx is not on PATH.")
    # Run as root, nginx looks for a default group that not every system has.
    (folder / "nginx.conf").write_text(CONFIGURATION % (folder.owner(), folder.group(), port, root, lines))
    return ["nginx", "-p", folder, "-e", folder / "error.log", "-c", folder / "nginx.conf"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The site is at /docs. `nginx(lines)` serves it at `url`, with those lines in its server block."""
    root, port = tmp_path_factory.mktemp("www"), free_port()
    for path, text in FILES.items():
        (root / "docs" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "docs" / path).write_text(text)
    url = f"http://127.0.0.1:{port}/docs"
    (root / "site.toml").write_text(f'url = "{url}"')

    @contextmanager
    def nginx(lines):
        folder = tmp_path_factory.mktemp("nginx")
        with subprocess.Popen(command(folder, port, root, lines)) as process, ExitStack() as ending:
            ending.callback(process.terminate)
            deadline = time.monotonic() + PATIENCE
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield folder / "error.log"

    with serving(root / "docs", "--config", root / "site.toml", "--public-url", url) as server:
        yield SimpleNamespace(url=url, nginx=nginx, rules=rules(server.url, url), origin=server.url)


def failures(site):
    result = pagefront("verify", f"{site.url}/mcp")
    found = re.findall(r"(?m)^failed +([^:]+):.*\n +Likely cause: (.*)", result.output)
    assert result.exit_code == bool(found), result.output
    return dict(found)


def test_verify_passes_through_nginx(site):
    with site.nginx(THEIR_LOCATIONS + site.rules) as log:
        result = pagefront("verify", f"{site.url}/mcp")
    assert result.exit_code == 0, result.output
    for check in ("pages negotiate", "cited pages are public", "skill digests", "agents are let in"):
        assert f"passed   {check}" in result.output
    assert "uninitialized" not in log.read_text()


def test_verify_passes_through_nginx_in_front_of_pagefronts_own_distribution(site):
    with rehearse(**SHAPES["behind a proxy"]) as deployed:
        deployed.publish(FILES | {"site.toml": ""})  # With no url, its pages are cited at their markdown.
        printed = deployed.run("routes", "--for", "nginx").stdout
        assert f"proxy_set_header Host {deployed.cloudfront.domain};" in printed
        assert "deploy first" in deployed.run("routes", "--for", "nginx", "--routes", "feed").stderr
        printed = deployed.run(
            "routes", "--for", "nginx", "--origin", deployed.url, "--public-url", site.url
        ).stdout
        with site.nginx(printed + "location /docs/tides/ { return 401; }"):
            assert failures(site).keys() == {"cited pages are public"}
        with site.nginx(printed):
            result = pagefront("verify", site.url, "--function-url", deployed.function_url)
    assert "0 failed, 0 skipped" in result.output, result.output


def test_a_page_is_markdown_only_for_those_who_prefer_it(site):
    with site.nginx(THEIR_LOCATIONS + site.rules):
        for accept, is_markdown in ACCEPTS.items():
            reply = fetch("GET", f"{site.url}/tides/", {"accept": accept} if accept else {})
            form = reply.headers["content-type"].partition(";")[0]
            assert form == ("text/markdown" if is_markdown else "text/html"), accept
            assert "Accept" in reply.headers["vary"].split(", ")
        for path, words in PAGES.items():
            reply = fetch("GET", site.url + path, MARKDOWN)
            assert words in reply.text and "<" not in reply.text, path
        assert "new moon" in fetch("GET", f"{site.url}/tides.md").text


def test_every_other_url_is_as_it_was(site):
    def everything():
        paths = (*OTHER_PATHS, "/404.html", "/nowhere/", "x/", "/../", "/_mcp/proxy/docs/llms.txt")
        asked = [(path, accept) for path in paths for accept in (BROWSER, "text/markdown")]
        asked += [(path, accept) for path in (*PAGES, "/tides") for accept in (BROWSER, "*/*")]
        replies = {each: fetch("GET", site.url + each[0], {"accept": each[1]}) for each in asked}
        kept = ("content-type", "etag", "location", "cache-control")
        return {key: (each.status, each.body, *map(each.headers.get, kept)) for key, each in replies.items()}

    with site.nginx(THEIR_LOCATIONS):
        was = everything()
    with site.nginx(THEIR_LOCATIONS + site.rules):
        now = everything()
    # The proxy's own location is internal, so it is as missing as it was, but gives nginx's own 404 page.
    assert {key[0] for key in was if now[key] != was[key]} <= {"/_mcp/proxy/docs/llms.txt"}
    assert now["/_mcp/proxy/docs/llms.txt", BROWSER][0] == 404


def test_while_pagefront_is_down_an_agent_gets_the_html(site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with site.nginx(rules(f"http://127.0.0.1:{unused.getsockname()[1]}", site.url)):
            assert fetch("GET", f"{site.url}/tides/", MARKDOWN).text == FILES["tides/index.html"]
            assert "cannot reach Pagefront" in failures(site)["a POST reaches Pagefront"]


@pytest.mark.parametrize(
    ("change", "check", "cause"),
    [
        (lambda rules: "", "a POST reaches Pagefront", "route is missing"),
        (lambda rules: "error_page 404 =200 /docs/index.html;", "a POST reaches Pagefront", "single-page"),
        (
            lambda rules: re.sub("Host .*;", "Host harbour.example;", rules),
            "a POST reaches Pagefront",
            "Host",
        ),
        (lambda rules: "if ($http_user_agent = '') { return 403; }" + rules, "agents are let in", "bot rule"),
        (
            lambda rules: re.sub(r"location = /docs/llms\.txt.*", "", rules),
            "GET documents",
            "route is missing",
        ),
        (lambda rules: rules.replace("add_header Vary", "add_header Very"), "pages negotiate", "a cache"),
        (
            lambda rules: rules + "\nlocation /docs/knots/ { return 401; }",
            "cited pages are public",
            "sign-in",
        ),
        (lambda rules: rules + "\nlocation /docs/knots/ { deny all; }", "cited pages are public", "sign-in"),
        (
            lambda rules: rules + "\nlocation /docs/tides/ { return 302 /login; }",
            "cited pages are public",
            "sign-in",
        ),
        (
            lambda rules: rules + "\nlocation /docs/tides/ { return 302 https://accounts.harbour.invalid/; }",
            "cited pages are public",
            "sign-in",
        ),
        (
            lambda rules: rules + "\nlocation /docs/knots/ { return 404; }",
            "cited pages are public",
            "not at that",
        ),
    ],
)
def test_verify_names_what_is_in_the_way(site, change, check, cause):
    with site.nginx(change(site.rules)):
        found = failures(site)
    assert found.keys() == {check} and cause in found[check]


def test_nginx_accepts_the_rules_for_a_distribution_and_refuses_a_path_that_the_owner_has(tmp_path):
    """With -t, it only reads them."""

    def complaint(lines):
        done = run(*command(tmp_path, free_port(), tmp_path, lines), "-t")
        return done.stderr if done.returncode else ""

    addresses = ("https://d111.cloudfront.invalid", "https://harbour.example")
    theirs = "location = /llms.txt { }\n"
    assert "duplicate location" in complaint(theirs + rules(*addresses))
    assert complaint(theirs + rules(*addresses, "--routes", "mcp,markdown")) == ""


@pytest.mark.parametrize(
    ("proxy", "origin"),
    [
        ("nginx", "d111.cloudfront.net"),
        ("nginx", "https://a.example; deny all"),
        ("nginx", "https://harbour.example"),
        ("cloudfront", "https://d111.cloudfront.net"),
    ],
)
def test_an_origin_that_cannot_work_is_refused(proxy, origin):
    result = pagefront(
        "routes", "--for", proxy, "--origin", origin, "--public-url", "https://harbour.example"
    )
    assert (result.exit_code, result.stdout, "--origin" in result.stderr) == (2, "", True)
