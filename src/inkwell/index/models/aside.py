"""Running the model on another core, while the caller does its work on the words."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from inkwell.index.models.embedder import Embedder

T = TypeVar("T")


class Aside:
    """One thread for a process. A model's arithmetic does not hold the interpreter's lock."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "inkwell-aside")

    def begin(self, model: Embedder, work: Callable[[], T]) -> Callable[[], T]:
        """Returns what gives the result. It does the work itself if the thread is busy, so nobody queues."""
        if model.lexicon:  # a static model is done in less time than handing over takes
            return work
        try:
            begun = self._thread.submit(work)
        except RuntimeError:  # the process is ending, or may start no thread
            return work
        return lambda: work() if begun.cancel() else begun.result()
