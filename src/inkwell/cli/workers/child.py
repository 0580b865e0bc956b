"""One worker, as the supervisor sees it."""

import os
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from inkwell.cli.workers.line import Line
from inkwell.cli.workers.plan import CLOSED, LEAVING, READY, TAKEN, Assignment

_MOST_UNTAKEN = 32  # beyond these, connections wait in the port's own queue


class Child:
    """Connections go to it through a door, its notes on them come back through a pipe, and all else takes the line."""

    def __init__(self, assignment: Assignment, answer: Callable[..., object], pause: float) -> None:
        """Raises OSError. `pause` is how long its start was put off."""
        self.assignment = assignment
        self.pause = pause
        self.started_at = self.handed_at = time.monotonic()
        self.was_ready = self.is_leaving = False
        self.connections = 0
        # Kept open until it has taken them, so that another worker can have them if it ends first.
        self._untaken: deque[tuple[socket.socket, float]] = deque()
        with ExitStack() as ours, ExitStack() as theirs:
            self._door, their_door = socket.socketpair()
            ours.push(self._door), theirs.push(their_door)
            line, their_line = socket.socketpair()
            ours.push(line), theirs.push(their_line)
            self.notes, their_notes = os.pipe()
            ours.callback(os.close, self.notes), theirs.callback(os.close, their_notes)
            ends = (their_door.fileno(), their_line.fileno(), their_notes)
            command = [sys.executable, "-P", "-m", "inkwell.cli.workers.worker", *map(str, ends)]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=ends)
            ours.pop_all()
        self._door.setblocking(False)
        os.set_blocking(self.notes, False)
        self.line = Line(line.detach(), partial(answer, self))

    @property
    def is_serving(self) -> bool:
        return self.was_ready and not self.is_leaving

    @property
    def unresponsive_seconds(self) -> float:
        return time.monotonic() - self._untaken[0][1] if self._untaken else 0

    def hand(self, connection: socket.socket) -> bool:
        if not self.is_serving or len(self._untaken) >= _MOST_UNTAKEN:
            return False
        try:
            socket.send_fds(self._door, [b"."], [connection.fileno()])
        except OSError:
            return False
        self.handed_at = time.monotonic()
        self._untaken.append((connection, self.handed_at))
        self.connections += 1
        return True

    def read_notes(self) -> list[socket.socket]:
        """For when `notes` is readable, or it has ended. If it leaves, this returns the connections it never took."""
        try:
            notes = os.read(self.notes, 65536)
        except BlockingIOError:  # it has ended, and a process that it started still has the pipe
            notes = b""
        self.was_ready |= READY in notes
        self.connections -= notes.count(CLOSED)
        for _ in range(notes.count(TAKEN)):
            self._untaken.popleft()[0].close()
        if notes and LEAVING not in notes:
            return []
        self.is_leaving = True
        untaken, self._untaken = self._untaken, deque()
        return [connection for connection, _ in untaken]

    def close(self) -> None:
        self._door.close()
        os.close(self.notes)
