"""uvicorn without a port: its connections are handed to it by the supervisor."""

import asyncio
import os
import signal
import socket
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

from inkwell.cli.deadlines import HttpWithDeadlines
from inkwell.cli.listening import http_config
from inkwell.cli.workers.plan import CLOSED, LEAVING, READY, STOP_SECONDS, TAKEN


class HandedServer(uvicorn.Server):
    def __init__(self, app: ASGIApp, door: int, notes: int) -> None:
        super().__init__(http_config(app))
        self._door = socket.socket(fileno=door)
        self._door.setblocking(False)
        self._notes = notes
        self._connecting: set[asyncio.Task[None]] = set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        asyncio.get_running_loop().add_reader(self._door.fileno(), self._take)
        self.note(READY)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().remove_reader(self._door.fileno())
        self._door.close()
        self.note(LEAVING)
        await asyncio.gather(*self._connecting)
        await super().shutdown()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ctrl+C reaches the supervisor too. With the signal that it then sends, uvicorn would count two."""
        self.should_exit |= sig == signal.SIGTERM

    def note(self, note: bytes) -> None:
        with suppress(BrokenPipeError):
            os.write(self._notes, note)

    def _take(self) -> None:
        loop = asyncio.get_running_loop()
        try:
            message, descriptors, *_ = socket.recv_fds(self._door, 1, 1)
        except BlockingIOError:
            return
        if not message:  # the supervisor was killed
            loop.remove_reader(self._door.fileno())
            self.should_exit = True
            signal.alarm(STOP_SECONDS)  # nobody else is left to end a worker that hangs
            return
        self.note(TAKEN)  # before a byte is read, as until then the supervisor may give it to another
        if not descriptors:  # this process has too many files open
            self.note(CLOSED)
            return
        task = loop.create_task(self._connect(socket.socket(fileno=descriptors[0])))
        self._connecting.add(task)
        task.add_done_callback(self._connecting.discard)

    async def _connect(self, connection: socket.socket) -> None:
        try:
            await asyncio.get_running_loop().connect_accepted_socket(lambda: _Noted(self), connection)
        except OSError:
            connection.close()
            self.note(CLOSED)


class _Noted(HttpWithDeadlines):
    def __init__(self, server: HandedServer) -> None:
        super().__init__(server.config, server.server_state, server.lifespan.state)
        self._handed_to = server

    def connection_lost(self, exc: Exception | None) -> None:
        self._handed_to.note(CLOSED)
        super().connection_lost(exc)
