"""Starts the workers, spreads connections over them, names one to lead, and replaces those that end.

Workers that accepted for themselves would not share evenly: the quickest takes a burst of connections, and
SO_REUSEPORT deals them by chance and lets a second server onto the port.
"""

import logging
import signal
import socket
import sys
import time
from collections import deque
from contextlib import suppress
from multiprocessing.connection import wait

from inkwell.cli.logs import configure_logging
from inkwell.cli.workers.child import Child
from inkwell.cli.workers.exchange import Exchange
from inkwell.cli.workers.plan import STOP_SECONDS, Assignment, Plan

log = logging.getLogger("inkwell.supervisor")

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 30.0  # before replacing a worker that ended young
_YOUNG_SECONDS = 30
_HUNG_SECONDS = 60
_TICK_SECONDS = 1.0


class Supervisor:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._listener = socket.socket(fileno=plan.listener)
        self._listener.setblocking(False)
        self._children: list[Child] = []
        self._exchange = Exchange(self._children)
        self._leader: Child | None = None
        self._replacements: list[tuple[float, float]] = []  # when each is due, and the pause until then
        self._unplaced: deque[socket.socket] = deque()
        self._is_open = False  # from when all the first workers are ready, so that none gets a head start
        self._has_failed = False
        self._stop_signals: list[int] = []
        self._alarm, self._bell = socket.socketpair()

    def run(self) -> int:
        """Returns the exit status."""
        self._bell.setblocking(False)
        signal.set_wakeup_fd(self._bell.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda number, _: self._stop_signals.append(number))
        try:
            for place in range(self._plan.workers):
                self._start(is_first=place == 0)
            while not self._stop_signals and not self._has_failed:
                self._bury_the_dead()
                self._start_replacements()
                self._name_a_leader()
                self._hand_out()
                self._listen()
                self._kill_the_hung()
        finally:
            self._stop()
        return int(self._has_failed)

    def _start(self, *, is_first: bool = False, pause: float = 0) -> None:
        assignment = Assignment(self._plan.settings, is_first, is_replacement=self._is_open)
        try:
            self._children.append(Child(assignment, self._exchange.answer, pause))
        except OSError as error:
            self._replace(f"A worker could not be started: {error.strerror}", _longer(pause))

    def _replace(self, why: str, pause: float) -> None:
        if self._is_open:
            log.error("%s. Another starts in %g s", why, pause)
            self._replacements.append((time.monotonic() + pause, pause))
        else:
            log.error("%s, so the server cannot start. Look above for a cause, or try fewer --workers", why)
            self._has_failed = True

    def _bury_the_dead(self) -> None:
        for child in [child for child in self._children if child.process.poll() is not None]:
            while not child.is_leaving:
                self._unplaced += child.read_notes()
            self._children.remove(child)
            child.close()
            status = child.process.returncode
            how = f"by signal {-status}" if status < 0 else f"with status {status}"
            is_young = not child.was_ready or time.monotonic() - child.started_at < _YOUNG_SECONDS
            self._replace(f"Worker {child.process.pid} ended {how}", _longer(child.pause) if is_young else 0)

    def _start_replacements(self) -> None:
        for due, pause in self._replacements.copy():
            if due <= time.monotonic():
                self._replacements.remove((due, pause))
                self._start(pause=pause)

    def _name_a_leader(self) -> None:
        """Only once the last one's process is gone, so that there are never two."""
        if self._leader not in self._children:
            self._leader = next((child for child in self._children if child.is_serving), None)
            if self._leader:
                self._leader.line.ask("lead")
                log.info("Worker %d leads", self._leader.process.pid)

    def _hand_out(self) -> None:
        while self._unplaced:
            in_order = sorted(self._children, key=lambda child: (child.connections, child.handed_at))
            if not any(child.hand(self._unplaced[0]) for child in in_order):
                return
            self._unplaced.popleft()

    def _listen(self) -> None:
        """Waits for a signal, a worker's note, a connection or the next replacement."""
        noting = [child for child in self._children if not child.is_leaving]
        sources: list[socket.socket | int] = [self._alarm, *(child.notes for child in noting)]
        if self._is_open and not self._unplaced:
            sources.append(self._listener)
        seconds = min([_TICK_SECONDS, *(due - time.monotonic() for due, _ in self._replacements)])
        ready = wait(sources, 0 if self._has_failed else seconds)
        if self._alarm in ready:
            self._alarm.recv(4096)
        for child in noting:
            if child.notes in ready:
                was_ready = child.was_ready
                self._unplaced += child.read_notes()
                if child.was_ready and not was_ready:
                    log.info("Worker %d is ready", child.process.pid)
                    self._is_open |= all(child.was_ready for child in self._children)
        if self._listener in ready:
            self._accept()

    def _accept(self) -> None:
        try:
            with suppress(BlockingIOError, ConnectionError):  # the client has given up already
                self._unplaced.append(self._listener.accept()[0])
        except OSError as error:
            log.warning("Could not accept a connection: %s", error)
            time.sleep(_SHORTEST_PAUSE)

    def _kill_the_hung(self) -> None:
        """The others would go on answering /healthz, so nothing else would notice."""
        for child in self._children:
            if child.unresponsive_seconds > _HUNG_SECONDS:
                log.error("Worker %d has taken no connection for %d s", child.process.pid, _HUNG_SECONDS)
                child.process.kill()

    def _stop(self) -> None:
        """The workers finish their requests, unless Ctrl+C is pressed again."""
        self._listener.close()
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while any(child.process.poll() is None for child in self._children):
            if signal.SIGINT in self._stop_signals[1:] or time.monotonic() > deadline:
                for child in self._children:
                    child.process.kill()
            if wait([self._alarm], _TICK_SECONDS):
                self._alarm.recv(4096)


def _longer(pause: float) -> float:
    return min(max(2 * pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)


def main() -> None:
    plan = Plan.from_variables()
    configure_logging(as_json=plan.logs_json)
    sys.exit(Supervisor(plan).run())


if __name__ == "__main__":
    main()
