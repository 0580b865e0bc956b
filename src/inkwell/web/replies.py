"""JSON in and out of HTTP routes, failures included."""

import json
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from inkwell.domain.errors import InkwellError, InvalidArgument, Unauthorized, Unavailable, UnexpectedFailure


async def json_body(request: Request) -> dict[str, Any]:
    """An empty body counts as an empty object. web/guards.py has bounded its size."""
    try:
        body = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError):
        raise InvalidArgument(
            "The request's body is not valid JSON. Send one JSON object, in UTF-8."
        ) from None
    if not isinstance(body, dict):
        raise InvalidArgument("The request's body must be a JSON object, with the arguments as its keys.")
    return body


def bearer_key(request: Request) -> str | None:
    """None if the request has no bearer header. An empty key is "", so that it never falls back on a cookie."""
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


def error_response(error: InkwellError) -> JSONResponse:
    headers = {}
    if isinstance(error, Unauthorized):
        headers["WWW-Authenticate"] = 'Bearer realm="inkwell"'
    if "retry_after" in error.details or isinstance(error, Unavailable):
        headers["Retry-After"] = str(error.details.get("retry_after", 5))
    return JSONResponse(error.reply(), error.http_status, headers)


async def _failure(_: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        error = InvalidArgument("The connection closed before the body ended. Send it again.")
    return error_response(error if isinstance(error, InkwellError) else UnexpectedFailure())


async def routing_failure(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message, code = {
        404: ("There is nothing at this address. Check the path.", "not_found"),
        405: (
            "This address does not take that method. The Allow header lists those it does.",
            "method_not_allowed",
        ),
    }.get(error.status_code, (error.detail, InvalidArgument.code))
    return JSONResponse({"error": message, "code": code}, error.status_code, error.headers)


EXCEPTION_HANDLERS = {
    HTTPException: routing_failure,
    **dict.fromkeys((InkwellError, ClientDisconnect, Exception), _failure),
}
