"""Turns text into terms, in the same way for the index and for a query."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple, cast

import Stemmer

# Languages that write compounds as one word. Their words are also indexed as 4-grams.
_COMPOUNDING = frozenset({"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"})
# In any other language, only a word this long is taken for a compound.
_LONG_WORD = 15
# In these, suffixes pile up past what a stemmer removes, so a word is also indexed by its first letters.
_ROOT_LETTERS = {"tr": 5, "az": 5}
_MAX_TERM = 80  # Room for a hash or a long path.
# A chunk is what stands between spaces. Long ones seldom recur, and this many take about 60 MB.
_MAX_CACHED_CHUNK, _MAX_CACHED_CHUNKS = 40, 400_000
_EXACT = "="  # Opens a term that is matched as it was typed.

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_CJK}{_UNSPACED}]]"
_SPACED = r"(?P<spaced>{0}+(?:(?:[._:/@=+-]{{1,2}}|'){0}+)*(?:\+\+|#(?!\w))?)"
# An operator such as ?? or =>, standing alone. Markdown's own **, -- and ~~ are left out.
_OPERATOR = r"""(?<![^\s`"'(“‘])(?![*~\-]{2})[?!=<>&|+*/%^~:.$\-]{2,3}(?=[`"')”]|[,?]?(?!\S))"""
_TOKEN = rf"(?P<cjk>[{_CJK}]+)|(?P<unspaced>[{_UNSPACED}]+)|{_SPACED.format(_LETTER)}|{_OPERATOR}"
# The same tokens, several times as fast.
_ASCII_TOKEN = re.compile(f"{_SPACED.format('[A-Za-z0-9]')}|{_OPERATOR}")
# What makes --watch, $ref, \q, :hover or __init__ another thing than its word.
_SIGIL = re.compile(r"(?:(?<![\w.$-])(?:--?|[$@.#!\\]|(?<!:)::?)|(?<!\w)__?)\Z")
_SIGIL_ENDS = frozenset("-$@.#!:_\\")
# A chunk such as (`name`), has the terms of its name, which is more likely to be known.
_WRAPPED = re.compile(r"""[\[(`"*]*+(\w(?:.*\w)?)[\])(`"]*+(?:\*++|[.,;:])?""")
_WORD = re.compile(r"[^._:/@=+'#-]+")  # Of a spaced token.
_CAMEL_PART = r"[\p{Lu}]+(?=[\p{Lu}][\p{Ll}]{2})|[\p{Lu}]*[^\p{Lu}]+|[\p{Lu}]+"
_ASCII_CAMEL_PART = re.compile(_CAMEL_PART.replace(r"\p{Lu}", "A-Z").replace(r"\p{Ll}", "a-z"))
_SEGMENT_BREAK = re.compile(r"[/@=]+|(?<=\+\+)|:(?=\d+$)")
_VERSION = re.compile(r"v\d+\.\d")
_SERIES = re.compile(r"^v?(\d+\.\d+)\.\d+$")
# In a.Retry.NEVER, Retry.NEVER is a name too.
_DOTTED_NAME = re.compile(r"(?:[a-z_]\w*\.){2,5}[a-z_]\w*")
# Marks that people leave out when they type. In other scripts a mark is a letter.
_OPTIONAL_MARKS = r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е]\p{Mn}{0,3})\p{Mn}"
_PLAIN_LETTERS = str.maketrans({"ı": "i", "ł": "l", "ø": "o", "đ": "d", "œ": "oe", "æ": "ae"})
_INVISIBLE = re.compile(r"[\u00ad\u200c\u200d\u2060\u0640\ufe0f]")

_Kind = Literal["word", "part", "root", "exact", "gram", "character"]
# A Term without its language's prefix. A build makes millions, and a plain tuple is quicker to make.
_BareTerm = tuple[str, _Kind, str]


class Term(NamedTuple):
    """What the index is searched by. A word may give several."""

    text: str
    kind: _Kind
    source: str  # What it stands for, the same in every language.


class _KnownChunks(dict[str, str]):
    """Each chunk's terms. Most chunks recur, and looking one up is far quicker than analysing it."""

    def __init__(self, learn: Callable[[str], str]) -> None:
        self._learn = learn

    def __missing__(self, chunk: str) -> str:
        terms = self._learn(chunk)
        if len(chunk) <= _MAX_CACHED_CHUNK:
            if len(self) >= _MAX_CACHED_CHUNKS:
                self.clear()
            self[chunk] = terms
        return terms


