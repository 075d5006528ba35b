"""Sets of a collection's items. A set is an int, whose bit n stands for item n.

So a filter on 50,000 items is a few operations on 6 KB, however many of them match.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_AS_BITS, _AS_NUMBERS = b"b", b"n"
# A range is cut out of this many stored sets, so each end adds at most a 64th of the items one by one.
_STEPS = 64


def from_numbers(numbers: Iterable[int], size: int) -> int:
    bits = bytearray(_byte_count(size))
    for number in numbers:
        bits[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(bits, "little")


def numbers_in(items: int) -> Iterator[int]:
    """The lowest first."""
    while items:
        lowest = items & -items
        yield lowest.bit_length() - 1
        items ^= lowest


def pack(numbers: Sequence[int], size: int) -> bytes:
    """In the shorter of two forms."""
    listed = array("I", numbers).tobytes()
    if len(listed) < _byte_count(size):
        return _AS_NUMBERS + listed
    return _AS_BITS + from_numbers(numbers, size).to_bytes(_byte_count(size), "little")


def unpack(packed: bytes, size: int) -> int:
    if packed.startswith(_AS_BITS):
        return int.from_bytes(packed[1:], "little")
    return from_numbers(array("I", packed[1:]), size)


class Ranking(NamedTuple):
    """The items that have a number or a date, in its order."""

    values: bytes  # Doubles, ascending.
    numbers: bytes  # The item of each.
    steps: bytes  # The set of the first so many, at each step.

    @classmethod
    def of(cls, values: Iterable[tuple[float, int]], size: int) -> "Ranking":
        ordered = sorted(values)
        numbers, stride = array("I", (number for _, number in ordered)), _stride(size)
        steps, so_far = bytearray(), 0
        for start in range(0, len(numbers) + 1, stride):
            steps += so_far.to_bytes(_byte_count(size), "little")
            so_far |= from_numbers(numbers[start : start + stride], size)
        return cls(array("d", (value for value, _ in ordered)).tobytes(), numbers.tobytes(), bytes(steps))

    def between(self, lowest: float, highest: float, size: int) -> int:
        values = memoryview(self.values).cast("d")
        up_to_highest = self._first(bisect_right(values, highest), size)
        return up_to_highest & ~self._first(bisect_left(values, lowest), size)

    def _first(self, count: int, size: int) -> int:
        step, width = count // _stride(size), _byte_count(size)
        rest = memoryview(self.numbers).cast("I")[step * _stride(size) : count]
        stored = int.from_bytes(self.steps[step * width : (step + 1) * width], "little")
        return stored | from_numbers(rest, size)


def _stride(size: int) -> int:
    return size // _STEPS + 1


def _byte_count(size: int) -> int:
    return (size + 7) // 8
