"""One query, with its terms weighed for each of the site's languages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from pagefront.search.analyser import Term, is_identifier
from pagefront.search.definitions import Tier, bare_name, definition_label
from pagefront.search.queries.guessing import PROBE_CHARACTERS, guess_word, rank_languages
from pagefront.search.queries.owners_rules import Synonym
from pagefront.search.queries.question_words import (
    filler_words,
    news_words,
    question_words,
    without_question_phrases,
)
from pagefront.search.statistics import Statistics, rarity

# A word counts once, however many terms stand for it: the lesser kinds come several to a word.
_KIND_WEIGHTS = {"word": 1.0, "root": 1.0, "exact": 1.0, "part": 0.3, "gram": 0.25, "character": 0.5}
# An exact term also takes this many times the weight of its parts, so that it outranks them.
_EXACT_LEAD = 2.0
# In a query of more words than this, the others say as much of its subject.
_KEYWORD_QUERY = 3
_EXACT_LEAD_IN_A_SENTENCE = 0.25
_QUESTION_WORD_SHARE = 0.1
# A guess may be wrong, so it gets at most this share of its own weight, and of the words' that did match.
_GUESS_SHARE = 0.9
# A synonym gets at most this share of the weight of the words that were typed.
_SYNONYM_SHARE = 0.7
# These bound the time that any query takes.
_MAX_CHARACTERS = 2000  # After folding, which turns one character into as many as eighteen.
_MAX_LOOKUPS = 200
_MAX_TERMS = 48
_MAX_GUESSES = 3
_MAX_COMPOUNDS = 8
_PHRASING_CHARACTERS = 200  # A further phrasing is a few words, and there may be three.
# Scoring costs time for each passage that has a term, and common terms add little.
_MAX_POSTINGS = 100_000
_SERIES = re.compile(r"=\d+\.\d+")


class Query:
    """One query, as the site's pages can answer it. `languages` must not be empty."""

    def __init__(
        self,
        text: str,
        site: Statistics,
        languages: list[str],
        completions: Callable[[str], list[str]],
        synonyms_of: Callable[[str], Sequence[Synonym]],
        *,
        is_phrasing: bool,
    ) -> None:
        length = _PHRASING_CHARACTERS if is_phrasing else _MAX_CHARACTERS
        whole = unicodedata.normalize("NFKC", text[:length])[:length]
        self.is_phrasing = is_phrasing  # Whether it is one of `also`.
        self._text = text = without_question_phrases(whole)
        self._site = site
        # In a question about a product's name, the phrase is all that tells the language.
        self.languages, self._rarities = rank_languages(site, whole if text.isascii() else text, languages)
        self.language = self.languages[0]
        self._asking = question_words(self.language)
        terms = _unique(site.terms(self.language, text))[:_MAX_LOOKUPS]
        chunks = [chunk for chunk in text.split() if chunk.lower().strip("?") not in self._asking]
        self._is_keywords = len(chunks) <= _KEYWORD_QUERY
        # A query may be one name, alone or in words such as "what is".
        subject = [chunk for chunk in chunks if chunk.lower() not in filler_words(self.language)] or chunks
        self.name = bare_name(subject[0]) if len(subject) == 1 else ""
        self.definitions = self._definitions(self.name) or self._definitions(self.name.lower())
        # Vectors cannot tell catalogMode from catalog, or 1.2 from 1.3.
        self.is_identifier = self._is_keywords and any(
            term.kind == "part" or is_identifier(term) for term in terms
        )
        self.asks_for_news = not news_words(self.language).isdisjoint(term.source for term in terms)
        words = [term for term in terms if term.kind == "word" and term.source not in self._asking]
        self.word_terms = [term.text for term in words]
        known = {term.source for term in words if site.frequency(term.text)} | self._rarities.keys()
        self._synonyms = synonyms = synonyms_of(whole)
        # A phrase that no page has is read as its synonyms, and is no typo.
        self._replaced = [each for each in synonyms if not self._is_on_site(each.typed)]
        self._replaced_words = {t.source for each in self._replaced for t in self._words(each.typed)}
        known |= self._replaced_words
        self.unknown_words = list(dict.fromkeys(term.source for term in words if term.source not in known))
        # A model makes no typos in its own phrasings, so a word that no page has is meant as it is.
        guessable = [word for word in self.unknown_words if word.isalpha() and not is_phrasing]
        self.guesses = {
            word: found
            for word in guessable[:_MAX_GUESSES]
            if (found := guess_word(site, word, self.language, completions))
        }
        # The stages ask for these several times in each language.
        self._typed: dict[str, dict[str, float]] = {}
        self._subjects: dict[str, tuple[set[str], set[str]]] = {}

    def _definitions(self, name: str) -> list[tuple[Tier, str]]:
        """Returns the labels under which the site defines the name, the surest first."""
        labels = ((tier, definition_label(name, tier)) for tier in reversed(Tier) if name and tier)
        return [(tier, label) for tier, label in labels if self._site.labelled(label)]

    def _words(self, text: str, language: str = "") -> list[Term]:
        terms = self._site.analysers[language or self.language].terms(text)
        return [term for term in terms if term.kind == "word" or is_identifier(term)] or terms

    def _is_on_site(self, phrase: str) -> bool:
        return all(self._site.frequency(term.text) for term in self._words(phrase))

    def weigh(self, language: str) -> dict[str, float]:
        """Returns the terms to look for in the pages of this language, and what each is worth."""
        weights = typed = self._typed_weights(language)
        for synonym in self._synonyms:
            own = sum(typed.get(term.text, 0) for term in self._words(synonym.typed, language))
            for other in synonym.others:
                rarities = self._phrase_weights(other, language)
                total = sum(rarities.values()) or 1
                share = _SYNONYM_SHARE * min(1, own / total) if own and synonym not in self._replaced else 1
                weights = {term: rare * share for term, rare in rarities.items()} | weights
        return weights

    def _phrase_weights(self, phrase: str, language: str) -> dict[str, float]:
        """Returns the rarity of each word of the phrase, or nothing if the site lacks one of them."""
        counts = {term.text: self._site.frequency(term.text) for term in self._words(phrase, language)}
        total = self._site.passages[language]
        return {term: rarity(count, total) for term, count in counts.items()} if all(counts.values()) else {}

    def _typed_weights(self, language: str) -> dict[str, float]:
        if language not in self._typed:
            self._typed[language] = self._weigh_typed(language)
        return self._typed[language]

    def _weigh_typed(self, language: str) -> dict[str, float]:
        site = self._site
        terms = self._terms(language)
        counts = {term.text: site.frequency(term.text) for term in terms}
        terms += self._inside_compounds(language, terms, counts)
        found = sorted((term for term in _unique(terms) if counts[term.text]), key=lambda t: counts[t.text])
        forms = Counter(term.source for term in found)
        asking = self._asking | question_words(language)
        lead = _EXACT_LEAD if self._is_keywords else _EXACT_LEAD_IN_A_SENTENCE

        def worth(term: Term) -> float:
            rare = self._rarities.get(term.source) or rarity(counts[term.text], site.passages[language])
            share = _QUESTION_WORD_SHARE if term.source in asking else 1
            return _KIND_WEIGHTS[term.kind] * share * rare / forms[term.source]

        weights: dict[str, float] = {}
        postings = 0
        for term in found[:_MAX_TERMS]:
            postings += counts[term.text]
            if postings > _MAX_POSTINGS and len(weights) >= 2:
                break
            weights[term.text] = worth(term)
            if is_identifier(term):
                parts = (
                    part for part in found if part.kind in ("word", "part") and part.source in term.source
                )
                weights[term.text] += lead * sum(map(worth, parts))
        if language == self.language:
            matched = sum(worth(term) for term in found if term.kind == "word" and term.source not in asking)
            for guesses in self.guesses.values():
                counts |= {guess.term: site.frequency(guess.term) for guess in guesses}
                # Several completions stand for one word, which is as common as all of them together.
                rare = rarity(sum(counts[guess.term] for guess in guesses), site.passages[language])
                for guess in guesses:
                    weights.setdefault(guess.term, _GUESS_SHARE * min(rare, matched or rare))
        return weights

    def asked_weight(self) -> float:
        """Returns what the whole query is worth. A word that no page has counts as if one page had it."""
        unmatched = len(self._unmatched()) * rarity(1, self._site.passages[self.language])
        replaced = [self._phrase_weights(other, self.language).values() for other in self._replacements()]
        return sum(self._typed_weights(self.language).values()) + unmatched + sum(map(sum, replaced))

    def _replacements(self) -> list[str]:
        return [next(filter(self._is_on_site, synonym.others), "") for synonym in self._replaced]

    def _unmatched(self) -> list[str]:
        return [word for word in self.unknown_words if word not in self.guesses]

    def corrected(self) -> str:
        text = self._text
        for word, (guess, *_) in self.guesses.items():
            text = text.replace(word, guess.word).replace(word.title(), guess.word)
        return " ".join([text, *self._replacements()])

    def word_rarity(self, word: str) -> float:
        """Returns how much an English word counts in the query's meaning."""
        return self._site.english_rarity(word) * (_QUESTION_WORD_SHARE if word in self._asking else 1)

    def title_share(self, language: str, title: str) -> float:
        """Returns how much of the title is the query's subject, or 0 if it lacks a word of that."""
        if len(self._text) > PROBE_CHARACTERS:
            return 0
        if language not in self._subjects:
            self._subjects[language] = self._find_subject(language)
        asked, needed = self._subjects[language]
        in_title = self._site.title_terms(language, title)
        return len(in_title & asked) / (len(in_title) or 1) if needed <= in_title else 0

    def _find_subject(self, language: str) -> tuple[set[str], set[str]]:
        """Returns the terms that count in a title, and those that it must have."""
        aside = self._asking | filler_words(self.language) | news_words(self.language) | self._replaced_words
        asked = self._site.terms(language, self.corrected())
        subject = [term for term in asked if term.source not in aside]
        # A title takes the site's own subject for granted, as "Install" does.
        subject = [term for term in subject if not self._site.is_everywhere(language, term.text)] or subject
        needed = {term.text for term in subject if term.kind == "word" or is_identifier(term)}
        return {term.text for term in asked} if subject else set(), needed

    def _terms(self, language: str) -> list[Term]:
        if language == self.language:
            terms = _unique(self._site.terms(language, self._text))[:_MAX_LOOKUPS]
            # 1.80 finds 1.80.1 too, but it is 1.80.0 that people call by that name.
            series = [term for term in terms if _SERIES.fullmatch(term.source)]
            return terms + [Term(f"{term.text}.0", "exact", f"{term.source}.0") for term in series]
        # Grams and roots would count a shared word twice, or match a like one, and put this language ahead.
        terms = _unique(self._site.terms(language, self._text[:PROBE_CHARACTERS]))
        unmatched = self._unmatched()
        return [t for t in terms if t.kind != "gram" and (t.kind != "root" or t.source in unmatched)]

    def _inside_compounds(self, language: str, terms: list[Term], counts: dict[str, int]) -> list[Term]:
        """Returns the 4-grams of each word that no page has alone, if all occur inside longer words."""
        grams: list[Term] = []
        absent = [term.source for term in terms if term.kind == "word" and not counts[term.text]]
        for word in absent[:_MAX_COMPOUNDS]:
            inside = self._site.analysers[language].grams(word)
            counts |= {gram.text: self._site.frequency(gram.text) for gram in inside}
            if len(inside) > 2 and all(counts[gram.text] for gram in inside):
                grams += inside
        return grams


def _unique(terms: list[Term]) -> list[Term]:
    """Returns each term once, as its weightiest kind, and the weighty kinds first."""
    unique: dict[str, Term] = {}
    for term in sorted(terms, key=lambda term: -_KIND_WEIGHTS[term.kind]):
        unique.setdefault(term.text, term)
    return list(unique.values())
