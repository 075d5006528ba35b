"""Takes back the escapes that change nothing, so that a_b, a[0] and 2 * 3 are served as they were typed.

The converter escapes every character that could be markup somewhere.
"""

import re

# Of a line: the marks of the quotations and lists that it is in.
CONTAINER_MARKS = re.compile(r"(?:[ >]|[-*+] |\d+[.)] )*")

_KEPT = "\0"  # Stands for a backslash that is part of the text. No page has a NUL.
_CODE_OR_ESCAPE = re.compile(
    r"""(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`) | &\#(?P<space>\d+); | \\[`&]
    | (?P<harmless>\\\\(?=[^!-/:-@\[-`{-~])) | \\\\""",
    re.VERBOSE,
)
_INSIDE_A_WORD = re.compile(r"\\(?<=[^\W_]\\)_(?!\\_)")  # The commonest by far, so it goes first.
_BRACKETS = re.compile(r"\\\[((?>[^\\]++|\\[^\[\]])*+)\\\](?![(:])")
_MAX_NESTED_BRACKETS = 4
# A run of marks is emphasis only if its like follows. The marks that open a block need a space after them.
_MARKS = re.compile(
    r"""\\(?: (?P<run>(?P<mark>[*_~])(?>\\(?P=mark))*+)
      (?P<closed>(?=\S.{0,500}?(?<=\S)(?P=mark)(?!(?<=_)\w)))?
    | (?=[-+=\#.)]++\w) | $ )""",
    re.VERBOSE,
)


def without_needless_escapes(markdown: str) -> str:
    lines = markdown.split("\n")
    return "\n".join([_as_typed(line) if "\\" in line or "&#" in line else line for line in lines])


def _as_typed(line: str) -> str:
    if "`" in line or "&" in line or "\\\\" in line:
        line = _CODE_OR_ESCAPE.sub(_set_aside, line)
    line = _INSIDE_A_WORD.sub("_", line)
    for _ in range(min(line.count("\\["), _MAX_NESTED_BRACKETS)):
        line = _BRACKETS.sub(r"[\1]", line)
    return _MARKS.sub(_escape_if_markup, line).replace(_KEPT, "\\")


def _set_aside(found: re.Match[str]) -> str:
    if found["space"]:  # The converter writes a space of another width as its number.
        return chr(int(found["space"]))
    return _KEPT if found["harmless"] else found[0].replace("\\", _KEPT)


def _escape_if_markup(found: re.Match[str]) -> str:
    if not (run := found["run"]):
        return ""
    line, (start, end) = found.string, found.span()
    is_in_a_word = run[0] == "_" and line[start - 1 : start].isalnum()
    is_emphasis = found["closed"] is not None and run != "~" and not is_in_a_word
    may_open_a_block = run.count(run[0]) > 2 or not line[end : end + 1].strip()
    is_beside_emphasis = run[0] in (line[start - 1 : start], line[end : end + 1])
    if is_emphasis or is_beside_emphasis or (may_open_a_block and CONTAINER_MARKS.fullmatch(line, 0, start)):
        return found[0]
    return run.replace("\\", "")
