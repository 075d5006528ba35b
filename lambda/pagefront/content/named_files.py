"""The data files and OpenAPI descriptions that site.toml names."""

import difflib
from collections.abc import Collection

from pagefront.content.layout import SKILL_FILE, hidden_reason
from pagefront.content.settings import SettingError
from pagefront.content.site import Site
from pagefront.content.text import composed


def check_named_files(paths: Collection[str], site: Site) -> None:
    """A file that is missing is more likely lost in a sync than withdrawn, so it is an error in site.toml."""
    named = [("openapi", path) for path in site.openapi]
    named += [("from", table.from_) for table in site.collections if not table.of_pages]
    names = {composed(path) for path in paths} if named else set()
    skills = tuple(name.removesuffix(SKILL_FILE) for name in names if name.endswith(f"/{SKILL_FILE}"))
    for key, path in named:
        if path not in names:
            alike = [name for name in names if name.lower().endswith(path.lower().rpartition(".")[2])]
            near = difflib.get_close_matches(path, alike, n=1)
            advice = f"Did you mean {near[0]!r}?" if near else "Give its path from the top of the folder."
            raise SettingError(key, f"There is no file {path!r}. {advice}")
        if reason := hidden_reason(path, site) or (path.startswith(skills) and "part of a skill"):
            raise SettingError(key, f"{path!r} cannot be used ({reason}). Move it, or name another file.")
