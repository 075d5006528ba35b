"""Predicts tides."""


def height(port: str, *hours: float, **options: bool) -> float:
    """Gives the water's height above chart datum.

    Args:
        port: The harbour's name.
    """
    return len(port) + sum(hours)


class Gauge:
    """A float in a stilling well."""

    def __init__(self, depth: float = 1.5) -> None:
        self.depth = depth

    def calibrate(self, offset: float) -> None:
        """Moves the zero mark."""
        self.depth += offset
