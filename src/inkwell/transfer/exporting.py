"""`export`: writes an archive or a vault beside its destination, and moves it there once it is whole."""

import os
from pathlib import Path
from typing import Annotated, Literal

from inkwell.domain.errors import InvalidArgument, StorageError
from inkwell.domain.request import about
from inkwell.index.activity import Progress, no_progress
from inkwell.memory.memory import Memory
from inkwell.store.durable import sync
from inkwell.store.scratch import scratch_folder
from inkwell.transfer.archive import write_archive
from inkwell.transfer.part import part_of_memory
from inkwell.transfer.report import Written
from inkwell.transfer.selection import PartFilter
from inkwell.transfer.vault import write_vault


class ExportRequest(PartFilter):
    destination: Path
    format: Annotated[
        Literal["archive", "vault"], about("A .tar.gz that imports back losslessly, or a folder for Obsidian")
    ] = "archive"


class Exported(Written):
    format: str
    path: str


def export_to(
    memory: Memory,
    destination: Path,
    form: str,
    progress: Progress = no_progress,
    only: PartFilter | None = None,
) -> Exported:
    """`form` is `archive` or `vault`. Nothing that exists is replaced, except an empty folder by a vault."""
    destination = destination.resolve()
    if destination.is_relative_to(memory.files.root.resolve()):
        raise InvalidArgument("That lies inside this memory's entries/ folder. Export to another place.")
    try:
        if destination.exists() and (
            form == "archive" or not destination.is_dir() or os.listdir(destination)
        ):
            raise InvalidArgument(f"{destination} exists already. Name a new one, or move it away.")
        part = part_of_memory(memory, only)
        destination.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(destination.parent, ".inkwell-export-") as scratch:
            draft = scratch / "draft"
            if form == "vault":
                draft.mkdir(0o700)
                reply = write_vault(memory, draft, progress, part)
                if destination.exists():
                    destination.rmdir()
            else:
                draft.touch(0o600)
                with draft.open("wb") as file:
                    reply = write_archive(memory, file, progress, part)
                    file.flush()
                    sync(file.fileno())
            draft.rename(destination)
    except OSError as error:
        raise StorageError(
            f"Could not write {destination}: {error.strerror}. Choose another place."
        ) from None
    return {"format": form, "path": str(destination), **reply}
