"""Named arrays in one file."""

import json
import mmap
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_INFIX = "-pack-"
_ALIGNMENT = 64


class PackWriter:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self.facts: dict[str, Any] = {}
        self._file = file
        self._arrays: dict[str, tuple[int, str, list[int]]] = {}  # offset, type and shape

    def add(self, name: str, array: Array) -> None:
        """To write an array in pieces, add them under one name with no other in between."""
        if name not in self._arrays:
            self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
            self._arrays[name] = self._file.tell(), array.dtype.str, [0, *array.shape[1:]]
        self._arrays[name][2][0] += len(array)
        self._file.write(np.ascontiguousarray(array).reshape(-1).data)

    def add_all(self, arrays: dict[str, Array]) -> None:
        for name, array in arrays.items():
            self.add(name, array)

    def finish(self) -> str:
        """Returns the layout, without which the file cannot be read."""
        self._file.write(bytes(_ALIGNMENT))  # so that even an empty array lies within the file
        self._file.flush()
        os.fsync(self._file.fileno())
        stamp = _stamp(os.fstat(self._file.fileno()))
        return json.dumps({"arrays": self._arrays, "facts": self.facts, "stamp": stamp})


@contextmanager
def new_pack_file(index: Path) -> Iterator[PackWriter]:
    path = index.with_name(f"{index.name}{_INFIX}{secrets.token_hex(8)}")
    try:
        with path.open("xb") as file:
            yield PackWriter(path, file)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def pack_files(index: Path) -> list[Path]:
    return list(index.parent.glob(f"{index.name}{_INFIX}*"))


def remove_packs(index: Path) -> None:
    """Also one that is being written, which is then never published."""
    for path in pack_files(index):
        path.unlink(missing_ok=True)


class PackFile:
    def __init__(self, path: Path, layout: str) -> None:
        """Raises OSError or ValueError unless the file is as it was written."""
        described = json.loads(layout)
        self.path = path
        self.facts: dict[str, Any] = described["facts"]
        self._stamp = described["stamp"]
        with path.open("rb") as file:
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if not self.is_intact:
            raise ValueError(f"{path} has been changed")
        self._arrays = {
            name: np.ndarray(shape, kind, self._map, offset)
            for name, (offset, kind, shape) in described["arrays"].items()
        }

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    @property
    def is_intact(self) -> bool:
        """Reading a mapped file that was cut short would kill the process. One that was deleted still serves."""
        with suppress(OSError):
            return bool(_stamp(self.path.stat()) == self._stamp)
        return bool(self._map.size() == self._stamp[0])


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns]
