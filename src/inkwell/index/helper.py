"""A second process for bulk work, which then has a core and an interpreter's lock of its own."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO, ParamSpec, TypeVar

from inkwell.domain.errors import InkwellError, Unavailable

log = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")

_NICENESS = 10


class Helper:
    """Starts at the first call, and ends with `close` or with this process. Calls take turns."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
        """`function` stands at the top of a module. It runs here if no process can be started."""
        with self._turn:
            try:
                process = self._process = self._running()
            except OSError as error:
                log.warning("Could not start a process for bulk work, so this one does it: %s", error)
                return function(*arguments, **options)
            assert process.stdin and process.stdout
            try:
                pickle.dump((function, arguments, options), process.stdin)
                process.stdin.flush()
                failure, result = pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
                self.close()
                raise Unavailable(
                    "The process for bulk work ended early, perhaps for lack of memory. Try again."
                ) from error
            except BaseException:
                self.close()  # or the next call would get this one's answer
                raise
        if failure:
            raise _rebuilt(*failure)
        answer: T = result
        return answer

    def close(self) -> None:
        """Also ends a call in progress. A later one starts a new process."""
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._process and self._process.poll() is None:
            return self._process
        self.close()
        # -P keeps the working folder, which may be anyone's project, off the import path.
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def _rebuilt(kind: type[Exception], arguments: tuple[Any, ...], fields: dict[str, Any]) -> Exception:
    """Without its constructor, whose parameters need not be its `args`."""
    error = kind.__new__(kind)
    error.args = arguments
    vars(error).update(fields)
    return error


def _serve(calls: BinaryIO, answers: BinaryIO) -> None:
    waiting: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                waiting.put(pickle.load(calls))
        finally:
            os._exit(0)  # even in mid-call: nobody is left to want its result

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments, options = waiting.get()
        answer: tuple[Any, Any]
        try:
            answer = None, function(*arguments, **options)
        except InkwellError as error:
            answer = (type(error), error.args, vars(error)), None
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, whose end is this one's
    if sys.platform != "win32":
        os.nice(_NICENESS)
    to_parent = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the answers
    _serve(sys.stdin.buffer, to_parent)
