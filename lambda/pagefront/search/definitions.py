"""Finds the names that a passage defines, so that a query for a bare name gets its definition first.

A definition is a label on its passage. Names keep their case, which tells `timeout` from "Timeout".
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice

_MAX_NAME = 80
_MAX_ROWS = 60  # In one passage.
# "Class Document" and "ProxyPass Directive" define their name. "Tuning pool_size" only mentions it.
_KINDS = re.compile(
    r"(?i)^(?:class|struct|enum|interface|trait|type|module|package|function|const|macro) (?=\S+$)"
    r"|^(?:\d+\.)+\d* |^the (?=\S+ \S+$)"
    r"| (?:class|struct|union|directive|option|setting|method|function|property|command|flag)(?: reference)?$"
)
# A type or a badge may follow a name with no mark between them, as in "pool_size integer required".
_BADGES = re.compile(r"(?i)(?:(?:int|integer|float|number|string|bool|boolean|required|optional) ?)+")
_NAME = re.compile(r"(?:--?|[$@.#:%])?[^\W\d][\w.:#/$+-]*[?!]?|\\\S+")
_WORDS = re.compile(r"[^\s(),<>\[\]{}*&=]+")
# What follows a name in its definition: parameters, a type, a default or a gloss.
_AFTER_NAME = re.compile(r"[(<\[{=]|:(?:\s|$)|\s(?:::|[-–—])\s")
_ALTERNATIVES = re.compile(r",|\s(?:or|[/|])\s")
_CALLED = re.compile(r"([\w.:]+)(?:<[^()]{0,100}>)?(\s?)\(")
_MEMBER_MARK = re.compile(r"(?<=\w)(?:::|#)(?=\w)")
_CODE_LIKE = re.compile(r"^[^\w\s]|\w[.:#]+\w|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d")
# A table's first cell, code that opens a list item, or a term in bold or as code, alone or before a gloss.
_ROW = re.compile(
    r"\n[ >]{0,12}+(?:\|(?P<cell>[^|\n]{1,300}+)\|"
    r"|(?:[-*+]|\d++\.) ++(?P<item>(?:\*\*|\[)?`[^`\n]{1,100}+`|\*\*[^*\n]{1,100}+)"
    r"|(?P<term><dt\b[^\n]{1,300}+|[*`][^\n]{1,300}+(?<=[*`:])$"
    r"|[*`]++[^*`\n]{1,100}+[*`]++(?=: | [-–—] | *+\|)|[^\n]{1,100}+(?=\n\n?: )))",
    re.MULTILINE,
)
# A C manual may define a function only by its prototype in code: a type, the name and typed parameters.
_PROTOTYPE = re.compile(
    r"(?m)^`?(?!return|new|await)(?:\w++[ *]++){1,4}(\w++)\((?:void|\w++[ *]++\w[^;{}=]{0,600})\);"
)
_ROW_MARKUP = re.compile(r"\]\([^)]*\)|</?(?:a|code|span|br|dt)\b[^>]*>|[`*\[]|\\(?=\W|_)")


class Tier(IntEnum):
    """How surely a passage is the definition of a name. A higher tier is shown first."""

    NONE = 0
    LISTED = 1  # A table's row, or a term in a list.
    MEMBER = 2  # The name is the end of a longer one, as `run` is of `subprocess.run`. Or a prototype.
    OWN = 3


def definition_label(name: str, tier: Tier) -> str:
    return f"defines\n{tier:d}\n{_dotted(name)}"


def looks_like_code(word: str) -> bool:
    """Whether a word could not be prose, as `pool_size`, `--watch` and `catalogMode` could not."""
    return "_" in word or bool(_CODE_LIKE.search(word))


def bare_name(word: str) -> str:
    """Returns the name in one word of a query, without quotes or parameters, or "" if it is none."""
    word = word.strip("`'\"“”,").partition("(")[0]
    name = word if word.startswith("\\") else word.rstrip("?.:`'\"”")
    return name if _NAME.fullmatch(name) else ""


def title_definitions(title: str, page_id: str) -> dict[str, Tier]:
    """A page's file is often named for what it defines, as `install` is under the title "pnpm install"."""
    return _declared(title, page_id.rpartition("/")[2])


