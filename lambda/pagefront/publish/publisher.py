"""Makes the newest content live, safely even when two publishers run at once.

Three things together lose no update: the pointer is read before the listing; it is always written,
even when nothing changed; and each write has a fresh nonce, so that its ETag changes.
"""

import calendar
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from pagefront.publish.builder import Builder, FrozenError
from pagefront.publish.source import Listing, SourceChangedError
from pagefront.release import keys
from pagefront.release.pointer import (
    FAILED_BUILD_PATH,
    RECHECK_SECONDS,
    Manifest,
    Obstacle,
    Pointer,
    Retired,
    UnreadablePointerError,
    read_pointer,
)
from pagefront.release.store import ConflictError

_MAX_ATTEMPTS = 5
_NEEDED = (keys.CATALOG, keys.PACK, keys.INDEX)


class UnsettledError(Exception):
    """The content or the pointer kept changing. Another run is needed."""


@dataclass
class Publisher:
    builder: Builder
    hosts: tuple[str, ...] = ()
    deploy: str = ""  # Changes with the deployed code and settings.
    invalidate: Callable[[], None] | None = None
    sleep: Callable[[float], None] = time.sleep
    # Longer than any cached document that links to a release's files.
    keep_seconds: float = 2 * 3600

    def publish(self, has_time: Callable[[], bool] = lambda: True) -> Pointer:
        pointer, etag = self._settle(has_time)
        pointer = self._invalidate(pointer, etag)
        self._clean_up(pointer)
        return pointer

    def _settle(self, has_time: Callable[[], bool]) -> tuple[Pointer, str]:
        built = Manifest()
        for attempt in range(_MAX_ATTEMPTS):
            if attempt and not has_time():
                break
            pointer, etag = self._read_pointer()
            listing = self.builder.source.list()
            release, obstacle = pointer.release, None
            try:
                if not self._is_current(release, listing):
                    if not self._is_current(built, listing):
                        built, _ = self.builder.build(listing, release.id)
                    release = built
            except SourceChangedError:
                continue
            except FrozenError as frozen:
                obstacle = Obstacle(listing.digest(), frozen.problem.path, frozen.problem.line, str(frozen))
            except Exception as error:
                self._record_failure(pointer, etag, listing, error)
                raise
            with suppress(ConflictError):
                return self._write(self._switched(pointer, release)._replace(obstacle=obstacle), etag)
        raise UnsettledError

    def _read_pointer(self) -> tuple[Pointer, str | None]:
        try:
            return read_pointer(self.builder.store)
        except UnreadablePointerError as error:  # After a downgrade, say. A new release replaces it.
            return Pointer(), error.etag

    def _is_current(self, release: Manifest, listing: Listing) -> bool:
        if (release.listing, release.recipe) != (listing.digest(), self.builder.recipe):
            return False
        if 0 < release.rebuild_at <= self.builder.clock():
            return False
        present = {entry.key for entry in self.builder.store.list(keys.private(release.id, ""))}
        return all(keys.private(release.id, name) in present for name in _NEEDED)

    def _switched(self, pointer: Pointer, release: Manifest) -> Pointer:
        now = self.builder.clock()
        retired = [old for old in pointer.retired if now - old.when < self.keep_seconds]
        if pointer.release.id not in ("", release.id):
            retired.append(Retired(pointer.release.id, now))
        return pointer._replace(release=release, retired=tuple(retired))

    def _write(self, pointer: Pointer, etag: str | None) -> tuple[Pointer, str]:
        pointer = pointer._replace(
            base_url=self.builder.base_url, hosts=self.hosts, nonce=secrets.token_hex(16)
        )
        return pointer, self.builder.store.replace(keys.POINTER, pointer.to_bytes(), etag)

    def _record_failure(self, pointer: Pointer, etag: str | None, listing: Listing, error: Exception) -> None:
        """So that `pagefront status` can name the cause. The queue delivers the message again."""
        obstacle = Obstacle(
            listing.digest(), FAILED_BUILD_PATH, 1, f"The build failed: {type(error).__name__}: {error}"[:500]
        )
        with suppress(Exception):
            self._write(pointer._replace(obstacle=obstacle), etag)

    def _invalidate(self, pointer: Pointer, etag: str) -> Pointer:
        wanted = f"{pointer.release.id} {self.deploy}"
        if self.invalidate is None or pointer.invalidated == wanted:
            return pointer
        # Until every server has reread the pointer, the cache could fill with old answers again.
        self.sleep(RECHECK_SECONDS)
        self.invalidate()
        # Recorded afterwards, so that a crash cannot lose it. After a conflict, the other writer sees it due.
        with suppress(ConflictError):
            return self._write(pointer._replace(invalidated=wanted), etag)[0]
        return pointer

    def _clean_up(self, pointer: Pointer) -> None:
        kept = {pointer.release.id, *(old.release for old in pointer.retired)}
        store, cutoff = self.builder.store, self.builder.clock() - self.keep_seconds
        # A release that the pointer does not name may be another publisher's, until it is this old.
        store.delete(
            [
                entry.key
                for prefix in keys.RELEASE_PREFIXES
                for entry in store.list(prefix)
                if (release_id := entry.key.removeprefix(prefix).partition("/")[0]) not in kept
                and _built_at(release_id) < cutoff
            ]
        )


def _built_at(release_id: str) -> float:
    try:
        return calendar.timegm(time.strptime(release_id.partition("-")[0], "%Y%m%dT%H%M%SZ"))
    except ValueError:
        return float("inf")  # Not a release, so not ours to delete.
