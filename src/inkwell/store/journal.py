"""Which entry files were written while a large backup looked through the folder.

The backup makes the journal, and writers add to it under the write lock. A writer that cannot say what it
changes removes it instead, and the backup then looks at every file again.
"""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_JOURNAL = ".write.journal"
_MOST_BYTES = 1024**2  # so that one left by a killed backup goes too
_APPEND = os.O_WRONLY | os.O_APPEND | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK"))


def note_in_journal(folder: Path, paths: Collection[str] | None) -> None:
    """Raises OSError if the journal can neither be added to nor removed."""
    try:
        with open(os.open(folder / _JOURNAL, _APPEND), "a") as file:
            if paths is not None and file.tell() < _MOST_BYTES:
                file.write(json.dumps(list(paths)) + "\n")
                return
    except FileNotFoundError:
        return
    except OSError:
        pass
    (folder / _JOURNAL).unlink(missing_ok=True)


class Journal:
    """Start and read it under the write lock. It takes the place of any other backup's."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / _JOURNAL
        self._heading = os.urandom(16).hex() + "\n"

    def start(self) -> None:
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            with self._path.open("x") as file:
                file.write(self._heading)

    def end(self) -> set[str] | None:
        """The paths below entries/, or None if it could be any."""
        with suppress(OSError, ValueError, TypeError):
            heading, *lines = self._path.read_text().splitlines(keepends=True)
            if heading == self._heading:
                self._path.unlink()
                return {str(path) for line in lines for path in json.loads(line)}
        return None
