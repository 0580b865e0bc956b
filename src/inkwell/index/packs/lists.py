"""Sorted texts in a pack, and a list of numbers for each of them."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from inkwell.index.packs.file import Array, PackFile

_AFTER_ALL = b"\xff"  # no UTF-8 has it


class Keys:
    """Searched where they lie, so a process pays nothing to open them."""

    def __init__(self, file: PackFile, name: str) -> None:
        self._text, self._ends = file[f"{name}.text"].data, file[f"{name}.text_ends"].data

    @staticmethod
    def arrays(name: str, keys: Sequence[str]) -> dict[str, Array]:
        encoded = list(map(_encoded, keys))
        return {
            f"{name}.text": np.frombuffer(b"".join(encoded), np.uint8),
            f"{name}.text_ends": np.cumsum([0, *map(len, encoded)]),
        }

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, place: int) -> bytes:
        return bytes(self._text[self._ends[place] : self._ends[place + 1]])

    def find(self, key: str) -> int | None:
        place = bisect_left(self, wanted := _encoded(key))
        return place if place < len(self) and self[place] == wanted else None

    def starting(self, prefix: str) -> list[str]:
        start = _encoded(prefix)[:-1]
        first, last = (self._ends[bisect_left(self, edge)] for edge in (start, start + _AFTER_ALL))
        return bytes(self._text[first:last]).decode().split("\0")[:-1]


class Lists:
    def __init__(self, file: PackFile, name: str) -> None:
        self.keys = Keys(file, name)
        self.values, self.ends = file[name], file[f"{name}.ends"]

    @staticmethod
    def arrays(name: str, keys: Sequence[str], lengths: Sequence[int]) -> dict[str, Array]:
        """Those that go with all the numbers, which are stored under `name` itself."""
        return Keys.arrays(name, keys) | {f"{name}.ends": np.cumsum([0, *lengths])}

    def get(self, key: str) -> Array:
        place = self.keys.find(key)
        return self.values[:0] if place is None else self.values[self.ends[place] : self.ends[place + 1]]


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass") + b"\0"
