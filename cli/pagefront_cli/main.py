"""The command line. Each command imports its module when it runs, so that --help is quick."""

import atexit
import gc
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from pagefront import __version__

DEFAULT_PORT = 8787  # Clear of the ports on which site generators preview.

F = TypeVar("F", bound=Callable[..., Any])


def _folder_or_address(
    context: click.Context, parameter: click.Parameter, given: str | None
) -> Path | str | None:
    """Returns a folder as a Path, and an address as a str."""
    if given is None or re.fullmatch(r"(?i)https?://[\w.-]+(:\d{1,5})?([/?#]\S*)?", given.strip()):
        return given and given.strip()
    if "://" in given or (re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(/|$)", given) and not Path(given).exists()):
        raise click.BadParameter("It is neither a folder nor an address such as https://docs.example.com/.")
    return Path(str(click.Path(exists=True, file_okay=False).convert(given, parameter, context)))


_folder = click.argument("folder", metavar="[DIR|URL]", required=False, callback=_folder_or_address)
_config = click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take site.toml from here, and not from DIR.",
)
_tools = click.option(
    "--tools",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file of your own tools. Default: toolsFile in ./cdk.json.",
)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
_yes = click.option("--yes", "-y", is_flag=True, help="Go on without asking.")
_timeout = click.option(
    "--timeout", default=1200, show_default=True, type=click.IntRange(0), help="Seconds to wait."
)
_routes = click.option(
    "--routes",
    "groups",
    metavar="GROUPS",
    help="Which of mcp, markdown, llms, skills and feed to route, with commas. Default: all but feed.",
)


def _stack_options(command: F) -> F:
    command = click.option("--profile", help="The AWS profile to use.")(command)
    command = click.option("--region", help="Default: region in ./cdk.json, else us-east-1.")(command)
    return click.option(
        "--stack",
        help="NAME, or NAME/SITE if it has several. Default: stackName in ./cdk.json, else Pagefront.",
    )(command)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pagefront")
def main() -> None:
    """Serve a static site, built or as markdown, and its Agent Skills as an MCP server."""
    atexit.register(gc.freeze)  # Else Python spends a tenth of a second on garbage as the command ends.


@main.command()
@_folder
@_config
@_tools
@click.option(
    "--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535), help="0 picks one."
)
@click.option(
    "--log", type=click.Path(dir_okay=False, path_type=Path), help="Append a JSON line for each request."
)
@click.option("--legacy/--no-legacy", default=True, help="Whether to serve clients older than 2026-07-28.")
@click.option("--public-url", metavar="URL", help="Where a proxy offers this server. Every link uses it.")
@_routes
def serve(
    folder: Path | str | None,
    config: Path | None,
    tools: Path | None,
    port: int,
    log: Path | None,
    legacy: bool,
    public_url: str | None,
    groups: str | None,
) -> None:
    """Serve a folder or an address on 127.0.0.1, by default the project's, and rebuild on changes."""
    from pagefront_cli.project_files import site_files
    from pagefront_cli.public import Public
    from pagefront_cli.serving.serve import serve

    if groups is not None and not public_url:
        raise click.UsageError("--routes needs --public-url.")
    public = Public.from_options(public_url, groups) if public_url else None
    serve(site_files(folder, config), port, log, legacy=legacy, public=public, tools=tools)


@main.command()
@_folder
@_config
@_tools
@_json
def check(folder: Path | str | None, config: Path | None, tools: Path | None, as_json: bool) -> None:
    """Build a folder or an address without publishing it, and report its problems. Exits 1 on errors."""
    from pagefront_cli.check import check
    from pagefront_cli.project_files import site_files

    sys.exit(
        check(site_files(folder, config), f"http://127.0.0.1:{DEFAULT_PORT}", as_json=as_json, tools=tools)
    )


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "site",
    metavar="FOLDER|URL",
    callback=_folder_or_address,
    help="Your own site: a folder such as dist/, or its address. No sample pages are written.",
)
@click.option(
    "--new-account",
    "region",
    metavar="REGION",
    help="Settings that the most restricted AWS account can deploy: 512 MB, no edge, that region.",
)
def init(folder: Path, site: Path | str | None, region: str | None) -> None:
    """Write a project that serves and deploys into DIR. Existing files are kept."""
    from pagefront_cli.init import init

    init(folder, site, region)


