"""Checks a skill against the Agent Skills format."""

import re
from typing import Any

from pagefront.content.markdown.front_matter import FrontMatter, check_size
from pagefront.content.problems import ContentError, Problem
from pagefront.content.text import decode
from pagefront.content.yaml_values import load_strict

MAX_SKILL_FILES = 512
MAX_SKILL_BYTES = 16 * 1024 * 1024

_BLOCK = re.compile(r"---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
# YAML parsers disagree on whether these end a line, so hosts refuse them.
_AMBIGUOUS = re.compile(r"[\x85\u2028\u2029\ufeff]|\r(?!\n)")
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_KNOWN_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")


def parse_skill(path: str, data: bytes) -> tuple[dict[str, Any], list[Problem]]:
    """The front matter of a SKILL.md, exactly as a host will read it from the raw bytes."""
    decode(data)  # For its errors alone: a skill's text is never normalised.
    block = _BLOCK.match(data.decode("utf-8-sig"))
    if not block:
        raise ContentError("SKILL.md must open with YAML front matter between two --- lines.")
    check_size(block[1])
    if ambiguous := _AMBIGUOUS.search(block[1]):
        line = block[1].count("\n", 0, ambiguous.start()) + 2
        raise ContentError(f"The front matter has the character {ambiguous[0]!r}. Remove it.", line)
    fields = load_strict(block[1], 2)
    if not isinstance(fields, dict):
        raise ContentError("The front matter must be YAML keys and values.", 2)
    line_of = FrontMatter(fields, block[0]).line_of

    for key, limit in (("name", 64), ("description", 1024), ("compatibility", 500)):
        value = fields.get(key)
        if key == "compatibility" and key not in fields:
            continue
        if not isinstance(value, str) or not value.strip() or len(value) > limit:
            raise ContentError(f"A skill's {key} must be text of 1 to {limit:,} characters.", line_of(key))
    name, folder = fields["name"], path.split("/")[-2]
    if not _NAME.fullmatch(name):
        message = f"The name {name!r} must be lower-case letters and digits, with single hyphens between."
        raise ContentError(message, line_of("name"))
    if name != folder:
        raise ContentError(f"The name {name!r} must equal its folder's, {folder!r}.", line_of("name"))
    if not isinstance(fields.get("metadata"), dict | None):
        raise ContentError("A skill's metadata must be keys and values.", line_of("metadata"))
    warnings = [
        Problem(path, line_of(key), "warning", f"{key!r} is not an Agent Skills key. Some hosts ignore it.")
        for key in fields
        if key not in _KNOWN_KEYS
    ]
    return fields, warnings
