"""Questions and answers between the supervisor and one worker, in both directions at once."""

import itertools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from inkwell.domain.errors import Unavailable

log = logging.getLogger(__name__)


class Line:
    """Each question is answered on a thread of its own, so that a slow one holds up no other."""

    def __init__(self, descriptor: int, answer: Callable[..., object]) -> None:
        self._connection = Connection(descriptor)
        self._answer = answer
        self._numbers = itertools.count()
        self._asked: dict[int, Future[Any]] = {}
        self._guard = threading.Lock()
        self._is_cut = False
        # Sent by a thread, so that nobody blocks on a process that has stopped reading.
        self._outgoing: SimpleQueue[tuple[str, int, object] | None] = SimpleQueue()
        _start(self._send)
        _start(self._receive)

    def ask(self, *question: object) -> Future[Any]:
        """Fails with Unavailable if the other process ends first."""
        answer: Future[Any] = Future()
        with self._guard:
            if self._is_cut:
                answer.set_exception(_unanswered())
            else:
                self._asked[number := next(self._numbers)] = answer
                self._outgoing.put(("question", number, question))
        return answer

    def _send(self) -> None:
        with self._connection:
            while message := self._outgoing.get():
                with suppress(OSError):  # the receiving thread notices that too
                    self._connection.send(message)

    def _receive(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    kind, number, body = self._connection.recv()
                    if kind == "question":
                        self._start_reply(number, body)
                    elif kind == "answer":
                        self._asked.pop(number).set_result(body)
                    else:
                        self._asked.pop(number).set_exception(_unanswered())
        finally:
            with self._guard:
                self._is_cut = True
            self._outgoing.put(None)
            for answer in self._asked.values():
                answer.set_exception(_unanswered())

    def _start_reply(self, number: int, question: tuple[object, ...]) -> None:
        try:
            _start(self._reply, number, question)
        except RuntimeError:  # the system allows no more threads
            self._outgoing.put(("failure", number, None))

    def _reply(self, number: int, question: tuple[object, ...]) -> None:
        try:
            self._outgoing.put(("answer", number, self._answer(*question)))
        except Exception:
            log.exception("Could not answer another process of this server")
            self._outgoing.put(("failure", number, None))


def _start(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, name="inkwell-line", daemon=True).start()


def _unanswered() -> Unavailable:
    return Unavailable("The server is shutting down or overloaded. Try again in a moment.")
