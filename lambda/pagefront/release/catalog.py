"""Reads a release's catalog."""

import json
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any

from pagefront.release.records import NameKind, PageRecord, Section, SkillFile, SkillRecord
from pagefront.release.store import StoreError
from pagefront.search.records import Scope

_LAST_CHARACTER = "\U0010ffff"


def sort_key(date: str | None, page_id: str) -> tuple[int, str]:
    """Returns the key that sorts pages newest first, undated last, and then by id."""
    return -int(date.replace("-", "")) if date else 0, page_id


class Catalog:
    """The SQLite database of a release's pages and skills: all but their text."""

    def __init__(self, path: Path) -> None:
        import sqlite3  # Here, so that a cold start's first tools/list does not pay for it.

        self._db = sqlite3.connect(
            f"{path.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False
        )
        try:
            self.facts = {
                name: json.loads(value) for name, value in self._all("SELECT name, value FROM facts")
            }
        except sqlite3.DatabaseError as error:
            self.close()
            raise StoreError(f"The catalog is damaged: {error}") from error
        self._numbers = range(self.facts["pages"])  # Of the listed pages. The unlisted follow them.
        # A count scans every page, and each page of a listing asks for the same one.
        self.count = lru_cache(maxsize=64)(self._count)
        self.page = lru_cache(maxsize=2048)(self._page)  # A query compares ten titles, and shows some.

    def close(self) -> None:
        self._db.close()

    def _page(self, number: int) -> PageRecord:
        return self._pages("WHERE number = ?", number)[0]

    def title(self, number: int) -> str:
        return self.page(number).title

    def page_by_id(self, page_id: str) -> PageRecord | None:
        return next(iter(self._pages("WHERE id = ?", page_id)), None)

    def pages_named(self, name: str, loosest: NameKind) -> list[PageRecord]:
        """Returns the pages with this name, of the best kind that any page has it as."""
        best = "SELECT min(kind) FROM names WHERE name = ?1 AND kind <= ?2"
        named = f"SELECT number FROM names WHERE name = ?1 AND kind = ({best}) LIMIT 200"
        return self._pages(f"WHERE number IN ({named})", name, loosest.value)

    def names_like(self, name: str) -> list[tuple[str, int]]:
        """Returns the names that start or end as this one does, each with its page's number."""
        endings = self._neighbours("endings", name[::-1])
        near = [*self._neighbours("names", name), *((other[::-1], number) for other, number in endings)]
        return [(other, number) for other, number in near if number in self._numbers]

    def pages(self, scope: Scope, first: int, limit: int, *, skip: int = 0) -> list[PageRecord]:
        where, values = _conditions(scope)
        # Scanning in page order stops at the limit; the id index would have to sort every match.
        numbers = f"SELECT number FROM facets NOT INDEXED WHERE number >= ? AND {where} ORDER BY number"
        clause = f"WHERE number IN ({numbers} LIMIT ? OFFSET ?) ORDER BY number"
        return self._pages(clause, first, *values, limit, skip)

    def _count(self, scope: Scope) -> int:
        if scope == Scope():
            return len(self._numbers)
        where, values = _conditions(scope)
        return int(self._all(f"SELECT count(*) FROM facets WHERE {where}", *values)[0][0])

    def number_after(self, date: str | None, page_id: str) -> int:
        """Returns the number at which a listing goes on after a page, even one that is now gone."""
        return bisect_right(self._numbers, sort_key(date, page_id), key=self._sort_key)

    def pages_since(self, day: str) -> int:
        """Counts the pages dated on or after the day. They have the first numbers."""
        return bisect_left(self._numbers, (sort_key(day, "")[0] + 1, ""), key=self._sort_key)

    def id_ranks(self, prefix: str) -> tuple[int, int]:
        return self._id_rank(prefix), self._id_rank(prefix + _LAST_CHARACTER)

    def sections(self, page: PageRecord) -> list[Section]:
        [(sections,)] = self._all("SELECT sections FROM outlines WHERE number = ?", page.number)
        return [Section(*section) for section in json.loads(sections)]

    def cuts(self, page: PageRecord) -> list[int]:
        """Returns the byte offsets at which a long page's blocks start. A short page has none."""
        [(cuts,)] = self._all("SELECT cuts FROM outlines WHERE number = ?", page.number)
        return list(json.loads(cuts))

    def readable(self, page: PageRecord) -> tuple[int, int] | None:
        """Returns the start and length of the page's HTML in the pack. Format 1 has no such table."""
        return next(iter(self._all("SELECT start, length FROM readable WHERE number = ?", page.number)), None)

    def skills(self, after: str = "", limit: int = -1) -> list[SkillRecord]:
        return self._skills("WHERE name > ? ORDER BY name LIMIT ?", after, limit)

    def skill(self, name: str) -> SkillRecord | None:
        return next(iter(self._skills("WHERE name = ?", name)), None)

    def skill_files(self, name: str) -> list[SkillFile]:
        return [SkillFile(*row) for row in self._all("SELECT * FROM skill_files WHERE skill = ?", name)]

    def skill_file(self, name: str, path: str) -> SkillFile | None:
        rows = self._all("SELECT * FROM skill_files WHERE skill = ? AND path = ?", name, path)
        return SkillFile(*rows[0]) if rows else None

    def _neighbours(self, table: str, name: str) -> list[tuple[str, int]]:
        select = f"SELECT name, number FROM {table} WHERE"
        after = self._all(f"{select} name >= ? ORDER BY name LIMIT 12", name)
        return after + self._all(f"{select} name < ? ORDER BY name DESC LIMIT 12", name)

    def _sort_key(self, number: int) -> tuple[int, str]:
        return sort_key(*self._all("SELECT date, id FROM pages WHERE number = ?", number)[0])

    def _id_rank(self, page_id: str) -> int:
        rows = self._all(
            "SELECT id_rank FROM pages CROSS JOIN facets USING (number) WHERE id >= ? ORDER BY id LIMIT 1",
            page_id,
        )
        # Unlisted and refused pages leave gaps, so the last rank may be past the number of pages.
        return int((rows or self._all("SELECT coalesce(max(id_rank), 0) + 1 FROM facets"))[0][0])

    def _pages(self, clause: str, *values: object) -> list[PageRecord]:
        pages = starmap(PageRecord, self._all(f"SELECT * FROM pages {clause}", *values))
        return [page._replace(tags=str(page.tags).split("\n") if page.tags else []) for page in pages]

    def _skills(self, clause: str, *values: object) -> list[SkillRecord]:
        rows = self._all(f"SELECT * FROM skills {clause}", *values)
        return [
            SkillRecord(name, json.loads(front), artifact, digest) for name, front, artifact, digest in rows
        ]

    def _all(self, sql: str, *values: object) -> list[Any]:
        return self._db.execute(sql, values).fetchall()


def _conditions(scope: Scope) -> tuple[str, list[object]]:
    conditions: dict[str, tuple[object, ...]] = {"1": ()}
    if scope.before is not None:
        conditions["number < ?"] = (scope.before,)
    if scope.id_ranks is not None:
        conditions["id_rank >= ? AND id_rank < ?"] = scope.id_ranks
    if scope.labels:
        labelled = "number IN (SELECT number FROM tags WHERE tag = ?)"
        conditions[" AND ".join([labelled] * len(scope.labels))] = scope.labels
    if scope.languages is not None:
        conditions[f"language IN ({', '.join('?' * len(scope.languages))})"] = scope.languages
    return " AND ".join(conditions), [value for values in conditions.values() for value in values]
