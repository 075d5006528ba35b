"""What is wrong with a source file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple


class Problem(NamedTuple):
    path: str
    line: int
    severity: Literal["error", "warning"]
    message: str


class ContentError(Exception):
    """A fault that keeps one file from being published."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.message = message
        self.line = line

    def at(self, path: str) -> Problem:
        return Problem(path, self.line, "error", self.message)


@contextmanager
def as_the_files_fault() -> Iterator[None]:
    """Turns a bug that one file brings out into that file's error, so that it does not stop the others."""
    try:
        yield
    except (ValueError, LookupError, RecursionError) as error:
        fault = f"Pagefront failed on this file ({type(error).__name__}). Please report it."
        raise ContentError(fault) from error


class BuildBlockedError(Exception):
    """Nothing may be published from this listing, so the live release stays."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem
