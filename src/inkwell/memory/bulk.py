"""Has a helper process do one memory's bulk work, while no other process on the folder does."""

import secrets
import time
from collections.abc import Generator

from filelock import FileLock, Timeout

from inkwell.index import sqlite
from inkwell.index.activity import Activity, Progress
from inkwell.index.bulk.jobs import EMBEDDING, PACKING, Job, advance
from inkwell.index.helper import Helper
from inkwell.index.index import Index
from inkwell.memory.live_index import LiveIndex
from inkwell.store.failures import storage_errors

_LOOK_AGAIN_SECONDS = 0.2


def has_bulk_work(live: LiveIndex) -> bool:
    def look(index: Index) -> bool:
        with index.reading() as catalog:
            return index.search.has_bulk_work(catalog.db, catalog.size().entries)

    return live.use(look)


def bulk_steps(live: LiveIndex, helper: Helper, progress: Progress) -> Generator[None]:
    """Each step takes a moment, so that several memories can take turns."""
    while has_bulk_work(live):
        lock = FileLock(f"{live.use(lambda index: index.database.path)}-bulk.lock", thread_local=False)
        with storage_errors("begin embedding"):
            try:
                lock.acquire(blocking=False)
            except Timeout:
                for activity in live.activities.current():
                    if activity.stage in (EMBEDDING, PACKING):
                        progress(*activity)
                time.sleep(_LOOK_AGAIN_SECONDS)
                yield
                continue
        try:
            yield from _work(live, helper, progress)
        finally:
            lock.release()
        return


def _work(live: LiveIndex, helper: Helper, progress: Progress) -> Generator[None]:
    name = secrets.token_hex(8)

    def step(index: Index) -> Activity | None:
        path, model = index.database.path, live.models.embedder
        names = (model.name, model.identity) if model else ("", "")
        return helper.call(advance, Job(name, path, sqlite.identity(path), index.shelf.exact_up_to, *names))

    with live.activities.running(progress) as report:
        while activity := live.use(step):
            if activity.total:
                report(*activity)
            yield
