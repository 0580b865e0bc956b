"""One thread that keeps a helper process at the bulk work of every open memory, each in turn."""

import logging
import time
from collections.abc import Callable, Generator
from weakref import WeakKeyDictionary

from inkwell.index.helper import Helper
from inkwell.memory.memory import Memory
from inkwell.memory.worker import Worker

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1
_RETRY_SECONDS = 10
_RETRY_FACTOR = 10  # the pause, as a multiple of the work that a failure has cost
_ENDED = object()


class Foreman(Worker):
    def __init__(self, open_memories: Callable[[], list[Memory]]) -> None:
        self._open_memories = open_memories
        self._helper = Helper()
        self._runs: dict[Memory, tuple[Generator[None], float]] = {}
        self._next_look: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()
        super().__init__("foreman", self._run)

    def close(self) -> None:
        self._stop.set()
        while self._thread.is_alive():
            self._helper.close()  # which ends a step in progress
            self._thread.join(0.05)

    def _run(self) -> None:
        while not self._stop.is_set():
            self._round()
            if not self._runs:
                self._helper.close()  # it holds a model of its own
                self._stop.wait(_IDLE_SECONDS)
        self._runs.clear()
        self._helper.close()

    def _round(self) -> None:
        memories = self._open_memories()
        if self._runs.keys() - set(memories):
            self._runs.clear()  # the helper would keep a closed memory's index open. The others begin again
            self._helper.close()
        for memory in memories:
            if not self._stop.is_set() and time.monotonic() >= self._next_look.get(memory, 0):
                self._step(memory)

    def _step(self, memory: Memory) -> None:
        if memory not in self._runs:
            self._runs[memory] = memory.upkeep.bulk_steps(self._helper), time.monotonic()
        steps, began = self._runs.pop(memory)
        try:
            if next(steps, _ENDED) is _ENDED:
                self._next_look[memory] = time.monotonic() + _IDLE_SECONDS
            else:
                self._runs[memory] = steps, began
        except Exception as error:  # one memory's trouble must not end the work on the others
            lost = min(time.monotonic() - began, 60)
            self._next_look[memory] = time.monotonic() + max(_RETRY_SECONDS, _RETRY_FACTOR * lost)
            if not self._stop.is_set() and memory in self._open_memories():
                log.warning("Bulk work on %s failed, and will be tried again: %s", memory.folder, error)
