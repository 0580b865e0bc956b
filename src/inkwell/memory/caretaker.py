"""One thread that fills in a few missing vectors, expires history and sweeps, for every open memory."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from weakref import WeakKeyDictionary

from inkwell.domain.times import now
from inkwell.index.pace import Pace
from inkwell.memory.foreman import Foreman
from inkwell.memory.memory import Memory
from inkwell.memory.worker import Worker

log = logging.getLogger(__name__)

_SHORTEST_IDLE, _LONGEST_IDLE = 0.3, 1.5
_IDLE_FACTOR = 200  # the pause, as a multiple of what it cost to find nothing to do
_RETRY_SECONDS = 10
_TIDY_EVERY_SECONDS = 3600
_BATCH = 64


class Caretaker(Worker):
    def __init__(
        self, open_memories: Callable[[], list[Memory]], pace: Pace, history_retention_days: int
    ) -> None:
        self._open_memories = open_memories
        self._pace = pace
        self._retention = timedelta(days=history_retention_days)
        self._tidy_at: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        self._retry_at: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        self._foreman = Foreman(open_memories)
        super().__init__("caretaker", self._run)

    def close(self) -> None:
        self._foreman.close()
        super().close()

    def _run(self) -> None:
        # One batch for each memory in turn, so that a large backlog does not hold up the other teams.
        for _ in self._pace.bulk(iter(self._stop.is_set, True)):
            started = time.thread_time()
            if not sum(self._tend(memory) for memory in self._open_memories() if not self._stop.is_set()):
                pause = (time.thread_time() - started) * _IDLE_FACTOR
                self._stop.wait(min(max(pause, _SHORTEST_IDLE), _LONGEST_IDLE))

    def _tend(self, memory: Memory) -> int:
        clock = time.monotonic()
        if clock < self._retry_at.get(memory, 0):
            return 0
        try:
            if clock >= self._tidy_at.get(memory, 0):
                self._tidy_at[memory] = clock + _TIDY_EVERY_SECONDS
                memory.upkeep.sweep()  # another process on the folder may have been killed
                if self._retention:
                    memory.upkeep.prune_history(before=now() - self._retention)
            return memory.upkeep.embed_pending(_BATCH, unless_bulk=True)
        except Exception as error:  # one memory's trouble must not end the upkeep of the others
            self._retry_at[memory] = clock + _RETRY_SECONDS
            if memory in self._open_memories():
                log.warning("Upkeep of %s failed, and will be tried again: %s", memory.folder, error)
            return 0
