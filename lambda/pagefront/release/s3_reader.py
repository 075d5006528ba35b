"""The server's view of its bucket. It can only read, and loads in a tenth of the time that botocore takes."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property, partial
from typing import Any, TypeVar

from obstore.exceptions import BaseError
from obstore.store import S3Store

from pagefront.clock import ExpiryClock
from pagefront.release.store import MissingError, ReadOnlyStore, StoreError

T = TypeVar("T")

# No read starts or goes on after this. With one last try on top, a request ends before the function's 25 s.
PATIENCE_SECONDS = 15
# S3 answers in tens of milliseconds, and on the request path a clear error beats a long wait.
_CONNECT_SECONDS, _SILENCE_SECONDS, _RETRIES = 1, 2, 1
# Lambda purges idle connections, which has been seen after 10 s. None is kept for longer than this.
_IDLE_SECONDS = 3
# A purged connection may stay silent, so a pooled one gets only this long before a new one is tried.
_POOLED_SILENCE_SECONDS = 0.4
# And this long for a whole reply. At Lambda's bandwidth, the largest index needs under a third of it.
_POOLED_REPLY_SECONDS = 8
_RANGES_AT_ONCE = 10  # As many as one call to obstore fetches in parallel.
# Ranges this near, as a page's passages are, share a request. That costs less than another would.
_GAP_BYTES = 64 * 1024


class S3Reader(ReadOnlyStore):
    """Tries each read on a pooled connection, and if that fails, on a new one with more patience."""

    def __init__(self, bucket: str, environ: Mapping[str, str]) -> None:
        endpoint = environ.get("AWS_ENDPOINT_URL_S3") or environ.get("AWS_ENDPOINT_URL")
        # Given no keys, obstore would ask the EC2 metadata service for some. Lambda always sets these.
        if not (environ.get("AWS_ACCESS_KEY_ID") and environ.get("AWS_SECRET_ACCESS_KEY")):
            raise StoreError("The server needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to read S3")
        config: dict[str, Any] = {
            "access_key_id": environ["AWS_ACCESS_KEY_ID"],
            "secret_access_key": environ["AWS_SECRET_ACCESS_KEY"],
            "session_token": environ.get("AWS_SESSION_TOKEN"),
            "region": environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION"),
            "endpoint": endpoint,
            "virtual_hosted_style_request": not endpoint,
        }
        self._bucket, self._config = bucket, {name: value for name, value in config.items() if value}
        self._deadline = math.inf
        self._clock = ExpiryClock()
        self._frozen_seconds = self._frozen_at_last_read = 0.0
        self._pooled = self._pooled_client()

    def start_request(self) -> None:
        """Gives all the reads of one request one deadline, and notes how long the instance was frozen."""
        self._deadline = time.monotonic() + PATIENCE_SECONDS
        # obstore's idle time-out goes by the monotonic clock, which may stand still during a freeze.
        self._frozen_seconds = self._clock() - time.monotonic()

    def get(self, key: str) -> tuple[bytes, str]:
        def read(client: S3Store) -> tuple[bytes, str]:
            reply = client.get(key)
            etag = reply.meta["e_tag"] or ""
            return b"".join(self._chunks(key, reply)), etag

        with self._reading(key):
            return self._on_either_client(key, read)

    def get_ranges(self, key: str, parts: Sequence[range]) -> list[bytes]:
        """Fetches the parts together, in under half the CPU time that a thread for each takes."""
        from pagefront.release.download import POOL  # Here, so that only a search pays for threads.

        def read(some: Sequence[range], client: S3Store) -> list[bytes]:
            starts, ends = [part.start for part in some], [part.stop for part in some]
            return list(map(bytes, client.get_ranges(key, starts=starts, ends=ends, coalesce=_GAP_BYTES)))

        def fetch(some: Sequence[range]) -> list[bytes]:
            return self._on_either_client(key, partial(read, some))

        with self._reading(key):
            if len(parts) <= _RANGES_AT_ONCE:  # As nearly always. Waking a thread would cost 0.1 ms.
                pooled = self._pooled
                try:
                    return read(parts, pooled)
                except BaseError:
                    self._give_up_on(pooled, key)
            firsts = range(0, len(parts), _RANGES_AT_ONCE)
            # A second try would wait for replies that trickle in, so they are waited for from outside.
            patience = min(self._deadline - time.monotonic(), PATIENCE_SECONDS)
            fetches = POOL.map(fetch, [parts[at : at + _RANGES_AT_ONCE] for at in firsts], timeout=patience)
            try:
                return [data for fetched in fetches for data in fetched]
            except TimeoutError as error:
                raise StoreError(f"{key}: S3 is too slow") from error

    def stream(self, key: str, part: range | None = None) -> Iterator[bytes]:
        options: Any = {"range": (part.start, part.stop)} if part else None
        with self._reading(key):
            pooled, received = self._pooled, 0
            try:
                for chunk in self._chunks(key, pooled.get(key, options=options)):
                    received += len(chunk)
                    yield chunk
            except BaseError:
                self._give_up_on(pooled, key)
                # What is streamed never changes, so the second reply goes on where the first stopped.
                for chunk in self._chunks(key, self._patient.get(key, options=options)):
                    yield chunk[received:]
                    received = max(0, received - len(chunk))

    def _on_either_client(self, key: str, read: Callable[[S3Store], T]) -> T:
        pooled = self._pooled
        try:
            return read(pooled)
        except BaseError:
            self._give_up_on(pooled, key)
            return read(self._patient)

    def _give_up_on(self, pooled: S3Store, key: str) -> None:
        """Drops the whole pool of a connection that has failed, since the others are likely dead too."""
        if self._pooled is pooled:
            self._pooled = self._pooled_client()
        self._check_deadline(key)

    def _pooled_client(self) -> S3Store:
        idle, whole_reply = timedelta(seconds=_IDLE_SECONDS), timedelta(seconds=_POOLED_REPLY_SECONDS)
        return self._client(_POOLED_SILENCE_SECONDS, 0, pool_idle_timeout=idle, timeout=whole_reply)

    @cached_property
    def _patient(self) -> S3Store:
        """The client for second tries. It keeps no connection, and so has no dead one."""
        return self._client(_SILENCE_SECONDS, _RETRIES, pool_max_idle_per_host="0")

    def _client(self, silence_seconds: float, retries: int, **more: Any) -> S3Store:
        options: Any = {
            "allow_http": "endpoint" in self._config,
            "connect_timeout": timedelta(seconds=_CONNECT_SECONDS),
            "read_timeout": timedelta(seconds=silence_seconds),
            **more,
        }
        return S3Store(
            self._bucket, client_options=options, retry_config={"max_retries": retries}, **self._config
        )

    def _chunks(self, key: str, reply: Any) -> Iterator[bytes]:
        # Each piece as it arrives, because a socket's time-out does not end a reply that trickles in.
        for chunk in reply.stream(min_chunk_size=1):
            self._check_deadline(key)
            yield chunk

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        self._check_deadline(key)
        frozen_before, self._frozen_at_last_read = self._frozen_at_last_read, self._frozen_seconds
        if self._frozen_seconds - frozen_before > _IDLE_SECONDS:
            self._pooled = self._pooled_client()
        try:
            yield
        except FileNotFoundError as error:
            raise MissingError(f"{key} does not exist") from error
        except (BaseError, OSError) as error:
            raise StoreError(f"{key}: {str(error).splitlines()[0]}") from error

    def _check_deadline(self, key: str) -> None:
        if time.monotonic() > self._deadline:
            raise StoreError(f"{key}: S3 is too slow")
