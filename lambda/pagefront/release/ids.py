"""A release's id, which says when it was made."""

import calendar
import math
import secrets
import time

_TIME = "%Y%m%dT%H%M%SZ"


def new_id(now: float) -> str:
    return f"{time.strftime(_TIME, time.gmtime(now))}-{secrets.token_hex(6)}"


def made_at(release_id: str) -> float:
    """Infinite for a name that is not an id, so that it never becomes old enough to delete."""
    try:
        return calendar.timegm(time.strptime(release_id.partition("-")[0], _TIME))
    except ValueError:
        return math.inf
