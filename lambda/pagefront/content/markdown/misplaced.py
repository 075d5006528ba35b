"""Notices front matter that was not read as such, because of a slip in its fences or before them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagefront.content import hiding
from pagefront.content.markdown.front_matter import MAX_FRONT_MATTER_BYTES, without_invisible
from pagefront.content.markdown.switches import EXPIRY_KEYS
from pagefront.content.problems import ContentError

_LINE = re.compile(r"^.*$", re.MULTILINE)
_FENCE = re.compile(
    r"""\s*+(?:\S(?=---|\+\+\+))?  # A stray keystroke, or an editor's escape.
        (?:[-–—−+;_*=][ ]?){2,}+(?P<language>[a-z]*+)\s*+
    |   \s*+[–—{}]\s*+""",
    re.VERBOSE,
)
_FENCE_BEFORE_KEY = re.compile(r"\A\s*+(?:-{3}|\+{3})[ ]*+(?=\w++\s*+[:=])")
# Other languages' comments, and link definitions, which stand in for one. Markdown's own are gone by now.
_LEADING_COMMENTS = re.compile(r"(?:\s*+(?>/\*.*?\*/|\[[^\]\n]++\]:[^\n]*+))*+", re.DOTALL)
_KEY = re.compile(r"""\s*+[{,]?\s*+["']?[\w$.-]++(?: [\w-]++)?["']?\s*+[:=：]""")
_SETTING = re.compile(
    r"""(?:^|[{,])\s*+(?:(?:export\s++)?const\s++)?["']?(?P<key>[\w.-]++)["']?\s*+[:=：]\s*+
        ["']?(?P<value>[^"',;{}\#]{0,200}+)""",
    re.VERBOSE,
)
_ADVICE = "Start the file with a line of ---, then the keys, then another line of ---."
# With no fence at all, a line such as "Hidden: true" may well be the page's own text.
_PLAIN_KEYS = ("draft", "published", "publish")


class _Block(NamedTuple):
    """The lines at the top of a body that look like front matter."""

    lines: list[str]
    has_fence: bool


def check_opening(text: str, source: str, first_line: int) -> list[tuple[int, str]]:
    """Takes a body without its comments, and as typed. Gives warnings, and raises for a likely draft."""
    lines, has_fence = _opening_block(text)
    settings = [(line, found) for line in lines for found in _SETTING.finditer(line)]
    titles = [line for line, found in settings if found["key"].lower() == "title"]
    for line, found in settings:
        key, value = found["key"].lower(), found["value"].strip()
        is_plain = key in _PLAIN_KEYS and value.lower() in hiding.YES | hiding.NO
        if _hides(key, value) and (has_fence or titles or is_plain):
            message = (
                f"{found['key']} is set outside front matter that can be read, so the page is not published."
            )
            raise ContentError(f"{message} {_ADVICE}", _number(line, source, first_line))
    if titles and has_fence:
        message = f"This looks like front matter, but is published as text. {_ADVICE}"
        return [(_number(titles[0], source, first_line), message)]
    return []


def check_export(statement: str, line: int) -> None:
    """Some MDX sites keep in an export what others keep in front matter."""
    for found in (found for each in statement.split("\n") for found in _SETTING.finditer(each)):
        if found["key"] in _PLAIN_KEYS and hiding.hidden_because({found["key"]: found["value"].strip()}):
            message = f"{found['key']} is set in an export, so the page is not published."
            raise ContentError(f"{message} Set it in front matter.", line)


def _hides(key: str, value: str) -> bool:
    switches = hiding.read_switches({key: value})
    is_meant = hiding.hidden_because(switches) or hiding.unclear_key(switches) or hiding.is_unlisted(switches)
    return bool(is_meant) or key in EXPIRY_KEYS


def _opening_block(text: str) -> _Block:
    """The lines of keys at the top. Prose or code before them makes them an ordinary part of the page."""
    lines: list[str] = []
    is_opened = is_script = has_heading = is_after_gap = False
    first_paragraph = None
    text = _LEADING_COMMENTS.sub("", text[:MAX_FRONT_MATTER_BYTES], count=1)
    for line in _lines(_FENCE_BEFORE_KEY.sub("---\n", text)):
        if fence := _FENCE.fullmatch(line):
            if (
                lines and has_heading and is_after_gap and not is_opened
            ):  # A rule, after a page's first lines.
                break
            if lines and line.strip() not in "{}":
                return _Block(lines, has_fence=True)
            is_opened, is_script, is_after_gap = True, is_script or bool(fence["language"]), False
        elif not line.strip():
            is_after_gap = True
            first_paragraph = first_paragraph or lines.copy()
        elif line.lstrip().startswith(("```", "~~~")):
            break
        elif line.lstrip().startswith(("#", "//")):
            has_heading, is_after_gap = has_heading or not lines, False
        elif is_script or _goes_on(line, starts_paragraph=is_after_gap or not lines, is_opened=is_opened):
            lines.append(line)
            is_after_gap = False
        else:
            break
    if is_opened:
        return _Block(lines, has_fence=True)
    lines = first_paragraph or lines
    is_all_keys = all(_KEY.match(line) or line[0] in " \t-" for line in lines)
    return _Block(lines if is_all_keys and not has_heading else [], has_fence=False)


def _goes_on(line: str, *, starts_paragraph: bool, is_opened: bool) -> bool:
    if not starts_paragraph:
        return True
    is_code = line.startswith(("    ", "\t")) and not (is_opened and line.lstrip().startswith('"'))
    return _KEY.match(line) is not None and not is_code


def _lines(text: str) -> Iterator[str]:
    return (without_invisible(found[0]) for found in _LINE.finditer(text, 0, MAX_FRONT_MATTER_BYTES))


def _number(line: str, source: str, first_line: int) -> int:
    return first_line + next((n for n, typed in enumerate(_lines(source)) if line.strip() in typed), 0)
