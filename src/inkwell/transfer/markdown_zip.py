"""Reads a ZIP file of Markdown notes, such as Notion's export, as if it were a folder. Nothing is unpacked to disk."""

import posixpath
import shutil
import stat
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from inkwell.domain import limits
from inkwell.domain.errors import InvalidArgument, LimitExceeded
from inkwell.domain.ids import parse_id
from inkwell.index.activity import Progress
from inkwell.transfer.conventions import logseq
from inkwell.transfer.markdown_folder import (
    SUFFIXES,
    is_passed_over,
    leave_backups,
    leave_other_file,
    read_file,
)
from inkwell.transfer.notes import Note
from inkwell.transfer.report import Report
from inkwell.transfer.unpacking import most_unpacked_bytes

# RuntimeError is zipfile's word for a password, and for a compression that it lacks.
_DAMAGE = (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error)
# Each folder above a note is kept as a path of its own, so the cost grows with length times depth.
_PATH_CHARS, _PATH_DEPTH = 4096, 50
_UTF8_NAME = 0x800
_REMEDY = "Unpack it and import the folder."


class _Member(NamedTuple):
    path: str
    zip: ZipFile
    info: ZipInfo

    def open(self) -> IO[bytes]:
        # zipfile unpacks the other methods a whole block at a time, and a block may hold gigabytes.
        if self.info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InvalidArgument(f"The ZIP file uses a compression other than Deflate. {_REMEDY}")
        return self.zip.open(self.info)


def read_zip(source: Path, report: Report, progress: Progress) -> list[Note]:
    most_bytes = most_unpacked_bytes(source.stat().st_size)
    try:
        with ExitStack() as opened:
            members = _with_parts(_members(opened.enter_context(ZipFile(source))), opened, most_bytes)
            wanted = [member for member in members if member.path.lower().endswith(SUFFIXES)]
            _require_room(sum(min(one.info.file_size, limits.FILE_BYTES) for one in wanted), most_bytes)
            if any(_is_an_entry_file(member.path) for member in wanted):
                raise InvalidArgument(f"{source.name} is a ZIP file of an Inkwell data folder. {_REMEDY}")
            notes = list(_notes(members, report, progress))
    except _DAMAGE:
        raise InvalidArgument(
            f"{source.name} is a ZIP file that is damaged, or has a password. Download it again, or unpack it "
            "and import the folder."
        ) from None
    if not wanted:
        raise InvalidArgument(
            f"{source.name} is a ZIP file with no Markdown notes. From Notion, export as Markdown & CSV."
        )
    return notes


def _members(packed: ZipFile) -> list[_Member]:
    members = [_Member(_path_of(info), packed, info) for info in packed.infolist()]
    if any(len(one.path) > _PATH_CHARS or one.path.count("/") > _PATH_DEPTH for one in members):
        raise LimitExceeded(
            f"The ZIP file holds a path of over {_PATH_CHARS:,} characters or {_PATH_DEPTH} folders. "
            "If you trust it, unpack it and import the folder."
        )
    return [one for one in members if one.path and not one.info.filename.endswith(("/", "\\"))]


def _with_parts(members: list[_Member], opened: ExitStack, most_bytes: int) -> list[_Member]:
    """Notion wraps an export in a second ZIP file, which holds nothing but its parts."""
    parts = [one for one in members if not any(map(is_passed_over, one.path.split("/")))]
    if not all(part.path.lower().endswith(".zip") for part in parts):
        return members
    _require_room(sum(part.info.file_size for part in parts), most_bytes)
    inner = []
    for part in parts:
        # A compressed stream is slow to seek in.
        copy = opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with part.open() as stream:
            shutil.copyfileobj(stream, copy)
        inner += _members(opened.enter_context(ZipFile(copy)))
    return inner


def _require_room(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise LimitExceeded(
            f"The ZIP file unpacks to more than {most_bytes // 1024**2:,} MiB. "
            "If you trust it, unpack it and import the folder."
        )


def _notes(members: list[_Member], report: Report, progress: Progress) -> Iterator[Note]:
    present = {str(path) for one in members for path in (one.path, *PurePosixPath(one.path).parents)}
    backups: set[str] = set()

    def exists(path: str) -> bool:
        return posixpath.normpath(path) in present

    for done, member in enumerate(sorted(members, key=lambda one: one.path), 1):
        path, info = member.path, member.info
        progress("Reading notes", done, len(members))
        if any(map(is_passed_over, path.split("/"))):
            continue
        if folders := {
            str(up) for up in PurePosixPath(path).parents if logseq.holds_backups(str(up), exists)
        }:
            backups |= folders
        elif stat.S_ISLNK(info.external_attr >> 16):
            report.leave(path, "symlink", "It is a symlink. Import what it leads to.")
        elif path.lower().endswith(SUFFIXES):
            with member.open() as stream:
                data = stream.read(limits.FILE_BYTES + 1)
            yield from read_file(data, path, time.mktime((*info.date_time, 0, 0, -1)), exists, report)
        else:
            leave_other_file(path, report)
    for folder in sorted(backups):
        leave_backups(folder, report)


def _path_of(info: ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")


def _is_an_entry_file(path: str) -> bool:
    file = PurePosixPath(path)
    return file.parent.name == "entries" and bool(parse_id(file.stem))
