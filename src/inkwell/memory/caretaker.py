"""One thread that fills in missing vectors and expires history for every open memory."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from weakref import WeakKeyDictionary

from inkwell.domain.times import now
from inkwell.index.pace import Pace
from inkwell.memory.memory import Memory
from inkwell.memory.worker import Worker

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.3
_RETRY_SECONDS = 10
_PRUNE_EVERY_SECONDS = 3600
_BATCH = 64


class Caretaker(Worker):
    def __init__(
        self, open_memories: Callable[[], list[Memory]], pace: Pace, history_retention_days: int
    ) -> None:
        self._open_memories = open_memories
        self._pace = pace
        self._retention = timedelta(days=history_retention_days)
        self._prune_at: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        self._retry_at: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        super().__init__("caretaker", self._run)

    def _run(self) -> None:
        # One batch for each memory in turn, so that a large backlog does not hold up the other teams.
        for _ in self._pace.bulk(iter(self._stop.is_set, True)):
            if not sum(self._tend(memory) for memory in self._open_memories() if not self._stop.is_set()):
                self._stop.wait(_IDLE_SECONDS)

    def _tend(self, memory: Memory) -> int:
        clock = time.monotonic()
        if clock < self._retry_at.get(memory, 0):
            return 0
        try:
            if self._retention and clock >= self._prune_at.get(memory, 0):
                self._prune_at[memory] = clock + _PRUNE_EVERY_SECONDS
                memory.upkeep.prune_history(before=now() - self._retention)
            return memory.upkeep.embed_pending(_BATCH)
        except Exception as error:  # one memory's trouble must not end the upkeep of the others
            self._retry_at[memory] = clock + _RETRY_SECONDS
            if memory in self._open_memories():
                log.warning("Upkeep of %s failed, and will be tried again: %s", memory.folder, error)
            return 0
