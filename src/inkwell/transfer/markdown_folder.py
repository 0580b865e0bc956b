"""Reads a folder of Markdown notes, or a single one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from inkwell.domain import limits
from inkwell.memory.reconcile import Progress
from inkwell.store.encoding import Unreadable
from inkwell.transfer.markdown_note import read_note
from inkwell.transfer.notes import Note
from inkwell.transfer.report import Report

SUFFIXES = (".md", ".markdown")
_NOT_NOTES = ("node_modules", "__MACOSX")
_HEADING_OR_POINTER = re.compile(r"\s*(?:#.*|[-*] +(?:\[[^]]*]\(([^):]+)\.md\)|\[\[([^]|#]+)[^]]*]]).*)?")


def read_markdown(source: Path, data_folder: Path, report: Report, progress: Progress) -> list[Note]:
    root = source if source.is_dir() else source.parent
    paths = list(_note_paths(root, data_folder, report)) if source.is_dir() else [source.name]
    notes = []
    for done, path in enumerate(paths, 1):
        try:
            notes += _read(root / path, path, report)
        except Unreadable as problem:
            report.leave(f"{path}:{problem.line}", "unreadable", problem.reason)
        except OSError as error:
            _leave_closed(path, error, report)
        progress("Reading notes", done, len(paths))
    return notes


def _read(file: Path, path: str, report: Report) -> list[Note]:
    with file.open("rb") as opened:
        data = opened.read(limits.FILE_BYTES + 1)
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        report.leave(path, "empty", "It is empty.")
        return []
    note = read_note(data, path, report)
    note.modified = file.stat().st_mtime
    if file.name == "MEMORY.md" and _only_lists_notes(note.entry.content, file.parent):
        report.leave(path, "index", "It only lists the other notes.")
        return []
    return [note]


def _only_lists_notes(content: str, folder: Path) -> bool:
    """The line about a note that is gone is all that remains of it."""
    for line in content.split("\n"):
        found = _HEADING_OR_POINTER.fullmatch(line)
        name = found and (found[1] or found[2])
        if not found or (name and not os.path.isfile(folder / f"{unquote(name).removesuffix('.md')}.md")):
            return False
    return True


def _note_paths(root: Path, data_folder: Path, report: Report) -> Iterator[str]:
    def relative(path: str | Path) -> str:
        return Path(path).relative_to(root).as_posix()

    for parent, folders, files in os.walk(
        root, onerror=lambda error: _leave_closed(relative(error.filename), error, report)
    ):
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name not in _NOT_NOTES and Path(parent, name) != data_folder
        )
        prefix = "" if parent == str(root) else f"{relative(parent)}/"
        for name in sorted(name for name in [*folders, *files] if name[0] != "."):
            full, path = os.path.join(parent, name), prefix + name
            if os.path.islink(full):
                report.leave(path, "symlink", "It is a symlink. Import what it leads to.")
            elif name.lower().endswith(SUFFIXES) and os.path.isfile(full):
                yield path
            elif not os.path.isdir(full):
                report.leave(path, "not_markdown", "It is not a Markdown file.")


def _leave_closed(path: str, error: OSError, report: Report) -> None:
    report.leave(path, "unreadable", f"It cannot be read: {error.strerror}. Check its permissions.")
