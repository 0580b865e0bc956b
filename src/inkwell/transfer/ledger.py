"""imported.jsonl: what each import wrote, so that the next can tell its own work from changes made since.

It holds ids and hashes, no text. Lines are only added, and a later line for an entry replaces an earlier one.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inkwell.store.durable import sync_folder
from inkwell.store.failures import storage_errors
from inkwell.transfer.archive import LEDGER

FROM_ARCHIVE = "archive"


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

    @property
    def slot(self) -> tuple[str, bool]:
        """An entry may have come once as a note and later, from that memory, in an archive."""
        return self.id, self.source == FROM_ARCHIVE


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        with storage_errors(f"read {LEDGER}"):
            data = self._path.read_bytes() if self._path.exists() else b""
        self.receipts = {receipt.slot: receipt for receipt in parse_receipts(data)}

    def add(self, receipts: Iterable[Receipt]) -> None:
        """The caller holds the write lock."""
        new = [receipt for receipt in receipts if self.receipts.get(receipt.slot) != receipt]
        if not new:
            return
        lines = (
            json.dumps({key: value for key, value in receipt._asdict().items() if value}) for receipt in new
        )
        with self._path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            torn = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * torn + "".join(f"{line}\n" for line in lines).encode())
            file.flush()
            os.fsync(file.fileno())
        sync_folder(self._path.parent)
        self.receipts |= {receipt.slot: receipt for receipt in new}


def parse_receipts(data: bytes) -> Iterator[Receipt]:
    """A line that a crash cut short is skipped: its entry then counts as edited, which is the safe side."""
    for line in data.splitlines():
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            yield Receipt(
                **{key: str(value) for key, value in json.loads(line).items() if key in Receipt._fields}
            )
