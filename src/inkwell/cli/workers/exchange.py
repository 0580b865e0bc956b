"""The supervisor's answers to its workers. It keeps what they share, so that needs no disk and outlives any one."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from typing import Any

from inkwell.cli.workers.child import Child


class Exchange:
    def __init__(self, children: list[Child]) -> None:
        self._children = children
        self._shared: dict[Hashable, object] = {}
        self._turn = threading.Lock()

    def answer(self, asker: Child, topic: str, *arguments: Any) -> object:
        if topic == "assignment":
            return asker.assignment
        return self._call_shared(*arguments) if topic == "shared" else self._ask_others(asker, *arguments)

    def _call_shared(
        self, kind: Callable[..., object], made_with: tuple[Hashable, ...], method: str, *arguments: object
    ) -> object:
        with self._turn:
            if (kind, made_with) not in self._shared:
                self._shared[kind, made_with] = kind(*made_with)
            return getattr(self._shared[kind, made_with], method)(*arguments)

    def _ask_others(self, asker: Child, seconds: float, *question: object) -> list[object]:
        others = [child for child in self._children.copy() if child.was_ready and child is not asker]
        answered = wait([child.line.ask(*question) for child in others], seconds).done
        return [answer.result() for answer in answered if not answer.exception()]
