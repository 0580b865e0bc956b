"""Removes the temporary files of killed writers."""

import logging
import os
from contextlib import closing, suppress

from inkwell.domain.errors import InkwellError, StorageError
from inkwell.index.helper import Helper
from inkwell.memory.folder_job import Lock
from inkwell.memory.indexer import Indexer
from inkwell.store.durable import temporary_files

log = logging.getLogger(__name__)


def sweep(indexer: Indexer, lock: Lock) -> None:
    """The lock is taken only if there are any."""
    folder = indexer.files.root.parent
    if not os.access(folder, os.W_OK):
        return
    try:
        with closing(Helper()) as helper:
            apart = is_slow_to_sweep(indexer)
            found = helper.call(temporary_files, folder) if apart else temporary_files(folder)
        if found:
            with lock():
                for path in found:
                    path.unlink(missing_ok=True)
    except (OSError, InkwellError) as error:  # they cost only space, so reads go on
        log.warning("Could not remove temporary files from %s: %s", folder, error)


def is_slow_to_sweep(indexer: Indexer) -> bool:
    with suppress(StorageError):
        return indexer.has_many_files()
    return False
