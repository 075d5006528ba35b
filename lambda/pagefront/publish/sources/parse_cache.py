"""What each source file parsed to, and what each page rendered to, kept from one build to the next.

An entry depends only on its file, the files that it brings in, its reader and that reader's settings.
A rendered page is kept with a digest of all else that it depends on.
So using the cache changes how long a build takes, and never what it makes.
"""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from isal import isal_zlib
from msgspec import convert, msgpack

from pagefront.publish.build.resolve import Outline
from pagefront.release.store import Entry

T = TypeVar("T")

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS entries (path PRIMARY KEY, role, etags, outline);
CREATE TABLE IF NOT EXISTS bodies (path, position, links, packed, PRIMARY KEY (path, position));
CREATE TABLE IF NOT EXISTS rendered (path, position, inputs, page, PRIMARY KEY (path, position));
"""


class PackedBody(NamedTuple):
    """The bulk of a page, or a skill's file."""

    links: Sequence[str]  # Its distinct relative links, which are resolved without unpacking it.
    packed: bytes


def pack(value: object) -> bytes:
    return isal_zlib.compress(value if isinstance(value, bytes) else msgpack.encode(value), 0)


def unpack(packed: bytes, kind: type[T]) -> T:
    return msgpack.decode(isal_zlib.decompress(packed), type=kind)


class ParseCache:
    """One SQLite file. It starts empty if it is damaged, or if another version of the builder wrote it."""

    def __init__(self, path: Path, builder: str) -> None:
        builder += _SCHEMA
        self.additions = 0  # The files read and the pages rendered since it was opened.
        self._db = sqlite3.connect(path)
        try:
            self._db.executescript(_SCHEMA)
            usable = self._fact("builder") == builder
        except sqlite3.DatabaseError:
            usable = False
        if not usable:
            self._db.close()
            path.unlink()
            self._db = sqlite3.connect(path)
            self._db.executescript(_SCHEMA)
            self._set_fact("builder", builder)

    def remember(self, entry: Entry, make: Callable[[Entry], bytes]) -> bytes:
        """Returns what `make` gave for this version of the file."""
        if self._fact(f"etag of {entry.key}") != entry.etag:
            self._set_fact(f"made of {entry.key}", make(entry))
            self._set_fact(f"etag of {entry.key}", entry.etag)
        return bytes(self._fact(f"made of {entry.key}"))

    def recall(self, name: str, kind: type[T]) -> T | None:
        """Returns what an earlier build gave `note`. It may only save time, and change no result."""
        return unpack(packed, kind) if (packed := self._fact(name)) else None

    def note(self, name: str, value: object) -> None:
        self._set_fact(name, pack(value))

    def keep_current(self, roles: Mapping[str, str], versions: Mapping[str, Entry]) -> set[str]:
        """Drops every entry that is unwanted or out of date, and returns the paths of the rest.

        A path's role names its reader, and the settings that the reader uses.
        """
        current = set()
        for path, role, recorded in self._db.execute("SELECT path, role, etags FROM entries").fetchall():
            etags = msgpack.decode(recorded)
            now = {name: versions[name].etag if name in versions else None for name in etags}
            if roles.get(path) == role and etags == now:
                current.add(path)
            else:
                for table in ("entries", "bodies", "rendered"):
                    self._db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        return current

    def put(
        self,
        path: str,
        role: str,
        etags: Mapping[str, str | None],
        outline: Outline,
        bodies: Sequence[PackedBody],
    ) -> None:
        """An entry with no role is good for this build alone."""
        row = (path, role, msgpack.encode(etags), msgpack.encode(outline))
        self._db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)
        rows = ((path, n, msgpack.encode(links), packed) for n, (links, packed) in enumerate(bodies))
        self._db.executemany("INSERT INTO bodies VALUES (?, ?, ?, ?)", rows)
        self.additions += bool(role)

    def put_rendered(self, path: str, position: int, inputs: bytes, packed: bytes) -> None:
        self._db.execute("REPLACE INTO rendered VALUES (?, ?, ?, ?)", (path, position, inputs, packed))
        self.additions += 1

    def outline(self, path: str, facts_type: type = object) -> Outline:
        (stored,) = self._db.execute("SELECT outline FROM entries WHERE path = ?", (path,)).fetchone()
        pages, notes = msgpack.decode(stored, type=Outline)
        return Outline(pages, notes._replace(facts=notes.facts and convert(notes.facts, facts_type)))

    def links(self, path: str, position: int) -> list[str]:
        return msgpack.decode(self._of_page("links FROM bodies", path, position), type=list[str])

    def body(self, path: str) -> bytes:
        """Returns the bytes of a skill's file."""
        return isal_zlib.decompress(self.packed_body(path, 0))

    def packed_body(self, path: str, position: int) -> bytes:
        return self._of_page("packed FROM bodies", path, position)

    def rendered_from(self, path: str, position: int) -> bytes:
        """Returns the digest that `put_rendered` was given for the page, or else nothing."""
        return self._of_page("inputs FROM rendered", path, position)

    def rendered(self, path: str, position: int) -> bytes:
        return self._of_page("page FROM rendered", path, position)

    def close(self) -> None:
        self._db.commit()
        self._db.close()

    def _of_page(self, column: str, path: str, position: int) -> bytes:
        row = self._db.execute(
            f"SELECT {column} WHERE path = ? AND position = ?", (path, position)
        ).fetchone()
        return row[0] if row else b""

    def _fact(self, name: str) -> Any:
        return self._db.execute("SELECT max(value) FROM facts WHERE name = ?", (name,)).fetchone()[0]

    def _set_fact(self, name: str, value: str | bytes) -> None:
        self._db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, value))
