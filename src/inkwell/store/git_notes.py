"""What the rest of Inkwell leaves for git: an ignore file, and word of what `sync` cannot tell from the files."""

from contextlib import suppress
from pathlib import Path

from inkwell.store.durable import write_file

SYNC_FOLDER = ".sync"
_PURGED = "purged"  # in there: an empty file for each id, until the purge has been pushed

_HEADING = "# Inkwell: only entries/, history/, schema.json and imported.jsonl belong in git."
_IGNORED = f"""{_HEADING}
/index/
/admin.db*
/.admin-key
/.forms/
/postgresql.txt
/people/
/replaced/
/teams/*/index/
.sync/
.write.*
.usage.*
.reserve
.restore-*
.inkwell-tmp-*
"""


def write_ignore_file(folder: Path) -> None:
    """A person's own rules stay. Once the heading is there, so do their changes to ours."""
    path = folder / ".gitignore"
    with suppress(OSError):  # a folder that is full or read-only must still open
        present = path.read_bytes() if path.exists() else b""
        if _HEADING.encode() not in present and not path.is_symlink():
            with path.open("ab") as file:
                file.write(b"\n" * bool(present) + _IGNORED.encode())


def note_purge(folder: Path, entry_id: str) -> None:
    """Without it, other clones would take the entry for deleted by hand, and keep its text."""
    if (folder / SYNC_FOLDER).is_dir():
        write_file(folder / SYNC_FOLDER / _PURGED / entry_id, b"")


def noted_purges(folder: Path) -> set[str]:
    return {path.name for path in (folder / SYNC_FOLDER / _PURGED).glob("[!.]*")}


def drop_purge_note(folder: Path, entry_id: str) -> None:
    (folder / SYNC_FOLDER / _PURGED / entry_id).unlink(missing_ok=True)


def note_restore(folder: Path) -> None:
    """Without it, the next sync would delete everywhere what the backup lacks."""
    if (folder / SYNC_FOLDER).is_dir():
        write_file(restore_note(folder), b"")


def restore_note(folder: Path) -> Path:
    return folder / SYNC_FOLDER / "restored"
