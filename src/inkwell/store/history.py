"""history/<id>/<time>.md: each text that an edit in place or `forget` took out of entries/."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from inkwell.domain.ids import parse_id
from inkwell.domain.times import now
from inkwell.store.durable import Step, sync_folder
from inkwell.store.entry_files import is_entry_path

_NAME = "%Y%m%dT%H%M%S.%fZ.md"
_ORIGIN = ".origin"


@dataclass(frozen=True, slots=True)
class EarlierText:
    path: Path
    replaced_at: datetime


class History:
    def __init__(self, root: Path) -> None:
        self.root = root

    def ids(self) -> list[str]:
        return sorted(name for name in _names(self.root) if parse_id(name) == name)

    def texts(self, entry_id: str) -> Iterator[EarlierText]:
        """Newest first, and only as far as they are asked for: an entry may have thousands."""
        for name in sorted(_names(self.root / entry_id), reverse=True):
            try:
                replaced_at = datetime.strptime(name, _NAME).replace(tzinfo=UTC)
            except ValueError:
                continue
            path = self.root / entry_id / name
            if not path.is_symlink():
                yield EarlierText(path, replaced_at)

    def newest(self, entry_id: str) -> EarlierText | None:
        return next(self.texts(entry_id), None)

    def keeping(self, entry_id: str, *texts: bytes) -> list[Step]:
        """The steps that keep these texts, the last as the newest, even if the clock has gone back."""
        tick = timedelta(microseconds=1)
        newest = self.newest(entry_id)
        start = max(now(), newest.replaced_at + tick) if newest else now()
        return [
            Step(self.root / entry_id / (start + number * tick).strftime(_NAME), None, text)
            for number, text in enumerate(texts)
        ]

    def noting_origin(self, entry_id: str, path: str) -> list[Step]:
        """The steps that let `undo` bring a forgotten file back under the name that a person gave it."""
        note = self.root / entry_id / _ORIGIN
        old = note.read_bytes() if note.exists() else None
        new = None if path == f"{entry_id}.md" else os.fsencode(path)
        return [Step(note, old, new)] if old != new else []

    def origin(self, entry_id: str) -> str:
        note = self.root / entry_id / _ORIGIN
        path = os.fsdecode(note.read_bytes()) if note.is_file() else ""
        return path if is_entry_path(path) and not os.path.isabs(path) else f"{entry_id}.md"

    def erase(self, entry_id: str) -> None:
        if (self.root / entry_id).exists():
            shutil.rmtree(self.root / entry_id)
            sync_folder(self.root)

    def prune(self, before: datetime) -> None:
        for entry_id in self.ids():
            texts = list(self.texts(entry_id))
            expired = [text for text in texts if text.replaced_at < before]
            if len(expired) == len(texts):
                self.erase(entry_id)
            for text in expired:
                text.path.unlink(missing_ok=True)


def _names(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
