"""Closes connections whose request does not arrive. uvicorn only times out the pause between two requests."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 20.0
SLOWEST_BYTES_A_SECOND = 500

_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


class HttpWithDeadlines(HttpToolsProtocol):
    """The headers get a fixed time. So does the body, but each byte wins some of it back."""

    _due: float | None = None  # on the loop's clock; None while the client owes nothing
    _timer: asyncio.TimerHandle | None = None
    _in_headers = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_over()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # Any byte ends uvicorn's own timeout, even a blank line that begins no request.
        if self._due is None:
            self._start_over()
        super().data_received(data)
        self._watch()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._in_headers = True
        if self._due is None:
            self._start_over()

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._in_headers = False
        self._start_over()

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        if self._due is not None:
            self._due = min(
                self._due + len(body) / SLOWEST_BYTES_A_SECOND, self.loop.time() + PATIENCE_SECONDS
            )

    def on_message_complete(self) -> None:
        super().on_message_complete()
        # After an early refusal, the rest of the body has ended uvicorn's timeout, and nothing restarts it.
        if not self.cycle.response_complete:
            self._due = None

    def _start_over(self) -> None:
        self._due = self.loop.time() + PATIENCE_SECONDS

    def _watch(self) -> None:
        if self._due is not None and self._timer is None:
            self._timer = self.loop.call_at(self._due, self._check)

    def _check(self) -> None:
        self._timer = None
        if self._due is not None and self._is_our_turn():
            self._start_over()
        if self._due is None or self._due > self.loop.time():
            self._watch()
            return
        if self._in_headers or (self.cycle and not self.cycle.response_started):
            self.transport.write(_TIMED_OUT)
        self.transport.abort()  # `close` would wait for a client that does not read

    def _is_our_turn(self) -> bool:
        """The client is waiting for the server to read on, or to answer."""
        cycle = self.cycle
        unanswered = cycle is not None and not cycle.response_complete
        return self.flow.read_paused or (
            unanswered and (cycle.waiting_for_100_continue or not cycle.more_body)
        )
