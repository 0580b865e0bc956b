"""Reading a safetensors file without copying it. The library of that name copies, and knows no bfloat16."""

import json
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkwell.index.models.files import UnusableModel
from inkwell.index.models.vectors import Vectors

_BFLOAT16 = np.dtype("<u2")  # NumPy has no such type; it is the upper half of a float32
_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I64": "<i8", "I32": "<i4", "I16": "<i2", "I8": "i1"}
_ROWS_KEPT = 2000


@dataclass(frozen=True, slots=True)
class Tensor:
    path: Path
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    offset: int

    def mapped(self) -> NDArray[Any]:
        """Only the rows in use are read, and processes share them."""
        stored = np.asarray(np.memmap(self.path, self.dtype, "r", self.offset, self.shape))
        return _as_floats(stored) if self.dtype == _BFLOAT16 else stored

    def floats(self) -> Vectors:
        return np.array(self.mapped(), np.float32)


class Rows:
    """A large table's rows, read as they are needed. Mapping it would soon make all of it resident."""

    def __init__(self, table: Tensor) -> None:
        self._table = table
        size = table.shape[1] * table.dtype.itemsize
        file = os.open(table.path, os.O_RDONLY)
        weakref.finalize(self, os.close, file)
        self._read = lru_cache(_ROWS_KEPT)(lambda row: os.pread(file, size, table.offset + row * size))

    def __getitem__(self, rows: Sequence[int]) -> Vectors:
        stored = np.frombuffer(b"".join(map(self._read, rows)), self._table.dtype)
        return _as_floats(stored).reshape(len(rows), -1)


def read_tensors(path: Path) -> dict[str, Tensor]:
    size = path.stat().st_size
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(length, size)))
    header.pop("__metadata__", None)
    tensors = {}
    for name, tensor in header.items():
        dtype = _BFLOAT16 if tensor["dtype"] == "BF16" else _DTYPES.get(tensor["dtype"])
        start, end = (8 + length + offset for offset in tensor["data_offsets"])
        if dtype is None:
            raise UnusableModel(f"its {tensor['dtype']} weights are not supported")
        if end > size:
            raise UnusableModel(f"{path.name} is cut short; delete it and fetch it again")
        tensors[name] = Tensor(path, np.dtype(dtype), tuple(tensor["shape"]), start)
    return tensors


def _as_floats(stored: NDArray[Any]) -> Vectors:
    if stored.dtype == _BFLOAT16:
        return (stored.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return stored.astype(np.float32)
