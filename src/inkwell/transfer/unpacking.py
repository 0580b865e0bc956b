"""Reads our own export, packed or not, for a byte-for-byte import. No name in it reaches the disk unchecked."""

import json
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inkwell.domain import limits
from inkwell.domain.errors import InvalidArgument, LimitExceeded
from inkwell.domain.ids import UUID_PATTERN, derived_id
from inkwell.index.catalog import serving_order
from inkwell.memory.memory import Memory
from inkwell.store.decode import decode, printable_path, revision_of
from inkwell.store.encoding import Unreadable, decode_text
from inkwell.store.entry_files import UNSETTLED, FileContents, is_entry_path
from inkwell.store.ledger import LEDGER, Receipt, parse_receipts
from inkwell.transfer.archive import FORMAT, MANIFEST, SCHEMA, Member
from inkwell.transfer.landing import Incoming, holds_a_secret
from inkwell.transfer.report import Report

_MOST_BYTES = 4 * 1024**3  # it is held in memory
_HISTORY_FILE = re.compile(rf"history/({UUID_PATTERN})/(\d{{8}}T\d{{6}}\.\d{{6}}Z\.md|\.origin)")


@dataclass(slots=True)
class Unpacked:
    items: list[Incoming] = field(default_factory=list)
    schema: bytes | None = None
    receipts: list[Receipt] = field(default_factory=list)


def archive_members(file: Path, report: Report) -> list[Member]:
    try:
        # Read to its very end: only there does gzip notice damage.
        with tarfile.open(file) as tar:
            members = list(_members(tar, report))
            while tar.fileobj and tar.fileobj.read(1 << 20):
                pass
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        raise InvalidArgument(
            f"The archive is damaged or cut short: {error}. Copy or export it again."
        ) from None
    manifest = next((member.data for member in members if member.name == MANIFEST), None)
    if manifest is None:
        raise InvalidArgument(
            "This archive was not written by `inkwell export`. Unpack it and import the folder; "
            "for a backup, use `inkwell restore`."
        )
    with suppress(ValueError, TypeError, KeyError):
        if json.loads(manifest)["format"] <= FORMAT:
            return members
    raise InvalidArgument("This archive's format is newer than this Inkwell knows. Upgrade Inkwell.")


def _members(tar: tarfile.TarFile, report: Report) -> Iterator[Member]:
    total = 0
    for header in tar:
        total += header.size
        if total > _MOST_BYTES:
            raise LimitExceeded("The archive unpacks to over 4 GiB. Unpack it and use it as a data folder.")
        if header.isdir():
            continue
        name = header.name.removeprefix("./").partition("/")[2] or header.name
        if header.size > limits.FILE_BYTES and name != LEDGER:
            report.leave(name, "unreadable", "The file is over the limit of 2 MiB. Split it.")
        elif header.isfile() and (contents := tar.extractfile(header)):
            yield Member(name, contents.read(), max(0, min(header.mtime, 2**32)))
        else:
            report.leave(name, "symlink", "It is a link or a device, not a file.")


def unpack(members: Iterable[Member], memory: Memory, report: Report) -> Unpacked:
    unpacked = Unpacked()
    items: dict[str, Incoming] = {}
    for member in members:
        name, past = member.name, _HISTORY_FILE.fullmatch(member.name)
        if name == SCHEMA:
            unpacked.schema = member.data
        elif name == LEDGER:
            unpacked.receipts = list(dict.fromkeys(parse_receipts(member.data)))
        elif not past and not _is_entry_name(name):
            if name != MANIFEST:
                report.leave(name, "unknown_file", "An export holds no such file.")
        elif holds_a_secret(memory, _text(member.data), name, report):
            continue
        elif past:
            entry_id = past[1].lower()
            items.setdefault(entry_id, Incoming(name, Receipt(entry_id))).history[past[2]] = member.data
        else:
            _add_file(items, member)
    unpacked.items = list(items.values())
    return unpacked


def _is_entry_name(name: str) -> bool:
    parts = name.split("/")
    return (
        parts[0] == "entries"
        and is_entry_path(name)
        and all(parts)
        and not re.search(r"\0|\\\.\.|\.\.\\", name)
    )


def _text(data: bytes) -> str:
    try:
        return decode_text(data)
    except Unreadable:
        return data.decode("latin-1")


def _add_file(items: dict[str, Incoming], member: Member) -> None:
    path = member.name.removeprefix("entries/")
    try:
        entry = decode(member.data, path).entry
    except Unreadable:
        entry = None  # it comes along as it is, for doctor to report here as it did there
    entry_id = entry.id if entry else derived_id(f"unreadable:{printable_path(path)}")
    item = items.setdefault(entry_id, Incoming(member.name, Receipt(entry_id)))
    item.files[path] = FileContents(member.data, UNSETTLED, member.modified)
    item.files = dict(sorted(item.files.items(), key=lambda file: serving_order(entry_id, file[0])))
    if next(iter(item.files)) == path:
        item.where, item.entry, item.receipt = member.name, entry, Receipt(entry_id, revision_of(member.data))
