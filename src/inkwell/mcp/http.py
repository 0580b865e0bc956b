"""MCP over the network: stateless streamable HTTP, and SSE.

The SDK's own Host and Origin checks are replaced by web/guards.py, which covers every route.
"""

from dataclasses import dataclass
from typing import Any

from anyio import to_thread
from mcp.server import Server
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken
from mcp.server.sse import SseServerTransport
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl
from starlette.authentication import AuthenticationBackend
from starlette.datastructures import Headers
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkwell.mcp.surrogates import without_lone_surrogates
from inkwell.teams.host import Host

_CHECKED_BY_THE_APP = TransportSecuritySettings(enable_dns_rebinding_protection=False)


def mcp_routes(
    server: Server[Any], host: Host, resource_metadata_url: str | None = None
) -> tuple[list[BaseRoute], StreamableHTTPSessionManager]:
    """The manager's `run()` has to be open for as long as the routes are served."""
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, security_settings=_CHECKED_BY_THE_APP
    )

    def guarded(app: ASGIApp) -> ASGIApp:
        if host.anyone:
            return app
        metadata = AnyHttpUrl(resource_metadata_url) if resource_metadata_url else None
        return AuthenticationMiddleware(RequireAuthMiddleware(app, [], metadata), _ByBearer(host))

    if host.settings.multi_tenant or host.settings.transport != "sse":
        endpoint = _BodyFirst(guarded(_Mended(StreamableHTTPASGIApp(manager))))
        # Both spellings are routes, because clients drop the key when they follow a redirect.
        return [Route("/mcp", endpoint), Route("/mcp/", endpoint)], manager
    transport = SseServerTransport("/messages/", security_settings=_CHECKED_BY_THE_APP)
    stream = guarded(_Stream(server, transport))
    messages = _BodyFirst(guarded(_Mended(transport.handle_post_message)))
    return [Route("/sse", stream, methods=["GET"]), Route("/messages/", messages, methods=["POST"])], manager


@dataclass
class _ByBearer(AuthenticationBackend):
    """The SDK's check, with the caller's address, by which guesses are counted."""

    host: Host

    async def authenticate(self, conn: HTTPConnection) -> Any:
        keys = _Keys(self.host, conn.client.host if conn.client else "unknown")
        return await BearerAuthBackend(keys).authenticate(conn)


@dataclass
class _Keys:
    host: Host
    address: str

    async def verify_token(self, token: str) -> AccessToken | None:
        access = await to_thread.run_sync(self.host.by_token, token.strip(), self.address)
        return AccessToken(token="", client_id="", scopes=[], claims={"access": access}) if access else None


@dataclass
class _Stream:
    server: Server[Any]
    transport: SseServerTransport

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self.transport.connect_sse(scope, receive, send) as (incoming, outgoing):
            await self.server.run(incoming, outgoing, self.server.create_initialization_options())


@dataclass
class _BodyFirst:
    """Reads the whole body before the key is checked, so a key that ends meanwhile is not let in."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return
        await self.app(scope, _replaying(body, receive), send)


@dataclass
class _Mended:
    """Mends what the SDK would refuse. It goes behind the key's check, so that a stranger causes no such work."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = without_lone_surrogates(await Request(scope, receive).body())
        await self.app(_with_accept(scope), _replaying(body, receive), send)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _with_accept(scope: Scope) -> Scope:
    """In HTTP a request with no Accept takes anything, but the SDK refuses it. It also reads only the first."""
    accepted = ", ".join(filter(None, Headers(scope=scope).getlist("accept"))) or "*/*"
    others = [header for header in scope["headers"] if header[0] != b"accept"]
    return {**scope, "headers": [*others, (b"accept", accepted.encode("latin-1"))]}
