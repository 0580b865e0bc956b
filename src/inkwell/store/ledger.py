"""imported.jsonl: what each import wrote, so that the next can tell its own work from changes made since.

It holds ids and hashes, no text. Imports only add lines, and a later line for an entry replaces an earlier one.
A purge rewrites the file.
"""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inkwell.domain.ids import derived_id, new_id
from inkwell.store.durable import Step, sync, sync_folder
from inkwell.store.failures import storage_errors

LEDGER = "imported.jsonl"
FROM_ARCHIVE = "archive"
_LONGEST_LINE = 4096


class Receipt(NamedTuple):
    id: str
    revision: str = ""  # of the file that was written
    source: str = FROM_ARCHIVE  # stands for one folder or file, wherever it moves
    root: str = ""  # these five are hashes: of the source's path, and of the note's key, title, text and file
    key: str = ""
    title: str = ""
    text: str = ""
    whole: str = ""
    hub: str = ""  # as given with --hub and --type
    type: str = ""
    named: str = ""  # set where the key is a name or an id. A record that has neither is known by its text

    @property
    def slot(self) -> tuple[str, bool]:
        """An entry may have come once as a note and later, from that memory, in an archive."""
        return self.id, self.source == FROM_ARCHIVE

    @property
    def purged(self) -> bool:
        return not self.revision


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        # Tells this memory from others, even one at the same path in another container.
        with storage_errors(f"read {LEDGER}"):
            self.owner = f"{folder.resolve()}:{folder.stat().st_ino}"
        self.receipts = {receipt.slot: receipt for receipt in parse_receipts(_read(self._path))}

    def ids_of_notes(self) -> set[str]:
        """Of the entries that were made from another tool's notes or records, and not taken from an archive."""
        return {entry_id for entry_id, from_archive in self.receipts if not from_archive}

    def add(self, receipts: Iterable[Receipt]) -> None:
        """The caller holds the write lock."""
        new = [receipt for receipt in receipts if self.receipts.get(receipt.slot) != receipt]
        if not new:
            return
        with self._path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * torn + _lines(new))
            file.flush()
            sync(file.fileno())
        sync_folder(self._path.parent)
        self.receipts |= {receipt.slot: receipt for receipt in new}


def ids_of_notes(folder: Path) -> set[str]:
    """As `Ledger.ids_of_notes`, without holding every receipt."""
    with storage_errors(f"read {LEDGER}"), suppress(FileNotFoundError), open(folder / LEDGER, "rb") as file:
        return {receipt.id for receipt in _parsed(file) if receipt.source != FROM_ARCHIVE}
    return set()


def purging(folder: Path, entry_id: str) -> list[Step]:
    """The step that leaves of an entry's receipts only where it came from, so that it is not imported again."""
    data = _read(folder / LEDGER)
    if entry_id.encode() not in data:
        return []
    receipts = list(parse_receipts(data))
    own = [receipt for receipt in receipts if receipt.id == entry_id]
    # The first release made ids and the labels of sources from the notes' texts, so those must go as well.
    kept_id = new_id() if any(map(_id_follows_from_text, own)) else entry_id
    labels = {receipt.source: new_id() for receipt in own if receipt.source != FROM_ARCHIVE}
    rest = [receipt for receipt in receipts if receipt.id != entry_id]
    for last in {receipt.slot: receipt for receipt in own}.values():
        named = "yes" if last.named or last.whole or (last.key and last.key == last.title) else ""
        key = last.key if named else ""
        rest.append(
            Receipt(kept_id, "", last.source, last.root, key, hub=last.hub, type=last.type, named=named)
        )
    relabelled = (receipt._replace(source=labels.get(receipt.source, receipt.source)) for receipt in rest)
    return [Step(folder / LEDGER, data, _lines(relabelled))]


def parse_receipts(data: bytes) -> Iterator[Receipt]:
    """A line that a crash cut short is skipped: its entry then counts as edited, which is the safe side."""
    return _parsed(io.BytesIO(data))


def _parsed(lines: Iterable[bytes]) -> Iterator[Receipt]:
    for line in lines:
        if not line.startswith(b"{") or len(line) > _LONGEST_LINE:
            continue
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            yield Receipt(
                **{key: str(value) for key, value in json.loads(line).items() if key in Receipt._fields}
            )


def _id_follows_from_text(receipt: Receipt) -> bool:
    entry_id = f"import:{receipt.hub}:{receipt.key}:{receipt.title}:{receipt.text}"
    # An id that was taken was derived once more.
    return any((entry_id := derived_id(entry_id)) == receipt.id for _ in range(10))


def _read(path: Path) -> bytes:
    with storage_errors(f"read {LEDGER}"):
        return path.read_bytes() if path.exists() else b""


def _lines(receipts: Iterable[Receipt]) -> bytes:
    filled = ({key: value for key, value in receipt._asdict().items() if value} for receipt in receipts)
    return "".join(f"{json.dumps(fields)}\n" for fields in filled).encode()
