"""The lossless export: a .tar.gz that unpacks to a data folder."""

import gzip
import io
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from inkwell.domain import limits
from inkwell.domain.errors import StorageError
from inkwell.domain.times import iso, now
from inkwell.index.activity import Progress, no_progress
from inkwell.memory.memory import Memory
from inkwell.store.decode import TOO_LARGE, printable_path
from inkwell.store.encoding import Unreadable
from inkwell.store.entry_files import EntryFiles
from inkwell.store.failures import storage_errors
from inkwell.store.history import PURGING, History
from inkwell.store.ledger import LEDGER
from inkwell.store.schema_file import packaged_schema_text
from inkwell.transfer.part import Part
from inkwell.transfer.report import Written

ROOT = "inkwell-export"
MANIFEST = "inkwell-export.json"
FORMAT = 1
SCHEMA = "schema.json"


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # relative to the data folder, with forward slashes
    data: bytes
    modified: float


def write_archive(
    memory: Memory, out: IO[bytes], progress: Progress = no_progress, part: Part | None = None
) -> Written:
    """Writers wait only for the copy to a temporary file, not for compression or a slow `out`."""
    left: dict[str, str] = {}
    entries = earlier_texts = 0
    with storage_errors("write the export"), tempfile.TemporaryFile() as copy:
        with nullcontext() if part else memory.upkeep.frozen(), tarfile.open(fileobj=copy, mode="w") as tar:
            manifest = {"format": FORMAT, "exported_at": iso(now())} | (
                {"part": part.filters} if part else {}
            )
            _add(tar, _made(MANIFEST, f"{json.dumps(manifest)}\n"))
            for member in _part_members(part) if part else _all_members(memory, left, progress):
                _add(tar, member)
                entries += member.name.startswith("entries/")
                earlier_texts += member.name.startswith("history/") and member.name.endswith(".md")
        copy.seek(0)
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=out) as compressed:
            shutil.copyfileobj(copy, compressed)
    return {
        "entries": entries,
        "earlier_texts": earlier_texts,
        "left": [
            {"source": printable_path(name), "code": "unreadable", "reason": reason}
            for name, reason in left.items()
        ],
        "warnings": part.warnings if part else [],
    }


def _all_members(memory: Memory, left: dict[str, str], progress: Progress) -> Iterator[Member]:
    if not (memory.folder / SCHEMA).exists() and memory.schema_file.text() != packaged_schema_text():
        yield _made(SCHEMA, memory.schema_file.text())  # an inherited one
    yield from folder_members(memory.folder, left, progress)


def _part_members(part: Part) -> Iterator[Member]:
    """No history and no receipts: they tell of what was edited out, and of entries that are left out."""
    if part.schema:
        yield _made(SCHEMA, part.schema)
    for stored, file in part.files:
        yield Member(f"entries/{stored.path}", file.data, file.modified)


def _made(name: str, text: str) -> Member:
    return Member(name, text.encode(), now().timestamp())


def unpacked_manifest(folder: Path) -> Iterator[Member]:
    return _plain_file(folder, folder / MANIFEST)


def folder_members(folder: Path, left: dict[str, str], progress: Progress = no_progress) -> Iterator[Member]:
    """What an archive holds of a data folder. Files that can never be entries are noted in `left`."""
    for name in (SCHEMA, LEDGER):
        yield from _plain_file(folder, folder / name)
    files = EntryFiles(folder / "entries")
    scan = files.scan()
    for path, reason in scan.unreadable_folders.items():
        raise StorageError(
            f"entries/{printable_path(path)} would be missing. {reason} Check its permissions."
        )
    for done, path in enumerate(sorted(scan.stamps), 1):
        try:
            contents = files.read(path)
            if contents and len(contents.data) > limits.FILE_BYTES:
                raise Unreadable(TOO_LARGE)
            if contents:
                yield Member(f"entries/{path}", contents.data, contents.modified)
        except Unreadable as problem:
            left[f"entries/{path}"] = problem.reason
        progress("Reading files", done, len(scan.stamps))
    history = History(folder / "history")
    for entry_id in history.ids():
        texts = history.root / entry_id
        if not texts.is_symlink() and not (texts / PURGING).exists():
            for file in [*(path for _, path in history.files(entry_id)), texts / ".origin"]:
                yield from _plain_file(folder, file)


def _plain_file(folder: Path, file: Path) -> Iterator[Member]:
    if file.is_file() and not file.is_symlink():
        yield Member(file.relative_to(folder).as_posix(), file.read_bytes(), os.path.getmtime(file))


def _add(tar: tarfile.TarFile, member: Member) -> None:
    header = tarfile.TarInfo(f"{ROOT}/{member.name}")
    header.size, header.mtime, header.mode = len(member.data), int(member.modified), 0o600
    tar.addfile(header, io.BytesIO(member.data))
