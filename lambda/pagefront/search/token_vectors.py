"""Static vectors for the pieces of English words, read in place from the wordllama package's files.

Importing that package would take seconds, and the two files need only the standard library.
"""

import mmap
import struct
from functools import cache
from importlib.util import find_spec
from itertools import count, pairwise
from pathlib import Path

PACKAGE = "wordllama"
WEIGHTS_FILE = "weights/l2_supercat_256.safetensors"
TOKENS_FILE = "tokenizers/l2_supercat_tokenizer_config.json"
# The model was trained so that any leading part of a vector is a vector too.
DIMENSIONS = 256
_WORD_START = "▁".encode()
_JOINED = b'"%b%b":'  # The token that two pieces make, as the file writes it.
_NO_TOKEN = 2**29  # After every token's number.


class TokenVectors:
    def __init__(self, folder: Path) -> None:
        # Over half of the file is a list of merges, which the order of the tokens implies.
        tokenizer, weights = mapped(folder / TOKENS_FILE), mapped(folder / WEIGHTS_FILE)
        start = tokenizer.find(b"{", tokenizer.find(b'"vocab"')) + 1
        # Each line is `"token": number,`, in order. A JSON parser would slow every cold search.
        keys = tokenizer[start : tokenizer.find(b"\n    }", start)].split()[::2]
        self._numbers = dict(zip(keys, count(), strict=False))
        # A safetensors file is its header's length, the header, and here one table of 16-bit floats.
        self.table = memoryview(weights)[8 + int.from_bytes(weights[:8], "little") :]

    def tokens(self, word: str) -> list[int]:
        """Byte-pair encoding: of all neighbours, join the two that make the commonest token, and repeat."""
        number = self._numbers.get
        if whole := number(_JOINED % (_WORD_START, word.encode())):
            return [whole]
        pieces = [_WORD_START, *map(str.encode, word)]
        joins = [number(_JOINED % pair, _NO_TOKEN) for pair in pairwise(pieces)]
        while joins and (best := min(joins)) < _NO_TOKEN:
            at = joins.index(best)
            pieces[at] += pieces.pop(at + 1)
            del joins[at]
            for left in range(max(at - 1, 0), min(at + 1, len(joins))):  # Only its neighbours have changed.
                joins[left] = number(_JOINED % (pieces[left], pieces[left + 1]), _NO_TOKEN)
        return [number(_JOINED % (piece, b""), 0) for piece in pieces]

    def vector(self, token: int, dimensions: int) -> tuple[float, ...]:
        return struct.unpack_from(f"<{dimensions}e", self.table, token * DIMENSIONS * 2)


def mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@cache
def token_vectors() -> TokenVectors:
    spec = find_spec(PACKAGE)
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError(f"Ranking by meaning needs the package {PACKAGE}", name=PACKAGE)
    return TokenVectors(Path(next(iter(spec.submodule_search_locations))))
