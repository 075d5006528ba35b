"""One run of the indexer, in a new process as after a cold start."""

import os
import resource
import time
from types import SimpleNamespace
from typing import Any

from bench.workers.common import peak_megabytes, run
from pagefront.handlers.indexer import Indexer
from pagefront.release.pointer import read_pointer


def index(memory_mb: int | None = None) -> dict[str, Any]:
    if memory_mb:  # This limit counts memory that is only reserved too, so it is stricter than Lambda's.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
    indexer = Indexer.from_environment(os.environ)
    indexer.publisher.invalidate = None  # There is no distribution.
    context: Any = SimpleNamespace(get_remaining_time_in_millis=lambda: 900_000)
    indexer({}, context)
    pointer, _ = read_pointer(indexer.publisher.builder.store)
    return {
        "seconds": time.process_time(),
        "megabytes": peak_megabytes(),
        "pages": pointer.release.pages,
        "tools": pointer.release.tools,
        "obstacle": pointer.obstacle and pointer.obstacle.message,
    }


run(index)
