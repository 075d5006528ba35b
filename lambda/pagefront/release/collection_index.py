"""The tables that hold a release's collections, and the look-ups in them."""

import json
import sqlite3
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

from pagefront.release import item_sets
from pagefront.release.item_sets import Ranking
from pagefront.release.offers import Collection

SCHEMA = """
CREATE TABLE items (tool TEXT, number INTEGER, json TEXT);
CREATE UNIQUE INDEX items_by_number ON items (tool, number);
CREATE TABLE sets (tool TEXT, field TEXT, key TEXT, items BLOB, PRIMARY KEY (tool, field, key)) WITHOUT ROWID;
CREATE TABLE rankings (tool TEXT, field TEXT, "values" BLOB, numbers BLOB, steps BLOB);
-- Each value from each of its words on, and backwards, so that a slip anywhere in it has neighbours.
CREATE TABLE spellings (
    tool TEXT, field TEXT, key TEXT, value TEXT, PRIMARY KEY (tool, field, key, value)
) WITHOUT ROWID;
"""
# No field has these names. They hold the terms of all an item's text, and of its title and keywords.
ALL_TERMS, NAME_TERMS = "", " "

_NEIGHBOURS = 12  # On each side. Far more than the five that a reply names.
_KEPT_RANKINGS = 16  # Each is 1 MB for 50,000 items.


def value_key(value: str) -> str:
    """What two values that match have in common. Turkish has two more forms of i than casefold joins."""
    folded = unicodedata.normalize("NFKC", value).casefold().replace("i\u0307", "i").replace("ı", "i")
    return " ".join(folded.split())


def day_number(day: str) -> int:
    """YYYY-MM-DD as a number that sorts alike."""
    return int(day.replace("-", ""))


class CollectionIndex:
    """Reads one release's collections."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._ranking = lru_cache(_KEPT_RANKINGS)(self._read_ranking)

    def close(self) -> None:
        self._db.close()

    def having(self, collection: Collection, field: str, key: str) -> int:
        select = "SELECT items FROM sets WHERE tool = ? AND field = ? AND key = ?"
        row = self._db.execute(select, (collection.tool, field, key)).fetchone()
        return item_sets.unpack(row[0], collection.items) if row else 0

    def between(self, collection: Collection, field: str, lowest: float, highest: float) -> int:
        return self._ranking(collection.tool, field).between(lowest, highest, collection.items)

    def item(self, collection: Collection, number: int) -> tuple[dict[str, Any], int]:
        """With its size in bytes."""
        select = "SELECT json FROM items WHERE tool = ? AND number = ?"
        [text] = self._db.execute(select, (collection.tool, number)).fetchone()
        return json.loads(text), len(text.encode())

    def values_like(self, collection: Collection, field: str, key: str) -> set[str]:
        """Values that start or end as this key does, or have a word that does."""
        select = "SELECT value FROM spellings WHERE tool = ? AND field = ? AND"
        return {
            value
            for probe in {key, key[::-1], *key.split()[:3]}
            for side in ("key >= ? ORDER BY key", "key < ? ORDER BY key DESC")
            for (value,) in self._db.execute(
                f"{select} {side} LIMIT {_NEIGHBOURS}", (collection.tool, field, probe)
            )
        }

    def _read_ranking(self, tool: str, field: str) -> Ranking:
        select = 'SELECT "values", numbers, steps FROM rankings WHERE tool = ? AND field = ?'
        return Ranking(*self._db.execute(select, (tool, field)).fetchone())
