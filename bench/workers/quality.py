"""Scores search against labelled questions."""

import math
import random
import re
from statistics import mean
from string import ascii_lowercase
from typing import Any

from bench import events
from bench.workers.common import run
from pagefront.handlers.server import handler

# A small set is asked several times with other typos, so that the score depends little on the draw.
_MISTYPED_QUESTIONS = 1000
_WORD = re.compile(r"(?<!\w)[A-Za-z]{5,}(?!\w)")


def score(questions: list[dict[str, Any]]) -> dict[str, float | None]:
    chance = random.Random(1)
    again = questions * math.ceil(_MISTYPED_QUESTIONS / len(questions))
    is_latin = mean(bool(_WORD.search(each["query"])) for each in questions) > 0.5
    typos = [_ndcg(_mistyped(each["query"], chance), each["relevant"]) for each in again if is_latin]
    answered = [
        any(each["answer"] in hit["text"] for hit in _search(each["query"]))
        for each in questions
        if each.get("answer")
    ]
    return {
        "ndcg": mean(_ndcg(each["query"], each["relevant"]) for each in questions),
        "typo": mean(typos) if typos else None,
        "answered": mean(answered) if answered else None,
    }


def _ndcg(query: str, relevant: list[str]) -> float:
    hits = _search(query, limit=10)
    gain = sum(1 / math.log2(rank + 2) for rank, hit in enumerate(hits) if hit["id"] in relevant)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(len(set(relevant)), 10)))


def _mistyped(query: str, chance: random.Random) -> str:
    """Inside one word of five letters or more, a letter is left out, swapped, changed or added."""
    if not (words := list(_WORD.finditer(query))):
        return query
    word = chance.choice(words)
    at = chance.randrange(word.start() + 1, word.end() - 1)
    first, second = query[at], query[at + 1]
    other = chance.choice(ascii_lowercase.replace(first, ""))
    typed = chance.choice([second, second + first, other + second, other + first + second])
    return query[:at] + typed + query[at + 2 :]


def _search(query: str, **arguments: int) -> list[dict[str, str]]:
    reply = handler(events.tool("search", query=query, **arguments), None)
    return list(events.result_of(reply)["structuredContent"]["results"])


run(score)
