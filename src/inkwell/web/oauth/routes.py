"""The SDK's OAuth handlers, mounted with what Inkwell adds to them."""

from collections.abc import Awaitable, Callable

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import AnyHttpUrl
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inkwell.domain.errors import InkwellError
from inkwell.domain.roles import WRITER
from inkwell.operations.dispatcher import Dispatcher
from inkwell.teams.instance import Instance
from inkwell.web.browser import Visit
from inkwell.web.failure_pages import error_page, failure_page, is_navigation
from inkwell.web.oauth.clients import HashedSecretAuthenticator
from inkwell.web.oauth.consent import consent_routes, send_back
from inkwell.web.oauth.documents import ClientDocuments, names_a_document
from inkwell.web.oauth.provider import SCOPES, Provider, is_our_resource
from inkwell.web.visitors import address

_RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
_MOST_BYTES = 64 * 1024
_REGISTRATION = ClientRegistrationOptions(enabled=True, default_scopes=SCOPES[WRITER])
_UNKNOWN_CLIENT = (
    "Inkwell does not know the client that sent you here, or the address that it wants you back at. "
    "Remove Inkwell from that client, and add it again."
)

Handler = Callable[[Request], Awaitable[Response]]


def oauth_routes(dispatcher: Dispatcher[Instance]) -> list[Route]:
    instance = dispatcher.host
    provider = Provider(instance)
    authenticator = HashedSecretAuthenticator(provider)
    documents = ClientDocuments(provider.clients)

    async def register(request: Request) -> Response:
        await run_in_threadpool(provider.clients.count_registration, address(request))
        return await RegistrationHandler(provider, _REGISTRATION).handle(request)

    async def authorize(request: Request) -> Response:
        client_id = request.query_params.get("client_id", "")
        if instance.settings.enable_client_documents and names_a_document(client_id):
            try:
                await documents.learn(client_id, address(request))
            except InkwellError as error:
                return await run_in_threadpool(error_page, request, instance, error)
        response = await AuthorizationHandler(provider).handle(request)
        if response.status_code == 400 and is_navigation(request):
            return await run_in_threadpool(failure_page, request, instance, 400, _UNKNOWN_CLIENT)
        target = response.headers.get("location", "/")
        if target.startswith("/"):
            return response
        # An error for the client, which must learn who sent it (RFC 9207).
        target = construct_redirect_uri(target, iss=instance.public_url)
        return await run_in_threadpool(send_back, Visit(dispatcher, request), target)

    async def token(request: Request) -> Response:
        form = await request.form()
        if not is_our_resource(instance, str(form.get("resource", ""))):
            problem = f"This server issues tokens only for {instance.mcp_url}."
            return JSONResponse({"error": "invalid_target", "error_description": problem}, 400)
        handler = TokenHandler(Provider(instance, str(form.get("scope", ""))), authenticator)
        response: Response = await handler.handle(request)
        return response

    return [
        _for_clients("GET", "/.well-known/oauth-authorization-server", _document(_server_metadata(instance))),
        _for_clients("GET", f"{_RESOURCE_METADATA}/mcp", _document(_resource_metadata(instance))),
        _for_clients("GET", _RESOURCE_METADATA, _document(_resource_metadata(instance))),
        _for_clients("POST", "/register", register),
        _for_clients("POST", "/token", token),
        _for_clients("POST", "/revoke", RevocationHandler(provider, authenticator).handle),
        Route("/authorize", authorize),
        *consent_routes(dispatcher),
    ]


def resource_metadata_url(instance: Instance) -> str | None:
    """What a 401 from /mcp points to, so that a client without a key can find its way in."""
    return f"{instance.public_url}{_RESOURCE_METADATA}/mcp" if instance.offers_oauth else None


def _for_clients(method: str, path: str, handler: Handler) -> Route:
    """Open to clients that run in a web page too. No cookie counts on these routes."""
    middleware = [
        Middleware(CORSMiddleware, allow_origins=["*"], allow_methods=[method], allow_headers=["*"]),
        Middleware(RequestBodyLimitMiddleware, _MOST_BYTES),
    ]
    return Route(path, handler, methods=[method, "OPTIONS"], middleware=middleware)


def _server_metadata(instance: Instance) -> dict[str, object]:
    metadata = build_metadata(
        AnyHttpUrl(instance.public_url), None, _REGISTRATION, RevocationOptions(enabled=True)
    )
    return metadata.model_dump(mode="json", exclude_none=True) | {
        "issuer": instance.public_url,  # compared as text, so without the slash that AnyHttpUrl adds
        "scopes_supported": SCOPES[WRITER],
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": instance.settings.enable_client_documents,
    }


def _resource_metadata(instance: Instance) -> dict[str, object]:
    return {
        "resource": instance.mcp_url,
        "resource_name": "Inkwell",
        "authorization_servers": [instance.public_url],
        "scopes_supported": SCOPES[WRITER],
        "bearer_methods_supported": ["header"],
    }


def _document(content: dict[str, object]) -> Handler:
    async def serve(request: Request) -> Response:
        return JSONResponse(content, headers={"Cache-Control": "public, max-age=3600"})

    return serve
