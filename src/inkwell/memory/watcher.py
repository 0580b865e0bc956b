"""Takes hand edits into every open memory: by file events, and by scans where none arrive.

One thread decides what is due. The work runs on others, so a memory that is locked or slow delays only itself.
"""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from inkwell.memory.file_events import FileEvents
from inkwell.memory.indexer import Checked
from inkwell.memory.memory import Memory
from inkwell.memory.worker import Worker
from inkwell.store.mounts import delivers_no_events

log = logging.getLogger(__name__)

_THREADS = 64  # made only as needed; most of them wait, for a lock or for an editor to finish saving
_SHORTEST_PAUSE = 0.7
# The pause between scans, as a multiple of what one scan of all open memories costs.
_PAUSE_FACTOR_POLLING = 5
_PAUSE_FACTOR_WITH_EVENTS = 200
_SCAN_SECONDS_A_ROUND = 0.05  # so that routine scans do not all come at once


@dataclass(slots=True)
class _Watched:
    polling: bool
    touched: set[str] = field(default_factory=set)  # by events that are still to be taken in
    unheard: bool = False  # it may have changed while nothing listened
    job: Future[Any] | None = None
    scanning: bool = False  # a large memory's scan outlasts its job, so that events are taken in meanwhile
    # By the clock. A scan that another process began after this will do.
    unsure_since: float = field(default_factory=time.time)
    scan_seconds: float = 0
    scanned_at: float = 0
    heard_at: float = 0
    surprised_at: float = 0  # when the last scan began, if it was a routine one and found a change
    failure: str = ""

    @property
    def idle(self) -> bool:
        return self.job is None or self.job.done()


class Watcher(Worker):
    def __init__(self, open_memories: Callable[[], list[Memory]], *, always_poll: bool = False) -> None:
        self._open_memories = open_memories
        self._always_poll = always_poll
        self._watched: dict[Memory, _Watched] = {}
        self._pool = ThreadPoolExecutor(_THREADS, "inkwell-watcher")
        super().__init__("watcher", self._run)

    def _run(self) -> None:
        events = FileEvents(self._stop)
        while not self._stop.is_set():
            self._watched = {
                memory: self._watched.get(memory)
                or _Watched(self._always_poll or delivers_no_events(memory.files.root))
                for memory in self._open_memories()
            }
            self._listen(events)
            self._start_what_is_due()
        events.close()
        self._pool.shutdown(cancel_futures=True)

    def _listen(self, events: FileEvents) -> None:
        try:
            news = events.wait([memory for memory, state in self._watched.items() if not state.polling])
        except FileNotFoundError:  # a folder went away just now
            self._stop.wait(0.05)
            return
        except Exception as error:  # such as running out of inotify watches
            log.warning("File events failed, so hand edits are found by scanning: %s", error)
            for state in self._watched.values():
                state.polling = True
            return
        for memory in news.unheard:
            self._watched[memory].unheard, self._watched[memory].unsure_since = True, time.time()
        for memory, paths in news.touched.items():
            self._watched[memory].touched |= paths
            self._watched[memory].heard_at = time.monotonic()

    def _start_what_is_due(self) -> None:
        total, allowance = sum(state.scan_seconds for state in self._watched.values()), _SCAN_SECONDS_A_ROUND
        # Longest unscanned first, so that each gets its turn.
        for memory, state in sorted(self._watched.items(), key=lambda item: item[1].scanned_at):
            if not state.idle:
                continue
            waited = time.monotonic() - state.scanned_at
            if state.surprised_at > state.heard_at and waited > _SHORTEST_PAUSE and not state.polling:
                log.info("No file events arrive for %s, so it is scanned often", memory.files.root)
                state.polling = True
            # A small memory does not wait for as long as a large one beside it.
            cost = min(total, state.scan_seconds * len(self._watched))
            pause = cost * (_PAUSE_FACTOR_POLLING if state.polling else _PAUSE_FACTOR_WITH_EVENTS)
            if not state.scanning and (state.unheard or not state.scanned_at):
                state.unheard, state.scanning = False, True
                state.job = self._pool.submit(self._scan, memory, state, routine=False)
            elif not state.scanning and allowance > 0 and waited > max(_SHORTEST_PAUSE, pause):
                state.scanning = True
                allowance -= state.scan_seconds
                state.job = self._pool.submit(self._scan, memory, state, routine=not state.touched)
            elif state.touched:
                touched, state.touched = state.touched, set()
                state.job = self._pool.submit(self._take_in, memory, state, touched)

    def _scan(self, memory: Memory, state: _Watched, *, routine: bool) -> None:
        began = time.monotonic()
        try:
            scan = memory.upkeep.patrol(state.unsure_since, by_events=not state.polling)
        except Exception as error:
            scan = Future()
            scan.set_exception(error)
        scan.add_done_callback(partial(self._note_scan, memory, state, began if routine else 0))

    def _note_scan(self, memory: Memory, state: _Watched, routine_at: float, scan: Future[Checked]) -> None:
        failure = scan.exception()
        self._report(memory, state, failure)
        changed, seconds = Checked(False, 0) if failure else scan.result()
        state.scan_seconds = seconds or state.scan_seconds
        state.surprised_at = routine_at if changed else 0
        if not state.unheard:
            state.unsure_since = time.time()
        state.scanned_at, state.scanning = time.monotonic(), False

    def _take_in(self, memory: Memory, state: _Watched, touched: set[str]) -> None:
        try:
            memory.upkeep.reconcile(touched)
        except Exception as error:
            self._report(memory, state, error)
        else:
            self._report(memory, state, None)

    def _report(self, memory: Memory, state: _Watched, failure: BaseException | None) -> None:
        if (
            failure
            and str(failure) != state.failure
            and not self._stop.is_set()
            and memory in self._open_memories()
        ):
            log.warning("Could not take in changes to %s: %s", memory.files.root, failure)
        state.failure = str(failure or "")
