"""Shows a failure as a page when a browser navigated to it. Programs get the reply as it was."""

import json
from contextlib import suppress

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkwell.domain.errors import InkwellError, UnexpectedFailure
from inkwell.teams.host import Host
from inkwell.web.guards import HEADERS, PROBE_PATHS, HostRefused
from inkwell.web.pages import render
from inkwell.web.replies import bearer_key
from inkwell.web.visitors import visitor_if_any

# In place of messages that speak of headers and methods.
_FOR_PEOPLE = {
    401: "This address is for agents and programs, which send a key. It has no page.",
    404: "There is no page at this address.",
    405: "This address only takes a form or a program's request, so opening it did nothing.",
}
_STALE_FORM = "That page was opened under an earlier login, so nothing changed. Open it again and retry."


def is_navigation(request: Request) -> bool:
    """Java's own client asks for HTML and pictures by default; a browser asks for XHTML with them."""
    accept = request.headers.get("accept", "")
    if bearer_key(request) is not None or "application/json" in accept:
        return False
    return "text/html" in accept and ("application/xhtml+xml" in accept or "image/" not in accept)


def error_page(request: Request, host: Host, error: InkwellError, back: str = "") -> Response:
    """Blocks, as does `failure_page`. `back` is the page whose form failed."""
    message = _STALE_FORM if error.details.get("reason") == "csrf" else error.message
    response = failure_page(request, host, error.http_status, message, back)
    if "retry_after" in error.details:
        response.headers["Retry-After"] = str(error.details["retry_after"])
    return response


def failure_page(request: Request, host: Host, status: int, message: str, back: str = "") -> Response:
    has_pages = status != HostRefused.http_status and _is_page(request, "/")
    return render(
        "error.html",
        status=status,
        code=status,
        error=message,
        visitor=visitor_if_any(request, host) if has_pages else None,
        back=back,
        has_pages=has_pages,
        teams=host.settings.multi_tenant,
        at_home=request.scope["path"] == "/" and not request.scope["query_string"],
    )


class FailurePages:
    """Stands outside the guards, whose refusals need a page too."""

    def __init__(self, app: ASGIApp, host: Host) -> None:
        self._app = app
        self._host = host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBE_PATHS or not is_navigation(Request(scope)):
            await self._app(scope, receive, send)
            return
        request = Request(dict(scope))  # a copy, since routing changes the scope
        failure: Message = {}
        body, started = bytearray(), False

        async def hold_failure(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start" and _is_bare_failure(message):
                failure.update(message)
            elif failure:
                body.extend(message.get("body", b""))
            else:
                started = True
                await send(message)

        async def send_page(status: int, message: str, original: Headers) -> None:
            back = _page_above(request) if status == 405 else ""
            page = await to_thread.run_sync(failure_page, request, self._host, status, message, back)
            page.raw_headers += HEADERS
            for name in ("allow", "retry-after", "www-authenticate"):
                if name in original:
                    page.headers[name] = original[name]
            await page(request.scope, receive, send)

        try:
            await self._app(scope, receive, hold_failure)
        except Exception:
            if not started:
                await send_page(500, UnexpectedFailure().message, Headers())
            raise  # for the server's log
        if failure:
            status = failure["status"]
            await send_page(
                status, _FOR_PEOPLE.get(status) or _message(body), Headers(raw=failure["headers"])
            )


def _is_bare_failure(start: Message) -> bool:
    kind = Headers(raw=start.get("headers", [])).get("content-type", "")
    return start["status"] >= 400 and not kind.startswith("text/html")


def _message(body: bytearray) -> str:
    with suppress(ValueError, KeyError, TypeError):
        reply = json.loads(body)
        if "code" in reply:  # one of Inkwell's own, whose error is a sentence
            return str(reply["error"])
    return "The server could not answer this request."


def _page_above(request: Request) -> str:
    """A form is sent to an address below that of its page."""
    path: str = request.scope["path"]
    while path := path.rpartition("/")[0]:
        if "/api/" not in path and _is_page(request, path):
            return path
    return ""


def _is_page(request: Request, path: str) -> bool:
    asked = {"type": "http", "method": "GET", "path": path}
    return any(
        isinstance(route, Route) and route.matches(asked)[0] is Match.FULL for route in request.app.routes
    )