class Analyser:
    """Turns the text of one language into terms."""

    def __init__(self, language: str, site_language: str) -> None:
        # Each language has terms of its own, so that each has its own statistics.
        self.prefix = "" if language == site_language else f"{language}|"
        base = language.partition("-")[0]
        self._stem = _stemmer(base)
        self._compound_size = 5 if base in _COMPOUNDING else _LONG_WORD
        self._root_letters = _ROOT_LETTERS.get(base, 0)
        self._chunk_text = _KnownChunks(self._learn).__getitem__

    def stem(self, plain: str) -> str:
        """Returns the term for a word in lower case and without accents."""
        return self.prefix + self._stem(plain)

    def index_text(self, text: str) -> str:
        """Returns the text's terms, joined by spaces."""
        return " ".join(map(self._chunk_text, text.split()))

    def terms(self, text: str) -> list[Term]:
        return [term for unit in _units(text) for term in self._as_terms(self._unit_terms(unit))]

    def grams(self, word: str) -> list[Term]:
        return self._as_terms(_inner_grams(word))

    def _as_terms(self, bare: list[_BareTerm]) -> list[Term]:
        return [Term(self.prefix + text, kind, source) for text, kind, source in bare]

    def _learn(self, chunk: str) -> str:
        if chunk.isascii() and chunk.isalnum():
            return self._unit_text(chunk)
        if (wrapped := _WRAPPED.fullmatch(chunk)) and (bare := wrapped[1]) != chunk:
            return self._chunk_text(bare)
        return " ".join(map(self._known_text, _units(chunk))) or " "

    def _known_text(self, unit: str) -> str:
        """A word recurs in many different chunks, and one in ASCII is a chunk itself."""
        if unit[0] == _EXACT:
            return self.prefix + unit
        return self._chunk_text(unit) if unit.isascii() else self._unit_text(unit)

    def _unit_text(self, unit: str) -> str:
        return " ".join([self.prefix + text for text, _, _ in self._unit_terms(unit)])

    def _unit_terms(self, unit: str) -> list[_BareTerm]:
        if unit[0] == _EXACT:
            return [(unit, "exact", unit)]
        token = None if (is_ascii := unit.isascii()) else _unicode_pattern(_TOKEN).match(unit)
        if token and token.lastgroup == "cjk":
            return _as_typed(_grams(unit, 2), "word") + _as_typed(unit, "character")
        if token and token.lastgroup == "unspaced":
            return _as_typed(_grams(unit, 3) or [unit], "word") + _as_typed(_grams(unit, 2), "character")
        terms = self._word(unit, "word")
        camel_part = _ASCII_CAMEL_PART if is_ascii else _unicode_pattern(_CAMEL_PART)
        if unit[1:] != unit[1:].lower() and len(parts := camel_part.findall(unit)) > 1:
            for part in parts:
                terms += self._word(part, "part")
        elif len(unit) >= self._compound_size and unit.isalpha():
            terms += _inner_grams(unit)
        return terms

    def _word(self, word: str, kind: Literal["word", "part"]) -> list[_BareTerm]:
        typed = word[:_MAX_TERM].casefold()
        plain = _unaccented(typed)
        # The plain form lets cafe find café. The typed form is what the stemmer was made for.
        terms: list[_BareTerm] = [(stem := self._stem(plain), kind, plain)]
        if plain != typed and (typed_stem := self._stem(typed)) != stem:
            terms.append((typed_stem, kind, plain))
        if self._root_letters:
            terms.append((f"^{plain[: self._root_letters]}", "root", plain))
        return terms


def _units(text: str) -> list[str]:
    """Splits a text, alike in any language, into words, runs of a script with no spaces, and exact terms."""
    if not text.isascii():
        text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    units: list[str] = []
    for token in (_ASCII_TOKEN if text.isascii() else _unicode_pattern(_TOKEN)).finditer(text):
        typed = token[0]
        if not token.lastgroup:
            units.append(_EXACT + typed)
        elif typed.isalnum() or (words := _WORD.findall(typed)) == [typed]:
            units.append(typed)
        else:
            units += words if "'" in typed else words + _exact_forms(typed.casefold())
        if (start := token.start()) and text[start - 1] in _SIGIL_ENDS and typed[0].isalpha():
            units += _with_sigil(text, token)
    return units


def _exact_forms(whole: str) -> list[str]:
    """C++, 1.2.3 or src/lib/a.ts is also kept whole, and so is the a.ts at the end of a path."""
    if whole.isidentifier():  # As most are, such as max_size.
        return [_EXACT + whole] if len(whole) <= _MAX_TERM else []
    forms = [whole, *_SEGMENT_BREAK.split(whole)]
    if whole.count(".") > 1:
        forms += _SERIES.findall(whole)  # So that 1.80 finds 1.80.0.
        forms += map(".".join, pairwise(whole.split("."))) if _DOTTED_NAME.fullmatch(whole) else ()
    return [
        _EXACT + (form[1:] if _VERSION.match(form) else form)
        for form in dict.fromkeys(forms)
        if 0 < len(form) <= _MAX_TERM and not form.isalnum()
    ]


def _with_sigil(text: str, token: re.Match[str]) -> Iterator[str]:
    if not token["spaced"] or not (sigil := _SIGIL.search(text, token.start() - 2, token.start())):
        return
    closing = "__" if sigil[0] == "__" and text.startswith("__", token.end()) else ""
    if closing or not text.startswith("_", token.end()):  # Else it is _emphasis_.
        name = token[0].casefold().partition("=")[0][:_MAX_TERM]
        yield f"{_EXACT}{sigil[0]}{name}{closing}"


def _inner_grams(word: str) -> list[_BareTerm]:
    grams = _grams(_unaccented(word[:_MAX_TERM].casefold()), 4)
    return _as_typed([f"~{gram}" for gram in grams], "gram")


def _as_typed(texts: Iterable[str], kind: _Kind) -> list[_BareTerm]:
    return [(text, kind, text) for text in texts]


def is_identifier(term: Term) -> bool:
    """Whether a term is exact, and not one like read-only, which pages write in several ways."""
    typed = term.source[1:]
    is_prose = typed[:1].isalpha() and typed.replace("-", "").replace("/", "", 1).isalpha()
    return term.kind == "exact" and not is_prose


@cache
def _unicode_pattern(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern that names Unicode's properties, which the standard library cannot."""
    import regex  # Here, so that a first search in ASCII starts a tenth sooner.

    return cast(re.Pattern[str], regex.compile(pattern, regex.V1))


def _grams(run: str, size: int) -> list[str]:
    return [run[start : start + size] for start in range(len(run) - size + 1)]


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    bare = _unicode_pattern(_OPTIONAL_MARKS).sub("", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def _stemmer(language: str) -> Callable[[str], str]:
    try:
        stemmer = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(language, language), 0)
    except KeyError:
        return str
    return cast(Callable[[str], str], stemmer.stemWord)
