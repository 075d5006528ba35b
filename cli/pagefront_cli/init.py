"""pagefront init."""

import json
import os
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from string import Template

import click

from pagefront import __version__
from pagefront.content.site import SITE_FILE
from pagefront_cli.project_files import PROJECT_KEY
from pagefront_cli.terminal import safe

_TEMPLATES = Path(__file__).parent / "project"
# Packaging tools treat a file of this name as their own.
_RENAMED = {"gitignore": ".gitignore"}
# A site may have these of its own, and a deploy needs a line or two in each.
_SHARED = ("gitignore", "package.json", "requirements.txt")


def init(folder: Path, site: Path | None = None) -> None:
    """`site` is the owner's own folder of pages. Nothing is written there, since a generator may empty it."""
    values = {"requirement": cdk_requirement()}
    for name, text in _files(folder, site).items():
        text = Template(text).safe_substitute(values)
        if not _write_new(folder / _RENAMED.get(name, name), text):
            if name in _SHARED:
                click.echo(f"       It should have: {safe(' '.join(text.split()))}")
            elif name == "cdk.json" and site:
                paths = json.dumps(json.loads(text)[PROJECT_KEY])
                click.echo(f'       It should have: "{PROJECT_KEY}": {safe(paths)}')
    click.echo(f"\nNext, in {safe(folder)}: run `pagefront serve`. To deploy:")
    if find_spec("aws_cdk") is None:
        click.echo("  pip install -r requirements.txt    # for the extra `cdk`")
    click.echo("  npm install && npx cdk bootstrap && npx cdk deploy --all")


def _files(folder: Path, site: Path | None) -> dict[str, str]:
    files = _templates(_TEMPLATES)
    if site is None:
        # Sample pages must not be published along with an owner's own.
        has_content = any((folder / "content").glob("*"))
        return {
            name: text
            for name, text in files.items()
            if not (has_content and name.startswith("content/") and name != "content/site.toml")
        }
    if folder.resolve().is_relative_to(site.resolve()):
        raise click.ClickException(
            "The project would be published with the site. Choose a DIR outside FOLDER."
        )
    files = {name: text for name, text in files.items() if not name.startswith("content/")}
    paths = {"folder": Path(os.path.relpath(site.resolve(), folder.resolve())).as_posix()}
    if not (site / SITE_FILE).exists():
        files |= _templates(_TEMPLATES.with_name("project_from"))
        paths["config"] = SITE_FILE
    return files | {
        "cdk.json": json.dumps(json.loads(files["cdk.json"]) | {PROJECT_KEY: paths}, indent=2) + "\n"
    }


def _templates(folder: Path) -> dict[str, str]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def cdk_requirement() -> str:
    """This same Pagefront, with the extra. Its bare name could install another project from an index."""
    origin = json.loads(metadata.distribution("pagefront").read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"pagefront[cdk]=={__version__}"
    vcs = origin.get("vcs_info")
    return "pagefront[cdk] @ " + (
        f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else origin["url"]
    )


def _write_new(path: Path, text: str) -> bool:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            click.echo(f"kept   {safe(path)}")
            return False
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise click.ClickException(f"Cannot write {safe(path)}: {error.strerror}.") from None
    click.echo(f"wrote  {safe(path)}")
    return True
