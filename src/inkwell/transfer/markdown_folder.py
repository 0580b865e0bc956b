"""Reads a folder of Markdown notes, or a single one."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from inkwell.domain import limits
from inkwell.index.activity import Progress
from inkwell.store.encoding import Unreadable
from inkwell.transfer.conventions import logseq, notion
from inkwell.transfer.markdown_note import read_note
from inkwell.transfer.notes import Note
from inkwell.transfer.page import Exists
from inkwell.transfer.report import Report

SUFFIXES = (".md", ".markdown")
_NOT_NOTES = ("node_modules", "__MACOSX")


def read_markdown(source: Path, data_folder: Path, report: Report, progress: Progress) -> list[Note]:
    root = source if source.is_dir() else source.parent
    exists = cache(lambda path: os.path.exists(os.path.normpath(root / path)))
    paths = list(_note_paths(root, data_folder, exists, report)) if source.is_dir() else [source.name]
    notes = []
    for done, path in enumerate(paths, 1):
        try:
            with (root / path).open("rb") as file:
                data, modified = file.read(limits.FILE_BYTES + 1), os.fstat(file.fileno()).st_mtime
            notes += read_file(data, path, modified, exists, report)
        except OSError as error:
            _leave_closed(path, error, report)
        progress("Reading notes", done, len(paths))
    return notes


def read_file(data: bytes, path: str, modified: float, exists: Exists, report: Report) -> list[Note]:
    """Its note, unless the report says why not."""
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        report.leave(path, "empty", "It is empty.")
        return []
    try:
        note = read_note(data, path, exists, report)
    except Unreadable as problem:
        report.leave(f"{path}:{problem.line}", "unreadable", problem.reason)
        return []
    if note:
        note.modified = modified
    return [note] if note else []


def is_passed_over(name: str) -> bool:
    return name.startswith(".") or name in _NOT_NOTES


def leave_other_file(path: str, report: Report) -> None:
    reason = "It is not a Markdown file."
    if notion.is_a_database(path):
        reason = (
            "It is a Notion database's table. Its rows come in from their pages, so export with subpages."
        )
    report.leave(path, "not_markdown", reason)


def leave_backups(folder: str, report: Report) -> None:
    report.leave(folder, "backup", "It holds Logseq's earlier copies of pages.")


def _note_paths(root: Path, data_folder: Path, exists: Exists, report: Report) -> Iterator[str]:
    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    for parent, folders, files in os.walk(
        root, onerror=lambda error: _leave_closed(relative(error.filename), error, report)
    ):
        prefix = "" if parent == str(root) else f"{relative(parent)}/"
        if logseq.holds_backups(prefix[:-1], exists):
            leave_backups(prefix[:-1], report)
            folders.clear()
            continue
        folders[:] = sorted(
            name for name in folders if not is_passed_over(name) and Path(parent, name) != data_folder
        )
        for name in sorted(name for name in [*folders, *files] if name[0] != "."):
            full, path = os.path.join(parent, name), prefix + name
            if os.path.islink(full):
                report.leave(path, "symlink", "It is a symlink. Import what it leads to.")
            elif name.lower().endswith(SUFFIXES) and os.path.isfile(full):
                yield path
            elif not os.path.isdir(full):
                leave_other_file(path, report)


def _leave_closed(path: str, error: OSError, report: Report) -> None:
    report.leave(path, "unreadable", f"It cannot be read: {error.strerror}. Check its permissions.")
