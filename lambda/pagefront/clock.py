"""The clock by which every expiry goes."""

import time
from collections.abc import Callable


class ExpiryClock:
    """Seconds that never run slow.

    The monotonic clock is reported to stand still while Lambda freezes an instance, and the wall clock
    can be set back. So each step counts as the longer of the two.
    """

    def __init__(
        self, monotonic: Callable[[], float] | None = None, wall: Callable[[], float] | None = None
    ) -> None:
        self._monotonic, self._wall = monotonic or time.monotonic, wall or time.time
        self._last_monotonic, self._last_wall = self._monotonic(), self._wall()
        self._missed = 0.0

    def __call__(self) -> float:
        monotonic, wall = self._monotonic(), self._wall()
        self._missed += max(0.0, (wall - self._last_wall) - (monotonic - self._last_monotonic))
        self._last_monotonic, self._last_wall = monotonic, wall
        return monotonic + self._missed