@main.command()
@_folder
@_config
@click.option("--only", metavar="NAME", help="Upload one of the [[sources]], or with . what is outside them.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@_yes
@_timeout
@_stack_options
def publish(
    folder: Path | str | None,
    config: Path | None,
    only: str | None,
    dry_run: bool,
    yes: bool,
    timeout: int,
    **where: str | None,
) -> None:
    """Check a folder or an address, show what changes, upload it, wait until it is live, and verify."""
    from pagefront_cli.project_files import site_files
    from pagefront_cli.publishing.publish import publish
    from pagefront_cli.stack import deployed_stack

    files = site_files(folder, config)
    with deployed_stack(**where) as stack:
        sys.exit(publish(stack, files, only=only, dry_run=dry_run, yes=yes, timeout=timeout))


@main.command()
@_stack_options
def releases(**where: str | None) -> None:
    """List the releases that are kept, newest first."""
    from pagefront_cli.publishing.releases import releases
    from pagefront_cli.stack import deployed_stack

    with deployed_stack(**where) as stack:
        releases(stack)


@main.command()
@click.argument("release", metavar="[ID]", required=False)
@_yes
@_timeout
@_stack_options
def rollback(release: str | None, yes: bool, timeout: int, **where: str | None) -> None:
    """Make a kept release live until the content next changes. By default, the one before."""
    from pagefront_cli.publishing.releases import rollback
    from pagefront_cli.stack import deployed_stack

    with deployed_stack(**where) as stack:
        sys.exit(rollback(stack, release, yes=yes, timeout=timeout))


@main.command()
@_timeout
@_stack_options
def approve(timeout: int, **where: str | None) -> None:
    """Let a held build go live."""
    from pagefront_cli.publishing.releases import approve
    from pagefront_cli.stack import deployed_stack

    with deployed_stack(**where) as stack:
        sys.exit(approve(stack, timeout))


@main.command()
@click.option("--wait", is_flag=True, help="Wait until the bucket's content is live.")
@_timeout
@_stack_options
def status(wait: bool, timeout: int, **where: str | None) -> None:
    """Show the live release, whether it matches the bucket, and its problems.

    Exits 1 on errors, on a held build, or when the wait times out.
    """
    from pagefront_cli.publishing.status import status
    from pagefront_cli.stack import deployed_stack

    with deployed_stack(**where) as stack:
        sys.exit(status(stack, timeout if wait else None))


@main.command()
@click.option("--for", "proxy", required=True, type=click.Choice(["nginx", "cloudfront"]))
@click.option("--origin", metavar="URL", help="Where the proxy sends requests. Default: the stack's.")
@click.option("--public-url", metavar="URL", help="Where clients reach Pagefront. Default: the stack's.")
@_routes
@_stack_options
def routes(
    proxy: str, origin: str | None, public_url: str | None, groups: str | None, **where: str | None
) -> None:
    """Print the rules that put Pagefront on your own domain."""
    from pagefront_cli.routes.command import print_routes

    print_routes(proxy, origin, public_url, groups, where)


@main.command()
@click.argument("url", required=False)
@click.option("--function-url", help="The stack's FunctionUrl output. Default: read from the stack.")
@_stack_options
def verify(url: str | None, function_url: str | None, **where: str | None) -> None:
    """Check the endpoint at URL, by default the stack's. Exits 1 if a check fails."""
    from pagefront_cli.stack import find_stack
    from pagefront_cli.verify.run import verify

    stack = cache(lambda: find_stack(**where))
    sys.exit(verify(stack().outputs["McpUrl"] if url is None else url, function_url, stack))


@main.command()
@_folder
@_config
@click.option("--log", type=click.File("rb"), help="Read this log of `pagefront serve`, and not CloudWatch.")
@click.option(
    "--days", default=7, show_default=True, type=click.IntRange(1, 3650), help="Of CloudWatch's log."
)
@click.option(
    "--entry", metavar="N", type=click.IntRange(1), help="Print question N as a [[questions]] entry."
)
@_json
@_stack_options
def stats(
    folder: Path | str | None,
    config: Path | None,
    log: BinaryIO | None,
    days: int,
    entry: int | None,
    as_json: bool,
    **where: str | None,
) -> None:
    """Show what was asked, what went unanswered and who calls.

    With --log, give the site's folder or address to see which pages were never shown.
    """
    from pagefront_cli.project_files import site_files
    from pagefront_cli.stats import print_entry, print_stats, read_usage

    usage = read_usage(log, site_files(folder, config) if folder and not entry else None, days, where)
    if entry:
        print_entry(usage, entry)
    else:
        print_stats(usage, as_json=as_json)
