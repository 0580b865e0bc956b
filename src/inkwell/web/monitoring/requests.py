"""Gives each request an id, and counts and logs its response."""

import re
import time
from uuid import uuid4

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkwell.usage.traffic import current_request, log_event
from inkwell.web.monitoring.metrics import Metrics

# A proxy's id is taken over only as a UUID or 32 hex digits, so that no other text reaches the log.
_PROXY_ID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_PROBES = ("/healthz", "/readyz", "/metrics")


class RequestRecords:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _PROXY_ID.fullmatch(given) else uuid4().hex
        # Never reset: the server logs a crash after this returns, and each request has a task of its own.
        current_request.set({"request_id": request_id})
        started, status = time.perf_counter(), 500

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
                message = {**message, "headers": headers}
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            if status != 200 or scope["path"] not in _PROBES:
                self._metrics.responses.labels(status).inc()
                log_event(
                    "request",
                    time.perf_counter() - started,
                    method=scope["method"],
                    # The pattern, as the path itself is a caller's text.
                    route=getattr(scope.get("route"), "path", None),
                    status=status,
                    client=(scope.get("client") or [None])[0],
                )
