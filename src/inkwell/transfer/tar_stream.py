"""Reads a tar file from elsewhere in one pass. However it was made, its cost stays in proportion to its size."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

# What a file that is cut short or damaged raises.
DAMAGE = (tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)

_DECOMPRESSORS = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY&SY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
_CHUNK = 1024**2
_HEADER_BYTES = 64 * 1024  # of one member. tarfile reads headers whole, at whatever size they state
_NAME_BYTES = 4096
_KEPT_OF_A_MEMBER = 300  # bytes that a reader keeps for each, beside its name


class Overgrown(Exception):
    """The archive holds far more than one of its size can honestly hold."""


def is_tar(file: IO[bytes]) -> bool:
    """By its first bytes. Any compressed file counts as one."""
    return bool(_decompressor(file)) or _start_of(file)[257:262] == b"ustar"


class TarStream:
    def __init__(self, file: IO[bytes], most_bytes: int) -> None:
        """`most_bytes` is what it may unpack to."""
        self._most_bytes = most_bytes
        self._room_for_names = 2 * 1024**2 + 40 * size_of(file)
        decompressor = _decompressor(file)
        self._source: IO[bytes] = decompressor(file) if decompressor else file
        self._position = 0
        self._header_ends: int | None = None

    def __iter__(self) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
        """Each member but the folders, with its contents if it is an ordinary file. Raises Overgrown or DAMAGE."""
        with self._reading_a_header(0):
            tar = tarfile.open(fileobj=self, mode="r|")  # type: ignore[call-overload]  # noqa: SIM115
        with tar:
            while header := self._next(tar):
                if not header.isdir():
                    yield (
                        header,
                        tar.extractfile(header) if header.isreg() and not header.issparse() else None,
                    )
        while self.read(_CHUNK):  # a compressor's own checksum is at the very end
            pass

    def read(self, size: int) -> bytes:
        """For tarfile."""
        try:
            data = self._source.read(size)
        except OSError as error:  # which is also how gzip and bz2 report damage
            raise tarfile.ReadError(error) from error
        self._position += len(data)
        self._require_room(self._position)
        if self._header_ends is not None and self._position > self._header_ends:
            raise tarfile.ReadError("a header is far too long")
        return data

    def _next(self, tar: Any) -> tarfile.TarInfo | None:
        with self._reading_a_header(tar.offset):
            header: tarfile.TarInfo | None = tar.next()
        tar.members.clear()  # it would keep every header
        if header is None:
            return None
        if header.size < 0 or len(header.name) > _NAME_BYTES or len(tar.pax_headers) > 100:
            raise tarfile.ReadError("a header is not valid")
        self._require_room(tar.offset)
        self._room_for_names -= len(header.name) + _KEPT_OF_A_MEMBER
        if self._room_for_names < 0:
            raise Overgrown("it names far more files than its size allows")
        return header

    @contextmanager
    def _reading_a_header(self, start: int) -> Iterator[None]:
        self._header_ends = start + _HEADER_BYTES
        try:
            yield
        except (ValueError, IndexError, OverflowError, RecursionError) as error:  # tarfile lets these through
            raise tarfile.ReadError("a header is not valid") from error
        finally:
            self._header_ends = None

    def _require_room(self, unpacked: int) -> None:
        if unpacked > self._most_bytes:
            raise Overgrown(f"it unpacks to over {self._most_bytes >> 20:,} MiB, too much for its size")


def size_of(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _decompressor(file: IO[bytes]) -> Any:
    start = _start_of(file)
    return next((opener for magic, opener in _DECOMPRESSORS.items() if re.match(magic, start)), None)


def _start_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(tarfile.BLOCKSIZE)
    file.seek(0)
    return start
