"""One release, fetched piece by piece as requests need it."""

import shutil
import tempfile
import weakref
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pagefront.release import keys
from pagefront.release.catalog import Catalog
from pagefront.release.offers import COLLECTIONS
from pagefront.release.pointer import Pointer
from pagefront.release.store import Store, StoreError

if TYPE_CHECKING:
    from pagefront.release.collection_index import CollectionIndex
    from pagefront.search.query import SearchIndex

_CACHE_BYTES = 32 * 1024 * 1024


class ScratchError(StoreError):
    """The temporary folder failed, most likely because it is full."""


class Release:
    def __init__(self, store: Store, pointer: Pointer, scratch: Path) -> None:
        self.pointer = pointer
        self.manifest = pointer.release
        self._store = store
        self._scratch = scratch
        self._cache: OrderedDict[tuple[str, int, int], bytes] = OrderedDict()
        self._cached_bytes = 0
        self._cleanup = ExitStack()
        self.close = weakref.finalize(self, self._cleanup.close)

    @property
    def published(self) -> bool:
        return bool(self.manifest.id)

    @property
    def downloaded(self) -> set[str]:
        return {"catalog", "index", "collections"} & vars(self).keys()

    @cached_property
    def catalog(self) -> Catalog:
        catalog = Catalog(self._inflated(keys.CATALOG))
        self._cleanup.callback(catalog.close)
        return catalog

    @cached_property
    def collections(self) -> "CollectionIndex":
        # Imported here, so that a site with no collections starts no slower.
        from pagefront.release.collection_index import CollectionIndex

        index = CollectionIndex(self._inflated(COLLECTIONS))
        self._cleanup.callback(index.close)
        return index

    def _inflated(self, name: str) -> Path:
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 16)
        with self._new_folder() as folder:
            with (folder / "inflated").open("wb") as file:
                for chunk in self._store.stream(keys.private(self.manifest.id, name)):
                    file.write(inflater.decompress(chunk))
            if not inflater.eof:
                raise StoreError(f"{name} is cut short")
        return folder / "inflated"

    @cached_property
    def index(self) -> "SearchIndex":
        # Imported here, so that only a search pays for the engine.
        from pagefront.search.query import SearchIndex

        facts = self.catalog.facts
        with self._new_folder() as folder:
            chunks = self._store.stream(keys.private(self.manifest.id, keys.INDEX))
            _split_into_files(chunks, facts["index_files"], folder)
            return SearchIndex(folder, facts["passages"], self.manifest.language)

    def read(self, start: int, length: int) -> bytes:
        """Bytes of the pack."""
        return self._read(keys.private(self.manifest.id, keys.PACK), start, length)

    def read_full_text(self) -> bytes:
        key = keys.public(self.manifest.public_id, keys.FULL_TEXT)
        return self._read(key, 0, self.manifest.full_text_bytes)

    def _read(self, key: str, start: int, length: int) -> bytes:
        place = (key, start, length)
        if place in self._cache:
            self._cache.move_to_end(place)
            return self._cache[place]
        data = self._store.get_range(key, start, length) if length else b""
        if len(data) != length:
            raise StoreError(f"{key} is cut short")
        self._cache[place] = data
        self._cached_bytes += _cost(data)
        while self._cached_bytes > _CACHE_BYTES:
            self._cached_bytes -= _cost(self._cache.popitem(last=False)[1])
        return data

    @contextmanager
    def _new_folder(self) -> Iterator[Path]:
        """A folder that goes with the release, or at once if filling it fails."""
        try:
            with ExitStack() as undo:
                self._scratch.mkdir(parents=True, exist_ok=True)
                folder = Path(tempfile.mkdtemp(dir=self._scratch))
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
                yield folder
                self._cleanup.push(undo.pop_all())
        except OSError as error:
            raise ScratchError(f"The temporary folder failed: {error.strerror}") from error
        except (zlib.error, ValueError) as error:
            raise StoreError(f"The release is damaged: {error}") from error


def _cost(data: bytes) -> int:
    return len(data) + 300  # An entry takes memory too.


def _split_into_files(chunks: Iterator[bytes], sizes: dict[str, int], folder: Path) -> None:
    """The index is its files end to end, so it is unpacked as it arrives and needs its room only once."""
    pending = memoryview(b"")
    for name, size in sizes.items():
        with (folder / name).open("wb") as file:
            while size:
                pending = pending or memoryview(next(chunks, b""))
                if not pending:
                    raise StoreError("The index is cut short")
                written = file.write(pending[:size])
                pending, size = pending[written:], size - written
    if len(pending) or any(chunks):
        raise StoreError("The index is longer than its catalog says")
