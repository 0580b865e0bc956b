"""Checks and headers for every route: Host (against DNS rebinding), Origin, body size and browser policy."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkwell.domain.errors import Forbidden, InkwellError, LimitExceeded
from inkwell.domain.text import excerpt
from inkwell.settings import Settings
from inkwell.web.replies import error_response

MAX_BODY_BYTES = 4 * 1024 * 1024
_MCP_PATHS = ("/mcp", "/mcp/", "/sse", "/messages/")
# Probes and scrapers call a replica by its own address.
PROBE_PATHS = ("/healthz", "/readyz", "/metrics")
# OAuth clients call these from any site, and no cookie counts there.
_ANY_ORIGIN_PATHS = ("/token", "/register", "/revoke")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# A route's own header wins over the one here.
HEADERS = (
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
)


class HostRefused(Forbidden):
    code = "host_not_allowed"
    http_status = 421


class OriginRefused(Forbidden):
    code = "origin_not_allowed"


class BodyTooLarge(LimitExceeded):
    http_status = 413

    def __init__(self) -> None:
        super().__init__("The request's body is over the limit of 4 MiB. Send less at once.")


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


class Guards:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._public_url = settings.public_url
        self._public_host = urlsplit(settings.public_url).hostname
        self._mcp_under_any_name = not settings.public_url and not is_loopback(settings.host)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise BodyTooLarge
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                names = {name.lower() for name, _ in own}
                message = {
                    **message,
                    "headers": own + [header for header in HEADERS if header[0] not in names],
                }
            await send(message)

        try:
            self._check(scope["method"], scope["path"], Headers(scope=scope))
        except InkwellError as refusal:
            await error_response(refusal)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive_within_limit, send_with_headers)

    def _check(self, method: str, path: str, headers: Headers) -> None:
        authority, origin = ",".join(headers.getlist("host")).lower(), headers.get("origin")
        host, mcp = _hostname(f"//{authority}"), path in _MCP_PATHS
        # A rebound page always sends Origin with a POST, which every MCP message is.
        any_name = path in PROBE_PATHS or (mcp and origin is None and self._mcp_under_any_name)
        if not any_name and not self._is_ours(host):
            raise HostRefused(
                f"This server does not answer to the host {excerpt(authority)!r}. "
                "To allow it, set INKWELL_PUBLIC_URL (--public-url) to the address that clients use."
            )
        writes = method not in ("GET", "HEAD", "OPTIONS") and path not in _ANY_ORIGIN_PATHS
        # A REST read leaves a trace too: any page could plant text among the missed searches.
        if mcp or writes or path.startswith("/api/"):
            if origin is None:
                foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            else:
                local_client = mcp and is_loopback(host) and is_loopback(_hostname(origin))
                foreign = not local_client and not self._is_own_origin(origin.lower(), host, authority)
            if foreign:
                raise OriginRefused(
                    f"Requests from another site ({excerpt(origin or 'no Origin')}) are refused. "
                    "If that is this server's own address, set INKWELL_PUBLIC_URL (--public-url) to it."
                )
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 12 or int(length) > MAX_BODY_BYTES):
            raise BodyTooLarge

    def _is_ours(self, host: str) -> bool:
        if self._public_host:
            return host == self._public_host or is_loopback(host)
        return is_loopback(host) or _address(host) is not None

    def _is_own_origin(self, origin: str, host: str, authority: str) -> bool:
        if self._public_url and origin == self._public_url:
            return True
        return (host != self._public_host or is_loopback(host)) and origin.partition("://")[2] == authority


def _hostname(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if parts.path or "@" in parts.netloc or "," in parts.netloc else parts.hostname or ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