def heading_definitions(heading: str, anchor: str, owners: Iterable[str]) -> dict[str, Tier]:
    """`owners` are the names that the title and the heading above define, as a class owns its methods."""
    names = _declared(heading, anchor)
    own = [name for name in names if _is_typed_as_code(name)]
    for owner in owners:
        names |= {f"{owner}.{name}": Tier.OWN for name in own if name.isidentifier() and name != owner}
        if owner in names:
            names[owner] = Tier.LISTED  # A constructor comes after its class.
    return names


def row_definitions(markdown: str) -> dict[str, Tier]:
    names: dict[str, Tier] = {}
    for row in islice(_ROW.finditer(f"\n{markdown}"), _MAX_ROWS):
        for name in _listed_names(row["cell"] or row["item"] or row["term"]):
            names[name] = Tier.LISTED
    prototypes = _PROTOTYPE.findall(markdown)[:_MAX_ROWS] if ");" in markdown else ()
    return names | dict.fromkeys(prototypes, Tier.MEMBER)


@lru_cache(4096)  # A manual lists the same parameters again and again.
def _listed_names(term: str) -> list[str]:
    return [name for name in _sole_names(_ROW_MARKUP.sub("", term)) if "`" in term or _is_typed_as_code(name)]


def labels_for(names: dict[str, Tier]) -> list[str]:
    """Also files `a.b.c` under `b.c` and `c`, and a name in mixed case under its lower case."""
    tiers: dict[str, Tier] = {}
    for name, tier in names.items():
        parts = _dotted(name).split(".") if name[0].isalpha() else [name]
        forms = {".".join(parts[start:]): min(tier, Tier.MEMBER) for start in range(1, len(parts))}
        forms |= {name.lower(): tier} if looks_like_code(name) else {}
        for form, its_tier in (forms | {name: tier}).items():
            tiers[form] = max(its_tier, tiers.get(form, Tier.NONE))
    return [definition_label(name, tier) for name, tier in tiers.items() if 1 < len(name) <= _MAX_NAME]


def _declared(heading: str, anchor: str) -> dict[str, Tier]:
    names: dict[str, Tier] = {}
    # Generators end an anchor with the name, as in `method.new`, whatever else the signature holds.
    target = anchor.partition("(")[0]
    leaf = _last_part(target).lower()
    words = (word.rstrip(":") for word in _WORDS.findall(heading))
    anchored = islice((word for word in words if _last_part(word).lower() == leaf), 1)
    for name in [*_sole_names(_KINDS.sub("", heading))] or [*anchored] or _called(heading):
        is_qualified = target.endswith(f".{name}")
        names |= {target: Tier.OWN, name: Tier.MEMBER} if is_qualified else {name: Tier.OWN}
    return {name: tier for name, tier in names.items() if name}


def _sole_names(text: str) -> Iterator[str]:
    """Yields the names of a text that is only a name, or several such as `--recursive, -r`."""
    head = _AFTER_NAME.split(text, maxsplit=1)[0]
    for part in _ALTERNATIVES.split(head):
        name, *rest = part.split() or [""]
        # A flag or a command may be followed by its argument, as in `--output FILE`.
        is_alone = not rest or (name[0] in "-\\" and len(rest) == 1)
        if _NAME.fullmatch(name) and (
            is_alone or (_BADGES.fullmatch(" ".join(rest)) and looks_like_code(name))
        ):
            yield bare_name(name) or name  # As a query is read, so `timeout?` is `timeout`.


def _called(signature: str) -> list[str]:
    """Returns the name before a signature's parameters. "Run tests (CI)" has none."""
    found = _CALLED.search(signature)
    return [found[1]] if found and (not found[2] or looks_like_code(found[1])) else []


def _last_part(name: str) -> str:
    return name.rpartition(".")[2].rpartition(":")[2]


def _dotted(name: str) -> str:
    return _MEMBER_MARK.sub(".", name) if "::" in name or "#" in name else name


def _is_typed_as_code(name: str) -> bool:
    return not name.istitle() or looks_like_code(name)
